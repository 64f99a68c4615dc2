//! Regions that name no handle, and a handle for each thread.

use core::ffi::{CStr, c_char, c_void};
use core::mem::ManuallyDrop;
use core::ptr;

use tickmark::{Error, Pmu};

use super::regions::{calibrate_through, tickmark_region_enter, tickmark_region_exit_traced};
use crate::backend::Backend;
use crate::failure::{Outcome, require};
use crate::lock::Header;
use crate::pointers::{check, text};
use crate::roster::{Member, Roster};
use crate::session::{Call, Session};
use crate::status::*;
use crate::types::*;

/// Threads with numbers from here up have no handle.
pub const TICKMARK_MAX_THREADS: u32 = 16;

/// Knows each thread's handle, so that a region need not. Make it static, and leave it zeroed.
#[repr(C)]
pub struct Threads {
    opaque: [*mut c_void; 24],
}

/// Gives the number of the calling thread or core. It opens no region, and is not instrumented.
pub type ThreadFn = Option<unsafe extern "C" fn() -> u32>;

/// Has every probe ask `current` for the caller's number. Call it before any thread joins.
///
/// No two threads may have one number below `TICKMARK_MAX_THREADS`. Without this, the number is that of
/// the last `tickmark_threads_switch`, or 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_identify(
    threads: *mut Threads,
    current: ThreadFn,
) -> Status {
    // SAFETY: the header's contract.
    status(unsafe { Roster::at(threads) }.and_then(|roster| roster.identify(current)))
}

/// Makes `tm` the calling thread's handle, and measures the probes as they are reached this way.
///
/// Call it straight after each `tickmark_regions_begin`, or after `tickmark_trace_begin` if that
/// follows. The handle must stay where it is until the thread joins with another,
/// or with null to have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_join(threads: *mut Threads, tm: *mut Handle) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        if tm.is_null() {
            return status(Roster::at(threads).and_then(|it| it.seat(it.thread(), tm).map(drop)));
        }
        locked!(tm, |call| call.join(threads, tm))
    }
}

/// The caller's number. Any thread or handler may call this.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_current(threads: *mut Threads) -> u32 {
    // SAFETY: the header's contract.
    unsafe { Roster::at(threads) }.map_or(TICKMARK_MAX_THREADS, Roster::thread)
}

/// `tickmark_region_enter` on the caller's own handle. Any thread or handler may call this.
///
/// If the caller has none, the call is counted as another thread's and left out.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_threads_enter(
    threads: *mut Threads,
    name: *const c_char,
) -> *const Ticket {
    // SAFETY: the header's contract.
    let Ok(roster) = (unsafe { Roster::at(threads) }) else {
        return ptr::null();
    };
    let Some(tm) = roster.handle(roster.thread()) else {
        roster.count_foreign();
        return ptr::null();
    };
    // SAFETY: the header's contract, and only this thread has this handle.
    unsafe { tickmark_region_enter(tm, name) }
}

/// Ends a region that this thread opened with `tickmark_threads_enter`.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_threads_exit(threads: *mut Threads, ticket: *const Ticket) {
    // SAFETY: as for `tickmark_threads_enter`.
    unsafe {
        if let Some(tm) = Roster::at(threads)
            .ok()
            .and_then(|it| it.handle(it.thread()))
        {
            tickmark_region_exit_traced(tm, ticket);
        }
    }
}

/// Counts a call that a wrapper of yours left out, as another thread's or a handler's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_skip(threads: *mut Threads) {
    // SAFETY: the header's contract.
    if let Ok(roster) = unsafe { Roster::at(threads) } {
        roster.count_foreign();
    }
}

