//! Starting, stopping and reading, in as few instructions as can be.
//!
//! Each has a quick function for each core, which hands every rarer case on by a tail call, and so
//! needs no frame. All the `unsafe` functions here have the header's contract.

use core::mem::MaybeUninit;

use tickmark::measure::Totals;
use tickmark::{Core, Count, Error, Plan};

use crate::backend::{Backend, CoreId};
use crate::failure::{Failure, Outcome, require};
use crate::lock::Header;
use crate::pointers::places;
use crate::session::{Call, MAX_EVENTS};
use crate::status::*;
use crate::types::{CCount, Handle};

pub(crate) type Places<'a> = &'a mut [MaybeUninit<CCount>];

#[inline(always)]
pub(crate) unsafe fn start(tm: *mut Handle) -> Status {
    // SAFETY: the caller's promise.
    unsafe { ready!(tm, start_quickly(), else prepare_and_start(tm)) }
}

#[inline(always)]
pub(crate) unsafe fn stop(tm: *mut Handle) -> Status {
    // SAFETY: the caller's promise.
    unsafe { ready!(tm, stop_quickly(), else refuse_stop(tm)) }
}

#[inline(always)]
pub(crate) unsafe fn read(tm: *mut Handle, counts: *mut CCount, capacity: u32) -> Status {
    // SAFETY: the caller's promise.
    unsafe { ready!(tm, read_quickly(counts, capacity), else store_totals(tm, counts, capacity)) }
}

#[cfg_attr(many_cores, inline(never))]
#[cfg_attr(not(many_cores), inline(always))]
unsafe fn start_quickly<B: Backend>(tm: *mut Handle, core: CoreId) -> Status {
    // SAFETY: the handle is ready, and each way out gives the lock back.
    unsafe {
        let mut call = Call::<B>::take(tm);
        let (header, (monitor, totals)) = (call.header, call.span());
        match totals.start_if_prepared(monitor) {
            Some(Ok(())) => header.give_back(core),
            Some(Err(error)) => header.unlock_after(&Err(error.into())),
            None => {
                header.give_back(core);
                prepare_and_start(tm)
            }
        }
    }
}

#[cold]
#[inline(never)]
unsafe fn prepare_and_start(tm: *mut Handle) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        match locked!(tm, |call| call.prepare()) {
            TICKMARK_OK => crate::api::tickmark_start(tm),
            refusal => refusal,
        }
    }
}

#[cfg_attr(many_cores, inline(never))]
#[cfg_attr(not(many_cores), inline(always))]
unsafe fn stop_quickly<B: Backend>(tm: *mut Handle, core: CoreId) -> Status {
    // SAFETY: as in `start_quickly`.
    unsafe {
        let mut call = Call::<B>::take(tm);
        let (header, (monitor, totals)) = (call.header, call.span());
        match totals.advance(monitor, true) {
            Ok(true) => header.give_back(core),
            other => finish_advance::<B>(tm, true, other.err()),
        }
    }
}

/// Only a handle that is ready can be counting.
#[cold]
#[inline(never)]
unsafe fn refuse_stop(tm: *mut Handle) -> Status {
    // SAFETY: the caller's promise.
    unsafe { Header::with_lock(tm, |_| Err(Error::OutOfOrder.into())) }
}

/// This gives the lock back.
#[cold]
#[inline(never)]
unsafe fn finish_advance<B: Backend>(
    tm: *mut Handle,
    ends: bool,
    failure: Option<Error>,
) -> Status {
    // SAFETY: the caller has locked a ready handle.
    let mut call = unsafe { Call::<B>::new(tm) };
    // SAFETY: the same.
    let (header, (monitor, totals)) = (call.header, unsafe { call.span() });
    let outcome = totals.finish_advance(monitor, ends, failure.map_or(Ok(()), Err));
    header.unlock_after(&outcome.map_err(Failure::from))
}

#[cfg_attr(many_cores, inline(never))]
#[cfg_attr(not(many_cores), inline(always))]
unsafe fn read_quickly<B: Backend>(
    tm: *mut Handle,
    core: CoreId,
    counts: *mut CCount,
    capacity: u32,
) -> Status {
    // SAFETY: as in `start_quickly`.
    unsafe {
        let mut call = Call::<B>::take(tm);
        let (header, (monitor, totals)) = (call.header, call.span());
        // A refused call must not poll.
        let places = places::<_, CCount>(counts, capacity).ok();
        if let Some(places) = places.filter(|it| it.len() >= totals.plan().events().len()) {
            match totals.advance(monitor, false) {
                Ok(true) => {}
                other => return finish_read::<B>(tm, counts, capacity, other.err()),
            }
            if totals.copy_plain_counts(places, |place, count| _ = place.write(count.into())) {
                return header.give_back(core);
            }
        }
        header.give_back(core);
        store_totals(tm, counts, capacity)
    }
}

#[cold]
#[inline(never)]
unsafe fn finish_read<B: Backend>(
    tm: *mut Handle,
    counts: *mut CCount,
    capacity: u32,
    failure: Option<Error>,
) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        match finish_advance::<B>(tm, false, failure) {
            TICKMARK_OK => store_totals(tm, counts, capacity),
            refusal => refusal,
        }
    }
}

/// Stores the totals as of the last poll, or refuses.
#[cold]
#[inline(never)]
unsafe fn store_totals(tm: *mut Handle, counts: *mut CCount, capacity: u32) -> Status {
    // SAFETY: the caller's promise.
    unsafe {
        let places = places(counts, capacity);
        locked!(tm, |call| {
            let (places, totals) = (places?, call.state.totals()?);
            plan_for(totals, places)?;
            store(totals.counts(), places);
            Ok(())
        })
    }
}

impl<B: Backend> Call<B> {
    /// # Safety
    /// The handle must be ready, for this backend, and the caller must give the lock back.
    #[inline(always)]
    unsafe fn take(tm: *mut Handle) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            (*tm.cast::<Header>()).take();
            Self::new(tm)
        }
    }

    /// Makes the next start a quick one.
    #[inline(never)]
    pub(crate) fn prepare(&mut self) -> Outcome {
        self.get_ready()?;
        // SAFETY: it is ready now.
        let (monitor, totals) = unsafe { self.span() };
        Ok(totals.prepare(monitor)?)
    }
}

/// The plan, if `places` has room for its counts.
#[inline(always)]
pub(crate) fn plan_for<'t, C: Core>(
    totals: &'t Totals<C, MAX_EVENTS>,
    places: Places<'_>,
) -> Outcome<&'t Plan<C, MAX_EVENTS>> {
    let needed = totals.plan().events().len();
    require(places.len() >= needed, Error::StorageTooSmall(needed)).map(|()| totals.plan())
}

#[inline(never)]
pub(crate) fn store(counts: impl Iterator<Item = Count>, places: Places<'_>) {
    for (count, place) in counts.zip(places) {
        place.write(count.into());
    }
}
