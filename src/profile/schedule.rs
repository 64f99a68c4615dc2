//! A profiler's events, split into groups that take turns on the counters.

use core::iter;

use super::Setup;
use crate::counter::MOST_COUNTERS;
use crate::driver::{Selection, Words};
use crate::measure::Passes;
use crate::{Core, CounterId, Counters, Error, Event};

/// The most events that a profiler takes.
pub(super) const MOST_EVENTS: usize = 16;

/// A profiler's events in the fewest passes.
pub(super) type Split<C> = Passes<C, MOST_EVENTS>;

/// How many groups the setup's events need on these counters.
#[inline(never)]
pub(super) fn passes<C: Core>(counters: Counters, setup: &Setup<'_, C>) -> Result<usize, Error> {
    let mut split = Split::EMPTY;
    (split.fill(None, counters, setup.events)).map_err(|(cause, _)| cause)?;
    Ok(split.count())
}

/// What the probes add to each counter, in its steps.
#[derive(Clone, Copy)]
pub(super) struct Overhead<C: Core> {
    /// What a region counts of its own probes.
    pub(super) inside: C::Words,
    /// What an enclosing region counts of a call, of a younger child's call on top of that, and of
    /// each collision in the index.
    pub(super) below: [C::Words; 3],
}

/// Events that are counted together.
#[derive(Clone, Copy)]
pub(super) struct Group<C: Core> {
    pub(super) selection: Selection<C>,
    /// The counter of each event of the whole list.
    counters: [Option<CounterId>; MOST_EVENTS],
    /// Which of a node's sums each counter has.
    sums: [u8; MOST_COUNTERS],
    pub(super) overhead: Overhead<C>,
}

impl<C: Core> Group<C> {
    const EMPTY: Self = Self {
        selection: Selection::EMPTY,
        counters: [None; MOST_EVENTS],
        sums: [0; MOST_COUNTERS],
        overhead: Overhead {
            inside: Words::ZERO,
            below: [Words::ZERO; 3],
        },
    };

    /// The counter of the event at this position of the list.
    pub(super) fn counter(&self, position: usize) -> Option<CounterId> {
        *self.counters.get(position)?
    }

    /// Where a node keeps this counter's sum.
    pub(super) fn sum(&self, id: CounterId) -> usize {
        self.sums[id.index()].into()
    }

    fn add(&mut self, position: usize, event: Event<C>, id: CounterId) {
        if let Some(counter) = self.counters.get_mut(position) {
            *counter = Some(id);
            self.selection.set(id, event);
        }
    }
}

/// The events, and the groups that they fall into.
pub(super) struct Schedule<C: Core, const GROUPS: usize> {
    /// The counters that the profiler may use.
    pub(super) counters: Counters,
    listed: usize,
    len: usize,
    groups: [Group<C>; GROUPS],
    events: [Event<C>; MOST_EVENTS],
}

impl<C: Core, const GROUPS: usize> Schedule<C, GROUPS> {
    pub(super) const EMPTY: Self = Self {
        counters: Counters::empty(),
        listed: 0,
        len: 0,
        groups: [Group::EMPTY; GROUPS],
        events: [Event::NONE; MOST_EVENTS],
    };

    /// Fills an empty schedule: splits the setup's events among those of the monitor's `counters`
    /// that it may use. They keep to the `preferred` ones, unless that takes more groups.
    #[inline(never)]
    pub(super) fn fill(
        &mut self,
        setup: &Setup<'_, C>,
        counters: Counters,
        preferred: Counters,
    ) -> Result<(), Error> {
        if setup.lacks_time() {
            return self.fill_with_time(setup, counters, preferred);
        }
        self.counters = counters & setup.counters;
        let fewer = self.counters & preferred;
        let is_enough = passes(fewer, setup).ok() == passes(self.counters, setup).ok();
        self.fill_groups(setup, if is_enough { fewer } else { self.counters })
    }

    /// The time comes last, so that the other events keep their positions.
    #[inline(never)]
    fn fill_with_time(
        &mut self,
        setup: &Setup<'_, C>,
        counters: Counters,
        preferred: Counters,
    ) -> Result<(), Error> {
        let mut events = [Event::CYCLES_OR_TIME; MOST_EVENTS];
        iter::zip(&mut events, setup.events).for_each(|(place, event)| *place = *event);
        let events = events.get(..=setup.events.len());
        let events = events.ok_or(Error::TooManyEvents(MOST_EVENTS - 1))?;
        self.fill(&Setup { events, ..*setup }, counters, preferred)
    }

    #[inline(never)]
    fn fill_groups(&mut self, setup: &Setup<'_, C>, counters: Counters) -> Result<(), Error> {
        let mut split = Split::EMPTY;
        (split.fill(None, counters, setup.events)).map_err(|(cause, _)| cause)?;
        // Groups replace one another counter by counter, so one filter must suit them all.
        let supported = setup.events.iter().filter(|event| event.is_supported());
        let mut modes = supported.map(|event| event.modes());
        if C::LAYOUT.shares_modes && modes.next().is_some_and(|first| modes.any(|m| m != first)) {
            return Err(Error::MixedModes);
        }
        (self.listed, self.len) = (setup.events.len(), split.count().max(1));
        if self.len > GROUPS {
            return Err(Error::StorageTooSmall(self.len));
        }
        for (place, event) in self.events.iter_mut().zip(setup.events) {
            *place = *event;
        }
        // The dedicated counter is no use to any other event, so its event never sits out.
        let listed = || setup.events.iter().copied().enumerate();
        let usable = self.counters;
        let dedicated = listed().find(|(_, it)| (it.counters() & usable).has(CounterId::CYCLES));
        let mut sums = 0;
        for (pass, group) in self.groups.iter_mut().enumerate().take(self.len) {
            for (position, event, id) in split.members(pass) {
                group.add(position, event, id);
            }
            let is_free = !group.selection.counters().has(CounterId::CYCLES);
            if let Some((first, _)) =
                dedicated.filter(|it| is_free && group.counter(it.0).is_none())
            {
                let twins = listed().filter(|(_, it)| it.first_twin_in(setup.events) == first);
                twins.for_each(|(position, event)| group.add(position, event, CounterId::CYCLES));
            }
            for id in group.selection.counters().ids() {
                (group.sums[id.index()], sums) = (sums, sums + 1);
            }
        }
        Ok(())
    }

    /// The counters that run for a group: its own and, on a core that loses overflow flags, the
    /// cycle counter to bound them.
    pub(super) fn running(&self, group: &Group<C>) -> Counters {
        group.selection.running() & self.counters
    }

    pub(super) fn events(&self) -> &[Event<C>] {
        self.events.get(..self.listed).unwrap_or(&self.events)
    }

    pub(super) fn groups(&self) -> &[Group<C>] {
        self.groups.get(..self.len).unwrap_or(&self.groups)
    }

    pub(super) fn group_mut(&mut self, index: usize) -> Option<&mut Group<C>> {
        self.groups.get_mut(index)
    }
}
