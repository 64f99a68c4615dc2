/* Exception vectors for Rust and C. An IRQ calls board_irq with the interrupted code's pc, lr, sp
   and frame pointer, and any other exception calls board_fault. */

    .pushsection .text.vectors, "ax"
    .arm
    .balign 32
    .global board_vectors
board_vectors:
    .rept 6
    b 2f
    .endr
    b 3f
2:  ldr sp, =__stack_top
    bl board_fault

    /* The IRQ is served on the supervisor stack, which it can find 4 bytes off alignment. */
3:  sub lr, lr, #4
    srsdb sp!, #0x13
    cps #0x13
    push {r0-r4, r12, lr}
    ldr r0, [sp, #28]
    mov r1, lr
    add r2, sp, #36
    /* The saved status says whether the code was Thumb, whose frame pointer is r7. */
    ldr r3, [sp, #32]
    tst r3, #0x20
    moveq r3, r11
    movne r3, r7
    mov r4, sp
    bic sp, sp, #7
    bl board_irq
    mov sp, r4
    pop {r0-r4, r12, lr}
    rfeia sp!
    .ltorg
    .popsection
