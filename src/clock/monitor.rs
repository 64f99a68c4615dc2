//! The clock's monitor: its constructor, and how it follows the clock.

use core::cell::Cell;
use core::fmt;

use super::pulse::{Pulse, next_tick};
use super::setback::Setback;
use super::timer::Dial;
use super::{ThreadTime, Timer};
use crate::Error;

/// An interrupt may make one tick of a narrow clock look like a step back, but not this many.
const TRIES: usize = 4;
/// No timer is taken to come round in fewer nanoseconds.
const SHORTEST_LAP: u64 = 50_000;

/// Something that reads a clock. Any `Fn() -> u64` is one.
pub trait Source {
    /// Whether the clock is known never to stop, nor to read a lap out, as a PC's is. The monitor then
    /// takes no readings to check it, and a frame's end takes four in place of sixteen. A step back is
    /// still marked, unless it is as brief as the difference between two processors' readings.
    const IS_STEADY: bool = false;

    /// The clock's reading, which a [`Timer`] explains.
    fn ticks(&self) -> u64;
}

impl<F: Fn() -> u64> Source for F {
    #[inline(always)]
    fn ticks(&self) -> u64 {
        self()
    }
}

/// A monitor that counts [`TIME`](super::TIME) on the clock that `S` reads. It never changes the
/// clock, so any number of them may share one.
///
/// | the clock | the counts are |
/// |---|---|
/// | Steps back, or goes unread for half a lap | Disturbed |
/// | Steps back, and then jumps forward by as much | Disturbed at both steps |
/// | Stops | Disturbed |
/// | Does not tick within a window | Not counting |
/// | Comes round in under a year | All marked "wraps unchecked" |
///
/// ```
/// use std::cell::Cell;
/// use tickmark::clock::{Monitor, TIME, Timer};
/// use tickmark::{Pmu, measure::Calibration, plan};
///
/// // Microseconds, of which a reading takes one.
/// let now = Cell::new(0);
/// let mut pmu = Monitor::new(|| now.replace(now.get() + 1), Timer::rising(1_000_000, 64))?;
///
/// let calibration = Calibration::new(&mut pmu, &plan![TIME])?;
/// let ((), tally) = calibration.measure(&mut pmu, || now.set(now.get() + 1500))?;
/// assert_eq!(tally.get(TIME).exact(), Some(1_500_000));
/// assert_eq!(tally.to_string(), "      1.500 ms  time");
/// # Ok::<(), tickmark::Error>(())
/// ```
pub struct Monitor<S = fn() -> u64> {
    source: S,
    pub(super) dial: Dial,
    pub(super) shared: Option<&'static ThreadTime>,
    pulse: Pulse,
    /// The clock's position at the last reading.
    pub(super) last: Cell<u64>,
    setback: Setback,
    /// Whether a count was given out at the last reading, which no later one has confirmed.
    pub(super) was_peeked: Cell<bool>,
    pub(super) nanoseconds: Cell<u64>,
    carry: Cell<u32>,
    /// How many times the clock has been caught out.
    pub(super) faults: Cell<u32>,
    pub(super) is_running: bool,
}

/// A [`Monitor`]'s count, from [`Pmu::save`](crate::Pmu::save).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// The clock's position at the save.
    last: u64,
    nanoseconds: u64,
    faults: u32,
    is_running: bool,
}

impl<S: Source> Monitor<S> {
    /// Waits for the clock to tick, to see that it runs as `timer` says.
    ///
    /// # Errors
    /// [`Error::ClockStopped`] if it does not move in a million readings, or more for a slow one.
    /// [`Error::ClockErratic`] if it runs the other way, or beyond its top. For the timer itself,
    /// [`Error::OutOfRange`] or [`Error::ValueTooWide`].
    pub fn new(source: S, timer: Timer) -> Result<Self, Error> {
        let dial = Dial::new(timer)?;
        let position = check_direction(&source, &dial)?;
        Ok(Self {
            source,
            dial,
            shared: None,
            pulse: Pulse::default(),
            last: Cell::new(position),
            setback: Setback::default(),
            was_peeked: Cell::new(false),
            nanoseconds: Cell::new(0),
            carry: Cell::new(0),
            faults: Cell::new(0),
            is_running: false,
        })
    }

    /// The clock's own position, whichever thread runs.
    #[inline]
    pub(super) fn wall_position(&self) -> Option<u64> {
        self.dial.position(self.source.ticks())
    }

