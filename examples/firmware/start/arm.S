/* Start-up code for Rust and C: sets the stack, zeroes .bss and calls firmware_main. */

    .pushsection .text.start, "ax"
    .arm
    .global _start
    .type _start, %function
_start:
    ldr sp, =__stack_top
    ldr r0, =__bss_start
    ldr r1, =__bss_end
    mov r2, #0
1:  cmp r0, r1
    strlo r2, [r0], #4
    blo 1b
    /* No frame pointer leads further. */
    mov r7, #0
    mov r11, #0
    bl firmware_main
    .ltorg
    .popsection
