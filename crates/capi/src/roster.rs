//! The contents of a `tickmark_threads`: each thread's handle, and how to tell which thread calls.

use core::cell::{Cell, UnsafeCell};

use tickmark::{Error, Pmu};

use crate::api::{TICKMARK_MAX_THREADS, ThreadFn, Threads};
use crate::failure::{Outcome, require};
use crate::pointers::check;
use crate::types::Handle;

/// One word that threads share. It is only ever read and written whole.
#[repr(transparent)]
struct Word<T>(UnsafeCell<T>);

impl<T: Copy> Word<T> {
    #[inline(always)]
    fn get(&self) -> T {
        // SAFETY: nothing refers to the content.
        unsafe { self.0.get().read_volatile() }
    }

    #[inline(always)]
    fn set(&self, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.0.get().write_volatile(value) }
    }
}

/// What a handle knows of its own place among the threads.
pub(crate) struct Member<P: Pmu> {
    /// What it has joined, and as which thread.
    pub(crate) seat: Cell<Option<(&'static Roster, u32)>>,
    /// Its counters, while its thread is switched out.
    pub(crate) saved: Cell<Option<P::State>>,
}

impl<P: Pmu> Member<P> {
    pub(crate) const fn new() -> Self {
        Self {
            seat: Cell::new(None),
            saved: Cell::new(None),
        }
    }
}

/// Zeroes are an empty one.
#[repr(C)]
pub(crate) struct Roster {
    handles: [Word<*mut Handle>; TICKMARK_MAX_THREADS as usize],
    current: Word<ThreadFn>,
    /// The thread that was last switched to.
    running: Word<u32>,
    /// Two calls that meet may count as one.
    foreign: Word<u32>,
    /// Until a thread joins, nothing is profiled, so no call is left out.
    has_members: Word<bool>,
}

impl Roster {
    /// # Safety
    /// Unless null or misaligned, the pointer must be to a `tickmark_threads` that began as zeroes.
    #[inline(always)]
    pub(crate) unsafe fn at(threads: *mut Threads) -> Outcome<&'static Self> {
        const { assert!(size_of::<Self>() <= size_of::<Threads>()) };
        // SAFETY: the caller's promise.
        check(threads).map(|()| unsafe { &*threads.cast() })
    }

    pub(crate) fn identify(&self, current: ThreadFn) -> Outcome {
        let is_empty = self.handles.iter().all(|it| it.get().is_null());
        require(is_empty, Error::OutOfOrder).map(|()| self.current.set(current))
    }

    #[inline(always)]
    pub(crate) fn thread(&self) -> u32 {
        match self.current.get() {
            // SAFETY: the program gave it for this.
            Some(current) => unsafe { current() },
            None => self.running.get(),
        }
    }

    /// Notes that `thread` runs now, and gives the one that did.
    pub(crate) fn switch(&self, thread: u32) -> u32 {
        let outgoing = self.running.get();
        self.running.set(thread);
        outgoing
    }

    #[inline(always)]
    pub(crate) fn handle(&self, thread: u32) -> Option<*mut Handle> {
        Some(self.handles.get(thread as usize)?.get()).filter(|tm| !tm.is_null())
    }

    /// Gives a thread this handle, which no other may have, and returns its last.
    pub(crate) fn seat(&self, thread: u32, tm: *mut Handle) -> Outcome<*mut Handle> {
        let seat = self.handles.get(thread as usize).ok_or(Error::OutOfRange)?;
        let before = seat.get();
        let is_free = tm.is_null() || tm == before || self.handles.iter().all(|it| it.get() != tm);
        require(is_free, Error::OutOfOrder)?;
        seat.set(tm);
        self.has_members.set(true);
        Ok(before)
    }

    #[inline(always)]
    pub(crate) fn count_foreign(&self) {
        if self.has_members.get() {
            self.foreign.set(self.foreign.get().saturating_add(1));
        }
    }

    pub(crate) fn foreign(&self) -> u32 {
        self.foreign.get()
    }

    /// Whether there is any sign of a thread but 0.
    pub(crate) fn has_others(&self) -> bool {
        let has_joined = self.handles.iter().skip(1).any(|it| !it.get().is_null());
        has_joined || self.current.get().is_some() || self.foreign() > 0
    }
}
