//! The start of every handle, and its lock.
//!
//! Most calls lock the handle, so one that lands inside another is refused as busy. Probes
//! and sample handlers must not be refused: they use only the profiler and the sampler, which are
//! made for that.

use core::cell::{Cell, UnsafeCell};

use tickmark::driver::fence;

use crate::backend::{CORES, CoreId};
use crate::failure::{Failure, Outcome};
use crate::pointers;
use crate::status::*;
use crate::types::Handle;

/// Runs `body` with the handle locked and `call` as a `Call` for its core, and gives the status.
macro_rules! locked {
    ($handle:ident, |$call:ident| $body:expr) => {
        $crate::lock::Header::with_lock($handle, |core| {
            with_backend!(core, B => {
                let $call = &mut $crate::session::Call::<B>::new($handle);
                $body
            }, else Err($crate::status::TICKMARK_ERROR_NOT_OPEN.into()))
        })
    };
}

/// For a handle that is ready to count, calls `quick` for its core, which must [take](Header::take)
/// and [give back](Header::give_back) the lock. Any other handle gives `other`.
macro_rules! ready {
    ($handle:ident, $quick:ident($($argument:expr),*), else $other:expr) => {
        match $crate::lock::Header::ready($handle) {
            Some(core) => with_backend!(core, B => $quick::<B>($handle, core $(, $argument)*), else $other),
            None => $other,
        }
    };
}

/// Evaluates `body` without the lock, with `session` as the handle's `Session`, or `other` if it is
/// not open.
macro_rules! unlocked {
    ($handle:ident, |$session:ident| $body:expr, else $other:expr) => {
        match $crate::lock::Header::of_open($handle) {
            Some(header) => with_backend!(header.core(), B => {
                let $session = $crate::session::Session::<B>::at($handle);
                $body
            }, else $other),
            None => $other,
        }
    };
}

/// The start of every handle, whatever its core.
#[repr(C)]
pub(crate) struct Header {
    /// Derived from the handle's address, so that neither junk nor a copy passes for a handle.
    seal: UnsafeCell<usize>,
    core: CoreId,
    /// A handler that lands between a test and a change runs to its end, and leaves this as it was.
    access: Cell<Access>,
    /// These two need the lock.
    unlocked: Cell<Access>,
    latest: Cell<Failure>,
}

/// One byte, so that one load tells a quick call all that it must know.
#[derive(Clone, Copy)]
enum Access {
    /// Events are chosen, and neither regions nor a sampler have counters.
    Ready(CoreId),
    Unready,
    Locked,
}

/// The state of a handle, which its first word records.
#[derive(Clone, Copy)]
enum Seal {
    Open = 0,
    /// After `tickmark_close` or a failed open: only the latest failure is there.
    Closed = 8,
}

impl Seal {
    #[inline(always)]
    fn of(self, handle: *const Handle) -> usize {
        (self as usize).wrapping_sub(handle.addr())
    }
}

