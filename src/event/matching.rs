//! Bipartite matching of events to counters, by augmenting paths.

use crate::counter::MOST_COUNTERS;
use crate::{CounterId, Counters};

/// Up to `N` events on counters that each take `capacity` of them: one for each pass.
pub(crate) struct Seating<const N: usize> {
    wanted: [Counters; N],
    seats: [Option<CounterId>; N],
    capacity: usize,
}

impl<const N: usize> Seating<N> {
    pub(crate) const fn new() -> Self {
        Self {
            wanted: [Counters::empty(); N],
            seats: [None; N],
            capacity: 1,
        }
    }

    /// Lets every counter take one more event.
    pub(crate) const fn add_pass(&mut self) {
        self.capacity += 1;
    }

    pub(crate) const fn seat_of(&self, event: usize) -> Option<CounterId> {
        if event < N { self.seats[event] } else { None }
    }

    /// Seats `event` on one of `wanted`, moving others if that makes room. If nothing does, nobody
    /// has moved, and the error holds the full counters whose events are in the way.
    pub(crate) const fn seat(&mut self, event: usize, wanted: Counters) -> Result<(), Counters> {
        let mut tried: Counters = Counters::empty();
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
            self.seats[event] = Some(free);
            return true;
        }
        let full: Counters = self.wanted[event].difference(*tried);
        *tried = tried.union(full);
        let mut other: usize = 0;
        while other < N {
            if let Some(counter) = self.seats[other] {
                if full.has(counter) && self.augment(other, tried) {
                    self.seats[event] = Some(counter);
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
        let mut rank: usize = 0;
        while rank < MOST_COUNTERS {
            let counter: CounterId = CounterId::from_slot(rank.wrapping_sub(1));
            if counters.has(counter) && self.seated_before(N, counter) < self.capacity {
                return Some(counter);
            }
            rank += 1;
        }
        None
    }

    /// How many of the events before position `end` sit on `counter`.
    pub(crate) const fn seated_before(&self, end: usize, counter: CounterId) -> usize {
        let mut count: usize = 0;
        let mut event: usize = 0;
        while event < N && event < end {
            if matches!(self.seats[event], Some(seat) if seat.number() == counter.number()) {
                count += 1;
            }
            event += 1;
        }
        count
    }
}
