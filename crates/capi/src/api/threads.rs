//! Regions that name no handle, and a handle for each thread.

use core::ffi::{CStr, c_char, c_void};
use core::mem::ManuallyDrop;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use tickmark::Error;
use tickmark::profile::{self, Name, Roster};

use super::regions::{calibrate, calibrate_through};
use crate::backend::Backend;
use crate::failure::{Failure, Outcome, require};
use crate::lock::Header;
use crate::pointers::{check, text};
use crate::session::{Call, ProfilerOf, Session};
use crate::status::*;
use crate::types::*;

/// Threads with numbers from here up have no handle.
pub const TICKMARK_MAX_THREADS: u32 = 16;

/// A list of each thread's handle, so that a region need not name one. Make it static, and leave it
/// zeroed.
#[repr(C)]
pub struct Threads {
    opaque: [*mut c_void; 73],
}

/// Gives the number of the calling thread or core. It opens no region, and is not instrumented.
pub type ThreadFn = Option<extern "C" fn() -> u32>;

/// The contents of a `tickmark_threads`. Zeroes are an empty one.
#[repr(C)]
struct Members {
    roster: Roster<{ TICKMARK_MAX_THREADS as usize }>,
    handles: [AtomicPtr<Handle>; TICKMARK_MAX_THREADS as usize],
}

/// Has every probe ask `current` for the caller's number. Call it before any thread joins.
///
/// Only a bare-metal scheduler needs this, unless the program cares which thread has which number. No
/// two threads may have one below `TICKMARK_MAX_THREADS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_identify(
    threads: *mut Threads,
    current: ThreadFn,
) -> Status {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`, and `current` to return.
    Failure::status_of(unsafe {
        Members::at(threads).and_then(|members| {
            Ok(members
                .roster
                .identify_by_c(current.ok_or(TICKMARK_ERROR_NULL)?)?)
        })
    })
}

/// Makes `tm` the calling thread's handle, and measures the probes as they are reached this way.
///
/// Call it after `tickmark_regions_begin`, before any region. Both must stay where they are
/// until the thread joins with another, or with null to have none.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_join(threads: *mut Threads, tm: *mut Handle) -> Status {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`, and `tm` to be a handle.
    unsafe {
        match tm.is_null() {
            true => Failure::status_of(Members::at(threads).map(Members::leave)),
            false => locked!(tm, |call| call.join(threads, tm)),
        }
    }
}

/// Returns the calling thread's number. Any thread or handler may call this.
///
/// Unless the program numbers them, threads count from 0 as they join, and one that has not has
/// `TICKMARK_MAX_THREADS`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_current(threads: *mut Threads) -> u32 {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`.
    unsafe { Members::at(threads) }.map_or(TICKMARK_MAX_THREADS, |members| members.roster.thread())
}

/// Opens a region on the calling thread's own handle, as `tickmark_region_enter` does. Any thread
/// or handler may call this.
///
/// If the caller has none, the call is counted as another thread's and left out.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_threads_enter(
    threads: *mut Threads,
    name: *const c_char,
) -> *const Ticket {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`, and `name` to end in a NUL.
    match unsafe { (Members::at(threads), Name::from_c(name)) } {
        (Ok(members), name) => Ticket::of(members.roster.enter(name)),
        _ => ptr::null(),
    }
}

/// Ends a region that this thread opened with `tickmark_threads_enter`.
#[unsafe(no_mangle)]
#[inline(never)]
pub unsafe extern "C" fn tickmark_threads_exit(threads: *mut Threads, ticket: *const Ticket) {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`.
    if let Ok(members) = unsafe { Members::at(threads) } {
        members
            .roster
            .exit(profile::Ticket::from_raw(ticket.addr()));
    }
}

/// Counts a call that a wrapper of yours left out, as another thread's or a handler's.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_skip(threads: *mut Threads) {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`.
    if let Ok(members) = unsafe { Members::at(threads) } {
        let _ = members.roster.leave_out();
    }
}

/// Says that `thread` runs next on this core. Call it from a scheduler's switch hook, with
/// interrupts masked.
///
/// It is `tickmark_thread_leaves` for the last thread's handle, and `tickmark_thread_returns` for this
/// one's. A thread may also call it to stand in for one that is not running.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_threads_switch(threads: *mut Threads, thread: u32) -> Status {
    // SAFETY: the header requires `threads` to be a `tickmark_threads`.
    unsafe {
        Failure::status_of(Members::at(threads).and_then(|members| {
            let outgoing = members.roster.switch_to(thread);
            if outgoing == thread {
                return Ok(());
            }
            let left = switch(members.handle(outgoing), true);
            left.and(switch(members.handle(thread), false))
        }))
    }
}

/// Saves the counters as the handle's thread stops running. Call it from a switch hook, with
/// interrupts masked.
///
/// Until it returns, nothing is counted for it, and any region is another thread's. A sampler goes on.
/// This may land within any other call, and does nothing unless regions have begun.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_thread_leaves(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    Failure::status_of(unsafe { switch(tm, true) })
}

/// Restores the counters as the handle's thread runs again. Call it from a switch hook, with
/// interrupts masked.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_thread_returns(tm: *mut Handle) -> Status {
    // SAFETY: the header requires `tm` to be a handle.
    Failure::status_of(unsafe { switch(tm, false) })
}

