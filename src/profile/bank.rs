//! The profiler's side of the monitor: which group counts, and whether a counter wrapped.

use super::setup::Schedule;
use crate::driver::{Overflow, Selection, Stamp, Words, WordsOf};
use crate::{Core, Counter, CounterId, Counters, Error, Event, Pmu};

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
    /// Three reads cost less than three tests of which to make.
    const READS_ALL: bool = <WordsOf<P>>::LEN <= 3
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
        if self.schedule.has_bound() && !self.used.has(CounterId::CYCLES) {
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
        let mut counters: Counters = self.used;
        counters.set(
            Counters::CYCLES,
            self.schedule.has_bound() || self.used.has(CounterId::CYCLES),
        );
        counters
            .ids()
            .try_for_each(|id| self.pmu.counter(id)?.reset())
    }

    /// Whether a counter can wrap with nothing to show for it.
    pub(super) fn hides_wraps(&self, id: CounterId) -> bool {
        let flag_tells: bool = P::OVERFLOW == Overflow::Flag
            && (!P::Core::LAYOUT.loses_flags || id.is_cycles() || self.schedule.has_bound());
        !flag_tells && self.zeroed_at.is_none()
    }

    /// The counters that may have wrapped since they were zeroed, given what they hold `now`.
    pub(super) fn wrapped(&self, now: &WordsOf<P>) -> Result<Counters, Error> {
        let mut most_cycles: Option<u64> = None;
        let mut flagged: Counters = Counters::empty();
        if self.schedule.has_bound() {
            let steps: u32 = self.pmu.peek(Counters::CYCLES)?.of(CounterId::CYCLES);
            let step: u64 = self.pmu.caveats().step(CounterId::CYCLES);
            most_cycles = Some(u64::from(steps).saturating_mul(step));
        }
        if P::OVERFLOW == Overflow::Flag {
            flagged = self.pmu.overflowed()?;
            if self.schedule.has_bound() && flagged.has(CounterId::CYCLES) {
                return Ok(self.used);
            }
        }
        if P::OVERFLOW != Overflow::Flag || (P::Core::LAYOUT.loses_flags && most_cycles.is_none()) {
            let stamps: Option<(Stamp, Stamp)> = self.pmu.stamp().zip(self.zeroed_at);
            most_cycles = stamps
                .map(|(now, then)| now.cycles_since(then))
                .or(most_cycles);
        }
        let had_time: Counters = most_cycles.map_or(Counters::empty(), |cycles| {
            self.selection().could_have_wrapped(now, cycles)
        });
        Ok((flagged | had_time) & self.used)
    }

    fn selection(&self) -> Selection<P::Core> {
        let plan = self.schedule.groups().get(self.group);
        plan.map_or(Selection::EMPTY, |plan| *plan.selection())
    }
}
