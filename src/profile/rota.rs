//! The profiler's use of its monitor: selecting each group of events, and checking its counts.

use super::Setup;
use super::schedule::{Group, Schedule};
use crate::driver::{BASE, Handler, Judgement, LAP, Selection, Watch, Words, WordsOf};
use crate::event::{Disclosure, HighHalves, Width};
use crate::pmu::check_settings;
use crate::{Core, Counter, CounterId, Counters, Error, Event, Pmu};

/// Whether the counts since the last check can be used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Outcome {
    Counted(Judgement),
    Disturbed,
    /// The group's events could not be selected.
    Unselected,
}

/// A monitor, and the groups of events that take turns on it.
///
/// It works counter by counter, so that a sampler's counter and interrupt stay as they are.
#[repr(C)]
pub(super) struct Rota<P: Pmu, const GROUPS: usize> {
    /// The counters of the group whose turn it is.
    pub(super) used: Counters,
    /// Whether the counters are known to have the group's events.
    pub(super) is_selected: bool,
    pub(super) pmu: P,
    pub(super) turn: usize,
    watch: Watch<P::Core>,
    /// Those of the running counters, once they were selected.
    settings: WordsOf<P>,
    pub(super) schedule: Schedule<P::Core, GROUPS>,
}

impl<P: Pmu, const GROUPS: usize> Rota<P, GROUPS> {
    /// The three counters that plans take first. Reading them all costs less than testing which to
    /// read.
    pub(super) const FEW: Counters = {
        let all = P::Core::LAYOUT.counters;
        match all.contains(Counters::CYCLES) {
            true => all.intersection(Counters::first(2).union(Counters::CYCLES)),
            false => all.intersection(Counters::first(3)),
        }
    };

    #[inline(always)]
    pub(super) const fn new(pmu: P) -> Self {
        Self {
            used: Counters::empty(),
            is_selected: false,
            pmu,
            turn: 0,
            watch: Watch::IDLE,
            settings: Words::ZERO,
            schedule: Schedule::EMPTY,
        }
    }

    /// Splits the setup's events into groups, and tells whether they keep to [`FEW`](Self::FEW).
    pub(super) fn plan(&mut self, setup: &Setup<'_, P::Core>) -> Result<bool, Error> {
        let free = self.pmu.counters() - self.pmu.interrupting();
        let has_few = !P::READS_BY_CALL && self.pmu.counters().contains(Self::FEW);
        self.schedule.fill(setup, free, Self::FEW)?;
        let keeps_to_few = |group: &Group<_>| Self::FEW.contains(group.selection.counters());
        Ok(has_few && self.schedule.groups().iter().all(keeps_to_few))
    }

    pub(super) fn group(&self) -> Option<&Group<P::Core>> {
        self.schedule.groups().get(self.turn)
    }

    /// The group that has the next frame.
    #[inline(always)]
    pub(super) fn next_turn(&self) -> usize {
        let next = self.turn.wrapping_add(1);
        let has_more = next < self.schedule.groups().len();
        if has_more { next } else { 0 }
    }

    fn running(&self) -> Counters {
        let running = self.group().map(|group| self.schedule.running(group));
        running.unwrap_or_default()
    }

    /// What the monitor tells of a group's events. Its coverage is that of the whole run.
    #[inline(always)]
    pub(super) fn disclosure(&self, turn: usize) -> Option<Disclosure> {
        let group = (self.schedule.groups().get(turn)).filter(|_| WordsOf::<P>::IS_WIDE)?;
        Some(Disclosure::of(&self.pmu, &group.selection))
    }

    /// The counters' values at the last check.
    pub(super) fn values(&self) -> &WordsOf<P> {
        self.watch.values()
    }

    /// Gives the counters to this group, unless they are known to have its events.
    pub(super) fn select(&mut self, turn: usize) -> Result<(), Error> {
        if self.is_selected && turn == self.turn && self.check_settings().is_ok() {
            return Ok(());
        }
        (self.turn, self.is_selected) = (turn, false);
        let (running, all) = (self.running(), self.pmu.counters());
        self.used = self
            .group()
            .map_or(running, |group| group.selection.counters());
        let interrupting = self.pmu.interrupting();
        // A sampler reloads its counter, which would pass for events.
        if running.intersects(interrupting) {
            return Err(Error::Disturbed);
        }
        match self.select_each(running) {
            // Other code has left a mode filter or a control that all the counters share.
            Err(Error::Disturbed | Error::MixedModes)
                if interrupting.is_empty() && self.schedule.counters == all =>
            {
                self.pmu.select(&Selection::EMPTY)?;
                self.select_each(running)?;
            }
            outcome => outcome?,
        }
        self.settings = self.pmu.settings(running)?;
        self.is_selected = true;
        Ok(())
    }

    fn check_settings(&self) -> Result<(), Error> {
        // A dead counter's registers may read as anything.
        let alive = self.running() - self.pmu.caveats().dead();
        check_settings(&self.pmu, alive, &self.settings)
    }

    fn select_each(&mut self, running: Counters) -> Result<(), Error> {
        let group = (self.schedule.groups().get(self.turn)).ok_or(Error::OutOfOrder)?;
        if running != self.used {
            self.pmu.counter(CounterId::CYCLES)?.select(Event::CYCLES)?;
        }
        for (position, event) in self.schedule.events().iter().enumerate() {
            if let Some(id) = group.counter(position) {
                self.pmu.counter(id)?.select(*event)?;
            }
        }
        self.pmu.resume()?;
        let is_dead = self.pmu.caveats().dead().contains(self.used);
        match is_dead || self.pmu.is_counting(&group.selection) {
            true => Ok(()),
            false => Err(Error::Disturbed),
        }
    }

    /// Sets the counters to `values`, from which they count on.
    pub(super) fn load(&mut self, values: WordsOf<P>) -> Result<(), Error> {
        let running = self.running();
        let outcome = self.watch.load(&mut self.pmu, running, values);
        self.is_selected &= outcome.is_ok();
        outcome
    }

    /// Judges the counting since the last check or load.
    pub(super) fn look(&mut self) -> Result<Outcome, Error> {
        let Some(group) = self
            .schedule
            .groups()
            .get(self.turn)
            .filter(|_| self.is_selected)
        else {
            return Ok(Outcome::Unselected);
        };
        let before = *self.watch.values();
        let evidence =
            (self.check_settings()).and_then(|()| self.watch.look(&mut self.pmu, Handler::Absent));
        let evidence = match evidence {
            Err(Error::Disturbed) => return Ok(Outcome::Disturbed),
            other => other?,
        };
        let (high, caveats) = (
            HighHalves::of(&before, self.watch.values()),
            self.pmu.caveats(),
        );
        let mut found = evidence.judge_with(high.as_ref(), &group.selection.choices, caveats);
        // A call is measured in 32 bits, and may have been open since the counters were at base.
        let since_base = |id| evidence.before.of(id).wrapping_sub(BASE);
        found.wrapped |= (self.used - caveats.wide_on::<P::Core>())
            .filter(|id| u64::from(since_base(id)) + u64::from(evidence.steps(id)) >= LAP);
        Ok(match found.disturbed {
            true => Outcome::Disturbed,
            false => Outcome::Counted(found),
        })
    }

    /// Whether a 32-bit counter is half a lap from its base, so that open calls had better be split.
    pub(super) fn is_far_from_base(&self) -> bool {
        let is_far = |id| self.values().of(id).wrapping_sub(BASE) >= 1 << 31;
        let narrow = self.running() - self.pmu.caveats().wide_on::<P::Core>();
        narrow.ids().any(is_far)
    }
}