/// For a scheduler's switch hook, with interrupts masked: `thread` runs next on this core.
///
/// It puts away the counters of the last thread's handle, and brings back those of this one's. Each
/// handle's events must fit the counters together. It may land within any other call, once the threads
/// have joined. A thread may also call it to stand in for one that is not running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_switch(threads: *mut Threads, thread: u32) -> Status {
    // SAFETY: the header's contract.
    status(unsafe { Roster::at(threads) }.and_then(|roster| {
        let step = |thread, is_leaving| match roster.handle(thread) {
            // SAFETY: the same.
            Some(tm) => unsafe { unlocked!(tm, |session| session.switch(is_leaving), else Ok(())) },
            None => Ok(()),
        };
        match roster.switch(thread) {
            outgoing if outgoing == thread => Ok(()),
            outgoing => step(outgoing, true).and_then(|()| step(thread, false)),
        }
    }))
}

/// `tickmark_log_regions` for the regions of `from`, into the log of `tm`.
///
/// Call it on the thread of `from`, while no other uses `tm` but to open and end regions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_regions_of(
    tm: *mut Handle,
    from: *mut Handle,
    label: *const c_char,
) -> Status {
    // SAFETY: the header's contract.
    unsafe { locked!(tm, |call| call.log_regions_of(from, text(label)?)) }
}

fn status(outcome: Outcome) -> Status {
    outcome.map_or_else(|failure| failure.status(), |()| TICKMARK_OK)
}

impl<B: Backend> Session<B> {
    /// Tells the profiler whose it is, unless the program has only one thread.
    pub(crate) fn label(&self) {
        let seat = self.member().and_then(|it| it.seat.get());
        if let Some((roster, thread)) = seat.filter(|it| it.0.has_others()) {
            self.profiler.set_thread(thread, roster.foreign());
        }
    }

    #[inline(never)]
    fn switch(&self, is_leaving: bool) -> Outcome {
        let Some(Member { saved, .. }) = self.member() else {
            return Ok(());
        };
        // The thread may have been stopped with the monitor in hand, so this works on a copy. A save
        // and its restore leave the hardware as the original knows it.
        // SAFETY: a monitor is plain data, and the copy is not dropped.
        let mut monitor = ManuallyDrop::new(unsafe { self.monitor.get().read_volatile() });
        if is_leaving {
            saved.set(Some(Pmu::save(&mut *monitor)?));
        } else if let Some(state) = saved.take() {
            Pmu::restore(&mut *monitor, &state)?;
        }
        Ok(())
    }
}

impl<B: Backend> Call<B> {
    /// # Safety
    /// As for [`tickmark_threads_join`], and `tm` must be this call's handle.
    #[inline(never)]
    unsafe fn join(&mut self, threads: *mut Threads, tm: *mut Handle) -> Outcome {
        // SAFETY: the caller's promise.
        let (roster, profiler) = (unsafe { Roster::at(threads) }?, self.profiler()?);
        // SAFETY: the caller's promise, and the names are static.
        let enter = |name: &'static CStr| unsafe { tickmark_threads_enter(threads, name.as_ptr()) };
        // SAFETY: the caller's promise.
        let exit = |ticket| unsafe { tickmark_threads_exit(threads, ticket) };
        let thread = roster.thread();
        let before = roster.seat(thread, tm)?;
        calibrate_through(profiler, enter, exit)
            .inspect_err(|_| _ = roster.seat(thread, before))?;
        if let Some(member) = self.session.member() {
            member.seat.set(Some((roster, thread)));
        }
        Ok(())
    }

    /// # Safety
    /// As for [`tickmark_log_regions_of`].
    #[inline(never)]
    unsafe fn log_regions_of(&mut self, from: *mut Handle, label: &str) -> Outcome {
        check(from)?;
        // SAFETY: the caller's promise.
        let header = unsafe { Header::of_open(from) }.ok_or(TICKMARK_ERROR_NOT_OPEN)?;
        let is_alike = header.core() as u8 == self.header.core() as u8;
        require(is_alike, Error::OutOfRange)?;
        // SAFETY: it is open, for the same backend.
        let session = unsafe { Session::<B>::at(from) };
        require(!session.profiler.is_idle(), TICKMARK_ERROR_NO_REGIONS)?;
        session.label();
        let log = self.state.log.as_mut().ok_or(TICKMARK_ERROR_NO_LOG)?;
        Ok(log.profile(label, &session.profiler.profile()?)?)
    }
}
