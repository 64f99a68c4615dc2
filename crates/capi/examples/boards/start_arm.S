    .section .text.start, "ax"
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
    bl firmware_main
    .ltorg

    .section .text.vectors, "ax"
    .balign 32
    .weak board_irq
    .global board_vectors
board_vectors:
    .rept 6
    b 2f
    .endr
    b 3f
    /* A fault ends the run without a verdict. */
2:  ldr sp, =__stack_top
    bl board_exit

    /* The IRQ is served on the supervisor stack, which it can find 4 bytes off alignment. */
3:  sub lr, lr, #4
    srsdb sp!, #0x13
    cps #0x13
    push {r0-r4, r12, lr}
    ldr r0, [sp, #28]
    mov r4, sp
    bic sp, sp, #7
    bl board_irq
    mov sp, r4
    pop {r0-r4, r12, lr}
    rfeia sp!
    .ltorg
