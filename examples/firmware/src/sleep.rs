//! Lets time pass with no instruction run, which QEMU does at once.

use core::arch::asm;

use crate::boards;

/// Waits until the timer has ticked for this many milliseconds. It ends a constant number of
/// instructions after a tick.
///
/// # Safety
/// Interrupts must be masked, and nothing else may use the virtual timer.
#[inline(never)]
pub unsafe fn sleep(milliseconds: u64) {
    // SAFETY: the caller's promise. A masked interrupt ends the `wfi`, but is not taken.
    unsafe {
        boards::route_timer();
        asm!(
            "mrs {word}, cntvct_el0",
            "add {word}, {word}, {ticks}",
            "msr cntv_cval_el0, {word}",
            "msr cntv_ctl_el0, {enable}",
            "isb",
            "2: wfi",
            "mrs {word}, cntv_ctl_el0",
            "tbz {word}, #2, 2b",
            "msr cntv_ctl_el0, xzr",
            word = out(reg) _,
            ticks = in(reg) milliseconds * u64::from(boards::generic_timer::rate()) / 1000,
            enable = in(reg) 1_u64,
            options(nostack, preserves_flags),
        );
    }
}
