//! Choosing events, and their totals.

use core::ffi::{c_char, c_void};

use tickmark::Error;
use tickmark::measure::{Calibration, Totals};

use crate::backend::Backend;
use crate::failure::{Outcome, require};
use crate::pointers::{places, text};
use crate::session::{Call, TotalsOf, advance};
use crate::span::{self, Places, plan_for};
use crate::status::*;
use crate::types::*;

/// Chooses the events to count, such as "cycles,instructions,dcache-miss", with totals of zero.
///
/// They must fit the counters together. A preset that the core lacks is no error: its count is
/// marked unsupported.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_select(tm: *mut Handle, events: *const c_char) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `events` to end in a NUL.
    unsafe {
        let events = text(events);
        locked!(tm, |call| call.select(events?))
    }
}

/// Starts counting. What is counted adds to the totals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_start(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { span::start(tm) }
}

/// Stops counting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_stop(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { span::stop(tm) }
}

/// Adds the running 32-bit counters to the 64-bit totals. While stopped it does nothing.
///
/// Call it before a counter can wrap: once a frame, or once a second from a timer's handler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_accumulate(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { locked!(tm, |call| call.accumulate().map(|_| ())) }
}

/// Zeroes the totals and forgets their marks, running or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_reset(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    unsafe { locked!(tm, |call| call.accumulate().map(Totals::clear)) }
}

/// Accumulates, and stores one total for each chosen event, in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_read(
    tm: *mut Handle,
    counts: *mut CCount,
    capacity: u32,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `counts` to be `capacity` items.
    unsafe { span::read(tm, counts, capacity) }
}

/// Counts the chosen events in one call of `work`, with the window's own cost taken out.
///
/// This suits code too short for start and stop. It stores as `tickmark_read` does, and leaves
/// the totals alone.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_measure(
    tm: *mut Handle,
    work: WorkFn,
    context: *mut c_void,
    counts: *mut CCount,
    capacity: u32,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, `work` to return, and `counts` to be
    // `capacity` items.
    unsafe {
        locked!(tm, |call| {
            let work = work.ok_or(TICKMARK_ERROR_NULL)?;
            call.measure(move || work(context), places(counts, capacity)?)
        })
    }
}

impl<B: Backend> Call<B> {
    #[inline(never)]
    fn select(&mut self, events: &str) -> Outcome {
        require(!self.state.is_counting(), Error::OutOfOrder)?;
        self.state.choose(
            self.session
                .parser()
                .plan(events)
                .as_ref()
                .map_err(|error| *error)?,
        );
        // The start refuses while the counters are in use, or if this monitor lacks one.
        self.prepare().ok();
        Ok(())
    }

    pub(super) fn accumulate(&mut self) -> Outcome<&mut TotalsOf<B>> {
        if let Some((monitor, totals)) = self.running_span() {
            advance(monitor, totals, false)?;
        }
        self.state.totals()
    }

    #[inline(never)]
    fn measure(&mut self, work: impl FnOnce(), places: Places<'_>) -> Outcome {
        let (monitor, state) = self.idle_monitor()?;
        let plan = plan_for(state.totals()?, places)?;
        // An archive is built for bare metal, where a window does not ask whether user mode may
        // still count. It may run under a kernel all the same, and a stop does ask.
        monitor.stop()?;
        let mut places = places.iter_mut();
        Ok(Calibration::measure_once(monitor, plan, work, |count| {
            if let Some(place) = places.next() {
                place.write(count.into());
            }
        })?)
    }
}
