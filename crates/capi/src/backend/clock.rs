//! The monitor over a clock of the program's. Only the host's archive has it.

#![cfg(platform = "host")]

use tickmark::Error;
use tickmark::clock::{Monitor, Source, ThreadTime, Timer};

use super::mock::Controls;
use super::{Backend, Request, Silent};
use crate::failure::{Failure, Outcome};
use crate::status::*;
use crate::types::TICKMARK_OPEN_COUNTS_DOWN;

/// The arguments of `tickmark_open_clock`.
#[derive(Clone, Copy)]
pub(crate) struct Clock {
    pub(crate) read: Read,
    pub(crate) hz: u64,
    pub(crate) top: u64,
}

#[derive(Clone, Copy)]
pub(crate) struct Read(pub(crate) extern "C" fn() -> u64);

impl Source for Read {
    #[inline(always)]
    fn ticks(&self) -> u64 {
        self.0()
    }
}

impl Backend for Monitor<Read> {
    /// The switch hook works on a copy of the monitor, which reaches the original through this.
    type Machine = ThreadTime;
    type Alarm = Silent;

    const FLAGS: u32 = TICKMARK_OPEN_COUNTS_DOWN;

    unsafe fn connect(time: &'static ThreadTime, request: &Request<'_>) -> Outcome<Self> {
        let Clock { read, hz, top } = request.clock.ok_or(TICKMARK_ERROR_CLOCK_NEEDED)?;
        let bits = u64::BITS - top.leading_zeros();
        let timer = match request.flags & TICKMARK_OPEN_COUNTS_DOWN {
            0 => Timer::rising(hz, bits),
            _ => Timer::falling(hz, bits),
        };
        // These have their codes here, so that no other archive links them.
        let monitor = Self::new(read, timer.with_top(top)).map_err(|error| match error {
            Error::ClockStopped => Failure::Code(TICKMARK_ERROR_CLOCK_STOPPED),
            Error::ClockErratic => Failure::Code(TICKMARK_ERROR_CLOCK_ERRATIC),
            other => other.into(),
        })?;
        // SAFETY: only this handle's monitor and its copies have it, and a handle has one user.
        Ok(unsafe { monitor.sharing(time) })
    }
}

impl Controls for ThreadTime {}
