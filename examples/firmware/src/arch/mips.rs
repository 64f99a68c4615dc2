//! MIPS32.

use core::arch::{asm, global_asm};

global_asm!(
    r#"
    .pushsection .text.start, "ax"
    .set push
    .set noreorder
    .global _start
    .type _start, @function
_start:
    # Kernel mode with interrupts off, and out of the reset's error level, at which nothing counts.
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
    "#
);

#[inline(always)]
pub fn spin(turns: u32, word: &mut u32) {
    // SAFETY: it touches only `word`.
    unsafe {
        asm!(
            ".set push",
            ".set noreorder",
            "2: lw $10, 0($9)",
            "addiu $8, $8, -1",
            "bnez $8, 2b",
            "sw $10, 0($9)",
            ".set pop",
            inout("$8") turns => _,
            in("$9") word,
            out("$10") _,
            options(nostack),
        );
    }
}

#[inline(always)]
pub fn loads<const N: usize>() {
    // SAFETY: it only reads the top of the stack.
    unsafe {
        asm!(
            ".rept {}",
            "lw $8, 0($sp)",
            ".endr",
            const N,
            out("$8") _,
            options(nostack, preserves_flags),
        );
    }
}
