//! ARM. The inline code assembles as ARM, Thumb-1 and Thumb-2 alike.

use core::arch::{asm, global_asm};

global_asm!(
    r#"
    .pushsection .text.start, "ax"
    .arm
    .global _start
    .type _start, %function
_start:
    ldr sp, =__stack_top
    ldr r0, =__bss_start
    ldr r1, =__bss_end
    mov r2, #0
    mov r3, #0
1:  cmp r0, r1
    stmialo r0!, {{r2, r3}}
    blo 1b
    bl firmware_main
    .ltorg
    .popsection
    "#
);

#[inline(always)]
pub fn spin(turns: u32, word: &mut u32) {
    // SAFETY: it touches only `word`.
    unsafe {
        asm!(
            "2: ldr r2, [r1]",
            "str r2, [r1]",
            "subs r0, #1",
            "bne 2b",
            inout("r0") turns => _,
            in("r1") word,
            out("r2") _,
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
            "ldr r3, [sp]",
            ".endr",
            const N,
            out("r3") _,
            options(nostack, preserves_flags),
        );
    }
}
