//! Events with their finished counts.

use super::{Core, Count, Event};

/// Up to `N` events with their 64-bit counts. Every method gives its result in this form.
///
/// It prints as a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tally<C: Core, const N: usize> {
    events: [Event<C>; N],
    counts: [Count; N],
    len: usize,
}

impl<C: Core, const N: usize> Tally<C, N> {
    /// Pairs events with counts from elsewhere, to print them or derive metrics.
    pub fn new(rows: [(Event<C>, Count); N]) -> Self {
        Self::collect(rows.into_iter())
    }

    pub(crate) const EMPTY: Self = Self {
        events: [Event::NONE; N],
        counts: [Count::NOT_SCHEDULED; N],
        len: 0,
    };

    /// Fills an empty tally with the first `N` rows.
    pub(crate) fn fill(&mut self, rows: impl Iterator<Item = (Event<C>, Count)>) {
        for (place, row) in self.events.iter_mut().zip(&mut self.counts).zip(rows) {
            (*place.0, *place.1) = row;
            self.len += 1;
        }
    }

    pub(crate) fn collect(rows: impl Iterator<Item = (Event<C>, Count)>) -> Self {
        let mut tally = Self::EMPTY;
        tally.fill(rows);
        tally
    }

    /// The count of `event`: marked not scheduled if it is not here in these modes.
    pub fn get(&self, event: Event<C>) -> Count {
        event
            .position_in(self.events())
            .and_then(|position| self.counts.get(position).copied())
            .unwrap_or(Count::absent(event))
    }

    /// The events, in the order given.
    pub fn events(&self) -> &[Event<C>] {
        self.events.get(..self.len).unwrap_or(&self.events)
    }

    /// Each event with its count.
    pub fn iter(&self) -> impl Iterator<Item = (Event<C>, Count)> + Clone {
        self.events()
            .iter()
            .copied()
            .zip(self.counts.iter().copied())
    }
}

impl<C: Core, const N: usize> From<super::Counts<'_, C, N>> for Tally<C, N> {
    fn from(counts: super::Counts<'_, C, N>) -> Self {
        counts.tally()
    }
}
