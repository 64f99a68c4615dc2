//! Start-up and known work for MIPS32.

use core::arch::{asm, global_asm};

global_asm!(include_str!("../../start/mips.S"), options(raw));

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
