//! What a capture needs of its two kinds of monitor.

#![allow(unsafe_code)]

use std::io;

use tickmark::profile::Profiler;
use tickmark::{Error, Pmu};

use crate::clock::Clock;

pub type Timer = tickmark::clock::Monitor<Clock>;
pub type Counters = tickmark_linux::Monitor;

/// A monitor that threads pass between them.
///
/// # Safety
/// It must be sound to use and to drop on any thread, by one at a time.
pub unsafe trait Monitor: Pmu<Core: Send + Sync> + 'static {
    /// Opens a monitor that counts the calling thread.
    fn for_caller() -> io::Result<Self>;

    /// Has a profiler count the calling thread, in place of one that has ended.
    fn pass_on(profiler: &Profiler<'_, Self>) -> Result<(), Error>;
}

// SAFETY: it is plain numbers.
unsafe impl Monitor for Timer {
    fn for_caller() -> io::Result<Self> {
        Self::new(Clock::get(), Clock::get().timer()).map_err(io::Error::other)
    }

    fn pass_on(_: &Profiler<'_, Self>) -> Result<(), Error> {
        Ok(())
    }
}

// SAFETY: it is plain numbers and file descriptors, which any thread may read and close.
unsafe impl Monitor for Counters {
    fn for_caller() -> io::Result<Self> {
        let mut monitor = Self::native_or_software().map_err(io::Error::other)?;
        monitor.follow_caller().map_err(io::Error::other)?;
        Ok(monitor)
    }

    fn pass_on(profiler: &Profiler<'_, Self>) -> Result<(), Error> {
        profiler.with_monitor(Self::follow_caller)?
    }
}
