//! A clock that runs only for the thread that is running.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::fmt;

use super::{Monitor, Source};
use crate::driver::fence;

/// What the monitors of one core have in common, so that a [switch
/// hook](crate::profile::Threads::switch_to) can take a thread's time away from the others.
///
/// Give the same one to the hook's monitor and to each thread's, with [`Monitor::sharing`].
#[derive(Default)]
pub struct ThreadTime {
    /// The ticks that the running thread has been away for, laps aside.
    away: UnsafeCell<u64>,
}

// SAFETY: only monitors reach the cell, and the callers of `sharing` keep those to one core.
unsafe impl Sync for ThreadTime {}

impl ThreadTime {
    /// One for a `static`.
    pub const fn new() -> Self {
        Self {
            away: UnsafeCell::new(0),
        }
    }

    /// What `read` gives, and the ticks away at that moment, wherever a switch lands.
    #[inline]
    pub(super) fn read(&self, read: impl Fn() -> u64) -> (u64, u64) {
        loop {
            let away = self.away();
            fence();
            let reading = read();
            fence();
            if away == self.away() {
                return (reading, away);
            }
        }
    }

    #[inline(always)]
    fn away(&self) -> u64 {
        // SAFETY: no reference to the content exists, and only this core writes it.
        unsafe { self.away.get().read_volatile() }
    }

    pub(super) fn set_away(&self, ticks: u64) {
        // SAFETY: no reference to the content exists, and only this core writes it.
        unsafe { self.away.get().write_volatile(ticks) }
    }
}

impl fmt::Debug for ThreadTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ThreadTime").finish_non_exhaustive()
    }
}

impl<S: Source> Monitor<S> {
    /// Readies this monitor for [`Threads`](crate::profile::Threads) that follow a scheduler's
    /// switches. [`restore`](crate::Pmu::restore) then takes all that share `time` back to the
    /// moment of the [`save`](crate::Pmu::save), which itself stops none of them.
    ///
    /// # Safety
    /// All the monitors that share `time` must be used on one core.
    #[must_use]
    pub unsafe fn sharing(mut self, time: &'static ThreadTime) -> Self {
        self.shared = Some(time);
        self.count_from_now();
        self
    }
}
