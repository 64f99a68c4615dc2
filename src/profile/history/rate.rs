//! Learns how many cycles the core has in a second.

use super::Clock;
use crate::driver::Words;
use crate::profile::Profiler;
use crate::profile::cost::events;
use crate::{Counters, Event, Pmu};

/// Each of the three trials lasts one second divided by this.
const TRIALS_PER_SECOND: u64 = 500;
/// A clock that gives the same reading this many times running has stopped.
const MOST_READINGS: u32 = 1 << 20;

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// The core's cycles in a second, if the monitor knows them.
    pub(crate) fn clock_hz(&self) -> Option<u64> {
        self.hold().ok()?.pmu.clock_hz()
    }

    /// Counts cycles against a clock, in a pause. `None` if they are not being counted, or either
    /// stands still.
    pub(crate) fn measure_clock_hz(&self, clock: Clock) -> Option<u64> {
        let hold = self.pause().ok()?;
        let position = Event::CYCLES.position_in(hold.schedule.events.as_slice())?;
        let id = hold.columns()?.of(position)?.1.id.get();
        // Both ends are read just after a tick, so that a coarse clock serves too.
        let at_tick = || {
            let then = clock.read.ticks() as u32;
            let mut readings = (0..MOST_READINGS).map(|_| clock.read.ticks() as u32);
            let now = readings.find(|now| *now != then)?;
            Some((now, hold.pmu.peek(Counters::only(id)).ok()?.of(id)))
        };
        let trial = || {
            let (start, before) = at_tick()?;
            loop {
                let (now, after) = at_tick()?;
                let ticks = u64::from(now.wrapping_sub(start));
                if ticks.saturating_mul(TRIALS_PER_SECOND) >= clock.hz {
                    let cycles = events(after.wrapping_sub(before).into(), hold.caveats.shift(id));
                    return cycles.checked_mul(clock.hz)?.checked_div(ticks);
                }
            }
        };
        // The median, since another thread may get between the two readings of one.
        let (a, b, c) = (trial()?, trial()?, trial()?);
        Some(a.min(b).max(a.max(b).min(c))).filter(|hz| *hz != 0)
    }
}
