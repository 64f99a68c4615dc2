//! Start-up and known work for PowerPC. Every loader here leaves address translation and the FPU on.

use core::arch::{asm, global_asm};

global_asm!(
    ".set STACK_OFFSET, 0",
    ".set WII, {}",
    include_str!("../../start/powerpc.S"),
    const cfg!(feature = "wii") as u8,
);

#[inline(always)]
pub fn spin(turns: u32, word: &mut u32) {
    // SAFETY: it touches only `word`.
    unsafe {
        asm!(
            "2: lwz {value}, 0({word})",
            "stw {value}, 0({word})",
            "addic. {turns}, {turns}, -1",
            "bne 2b",
            turns = inout(reg) turns => _,
            word = in(reg_nonzero) word,
            value = out(reg) _,
            out("cr0") _,
            out("xer") _,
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
            "lwz 12, 0(1)",
            ".endr",
            const N,
            out("r12") _,
            options(nostack, preserves_flags),
        );
    }
}
