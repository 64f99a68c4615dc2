//! Times each frame, less the profiler's pauses.

use core::mem;

use crate::Pmu;
use crate::clock::setback::Setback;

/// A clock that the program supplies, to time frames by.
///
/// It must rise, though one of 32 bits may wrap. A frame in which it falls otherwise has no time.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    pub(super) read: Read,
    pub(super) hz: u64,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Read {
    Rust(fn() -> u64),
    C(extern "C" fn() -> u64),
}

impl Read {
    pub(super) fn ticks(self) -> u64 {
        match self {
            Self::Rust(read) => read(),
            Self::C(read) => read(),
        }
    }
}

impl Clock {
    /// A clock that ticks `hz` times a second.
    pub const fn new(read: fn() -> u64, hz: u64) -> Self {
        let read = Read::Rust(read);
        Self { read, hz }
    }

    /// A clock that a C function reads, such as `svcGetSystemTick`.
    pub const fn from_c(read: extern "C" fn() -> u64, hz: u64) -> Self {
        let read = Read::C(read);
        Self { read, hz }
    }
}

/// The part of a history that the profiler keeps, since only it knows when it pauses.
pub(in crate::profile) struct Stopwatch<P> {
    /// A pointer, so that only a program with a history links the code.
    switch: fn(&mut Self, &P, bool),
    /// The address of the history's storage, which tells it from an earlier one.
    pub(super) owner: usize,
    is_running: bool,
    /// `None` to use the monitor's clock.
    clock: Option<Clock>,
    reading: Option<u64>,
    setback: Setback,
    /// The latest reading, with its wraps undone, and what that was as the frame began.
    now: u64,
    start: u64,
    elapsed: Option<u64>,
}

impl<P: Pmu> Stopwatch<P> {
    /// A stopwatch that is not running.
    pub(super) fn new(owner: usize) -> Self {
        Self {
            switch: Self::read,
            owner,
            is_running: false,
            clock: None,
            reading: None,
            setback: Setback::default(),
            now: 0,
            start: 0,
            elapsed: Some(0),
        }
    }

    /// Takes another clock. The profiler must be paused, and the frame is timed from when it resumes.
    pub(super) fn use_clock(&mut self, clock: Clock) {
        (self.clock, self.reading, self.elapsed) = (Some(clock), None, Some(0));
    }

    /// The frame's start and its length in ticks, if it was timed throughout. It must be stopped.
    #[inline(always)]
    pub(super) fn frame(&self) -> Option<(u64, u64)> {
        Some((self.start, self.elapsed?))
    }

    /// Times a new frame, from when it is next started.
    #[inline(always)]
    pub(in crate::profile) fn begin_frame(&mut self) {
        self.elapsed = Some(0);
    }

    /// Stops it, or starts it.
    #[inline(always)]
    pub(in crate::profile) fn switch(&mut self, pmu: &P, runs: bool) {
        (self.switch)(self, pmu, runs);
    }

    fn read(&mut self, pmu: &P, runs: bool) {
        let reading = match self.clock.map(|clock| clock.read) {
            Some(read) if runs => Some(read.ticks()),
            // One reading may be too high by a whole wrap, and the frame is stored before a later
            // one could show that.
            Some(read) => Some(read.ticks().min(read.ticks())),
            None => pmu.frame_ticks(),
        };
        let (Some(reading), was_running) = (reading, mem::replace(&mut self.is_running, runs))
        else {
            (self.reading, self.elapsed) = (None, None);
            return;
        };
        let then = self.reading.replace(reading);
        let passed = then.and_then(|then| self.ticks_between(then, reading));
        self.now = passed.map_or(reading, |ticks| self.now.wrapping_add(ticks));
        if was_running {
            self.elapsed = (self.elapsed.zip(passed)).map(|(sum, more)| sum.wrapping_add(more));
        } else if then.is_some() && passed.is_none() {
            // If this reading is the wrong one, the frame would seem too long.
            self.elapsed = None;
        } else if self.elapsed == Some(0) {
            self.start = self.now;
        }
    }

    /// `None` if the clock ran backwards, as one of fewer than 32 bits does when it wraps.
    fn ticks_between(&self, then: u64, now: u64) -> Option<u64> {
        match (now.checked_sub(then), u32::try_from(then)) {
            (Some(step), _) => self.setback.check(step),
            (None, Ok(then)) if then - now as u32 > 1 << 31 => {
                Some((now as u32).wrapping_sub(then).into())
            }
            (None, _) => {
                self.setback.set(then - now);
                None
            }
        }
    }
}
