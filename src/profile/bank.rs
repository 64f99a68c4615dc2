//! The profiler's side of the monitor: which group counts, and whether a counter wrapped.

use super::setup::Schedule;
use crate::driver::{Overflow, Selection, Stamp, Words, WordsOf};
use crate::{Core, Counter, CounterId, Counters, Error, Event, Pmu};

/// The counters that may have wrapped, and those of which nobody can tell.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wraps {
    pub(super) possible: Counters,
    pub(super) unchecked: Counters,
}

/// A monitor, and the group of events that it counts now.
///
/// It works counter by counter, so that a sampler's counter and interrupt stay as they are.
#[repr(C)]
pub(super) struct Bank<P: Pmu, const GROUPS: usize> {
    group: usize,
    /// The counters that a probe reads.
    used: Counters,
    pub(super) pmu: P,
    /// When the counters were last zeroed.
    zeroed_at: Option<Stamp>,
    pub(super) schedule: Schedule<P::Core, GROUPS>,
}

impl<P: Pmu, const GROUPS: usize> Bank<P, GROUPS> {
    /// Three reads of a register cost less than three tests of which to make.
    const READS_ALL: bool = !P::READS_BY_CALL
        && <WordsOf<P>>::LEN <= 3
        && P::Core::LAYOUT
            .guaranteed
            .contains(P::Core::LAYOUT.counters);

    pub(super) fn new(mut pmu: P, schedule: Schedule<P::Core, GROUPS>) -> Result<Self, Error> {
        // An event left from earlier use would hold the one mode filter to its own modes.
        if P::Core::LAYOUT.shares_modes && schedule.counters == pmu.counters() {
            pmu.select(&Selection::EMPTY)?;
        }
        Ok(Self {
            group: 0,
            used: Counters::empty(),
            pmu,
            zeroed_at: None,
            schedule,
        })
    }

    #[inline(always)]
    pub(super) fn group(&self) -> usize {
        if GROUPS == 1 { 0 } else { self.group }
    }

    #[inline(always)]
    pub(super) fn read(&self) -> Result<WordsOf<P>, Error> {
        self.pmu.peek(if Self::READS_ALL {
            P::Core::LAYOUT.counters
        } else {
            self.used
        })
    }

    /// Gives the counters to this group.
    pub(super) fn select(&mut self, group: usize) -> Result<(), Error> {
        self.group = group;
        self.used = self.selection().counters();
        // A sampler reloads its counter, which would pass for events.
        if self.running().intersects(self.pmu.interrupting()) {
            return Err(Error::Disturbed);
        }
        if self.running() != self.used {
            self.pmu.counter(CounterId::CYCLES)?.select(Event::CYCLES)?;
        }
        let plan = self.schedule.groups().get(self.group);
        for (event, seat) in plan.into_iter().flat_map(|plan| plan.iter()) {
            if let Some(id) = seat {
                self.pmu.counter(id)?.select(event)?;
            }
        }
        self.pmu.resume()
    }

    /// Zeroes the counters, so that an overflow from here on means 2³² events or more.
    pub(super) fn zero(&mut self) -> Result<(), Error> {
        self.zeroed_at = self.pmu.stamp();
        self.running()
            .ids()
            .try_for_each(|id| self.pmu.counter(id)?.reset())
    }

    /// The group's counters, and the cycle counter if it bounds them.
    fn running(&self) -> Counters {
        if self.schedule.has_bound() {
            self.used | Counters::CYCLES
        } else {
            self.used
        }
    }

    /// What is known of wraps since the counters were zeroed, given what they hold `now`.
    pub(super) fn wraps(&self, now: &WordsOf<P>) -> Result<Wraps, Error> {
        let (flagged, flagless): (Counters, Counters) = match P::OVERFLOW {
            Overflow::Flag if P::Core::LAYOUT.loses_flags => {
                (self.pmu.overflowed()?, self.used - Counters::CYCLES)
            }
            Overflow::Flag => (self.pmu.overflowed()?, Counters::empty()),
            _ => (Counters::empty(), self.used),
        };
        let most_cycles: Option<u64> = if flagless.is_empty() {
            Some(0)
        } else if P::OVERFLOW != Overflow::Flag || !self.schedule.has_bound() {
            let stamps: Option<(Stamp, Stamp)> = self.pmu.stamp().zip(self.zeroed_at);
            stamps.map(|(now, then)| now.cycles_since(then))
        } else if flagged.has(CounterId::CYCLES) {
            Some(u64::MAX)
        } else {
            let steps: u32 = self.pmu.peek(Counters::CYCLES)?.of(CounterId::CYCLES);
            Some(u64::from(steps).saturating_mul(self.pmu.caveats().step(CounterId::CYCLES)))
        };
        let had_time: Counters = self
            .selection()
            .could_have_wrapped(now, most_cycles.unwrap_or(0));
        Ok(Wraps {
            possible: flagged | (had_time & flagless),
            unchecked: most_cycles.map_or(flagless, |_| Counters::empty()),
        })
    }

    fn selection(&self) -> Selection<P::Core> {
        let plan = self.schedule.groups().get(self.group);
        plan.map_or(Selection::EMPTY, |plan| *plan.selection())
    }
}