    /// Reads the clock, and returns the ticks since the last reading if they make sense.
    #[inline]
    fn read(&self) -> Option<u64> {
        let now = match self.shared {
            None => self.wall_position(),
            Some(time) => {
                let (reading, away) = time.read(|| self.source.ticks());
                (self.dial.position(reading)).map(|now| self.dial.between(away, now))
            }
        };
        let Some(now) = now else {
            self.note_fault();
            return None;
        };
        let before = self.last.replace(now);
        if !S::IS_STEADY && now != before && self.pulse.beat() {
            self.note_fault();
        }
        let Some(step) = self.dial.step(before, now) else {
            let back = self.dial.between(now, before);
            if S::IS_STEADY && self.dial.nanoseconds(back, &mut 0) < SHORTEST_LAP {
                self.last.set(before);
                return Some(0);
            }
            self.setback.set(back);
            return None;
        };
        self.setback.check(step)
    }

    /// Leaves out the time since the last reading, however long that was.
    #[inline]
    pub(super) fn count_from_now(&self) {
        self.was_peeked.set(false);
        self.read();
        if S::IS_STEADY || self.dial.can_lap {
            // What looked like a step back may have been most of a lap.
            self.setback.set(0);
        }
        if S::IS_STEADY {
            return;
        }
        // After a long wait, only more readings can show that one is a lap out.
        let gap = self
            .read()
            .map(|ticks| self.dial.nanoseconds(ticks, &mut 0));
        if gap.is_none_or(|gap| gap >= SHORTEST_LAP) {
            self.read();
        }
    }

    /// Brings a running count up to now.
    ///
    /// # Errors
    /// [`Error::Disturbed`] at the reading that shows a fault. Later ones count on.
    #[inline]
    pub(super) fn advance(&self) -> Result<(), Error> {
        if !self.is_running {
            return Ok(());
        }
        let faults = self.faults.get();
        match self.read() {
            Some(ticks) => {
                let mut carry = self.carry.get();
                let more = self.dial.nanoseconds(ticks, &mut carry);
                self.carry.set(carry);
                (self.nanoseconds).set(self.nanoseconds.get().wrapping_add(more));
            }
            None => self.note_fault(),
        }
        Error::Disturbed.unless(self.faults.get() == faults)
    }

    /// Reads the clock for the last time before a stop. A second reading shows a
    /// first that was a lap high. If it is far ahead, either may be out, and a third decides.
    pub(super) fn finish(&self) -> Result<(), Error> {
        self.advance()?;
        if S::IS_STEADY {
            return Ok(());
        }
        let first = self.nanoseconds.get();
        self.advance()?;
        if self.nanoseconds.get().wrapping_sub(first) >= SHORTEST_LAP {
            return self.advance();
        }
        self.nanoseconds.set(first);
        Ok(())
    }

    /// Counts on from `nanoseconds`.
    pub(super) fn load(&mut self, nanoseconds: u64) {
        self.nanoseconds.set(nanoseconds);
        self.carry.set(0);
        if self.is_running {
            self.count_from_now();
        }
    }

    /// The faults so far, with one more for each check that finds the clock stopped.
    pub(super) fn checked_faults(&self) -> u32 {
        if !S::IS_STEADY && (self.pulse).has_stopped(self.dial.tick(), || self.source.ticks()) {
            self.note_fault();
        }
        self.faults.get()
    }

    #[cold]
    fn note_fault(&self) {
        self.faults.set(self.faults.get().wrapping_add(1));
    }

    pub(super) fn state(&self) -> State {
        // The state keeps any fault.
        self.advance().ok();
        if !self.is_running {
            self.count_from_now();
        }
        State {
            last: self.last.get(),
            nanoseconds: self.nanoseconds.get(),
            faults: self.faults.get(),
            is_running: self.is_running,
        }
    }

    pub(super) fn set_state(&mut self, state: &State) {
        if let Some((time, now)) = self.shared.zip(self.wall_position()) {
            time.set_away(self.dial.between(state.last, now));
        }
        // Another thread's time may be earlier, and that is no step back.
        self.last.set(state.last);
        self.is_running = state.is_running;
        self.faults.set(state.faults);
        self.load(state.nanoseconds);
    }
}

/// Returns the last position that it saw.
fn check_direction(source: &impl Source, dial: &Dial) -> Result<u64, Error> {
    let position = |reading| dial.position(reading).ok_or(Error::ClockErratic);
    for _ in 0..TRIES {
        let before = source.ticks();
        let next = next_tick(dial.tick(), before, || source.ticks());
        let (after, _) = next.ok_or(Error::ClockStopped)?;
        if matches!(dial.step(position(before)?, position(after)?), Some(1..)) {
            return position(after);
        }
    }
    Err(Error::ClockErratic)
}

impl<S> fmt::Debug for Monitor<S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Monitor")
            .field("nanoseconds", &self.nanoseconds.get())
            .field("is_running", &self.is_running)
            .finish_non_exhaustive()
    }
}
