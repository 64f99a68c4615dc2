//! What a monitor with wide words tells of its events: which exist, and how long they were counted.

use super::{Selection, Width, mul_div};
use crate::counter::for_each_counter;
use crate::{Core, Count, CounterId, Counters, Marks, Pmu};

/// For how much of the time a system let a monitor's events have the counters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    counted: u64,
    whole: u64,
}

impl Coverage {
    /// All of the time.
    pub const FULL: Self = Self::new(0, 0);

    /// `counted` of a time of `whole`, in any one unit.
    pub const fn new(counted: u64, whole: u64) -> Self {
        Self { counted, whole }
    }

    const fn plus(self, other: Self) -> Self {
        Self::new(
            self.counted.saturating_add(other.counted),
            self.whole.saturating_add(other.whole),
        )
    }

    /// Marks a count that is the estimate for the whole time.
    pub(crate) fn mark(self, estimate: Count) -> Count {
        match self.counted < self.whole {
            true => self.mark_partial(estimate),
            false => estimate,
        }
    }

    #[cold]
    #[inline(never)]
    fn mark_partial(self, estimate: Count) -> Count {
        if self.counted == 0 {
            return Count::from_parts(0, 0, Marks::NOT_SCHEDULED, 0);
        }
        let Some(value) = estimate.value() else {
            return estimate;
        };
        let scaled = Count::new(0).scaled(self.counted, self.whole);
        let raw = mul_div(estimate.raw(), self.counted, self.whole).unwrap_or(0);
        Count::from_parts(
            value,
            raw,
            estimate.marks() | scaled.marks(),
            scaled.coverage(),
        )
    }
}

/// A monitor's answers to [`Pmu::has_event`], [`Pmu::miscounts`] and [`Pmu::coverage`], for one selection.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Support {
    /// The counters whose event is faulty, and those whose event is known to exist. One that is both
    /// is miscounted, and one that is only faulty does not exist.
    faulty: Counters,
    vouched: Counters,
    coverage: Coverage,
}

/// Room for a [`Support`] on a core that can have one.
pub(crate) type Extra<C> = <<C as Core>::Words as Width>::Extra;

impl Support {
    pub(crate) const NONE: Self = Self {
        faulty: Counters::empty(),
        vouched: Counters::empty(),
        coverage: Coverage::FULL,
    };

    #[inline(always)]
    pub(crate) fn of<P: Pmu>(pmu: &P, selection: &Selection<P::Core>) -> Self {
        let mut found = Self {
            coverage: pmu.coverage(),
            ..Self::NONE
        };
        for_each_counter!(id in selection.counters() => match pmu.has_event(selection.event(id)) {
            Some(false) => found.faulty |= Counters::only(id),
            _ if pmu.miscounts(selection.event(id)) => {
                found.faulty |= Counters::only(id);
                found.vouched |= Counters::only(id);
            }
            Some(true) => found.vouched |= Counters::only(id),
            None => {}
        });
        found
    }

    /// This, with the `coverage` of a time that follows an `earlier` one.
    #[inline(always)]
    pub(crate) const fn after(mut self, earlier: &Self, coverage: Coverage) -> Self {
        self.coverage = coverage.plus(earlier.coverage);
        self
    }

    /// Whether it changes no count but a zero.
    #[inline(always)]
    pub(crate) const fn is_plain(&self) -> bool {
        self.faulty.is_empty() && self.coverage.counted >= self.coverage.whole
    }

    /// Whether a zero from this counter is a count, and no sign of a missing event.
    #[inline(always)]
    pub(crate) const fn vouches_for(&self, id: CounterId) -> bool {
        self.vouched.has(id)
    }

    /// Whether this counter's event is known not to exist.
    #[inline(always)]
    pub(crate) const fn lacks(&self, id: CounterId) -> bool {
        self.faulty.difference(self.vouched).has(id)
    }

    /// The marks that every count of an event that exists takes from this.
    #[inline(always)]
    pub(crate) const fn marks(&self, id: CounterId) -> Marks {
        match self.faulty.has(id) {
            true => Marks::APPROXIMATE,
            false => Marks::empty(),
        }
    }

    pub(crate) fn amend(&self, id: CounterId, count: Count) -> Count {
        if self.lacks(id) {
            return Count::new(0).marked(Marks::UNSUPPORTED);
        }
        self.coverage.mark(count.marked(self.marks(id)))
    }
}
