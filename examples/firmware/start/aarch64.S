/* Start-up code for Rust and C: sets the stack, zeroes .bss and calls firmware_main, at whichever
   exception level it finds. Every core but the first goes to sleep. */

    .pushsection .text.start, "ax"
    .global _start
    .type _start, %function
_start:
    mrs x0, mpidr_el1
    tst x0, #0xFFFFFF
    b.eq 2f
1:  wfi
    b 1b

2:  ldr x0, =__stack_top
    mov sp, x0
    ldr x0, =__bss_start
    ldr x1, =__bss_end
3:  cmp x0, x1
    b.hs 4f
    str xzr, [x0], #8
    b 3b
    /* No frame pointer leads further. */
4:  mov x29, #0
    bl firmware_main
    .ltorg
    .popsection
