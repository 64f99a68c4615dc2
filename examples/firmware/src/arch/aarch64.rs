//! Start-up and known work for AArch64.

use core::arch::asm;

#[cfg(not(feature = "linux"))]
core::arch::global_asm!(include_str!("../../start/aarch64.S"), options(raw));

#[inline(always)]
pub fn spin(turns: u32, word: &mut u32) {
    // SAFETY: it touches only `word`.
    unsafe {
        asm!(
            "2: ldr {value:w}, [{word}]",
            "str {value:w}, [{word}]",
            "subs {turns:w}, {turns:w}, #1",
            "b.ne 2b",
            turns = inout(reg) turns => _,
            word = in(reg) word,
            value = out(reg) _,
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
            "ldr wzr, [sp]",
            ".endr",
            const N,
            options(nostack, preserves_flags),
        );
    }
}

#[inline(always)]
pub fn fixed_loop<const TURNS: u32>() {
    // SAFETY: it only reads the top of the stack.
    unsafe {
        asm!(
            "movz w0, #{low}",
            "movk w0, #{high}, lsl #16",
            "2: ldr wzr, [sp]",
            "subs w0, w0, #1",
            "b.ne 2b",
            low = const TURNS & 0xFFFF,
            high = const TURNS >> 16,
            out("x0") _,
            options(nostack),
        );
    }
}
