//! Exception vectors, for ARM and AArch64. A fault fails the run at once.

use core::arch::global_asm;

use crate::Console;

#[cfg(target_arch = "arm")]
global_asm!(include_str!("../../start/arm_vectors.S"), options(raw));
#[cfg(target_arch = "aarch64")]
global_asm!(include_str!("../../start/aarch64_vectors.S"), options(raw));

/// # Safety
/// The core must be in a privileged mode, and have a VBAR.
#[cfg(all(target_arch = "arm", not(feature = "cortex-r5")))]
#[instruction_set(arm::a32)]
pub unsafe fn install() {
    unsafe extern "C" {
        static board_vectors: u32;
    }
    // SAFETY: the table is complete, and aligned as VBAR needs.
    unsafe {
        core::arch::asm!("mcr p15, 0, {}, c12, c0, 0", in(reg) &raw const board_vectors, options(nostack))
    };
}

#[cfg(target_arch = "aarch64")]
unsafe extern "C" {
    /// # Safety
    /// The core must be at EL1 or EL2.
    #[link_name = "board_install_vectors"]
    pub fn install();
}

#[unsafe(no_mangle)]
extern "C" fn board_fault() -> ! {
    Console::print("\nunexpected exception\n");
    crate::verdict::finish(false)
}

#[cfg(not(feature = "overflow-interrupt"))]
#[unsafe(no_mangle)]
extern "C" fn board_irq() -> ! {
    board_fault()
}
