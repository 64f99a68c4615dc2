//! Starting, stopping and reading, in as few instructions as can be.
//!
//! Each does the usual case inline, and has one call for the rest, so that the usual case saves few
//! registers. All the `unsafe` functions here have the header's contract.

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

/// How far the usual case got.
enum Progress {
    Done,
    /// It did nothing, or nothing that matters.
    Left,
    /// The handle is still locked, and the look at the counters must be judged.
    InDoubt,
}

#[inline(always)]
pub(crate) unsafe fn start(tm: *mut Handle) -> Status {
    // SAFETY: `tm` is null or to a handle's memory, and the quick step runs only on a ready one.
    unsafe {
        match ready!(tm, start_quickly(), else None) {
            Some(status) => status,
            None => prepare_and_start(tm),
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn stop(tm: *mut Handle) -> Status {
    // SAFETY: `tm` is null or to a handle's memory, and the quick step runs only on a ready one.
    unsafe {
        match ready!(tm, stop_quickly(), else Progress::Left) {
            Progress::Done => TICKMARK_OK,
            Progress::Left => refuse_stop(tm),
            Progress::InDoubt => finish_advance(tm, true),
        }
    }
}

#[inline(always)]
pub(crate) unsafe fn read(tm: *mut Handle, counts: *mut CCount, capacity: u32) -> Status {
    // SAFETY: `tm` is null or to a handle's memory, and `counts` has `capacity` places.
    unsafe {
        let progress = match places(counts, capacity) {
            Ok(places) => ready!(tm, read_quickly(places), else Progress::Left),
            Err(_) => Progress::Left,
        };
        match progress {
            Progress::Done => TICKMARK_OK,
            Progress::Left => store_totals(tm, counts, capacity),
            Progress::InDoubt => finish_read(tm, counts, capacity),
        }
    }
}

#[inline(always)]
unsafe fn start_quickly<B: Backend>(tm: *mut Handle, core: CoreId) -> Option<Status> {
    // SAFETY: the handle is ready, and each way out gives the lock back.
    let mut call = unsafe { Call::<B>::take(tm) };
    // SAFETY: a ready handle has events, and so totals.
    let (header, (monitor, totals)) = (call.header, unsafe { call.span() });
    let started = totals.start_if_prepared(monitor);
    if let Some(Err(error)) = started {
        return Some(header.unlock_after(&Err(error.into())));
    }
    header.give_back(core);
    started.map(|_| TICKMARK_OK)
}

#[inline(always)]
unsafe fn stop_quickly<B: Backend>(tm: *mut Handle, core: CoreId) -> Progress {
    // SAFETY: the handle is ready, and the lock is given back here or by `finish_advance`.
    let mut call = unsafe { Call::<B>::take(tm) };
    // SAFETY: a ready handle has events, and so totals.
    let (header, (monitor, totals)) = (call.header, unsafe { call.span() });
    match totals.advance(monitor, true) {
        Ok(true) => header.give_back(core),
        other => return call.doubt(other),
    }
    Progress::Done
}

#[inline(always)]
unsafe fn read_quickly<B: Backend>(tm: *mut Handle, core: CoreId, places: Places<'_>) -> Progress {
    // SAFETY: the handle is ready, and the lock is given back here or by `finish_advance`.
    let mut call = unsafe { Call::<B>::take(tm) };
    // SAFETY: a ready handle has events, and so totals.
    let (header, (monitor, totals)) = (call.header, unsafe { call.span() });
    let mut progress = Progress::Left;
    // A refused call must not poll.
    if places.len() >= totals.plan().events().len() {
        match totals.advance(monitor, false) {
            Ok(true) => {}
            other => return call.doubt(other),
        }
        if totals.copy_plain_counts(places, |place, count| _ = place.write(count.into())) {
            progress = Progress::Done;
        }
    }
    header.give_back(core);
    progress
}

#[cold]
#[inline(never)]
unsafe fn prepare_and_start(tm: *mut Handle) -> Status {
    // SAFETY: `tm` is null or to a handle's memory, and the lock refuses one that is not open.
    unsafe {
        match locked!(tm, |call| call.prepare()) {
            TICKMARK_OK => crate::api::tickmark_start(tm),
            refusal => refusal,
        }
    }
}

/// Only a handle that is ready can be counting.
#[cold]
#[inline(never)]
unsafe fn refuse_stop(tm: *mut Handle) -> Status {
    // SAFETY: `tm` is null or to a handle's memory, and the lock refuses one that is not open.
    unsafe { Header::with_lock(tm, |_| Err(Error::OutOfOrder.into())) }
}

/// This gives the lock back.
#[cold]
#[inline(never)]
unsafe fn finish_advance(tm: *mut Handle, ends: bool) -> Status {
    // SAFETY: the caller has locked a ready handle.
    unsafe {
        let header = &*tm.cast::<Header>();
        let outcome = with_backend!(header.core(), B => {
            let mut call = Call::<B>::new(tm);
            let so_far = call.state.so_far;
            let (monitor, totals) = call.span();
            totals.finish_advance(monitor, ends, so_far)
        }, else Ok(()));
        header.unlock_after(&outcome.map_err(Failure::from))
    }
}

#[cold]
#[inline(never)]
unsafe fn finish_read(tm: *mut Handle, counts: *mut CCount, capacity: u32) -> Status {
    // SAFETY: the quick step left the handle locked, and `counts` has `capacity` places.
    unsafe {
        match finish_advance(tm, false) {
            TICKMARK_OK => store_totals(tm, counts, capacity),
            refusal => refusal,
        }
    }
}

/// Stores the totals as of the last poll, or refuses.
#[cold]
#[inline(never)]
unsafe fn store_totals(tm: *mut Handle, counts: *mut CCount, capacity: u32) -> Status {
    // SAFETY: `tm` is null or to a handle's memory, and `counts` has `capacity` places.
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
        // SAFETY: a ready handle has a header and a session, and no call holds its lock.
        unsafe {
            (*tm.cast::<Header>()).take();
            Self::new(tm)
        }
    }

    /// Keeps a look's result for `finish_advance`, since passing it would cost the usual case.
    #[inline(always)]
    fn doubt(&mut self, result: Result<bool, Error>) -> Progress {
        self.state.so_far = result.map(drop);
        Progress::InDoubt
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
fn store(counts: impl Iterator<Item = Count>, places: Places<'_>) {
    for (count, place) in counts.zip(places) {
        place.write(count.into());
    }
}