/// The `unsafe` functions here take a pointer that is null, misaligned or to a `tickmark_handle`.
impl Header {
    #[inline(always)]
    unsafe fn sealed(handle: *const Handle, seal: Seal) -> Option<&'static Self> {
        // One test serves for null and misaligned: no seal holds a misaligned address.
        let aligned = handle.map_addr(|address| address & !(align_of::<Handle>() - 1));
        if aligned.is_null() {
            return None;
        }
        // SAFETY: the pointer is into a handle. At worst, this is the start of the word that it points into.
        let found = unsafe { aligned.cast::<usize>().read_volatile() };
        // SAFETY: a seal is set only on a written header.
        (found.wrapping_add(handle.addr()) == seal as usize).then(|| unsafe { &*handle.cast() })
    }

    #[inline(always)]
    pub(crate) unsafe fn of_open(handle: *const Handle) -> Option<&'static Self> {
        // SAFETY: the pointer is null or to a handle's memory, whose seal may be read.
        unsafe { Self::sealed(handle, Seal::Open) }
    }

    #[inline(always)]
    pub(crate) unsafe fn ready(handle: *const Handle) -> Option<CoreId> {
        // SAFETY: the pointer is null or to a handle's memory, whose seal may be read.
        let header = unsafe { Self::of_open(handle) }?;
        match header.access.get() {
            Access::Ready(core) => Some(core),
            _ => None,
        }
    }

    #[inline(always)]
    pub(crate) fn core(&self) -> CoreId {
        self.core
    }

    /// Takes effect as the lock is given back.
    pub(crate) fn set_ready(&self, is_ready: bool) {
        self.unlocked.set(match is_ready {
            true => Access::Ready(self.core),
            false => Access::Unready,
        });
    }

    /// Runs `body` under the lock, and records its failure.
    #[inline(always)]
    pub(crate) unsafe fn with_lock(
        handle: *mut Handle,
        body: impl FnOnce(CoreId) -> Outcome,
    ) -> Status {
        // SAFETY: the pointer is null or to a handle's memory, and `lock` refuses one that is not open.
        match unsafe { Self::lock(handle) } {
            Ok(header) => header.unlock_after(&body(header.core)),
            Err(status) => status,
        }
    }

    /// Locks a handle that [is ready](Self::ready).
    #[inline(always)]
    pub(crate) fn take(&self) {
        self.access.set(Access::Locked);
        fence();
    }

    /// Undoes `take` after a success.
    #[inline(always)]
    pub(crate) fn give_back(&self, core: CoreId) {
        fence();
        self.access.set(Access::Ready(core));
    }

    #[inline(always)]
    pub(crate) fn unlock(&self) {
        fence();
        self.access.set(self.unlocked.get());
    }

    #[inline(never)]
    unsafe fn lock(handle: *const Handle) -> Result<&'static Self, Status> {
        pointers::check(handle).map_err(|failure| failure.status())?;
        // SAFETY: the pointer is aligned and not null, so it is to a handle's memory.
        let header = unsafe { Self::of_open(handle) }.ok_or(TICKMARK_ERROR_NOT_OPEN)?;
        header.take_lock().map(|()| header)
    }

    #[inline(always)]
    pub(crate) fn take_lock(&self) -> Result<(), Status> {
        if let Access::Locked = self.access.replace(Access::Locked) {
            return Err(TICKMARK_ERROR_BUSY);
        }
        fence();
        Ok(())
    }

    #[inline(never)]
    pub(crate) fn unlock_after(&self, outcome: &Outcome) -> Status {
        let status = outcome.as_ref().err().map_or(TICKMARK_OK, |failure| {
            self.latest.set(*failure);
            failure.status()
        });
        self.unlock();
        status
    }

    /// Runs `open`, which gives the core whose session it wrote.
    pub(crate) unsafe fn open(
        handle: *mut Handle,
        open: impl FnOnce() -> Outcome<CoreId>,
    ) -> Status {
        const { assert!(align_of::<Self>() <= align_of::<Handle>()) };
        let place = handle.cast::<Self>();
        // SAFETY: the pointer is to a handle's memory. While the seal is not `Open`, no other call looks further.
        unsafe {
            match Self::lock(handle) {
                Err(TICKMARK_ERROR_NOT_OPEN) => place.cast::<usize>().write_volatile(0),
                Err(status) => return status,
                Ok(header) => return header.unlock_after(&Err(TICKMARK_ERROR_ALREADY_OPEN.into())),
            }
            let outcome = open();
            (&raw mut (*place).core).write(outcome.unwrap_or(CORES[0]));
            (&raw mut (*place).access).write(Cell::new(Access::Locked));
            (&raw mut (*place).unlocked).write(Cell::new(Access::Unready));
            (&raw mut (*place).latest).write(Cell::new(TICKMARK_OK.into()));
            fence();
            (*place).set_seal(outcome.map_or(Seal::Closed, |_| Seal::Open));
            (*place).unlock_after(&outcome.map(drop))
        }
    }

    pub(crate) fn close(&self) {
        self.set_seal(Seal::Closed);
    }

    /// The latest failure on a handle that is open, or was, or failed to.
    pub(crate) unsafe fn latest_failure(handle: *const Handle) -> Outcome<Failure> {
        pointers::check(handle)?;
        // SAFETY: the pointer is aligned and not null, so it is to a handle's memory.
        let header =
            unsafe { Self::of_open(handle).or_else(|| Self::sealed(handle, Seal::Closed)) };
        let header = header.ok_or(TICKMARK_ERROR_NOT_OPEN)?;
        header.take_lock()?;
        let latest = header.latest.get();
        header.unlock();
        Ok(latest)
    }

    fn set_seal(&self, seal: Seal) {
        let place = self.seal.get();
        // SAFETY: the seal is only ever read and written whole.
        unsafe { place.write_volatile(seal.of(place.cast())) };
    }
}
