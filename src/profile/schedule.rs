//! A profiler's events, split into groups that take turns on the counters.

use core::iter;

use super::Setup;
use crate::driver::Selection;
use crate::measure::Passes;
use crate::measure::turns::shared_modes;
use crate::{Core, CounterId, Counters, Error, Event};

/// The most events that a profiler takes.
pub(crate) const MOST_EVENTS: usize = 16;

/// Events that are counted together.
#[derive(Clone, Copy)]
pub(super) struct Group<C: Core> {
    pub(super) selection: Selection<C>,
    /// The counter of each event of the whole list.
    pub(super) counters: [Option<CounterId>; MOST_EVENTS],
}

impl<C: Core> Group<C> {
    const EMPTY: Self = Self {
        selection: Selection::EMPTY,
        counters: [None; MOST_EVENTS],
    };

    fn add(&mut self, position: usize, event: Event<C>, id: CounterId) {
        if let Some(counter) = self.counters.get_mut(position) {
            *counter = Some(id);
            self.selection.set(id, event);
        }
    }
}

/// A profiler's events, in the order given.
#[derive(Clone, Copy)]
pub(super) struct Events<C> {
    len: usize,
    list: [Event<C>; MOST_EVENTS],
}

impl<C: Copy> Events<C> {
    pub(super) const NONE: Self = Self {
        len: 0,
        list: [Event::NONE; MOST_EVENTS],
    };

    #[inline(always)]
    pub(super) fn as_slice(&self) -> &[Event<C>] {
        self.list.get(..self.len).unwrap_or(&self.list)
    }
}

/// The events, and the groups that they fall into.
pub(super) struct Schedule<C: Core, const GROUPS: usize> {
    /// The counters that the profiler may use.
    pub(super) counters: Counters,
    len: usize,
    groups: [Group<C>; GROUPS],
    pub(super) events: Events<C>,
}

impl<C: Core, const GROUPS: usize> Schedule<C, GROUPS> {
    pub(super) const EMPTY: Self = Self {
        counters: Counters::empty(),
        len: 0,
        groups: [Group::EMPTY; GROUPS],
        events: Events::NONE,
    };

    /// Fills an empty schedule: splits the setup's events among those of the `free` counters that it
    /// may use. They keep to the `preferred` ones, unless that takes more groups.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] with the groups needed, or as for [`Passes::on`].
    #[inline(never)]
    pub(super) fn fill(
        &mut self,
        setup: &Setup<'_, C>,
        free: Counters,
        preferred: Counters,
    ) -> Result<(), Error> {
        // The time comes last, so that the other events keep their positions.
        let time = setup.lacks_time().then_some(&Event::CYCLES_OR_TIME);
        let room = MOST_EVENTS - usize::from(time.is_some());
        Error::TooManyEvents(room).unless(setup.events.len() <= room)?;
        for (place, event) in iter::zip(&mut self.events.list, setup.events.iter().chain(time)) {
            *place = *event;
            self.events.len += 1;
        }
        self.counters = free & setup.counters;
        let (events, fewer) = (self.events.as_slice(), self.counters & preferred);
        let is_enough = passes(fewer, events).ok() == passes(self.counters, events).ok();
        self.split(if is_enough { fewer } else { self.counters })
    }

    #[inline(never)]
    fn split(&mut self, counters: Counters) -> Result<(), Error> {
        let (mut split, events) = (Passes::<C, MOST_EVENTS>::EMPTY, self.events.as_slice());
        (split.fill(None, counters, events)).map_err(|(cause, _)| cause)?;
        // Groups replace one another counter by counter, so one filter must suit them all.
        shared_modes(events).map_err(|_| Error::MixedModes)?;
        self.len = split.count().max(1);
        Error::StorageTooSmall(self.len).unless(self.len <= GROUPS)?;
        // The dedicated counter is no use to any other event, so its event never sits out.
        let listed = || events.iter().copied().enumerate();
        let usable = self.counters;
        let dedicated =
            listed().find(|(_, event)| (event.counters() & usable).has(CounterId::CYCLES));
        for (pass, group) in self.groups.iter_mut().enumerate().take(self.len) {
            for (position, event, id) in split.members(pass) {
                group.add(position, event, id);
            }
            let is_free = !group.selection.counters().has(CounterId::CYCLES);
            let sits_out = |(first, _): &(usize, _)| group.counters.get(*first) == Some(&None);
            if let Some((first, _)) = dedicated.filter(|listed| is_free && sits_out(listed)) {
                let twins = listed().filter(|(_, event)| event.first_twin_in(events) == first);
                twins.for_each(|(position, event)| group.add(position, event, CounterId::CYCLES));
            }
        }
        Ok(())
    }

    /// How many of the first events fit `GROUPS` groups.
    #[cold]
    pub(super) fn fitting(&self) -> usize {
        let fit = |len: &usize| {
            let events = self.events.list.get(..*len).unwrap_or_default();
            passes(self.counters, events).is_ok_and(|groups| groups <= GROUPS)
        };
        (0..self.events.len).rfind(fit).unwrap_or(0)
    }

    #[inline(always)]
    pub(super) fn groups(&self) -> &[Group<C>] {
        self.groups.get(..self.len).unwrap_or(&self.groups)
    }
}

/// How many groups these events need on these counters.
#[inline(never)]
fn passes<C: Core>(counters: Counters, events: &[Event<C>]) -> Result<usize, Error> {
    let mut split = Passes::<C, MOST_EVENTS>::EMPTY;
    (split.fill(None, counters, events)).map_err(|(cause, _)| cause)?;
    Ok(split.count())
}
