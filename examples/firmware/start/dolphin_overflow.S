/* The performance monitor's exception, for Rust and C. It calls board_irq with the interrupted
   code's pc, lr, sp and frame pointer. */

    .pushsection .text.overflow, "ax"
    /* Copied to 0xF00, where it runs untranslated: it goes on at 1f with translation and the FPU on. */
    .global __overflow_vector
__overflow_vector:
    mtsprg 0, 3
    mfsrr0 3
    mtsprg 1, 3
    mfsrr1 3
    mtsprg 2, 3
    lis 3, 1f@ha
    addi 3, 3, 1f@l
    mtsrr0 3
    mfmsr 3
    ori 3, 3, 0x2030
    mtsrr1 3
    rfi

    /* Moves r0, r4 to r12 and f0 to f13, which a function may change, to or from the frame. */
    .macro volatiles word, double
    .irp n, 0, 4, 5, 6, 7, 8, 9, 10, 11, 12
    \word \n, 8 + 4 * \n(1)
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
    \double \n, 88 + 8 * \n(1)
    .endr
    .endm

1:  stwu 1, -208(1)
    volatiles stw, stfd
    mflr 4
    mfctr 5
    mfxer 6
    mfcr 7
    mffs 0
    stw 4, 64(1)
    stw 5, 68(1)
    stw 6, 72(1)
    stw 7, 76(1)
    stfd 0, 80(1)
    /* r4 still holds lr. */
    mfsprg 3, 1
    addi 5, 1, 208
    mr 6, 31
    bl board_irq
    lwz 4, 64(1)
    lwz 5, 68(1)
    lwz 6, 72(1)
    lwz 7, 76(1)
    lfd 0, 80(1)
    mtlr 4
    mtctr 5
    mtxer 6
    mtcr 7
    mtfsf 255, 0
    volatiles lwz, lfd
    addi 1, 1, 208
    mfsprg 3, 1
    mtsrr0 3
    mfsprg 3, 2
    mtsrr1 3
    mfsprg 3, 0
    rfi
    .purgem volatiles
    .popsection
