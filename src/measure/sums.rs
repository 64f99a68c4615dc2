//! A 64-bit sum for each counter, and what is known against it. One copy serves every core.

use crate::counter::MOST_COUNTERS;
use crate::driver::{Caveats, Evidence, LAP};
use crate::event::{AnyEvent, Choices, Facts, HighHalves, Support};
use crate::{Count, CounterId, Counters, Error, Marks};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Sums {
    each: [u64; MOST_COUNTERS],
    /// Those of the latest span.
    pub(super) caveats: Caveats,
    /// Those under which anything was added.
    kept: Caveats,
    wrapped: Counters,
    pub(super) disturbed: bool,
}

impl Sums {
    pub(super) const ZERO: Self = Self {
        each: [0; MOST_COUNTERS],
        caveats: Caveats::NONE,
        kept: Caveats::NONE,
        wrapped: Counters::empty(),
        disturbed: false,
    };

    pub(super) fn clear(&mut self) {
        *self = Self {
            caveats: self.caveats,
            ..Self::ZERO
        };
    }

    /// Takes these caveats for what is added from now on. Dead and divided counters are held
    /// against the sums only if they were judged, as they are whenever they are used.
    pub(super) fn note(&mut self, caveats: Caveats) {
        (self.kept, self.caveats) = (self.kept.union(self.caveats.unaffected()), caveats);
    }

    #[inline(always)]
    fn all_caveats(&self) -> Caveats {
        self.kept.union(self.caveats)
    }

    /// Adds steps that need no judging. 64 bits of those last for centuries.
    #[inline(always)]
    pub(super) fn add(&mut self, id: CounterId, steps: u32) {
        let sum = &mut self.each[id.index()];
        *sum = sum.wrapping_add(steps.into());
    }

    /// Undoes `add`.
    pub(super) fn subtract(&mut self, id: CounterId, steps: u32) {
        let sum = &mut self.each[id.index()];
        *sum = sum.wrapping_sub(steps.into());
    }

    /// Judges the evidence, and adds what it shows unless that is [`Error::Disturbed`].
    #[inline(never)]
    pub(super) fn absorb(&mut self, evidence: &Evidence, choices: &Choices) -> Result<(), Error> {
        self.absorb_with(evidence, None, choices)
    }

    /// Judges and adds evidence whose values may have high halves.
    #[inline(always)]
    pub(super) fn absorb_with(
        &mut self,
        evidence: &Evidence,
        high: Option<&HighHalves>,
        choices: &Choices,
    ) -> Result<(), Error> {
        self.kept = self.all_caveats();
        let found = evidence.judge_with(high, choices, self.caveats);
        Error::Disturbed.unless(!found.disturbed)?;
        self.wrapped |= found.wrapped;
        for id in evidence.counters.ids() {
            let steps = match high.filter(|_| self.caveats.wide().has(id)) {
                Some(high) => evidence.wide_steps(high, id).unwrap_or(0),
                None => u64::from(evidence.steps(id)) + u64::from(found.lapped.has(id)) * LAP,
            };
            let sum = &mut self.each[id.index()];
            *sum = sum.saturating_add(steps * self.caveats.step(id));
        }
        Ok(())
    }

    /// The count of an event, from its counter if it had one.
    pub(super) fn count(&self, core: &Facts, event: &AnyEvent, id: Option<CounterId>) -> Count {
        Count::new(id.map_or(0, |id| self.of(id))).marked(self.marks(core, event, id))
    }

    /// The count of an event, amended by what the monitor told of it.
    pub(super) fn count_with_support(
        &self,
        core: &Facts,
        event: &AnyEvent,
        id: CounterId,
        support: &Support,
    ) -> Count {
        let seen = self.of(id) | u64::from(support.vouches_for(id) && !self.disturbed);
        let marks = self.marks_given(core, event, id, seen);
        support.amend(id, Count::new(self.of(id)).marked(marks))
    }

    #[inline(never)]
    fn marks(&self, core: &Facts, event: &AnyEvent, id: Option<CounterId>) -> Marks {
        let Some(id) = id else {
            return Count::absent(*event).marks();
        };
        self.marks_given(core, event, id, self.of(id))
    }

    /// `seen` is zero if the event may be missing.
    #[inline(always)]
    fn marks_given(&self, core: &Facts, event: &AnyEvent, id: CounterId, seen: u64) -> Marks {
        let mut marks = (self.all_caveats()).marks(core, event, id, seen, self.wrapped.has(id));
        marks.set(Marks::DISTURBED, self.disturbed);
        marks
    }

    /// The caveats, if nothing is known against any counter.
    #[inline(always)]
    pub(super) fn caveats_if_sound(&self) -> Option<Caveats> {
        let is_sound = self.wrapped.is_empty() && !self.disturbed;
        Some(self.all_caveats()).filter(|all| is_sound && !all.affects_any())
    }

    #[inline(always)]
    pub(super) const fn of(&self, id: CounterId) -> u64 {
        self.each[id.index()]
    }
}
