//! Exception vectors, for the ARM cores that have a VBAR. A fault fails the run at once.

use core::arch::{asm, global_asm};

use crate::Console;

global_asm!(
    r#"
    .pushsection .text.vectors, "ax"
    .arm
    .balign 32
    .global __vectors
__vectors:
    .rept 6
    b 1f
    .endr
    b 2f
1:  ldr sp, =__stack_top
    bl {fault}

    @ The IRQ is served on the supervisor stack, which an interrupt can leave 4 bytes off alignment.
2:  sub lr, lr, #4
    srsdb sp!, #0x13
    cps #0x13
    push {{r0-r4, r12, lr}}
    ldr r0, [sp, #28]
    mov r4, sp
    bic sp, sp, #7
    bl {irq}
    mov sp, r4
    pop {{r0-r4, r12, lr}}
    rfeia sp!
    .ltorg
    .popsection
    "#,
    fault = sym fault,
    irq = sym super::serve_irq,
);

/// # Safety
/// The core must be in a privileged mode.
#[instruction_set(arm::a32)]
pub unsafe fn install() {
    unsafe extern "C" {
        static __vectors: u32;
    }
    // SAFETY: the table is complete, and aligned as VBAR needs.
    unsafe { asm!("mcr p15, 0, {}, c12, c0, 0", in(reg) &raw const __vectors, options(nostack)) };
}

pub extern "C" fn fault() -> ! {
    Console::print("\nunexpected exception\n");
    crate::verdict::finish(false)
}
