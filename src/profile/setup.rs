//! What a profiler is to count, and with which counters.

use crate::{Core, CounterId, Counters, Event};

/// What a profiler is to count. A slice or an array of events converts into one.
///
/// On a [clock](crate::clock), time is added after the events unless it is among them.
///
/// ```
/// use tickmark::profile::Setup;
/// use tickmark::{CounterId, Event, armv7::CortexA7};
///
/// let events = [Event::<CortexA7>::INSTRUCTIONS, Event::BRANCH_MISSES];
/// let setup = Setup::new(&events).without(CounterId::CYCLES).max_depth(8);
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Setup<'e, C: Core> {
    pub(super) events: &'e [Event<C>],
    pub(super) counters: Counters,
    pub(super) max_depth: usize,
    pub(super) max_paths: usize,
}

impl<'e, C: Core> Setup<'e, C> {
    /// A setup that counts these events, 16 at most, on any counter, in regions up to 32 deep.
    pub const fn new(events: &'e [Event<C>]) -> Self {
        Self {
            events,
            counters: C::LAYOUT.counters,
            max_depth: 32,
            max_paths: usize::MAX,
        }
    }

    /// Leaves a counter alone, as for a [`Sampler`](super::Sampler) that starts later.
    #[must_use]
    pub const fn without(mut self, counter: CounterId) -> Self {
        self.counters = self.counters.difference(Counters::only(counter));
        self
    }

    /// Drops calls that nest deeper than this, so that recursion cannot take every node.
    #[must_use]
    pub const fn max_depth(mut self, depth: usize) -> Self {
        self.max_depth = depth;
        self
    }

    /// Limits the call paths that [`Profiler::start_in`](super::Profiler::start_in) makes room for,
    /// since the storage that a history needs grows with them.
    #[must_use]
    pub const fn max_paths(mut self, paths: usize) -> Self {
        self.max_paths = paths;
        self
    }

    /// Whether the core's [time](Core::TIME) has to be added to the events.
    #[inline(always)]
    pub(super) fn lacks_time(&self) -> bool {
        let is_time = |event: &Event<C>| event.counts_same_as(Event::CYCLES_OR_TIME);
        (const { C::TIME.is_some() }) && !self.events.iter().any(is_time)
    }
}

impl<'e, C: Core> From<&'e [Event<C>]> for Setup<'e, C> {
    fn from(events: &'e [Event<C>]) -> Self {
        Self::new(events)
    }
}

impl<'e, C: Core, const N: usize> From<&'e [Event<C>; N]> for Setup<'e, C> {
    fn from(events: &'e [Event<C>; N]) -> Self {
        Self::new(events)
    }
}
