    .section .text.start, "ax"
    .global _start
    .type _start, @function
_start:
    /* Kernel mode with interrupts off, and out of the reset's error level, where nothing counts. */
    mtc0 $zero, $12
    ehb
    la $sp, __stack_top
    la $8, __bss_start
    la $9, __bss_end
    b 2f
1:  sw $zero, 0($8)
    addiu $8, $8, 4
2:  bne $8, $9, 1b
    jal firmware_main
