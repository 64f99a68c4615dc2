/* Start-up code for Rust and C: sets the stack, zeroes .bss and calls firmware_main.
   The build defines WII as 0 or 1, and STACK_OFFSET as the bytes to leave above the stack. */

    .pushsection .text.start, "ax"
    .global _start
    .type _start, @function
_start:
    lis 1, (__stack_top - STACK_OFFSET)@ha
    addi 1, 1, (__stack_top - STACK_OFFSET)@l
    lis 3, __bss_start@ha
    addi 3, 3, __bss_start@l
    lis 4, __bss_end@ha
    addi 4, 4, __bss_end@l
    li 0, 0
    b 2f
1:  stw 0, 0(3)
    addi 3, 3, 4
2:  cmplw 3, 4
    blt 1b
    /* The back chain ends here. */
    stw 0, 0(1)
    bl firmware_main
    .if WII
    /* Never reached: Dolphin takes an image that writes HID4 for a Wii's. */
    mtspr 1011, 0
    .endif
    .popsection
