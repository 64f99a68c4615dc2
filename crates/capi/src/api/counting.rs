//! Choosing events, and their totals.

use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;

use tickmark::measure::{Calibration, Totals};
use tickmark::{Core, Error, Plan, Tally};

use crate::backend::Backend;
use crate::failure::{Outcome, require};
use crate::pointers::{places, text};
use crate::session::{Call, MAX_EVENTS, State};
use crate::status::*;
use crate::types::*;

type Places<'a> = &'a mut [MaybeUninit<CCount>];

/// Chooses the events to count, such as "cycles,instructions,dcache-miss", with totals of zero.
///
/// They must fit the counters together. A preset that the core lacks is no error: its count is
/// marked unsupported.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_select(tm: *mut Handle, events: *const c_char) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.state.select(text(events)?)) }
}

/// Starts counting. What is counted adds to the totals.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_start(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.start()) }
}

/// Stops counting.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_stop(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.stop()) }
}

/// Adds the running 32-bit counters to the 64-bit totals. While stopped it does nothing.
///
/// Call it before a counter can wrap: once a frame, or once a second from a timer's handler.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_accumulate(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.accumulate().map(|_| ())) }
}

/// Zeroes the totals and forgets their marks, running or not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_reset(tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.accumulate().map(Totals::clear)) }
}

/// Accumulates, and stores one total for each chosen event, in their order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_read(
    tm: *mut Handle,
    counts: *mut CCount,
    capacity: u32,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.read(places(counts, capacity)?)) }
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
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| {
            let work = work.ok_or(TICKMARK_ERROR_NULL)?;
            call.measure(move || work(context), places(counts, capacity)?)
        })
    }
}

impl<C: Core> State<C> {
    fn select(&mut self, events: &str) -> Outcome {
        require(!self.is_counting(), Error::OutOfOrder)?;
        let plan = Plan::parse(events)?;
        self.chosen = Some((plan, Totals::new(&plan)));
        Ok(())
    }

    fn totals(&mut self) -> Outcome<&mut Totals<C, MAX_EVENTS>> {
        Ok(&mut self.chosen.as_mut().ok_or(TICKMARK_ERROR_NO_EVENTS)?.1)
    }

    /// The plan, if `places` has room for its counts.
    fn plan_for(&self, places: Places<'_>) -> Outcome<&Plan<C, MAX_EVENTS>> {
        let (plan, _) = self.chosen.as_ref().ok_or(TICKMARK_ERROR_NO_EVENTS)?;
        let needed = plan.events().len();
        require(places.len() >= needed, Error::StorageTooSmall(needed)).map(|()| plan)
    }
}

impl<B: Backend> Call<B> {
    pub(crate) fn start(&mut self) -> Outcome {
        let (monitor, state) = self.whole_monitor()?;
        Ok(state.totals()?.start(monitor)?)
    }

    pub(crate) fn stop(&mut self) -> Outcome {
        require(self.state.is_counting(), Error::OutOfOrder)?;
        let (monitor, state) = self.monitor()?;
        state.totals()?.stop(monitor)?;
        Ok(())
    }

    pub(super) fn accumulate(&mut self) -> Outcome<&mut Totals<B::Core, MAX_EVENTS>> {
        if self.state.is_counting() {
            let (monitor, state) = self.monitor()?;
            state.totals()?.poll(monitor)?;
        }
        self.state.totals()
    }

    fn read(&mut self, places: Places<'_>) -> Outcome {
        self.state.plan_for(places)?;
        store(&self.accumulate()?.tally(), places);
        Ok(())
    }

    fn measure(&mut self, work: impl FnOnce(), places: Places<'_>) -> Outcome {
        let (monitor, state) = self.idle_monitor()?;
        let calibration = Calibration::new(monitor, state.plan_for(places)?)?;
        store(&calibration.measure(monitor, work)?.1, places);
        Ok(())
    }
}

fn store<C: Core>(tally: &Tally<C, MAX_EVENTS>, places: Places<'_>) {
    for (place, (_, count)) in places.iter_mut().zip(tally.iter()) {
        place.write(count.into());
    }
}