/// Logs the regions of the handle `from` into the log of `tm`, as `tickmark_log_regions` does.
///
/// Call it on the thread of `from`, while no other uses `tm` but to open and end regions.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_regions_of(
    tm: *mut Handle,
    from: *mut Handle,
    label: *const c_char,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, `from` to be one too, and `label` to end in
    // a NUL.
    unsafe { locked!(tm, |call| call.log_regions_of(from, text(label)?)) }
}

/// Joins again, unless the handle has gone to another thread.
///
/// # Safety
/// `threads` must be a `tickmark_threads` and `tm` the calling thread's handle, and both must stay
/// where they are.
unsafe fn rejoin(threads: *mut Threads, tm: *mut Handle) -> Status {
    let is_own = |members: &Members| members.handle(members.roster.thread()) == tm;
    // SAFETY: the caller guarantees that both pointers are valid, and stay so.
    unsafe {
        if Members::at(threads).is_ok_and(is_own) {
            return tickmark_threads_join(threads, tm);
        }
        unlocked!(tm, |session| session.profiler.leave_roster(), else ());
    }
    TICKMARK_OK
}

/// # Safety
/// Unless null or misaligned, `tm` must be a handle. Interrupts must be masked.
#[inline(never)]
unsafe fn switch(tm: *mut Handle, is_leaving: bool) -> Outcome {
    // SAFETY: the caller guarantees that `tm` is a handle, and that interrupts are masked.
    Ok(unsafe { unlocked!(tm, |session| session.switch(is_leaving), else Ok(())) }?)
}

impl Members {
    /// # Safety
    /// Unless null or misaligned, the pointer must be to a `tickmark_threads` that began as zeroes.
    #[inline(always)]
    unsafe fn at(threads: *mut Threads) -> Outcome<&'static Self> {
        const { assert!(size_of::<Self>() == size_of::<Threads>()) };
        // SAFETY: `check` has passed, and the caller guarantees that it is a `tickmark_threads`
        // that began as zeroes.
        check(threads).map(|()| unsafe { &*threads.cast() })
    }

    fn handle(&self, thread: u32) -> *mut Handle {
        (self.handles.get(thread as usize)).map_or(ptr::null_mut(), |handle| handle.load(Relaxed))
    }

    fn set_handle(&self, thread: u32, tm: *mut Handle) {
        (self.handles.get(thread as usize)).inspect(|handle| handle.store(tm, Relaxed));
    }

    fn leave(&self) {
        self.set_handle(self.roster.thread(), ptr::null_mut());
        self.roster.leave();
    }
}

impl<B: Backend> Session<B> {
    /// # Safety
    /// Interrupts must be masked, and the hook must hear of every switch to or from the thread.
    #[inline(always)]
    unsafe fn switch(&self, is_leaving: bool) -> Result<(), Error> {
        // The thread may have been stopped with the monitor in hand, so this works on a copy. A save
        // and its restore leave the hardware as the original knows it.
        // SAFETY: a monitor is plain data. The copy is not dropped, and no reference to it is kept.
        unsafe {
            let mut copy = ManuallyDrop::new(self.monitor.get().read_volatile());
            let mut monitor = &mut *ptr::from_mut::<B>(&mut copy);
            match is_leaving {
                true => self.profiler.thread_leaves(&mut monitor),
                false => self.profiler.thread_returns(&mut monitor),
            }
        }
    }
}

impl<B: Backend> Call<B> {
    /// # Safety
    /// Unless null or misaligned, `threads` must be a `tickmark_threads`. `tm` must be this call's
    /// handle, and both must stay where they are.
    #[inline(never)]
    unsafe fn join(&mut self, threads: *mut Threads, tm: *mut Handle) -> Outcome {
        // SAFETY: the caller guarantees that `threads` is a `tickmark_threads`.
        let (members, profiler) = (unsafe { Members::at(threads) }?, self.profiler()?);
        // SAFETY: `threads` has been accepted, and the names are static.
        let enter = |name: &'static CStr| unsafe { tickmark_threads_enter(threads, name.as_ptr()) };
        // SAFETY: `threads` has been accepted, and the ticket came from it.
        let exit = |ticket| unsafe { tickmark_threads_exit(threads, ticket) };
        let measure = |profiler: &ProfilerOf<B>| {
            // SAFETY: the caller guarantees that `tm` is the handle of this profiler.
            unsafe { calibrate(tm, profiler) }.and(calibrate_through(profiler, enter, exit))
        };
        // SAFETY: the header has the handle stay where it is.
        let thread = unsafe {
            members
                .roster
                .join(self.regions()?.site, |_| Ok(profiler), measure)
        }?;
        members.set_handle(thread, tm);
        self.state.rejoin = Some((rejoin, threads));
        Ok(())
    }

    /// # Safety
    /// Unless null or misaligned, `from` must be the calling thread's handle.
    #[inline(never)]
    unsafe fn log_regions_of(&mut self, from: *mut Handle, label: &str) -> Outcome {
        check(from)?;
        // SAFETY: the caller guarantees that `from` is a handle.
        let header = unsafe { Header::of_open(from) }.ok_or(TICKMARK_ERROR_NOT_OPEN)?;
        let is_alike = header.core() as u8 == self.header.core() as u8;
        require(is_alike, Error::OutOfRange)?;
        // SAFETY: it is open, for the same backend.
        let session = unsafe { Session::<B>::at(from) };
        require(!session.profiler.is_idle(), TICKMARK_ERROR_NO_REGIONS)?;
        let log = self.state.log.as_mut().ok_or(TICKMARK_ERROR_NO_LOG)?;
        Ok(log.profile(label, &session.profiler.profile()?)?)
    }
}
