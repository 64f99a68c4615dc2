//! What wrappers around the probes need, such as the hooks in `tickmark_functions.c`.

use core::ffi::c_void;

use tickmark::profile::{self, Name};

use super::regions::enter;
use crate::status::*;
use crate::types::*;

/// Opens a region for the function at this address, which `tickmark report --elf` names. End it
/// with `tickmark_region_exit`.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_function_enter(
    tm: *mut Handle,
    function: *const c_void,
) -> *const Ticket {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { enter(tm, Name::from_function(function.addr())) }
}

/// Ends a region that was really left earlier, as by a `longjmp`, and marks it approximate.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_region_abandon(tm: *mut Handle, ticket: *const Ticket) {
    let ticket = profile::Ticket::from_raw(ticket.addr());
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { unlocked!(tm, |session| session.profiler.abandon(ticket), else ()) }
}

/// Measures the probes again through wrappers of your own, so that their cost is taken out too.
///
/// `empty` opens and ends one region. `nested` does the same, under the same name, with another
/// inside it. Functions are measured apart from named regions. Call this after `tickmark_regions_begin`, and before any region opens.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_regions_calibrate(
    tm: *mut Handle,
    empty: WorkFn,
    nested: WorkFn,
    context: *mut c_void,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and the callbacks to return.
    unsafe {
        locked!(tm, |call| {
            let (empty, nested) = empty.zip(nested).ok_or(TICKMARK_ERROR_NULL)?;
            let (empty, nested): (&dyn Fn(), &dyn Fn()) = (&|| empty(context), &|| nested(context));
            Ok(call.profiler()?.calibrate_wrappers(empty, nested)?)
        })
    }
}
