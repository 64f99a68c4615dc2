/* Start-up code for Rust and C: sets the stack, zeroes .bss and calls firmware_main. */

    .pushsection .text.start, "ax"
    .set push
    .set noreorder
    .global _start
    .type _start, @function
_start:
    /* Kernel mode with interrupts off, and out of the reset's error level, where nothing counts. */
    mtc0 $zero, $12
    ehb
    la $sp, __stack_top
    la $8, __bss_start
    la $9, __bss_end
1:  beq $8, $9, 2f
    addiu $8, $8, 4
    b 1b
    sw $zero, -4($8)
2:  jal firmware_main
    nop
    .set pop
    .popsection
