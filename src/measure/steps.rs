//! The steps of a span, one by one.

use core::mem::MaybeUninit;

use super::Totals;
use crate::driver::Handler;
use crate::event::Support;
use crate::{Core, Count, Error, Pmu, Tally};

/// The steps that [`start`](Self::start), [`poll`](Self::poll) and [`stop`](Self::stop) are made of, for a
/// wrapper whose usual case must call nothing and save no registers. They are for spans that have no
/// interrupts.
impl<C: Core, const N: usize> Totals<C, N> {
    /// [`start`](Self::start), unless this gives `None`: then [`prepare`](Self::prepare) first.
    #[inline(always)]
    pub fn start_if_prepared(&mut self, pmu: &mut impl Pmu<Core = C>) -> Option<Result<(), Error>> {
        (self.spans.is_prepared(pmu)).then(
            #[inline(always)]
            || self.spans.start_prepared(pmu),
        )
    }

    /// [`poll`](Self::poll), or if the span `ends`, [`stop`](Self::stop) without the tally. Any
    /// result but `Ok(true)` must go to [`finish_advance`](Self::finish_advance).
    #[inline(always)]
    pub fn advance(&mut self, pmu: &mut impl Pmu<Core = C>, ends: bool) -> Result<bool, Error> {
        self.spans.advance_plainly(pmu, ends)
    }

    /// Judges a look at the counters that went as `so_far` says, and adds it to the totals.
    #[inline(always)]
    pub fn finish_advance(
        &mut self,
        pmu: &mut impl Pmu<Core = C>,
        ends: bool,
        so_far: Result<(), Error>,
    ) -> Result<(), Error> {
        self.spans.judge(pmu, so_far, ends, Handler::Absent)
    }

    /// [`tally`](Self::tally), with no copy on the stack.
    pub fn tally_into<'t>(&self, place: &'t mut MaybeUninit<Tally<C, N>>) -> &'t Tally<C, N> {
        let tally = place.write(Tally::EMPTY);
        tally.fill(self.plan.events().iter().copied().zip(self.counts()));
        tally
    }

    /// Fills `places` from [`counts`](Self::counts), as long as those need no judging. Returns
    /// whether that was all of them.
    #[inline(always)]
    pub fn copy_plain_counts<T>(&self, places: &mut [T], put: impl Fn(&mut T, Count)) -> bool {
        let (sums, (events, counters)) = (&self.spans.sums, self.plan.columns());
        let (Some(caveats), Some(counters), Some(places)) = (
            (sums.caveats_if_sound())
                .filter(|_| self.spans.support().is_none_or(Support::is_plain)),
            counters.get(..events.len()),
            places.get_mut(..events.len()),
        ) else {
            return false;
        };
        for ((event, id), place) in events.iter().zip(counters).zip(places) {
            // A zero needs judging.
            match id.map_or(0, |id| sums.of(id)) {
                0 => return false,
                total => put(place, Count::new(total).marked(caveats.least_marks(event))),
            }
        }
        true
    }
}
