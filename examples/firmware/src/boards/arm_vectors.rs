//! Exception vectors, for the ARM cores that have a VBAR. A fault fails the run at once.

use core::arch::{asm, global_asm};

use crate::Console;

global_asm!(include_str!("../../start/arm_vectors.S"), options(raw));

/// # Safety
/// The core must be in a privileged mode.
#[instruction_set(arm::a32)]
pub unsafe fn install() {
    unsafe extern "C" {
        static board_vectors: u32;
    }
    // SAFETY: the table is complete, and aligned as VBAR needs.
    unsafe {
        asm!("mcr p15, 0, {}, c12, c0, 0", in(reg) &raw const board_vectors, options(nostack))
    };
}

#[unsafe(no_mangle)]
pub extern "C" fn board_fault() -> ! {
    Console::print("\nunexpected exception\n");
    crate::verdict::finish(false)
}
