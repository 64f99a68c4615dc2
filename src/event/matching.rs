//! Bipartite matching of events to counters, by augmenting paths.

use super::AnyEvent;
use crate::counter::MOST_COUNTERS;
use crate::{CounterId, Counters};

/// An assignment of events to counters. Each counter takes one event for each pass.
pub(crate) struct Matching<'m> {
    events: &'m [AnyEvent],
    usable: Counters,
    assigned: &'m mut [Option<CounterId>],
    capacity: usize,
}

impl<'m> Matching<'m> {
    /// `assigned` has a `None` for each event.
    pub(crate) const fn new(
        events: &'m [AnyEvent],
        usable: Counters,
        assigned: &'m mut [Option<CounterId>],
    ) -> Self {
        Self {
            events,
            usable,
            assigned,
            capacity: 1,
        }
    }

    /// Lets every counter take one more event.
    pub(crate) const fn add_pass(&mut self) {
        self.capacity += 1;
    }

    pub(crate) const fn counter_of(&self, event: usize) -> Option<CounterId> {
        if event < self.assigned.len() {
            self.assigned[event]
        } else {
            None
        }
    }

    /// Assigns `event` to one of its counters, moving others if that makes room. If nothing does, no
    /// event has moved, and the error holds the full counters whose events are in the way.
    pub(crate) const fn assign(&mut self, event: usize) -> Result<(), Counters> {
        let mut tried = Counters::empty();
        if self.augment(event, &mut tried) {
            Ok(())
        } else {
            Err(tried)
        }
    }

    /// Each level of recursion tries a new counter, so there are at most [`MOST_COUNTERS`].
    const fn augment(&mut self, event: usize, tried: &mut Counters) -> bool {
        if event >= self.events.len() {
            return false;
        }
        let untried = self.usable.difference(*tried);
        let wanted = self.events[event].counters().intersection(untried);
        let mut found = self.free_among(wanted);
        *tried = tried.union(wanted);
        let mut other = 0;
        while found.is_none() && other < self.assigned.len() {
            if let Some(counter) = self.assigned[other] {
                if wanted.has(counter) && self.augment(other, tried) {
                    found = Some(counter);
                }
            }
            other += 1;
        }
        if found.is_some() && event < self.assigned.len() {
            self.assigned[event] = found;
        }
        found.is_some()
    }

    /// The cycle counter first, since nothing else can use it. Then the lowest number, since a
    /// generic core may lack the high ones.
    const fn free_among(&self, counters: Counters) -> Option<CounterId> {
        let mut rank = 0;
        while rank < MOST_COUNTERS {
            let counter = CounterId::from_index(rank.wrapping_sub(1));
            if counters.has(counter) && self.assigned_before(usize::MAX, counter) < self.capacity {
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
        while event < self.assigned.len() && event < end {
            if matches!(self.assigned[event], Some(its) if its.number() == counter.number()) {
                count += 1;
            }
            event += 1;
        }
        count
    }
}
