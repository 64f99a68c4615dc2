//! AArch64's exception levels.

use core::arch::asm;

unsafe extern "C" {
    fn board_call_below(argument: *mut (), function: unsafe extern "C" fn(*mut ()), level: u64);
}

/// The level at which the caller runs. It faults at EL0.
pub fn current() -> u64 {
    let word: u64;
    // SAFETY: reading it changes nothing.
    unsafe { asm!("mrs {}, CurrentEL", out(reg) word, options(nomem, nostack)) };
    word >> 2
}

/// Runs `work` at a level below the current one, with interrupts masked.
pub fn call_at<R>(level: u64, mut work: impl FnMut() -> R) -> R {
    unsafe extern "C" fn call(argument: *mut ()) {
        // SAFETY: it is `job`, below.
        unsafe { (*argument.cast::<&mut dyn FnMut()>())() }
    }
    assert!(level < current());
    let mut result = None;
    let mut job: &mut dyn FnMut() = &mut || result = Some(work());
    // SAFETY: the vectors are installed, and with the MMU off every level can reach all memory.
    unsafe { board_call_below((&raw mut job).cast(), call, level) };
    result.expect("the call has returned")
}
