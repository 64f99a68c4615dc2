//! Bipartite matching of events to counters, by augmenting paths.

use crate::counter::MOST_COUNTERS;
use crate::{CounterId, Counters};

/// An assignment of up to `N` events to counters. Each counter takes one event for each pass.
pub(crate) struct Matching<const N: usize> {
    wanted: [Counters; N],
    assigned: [Option<CounterId>; N],
    capacity: usize,
}

impl<const N: usize> Matching<N> {
    pub(crate) const fn new() -> Self {
        Self {
            wanted: [Counters::empty(); N],
            assigned: [None; N],
            capacity: 1,
        }
    }

    /// Lets every counter take one more event.
    pub(crate) const fn add_pass(&mut self) {
        self.capacity += 1;
    }

    pub(crate) const fn counter_of(&self, event: usize) -> Option<CounterId> {
        if event < N {
            self.assigned[event]
        } else {
            None
        }
    }

    /// Assigns `event` to one of `wanted`, moving others if that makes room. If nothing does, no
    /// event has moved, and the error holds the full counters whose events are in the way.
    pub(crate) const fn assign(&mut self, event: usize, wanted: Counters) -> Result<(), Counters> {
        let mut tried = Counters::empty();
        if event < N {
            self.wanted[event] = wanted;
        }
        if self.augment(event, &mut tried) {
            Ok(())
        } else {
            Err(tried)
        }
    }

    /// Each level of recursion tries a new counter, so there are at most [`MOST_COUNTERS`].
    const fn augment(&mut self, event: usize, tried: &mut Counters) -> bool {
        if event >= N {
            return false;
        }
        if let Some(free) = self.free_among(self.wanted[event].difference(*tried)) {
            self.assigned[event] = Some(free);
            return true;
        }
        let full = self.wanted[event].difference(*tried);
        *tried = tried.union(full);
        let mut other = 0;
        while other < N {
            if let Some(counter) = self.assigned[other] {
                if full.has(counter) && self.augment(other, tried) {
                    self.assigned[event] = Some(counter);
                    return true;
                }
            }
            other += 1;
        }
        false
    }

    /// The cycle counter first, since nothing else can use it. Then the lowest number, since a
    /// generic core may lack the high ones.
    const fn free_among(&self, counters: Counters) -> Option<CounterId> {
        let mut rank = 0;
        while rank < MOST_COUNTERS {
            let counter = CounterId::from_index(rank.wrapping_sub(1));
            if counters.has(counter) && self.assigned_before(N, counter) < self.capacity {
                return Some(counter);
            }
            rank += 1;
        }
        None
    }

    /// How many of the events before position `end` are assigned to `counter`.
    pub(crate) const fn assigned_before(&self, end: usize, counter: CounterId) -> usize {
        let mut count = 0;
        let mut event = 0;
        while event < N && event < end {
            if matches!(self.assigned[event], Some(its) if its.number() == counter.number()) {
                count += 1;
            }
            event += 1;
        }
        count
    }
}
