//! The counters' overflow interrupt.

use crate::boards;

static mut HANDLER: fn(u32) = |_| {};

/// Routes the overflow interrupt to `handler`, and unmasks this core's interrupts.
///
/// The handler runs masked, and is given the address at which the interrupted code will go on. It
/// must acknowledge the overflow, and put up with calls for which there was none.
///
/// # Safety
/// Call it once. From then on `handler` may run between any two instructions.
pub unsafe fn install(handler: fn(address: u32)) {
    // SAFETY: interrupts are masked until `route_overflow`, so nothing reads the handler yet.
    unsafe {
        (&raw mut HANDLER).write_volatile(handler);
        boards::route_overflow();
    }
}

pub(crate) extern "C" fn dispatch(address: u32) {
    // SAFETY: it was written once, before any interrupt.
    let handler = unsafe { (&raw const HANDLER).read_volatile() };
    handler(address);
}
