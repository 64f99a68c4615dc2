//! The result of one window.

use super::{Core, Count, Event, Plan, Tally};
use crate::CounterId;
use crate::driver::{Caveats, Reading, Words};

/// What one window counted. It holds the raw words, and builds each [`Count`] on demand.
///
/// It prints as a table. [`tally`](Self::tally) gives a copy that does not borrow the plan.
#[derive(Clone, Copy, Debug)]
pub struct Counts<'p, C: Core, const N: usize> {
    reading: Reading<C>,
    caveats: Caveats,
    plan: &'p Plan<C, N>,
}

impl<'p, C: Core, const N: usize> Counts<'p, C, N> {
    #[inline(always)]
    pub(crate) const fn new(plan: &'p Plan<C, N>, reading: Reading<C>, caveats: Caveats) -> Self {
        Self {
            reading,
            caveats,
            plan,
        }
    }

    /// The count of `event`: marked not scheduled if the plan lacks it in these modes.
    pub fn get(&self, event: Event<C>) -> Count {
        self.count(event, self.plan.counter_of(event))
    }

    /// Each event with its count, in the plan's order.
    pub fn iter(&self) -> impl Iterator<Item = (Event<C>, Count)> + Clone {
        self.plan
            .iter()
            .map(|(event, counter)| (event, self.count(event, counter)))
    }

    /// All the counts, built and owned.
    pub fn tally(&self) -> Tally<C, N> {
        Tally::collect(self.iter())
    }

    fn count(&self, event: Event<C>, counter: Option<CounterId>) -> Count {
        let Some(id) = counter else {
            return Tally::<C, N>::absent(event);
        };
        let value: u64 = self.reading.words.of(id).into();
        self.caveats
            .judge(event, id, value, self.reading.wrapped.has(id))
    }
}
