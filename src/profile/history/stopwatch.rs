//! Times each frame, less the profiler's pauses.

use core::mem;

use crate::Pmu;

/// A clock of the program's, to time frames by. It must rise, though one of 32 bits may wrap.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    read: Read,
    pub(super) hz: u64,
}

#[derive(Clone, Copy, Debug)]
enum Read {
    Rust(fn() -> u64),
    C(extern "C" fn() -> u64),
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
    /// `None` stands for the monitor's.
    clock: Option<Clock>,
    reading: Option<u64>,
    /// The latest reading, with its wraps undone, and what that was as the frame began.
    now: u64,
    start: u64,
    elapsed: Option<u64>,
}

impl<P: Pmu> Stopwatch<P> {
    /// One that has yet to be started.
    pub(super) fn new(owner: usize) -> Self {
        Self {
            switch: Self::read,
            owner,
            is_running: false,
            clock: None,
            reading: None,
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
            Some(Read::Rust(read)) => Some(read()),
            Some(Read::C(read)) => Some(read()),
            None => pmu.tick_rate().and_then(|_| Some(pmu.stamp()?.ticks())),
        };
        let (Some(reading), was_running) = (reading, mem::replace(&mut self.is_running, runs))
        else {
            (self.reading, self.elapsed) = (None, None);
            return;
        };
        let passed = self
            .reading
            .replace(reading)
            .and_then(|then| ticks_between(then, reading));
        self.now = passed.map_or(reading, |ticks| self.now.wrapping_add(ticks));
        if was_running {
            self.elapsed = (self.elapsed.zip(passed)).map(|(sum, more)| sum.wrapping_add(more));
        } else if self.elapsed == Some(0) {
            self.start = self.now;
        }
    }
}

/// `None` if the clock ran backwards.
fn ticks_between(then: u64, now: u64) -> Option<u64> {
    match (u32::try_from(then), u32::try_from(now)) {
        (Ok(then), Ok(now)) => Some(now.wrapping_sub(then).into()),
        _ => now.checked_sub(then),
    }
}
