//! PowerPC. Every loader here leaves address translation and the FPU on.

use core::arch::{asm, global_asm};

global_asm!(
    r#"
    .pushsection .text.start, "ax"
    .global _start
    .type _start, @function
_start:
    lis 1, __stack_top@ha
    addi 1, 1, __stack_top@l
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
    bl firmware_main
    .if {wii}
    # Never reached: Dolphin takes an image that writes HID4 for a Wii's.
    mtspr 1011, 0
    .endif
    .popsection
    "#,
    wii = const cfg!(feature = "wii") as u8,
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
