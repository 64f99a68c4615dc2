//! The virtual timer of an ARMv7 or AArch64 core.

use core::arch::asm;

/// Its ticks in a second.
pub fn rate() -> u32 {
    let hz: u32;
    // SAFETY: reading it changes nothing.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mrc p15, 0, {}, c14, c0, 0", out(reg) hz, options(nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {:x}, cntfrq_el0", out(reg) hz, options(nostack));
    }
    hz
}

/// Has it interrupt after this many ticks, which must be below 2³¹.
///
/// # Safety
/// Nothing else may use the timer.
pub unsafe fn start(ticks: u32) {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!(
            "mcr p15, 0, {}, c14, c3, 0", "mcr p15, 0, {}, c14, c3, 1", "isb",
            in(reg) ticks, in(reg) 1, options(nostack),
        );
        #[cfg(target_arch = "aarch64")]
        asm!(
            "msr cntv_tval_el0, {}", "msr cntv_ctl_el0, {}", "isb",
            in(reg) u64::from(ticks), in(reg) 1_u64, options(nostack),
        );
    }
}
