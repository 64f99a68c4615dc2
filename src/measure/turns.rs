//! The rules of rotation, for [`Rotation`](super::Rotation) and the profiler alike.
//!
//! [`Passes`](super::Passes) splits the events into groups, which then take a frame each.

use crate::{Core, Count, Event, Marks, Modes};

/// The mode filter that every group must run under, on a core that has one for all its counters.
///
/// # Errors
/// Two events that ask for different ones.
pub(crate) fn shared_modes<C: Core>(events: &[Event<C>]) -> Result<Modes, [Event<C>; 2]> {
    let mut counted = events.iter().filter(|event| event.is_supported());
    let Some(first) = counted.next().filter(|_| C::LAYOUT.shares_modes) else {
        return Ok(Modes::DEFAULT);
    };
    match counted.find(|other| other.modes() != first.modes()) {
        Some(other) => Err([*first, *other]),
        None => Ok(first.modes()),
    }
}

/// The group that follows this one, of so many.
#[inline(always)]
pub(crate) fn next_turn(turn: usize, groups: usize) -> usize {
    if turn + 1 < groups { turn + 1 } else { 0 }
}

/// How much of the work an event had a counter for, given that it sat out at least one turn.
#[derive(Clone, Copy)]
pub(crate) struct Turns {
    pub(crate) covered: u64,
    pub(crate) whole: u64,
}

impl Turns {
    /// The estimate for the whole, from the count over the part that was covered.
    #[inline(never)]
    pub(crate) fn scale(self, count: Count) -> Count {
        match self.covered {
            0 => Count::from_parts(0, count.raw(), count.marks() | Marks::NOT_SCHEDULED, 0),
            covered if self.whole > covered => count.scaled(covered, self.whole),
            // The part that was missed has no weight, but the count must still not pass for exact.
            _ => {
                let (value, marks) = (count.value().unwrap_or(0), count.marks() | Marks::SCALED);
                Count::from_parts(value, count.raw(), marks, Count::FULL_COVERAGE - 1)
            }
        }
    }
}
