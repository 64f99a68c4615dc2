//! What a profiler is to count, and with which counters.

use crate::measure::Passes;
use crate::{Core, CounterId, Counters, Error, Event, Plan};

/// The most events that a profiler takes.
pub(super) const MOST_EVENTS: usize = 16;

/// What a profiler is to count. A slice or an array of events converts into one.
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
    events: &'e [Event<C>],
    counters: Counters,
    pub(super) max_depth: usize,
}

impl<'e, C: Core> Setup<'e, C> {
    /// Up to 16 events, on any counter, in regions up to 32 deep.
    pub const fn new(events: &'e [Event<C>]) -> Self {
        Self {
            events,
            counters: C::LAYOUT.counters,
            max_depth: 32,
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

/// The events, split into groups that take turns.
pub(super) struct Schedule<C: Core, const GROUPS: usize> {
    /// Every event, in the order given and without counters.
    listed: Plan<C, MOST_EVENTS>,
    groups: [Plan<C, MOST_EVENTS>; GROUPS],
    len: usize,
    /// The counters that the profiler may use.
    pub(super) counters: Counters,
}

impl<C: Core, const GROUPS: usize> Schedule<C, GROUPS> {
    /// Splits the setup's events among those of the monitor's `counters` that it may use.
    pub(super) fn new(setup: &Setup<'_, C>, counters: Counters) -> Result<Self, Error> {
        let counters: Counters = counters & setup.counters;
        let passes: Passes<C, MOST_EVENTS> = Passes::on(counters, setup.events)?;
        // Groups replace one another counter by counter, so one filter must suit them all.
        let mut modes = setup
            .events
            .iter()
            .filter(|event| event.is_supported())
            .map(|event| event.modes());
        if C::LAYOUT.shares_modes && modes.next().is_some_and(|first| modes.any(|m| m != first)) {
            return Err(Error::MixedModes);
        }
        let len: usize = passes.iter().count().max(1);
        if len > GROUPS {
            return Err(Error::StorageTooSmall(len));
        }
        let mut schedule: Self = Self {
            listed: Plan::EMPTY,
            groups: [Plan::EMPTY; GROUPS],
            len,
            counters,
        };
        for event in setup.events {
            schedule.listed.push(*event, None);
        }
        // The dedicated counter is no use to any other event, so its event never sits out.
        let dedicated: Option<Event<C>> = setup
            .events
            .iter()
            .copied()
            .find(|event| (event.counters() & counters).has(CounterId::CYCLES));
        for (group, pass) in schedule.groups.iter_mut().zip(passes.iter()) {
            *group = pass;
            let is_free: bool = !group.selection().counters().has(CounterId::CYCLES);
            if let Some(event) = dedicated.filter(|e| is_free && group.counter_of(*e).is_none()) {
                group.push(event, Some(CounterId::CYCLES));
            }
        }
        Ok(schedule)
    }

    /// Whether the cycle counter runs to bound the others, on a core that loses overflow flags.
    pub(super) fn has_bound(&self) -> bool {
        C::LAYOUT.loses_flags && self.counters.has(CounterId::CYCLES)
    }

    pub(super) fn events(&self) -> &[Event<C>] {
        self.listed.events()
    }

    pub(super) fn groups(&self) -> &[Plan<C, MOST_EVENTS>] {
        self.groups.get(..self.len).unwrap_or(&self.groups)
    }

    /// Each group that counts `event`, with the counter that it has there.
    pub(super) fn seats(&self, event: Event<C>) -> impl Iterator<Item = (usize, CounterId)> {
        let groups = self.groups().iter().enumerate();
        groups.filter_map(move |(group, plan)| Some((group, plan.counter_of(event)?)))
    }
}
