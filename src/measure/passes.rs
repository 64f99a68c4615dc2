//! Counts more events than there are counters, by repeating the work in the fewest passes.

use super::Calibration;
use crate::event::{Matching, untyped};
use crate::{Core, Count, CounterId, Counters, Error, Event, Plan, PlanError, Pmu, Tally};

/// Up to `N` events, split into the fewest sets that each fit the counters.
///
/// ```
/// use tickmark::armv6::{self, Arm1176, arm1176::*};
/// use tickmark::{measure::Passes, mock};
///
/// let cpu = mock::Cpu::<Arm1176>::new();
/// let mut pmu = armv6::Monitor::new(&cpu)?;
///
/// let passes = Passes::<_, 4>::new(&[CPU_CYCLES, INSTR_EXEC, DCACHE_MISS, ICACHE_MISS])?;
/// assert_eq!(passes.count(), 2);
/// let tally = passes.run(&mut pmu, || cpu.emit(ICACHE_MISS, 9))?;
/// assert_eq!(tally.get(ICACHE_MISS).exact(), Some(9));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passes<C: Core, const N: usize> {
    events: [Event<C>; N],
    places: [Option<Place>; N],
    len: usize,
    count: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Place {
    counter: CounterId,
    /// The pass that counts it, or `None` if every pass does.
    pass: Option<u16>,
}

impl<C: Core, const N: usize> Passes<C, N> {
    /// Splits `events` over all the core's counters. For a generic core, which may have fewer,
    /// use [`on`](Self::on) with the monitor's.
    ///
    /// # Errors
    /// If there are more than `N` events, or the core cannot count one in its modes.
    pub const fn new(events: &[Event<C>]) -> Result<Self, PlanError<C>> {
        Self::on(C::LAYOUT.counters, events)
    }

    /// Splits `events` over these counters only.
    ///
    /// # Errors
    /// As for [`new`](Self::new), and if none of them can count an event.
    pub const fn on(counters: Counters, events: &[Event<C>]) -> Result<Self, PlanError<C>> {
        Self::around(None, counters, events)
    }

    /// As `on`, with one counter given to one event for all the passes.
    pub(super) const fn around(
        fixed: Option<(CounterId, Event<C>)>,
        counters: Counters,
        events: &[Event<C>],
    ) -> Result<Self, PlanError<C>> {
        let mut passes = Self::EMPTY;
        match passes.fill(fixed, counters, events) {
            Ok(()) => Ok(passes),
            Err((cause, None)) => Err(PlanError::new(cause)),
            Err((cause, Some(event))) => Err(PlanError::new(cause).naming(event)),
        }
    }

    pub(crate) const EMPTY: Self = Self {
        events: [Event::CYCLES; N],
        places: [None; N],
        len: 0,
        count: 0,
    };

    /// `around` for empty passes, in place, which takes half the stack. An error names any event at
    /// fault.
    pub(crate) const fn fill(
        &mut self,
        fixed: Option<(CounterId, Event<C>)>,
        mut counters: Counters,
        events: &[Event<C>],
    ) -> Result<(), (Error, Option<Event<C>>)> {
        const { assert!(N <= u16::MAX as usize) };
        if events.len() > N {
            return Err((Error::TooManyEvents(N), None));
        }
        if let Some((counter, _)) = fixed {
            counters = counters.difference(Counters::only(counter));
        }
        self.len = events.len();
        let mut position = 0;
        while position < events.len() {
            let event = events[position];
            self.events[position] = event;
            if let Err(cause) = event.check_modes(&event.facts().layout) {
                return Err((cause, Some(event)));
            }
            match fixed {
                Some((counter, reference)) if event.first_twin_in(&[reference]) == 0 => {
                    self.places[position] = Some(Place {
                        counter,
                        pass: None,
                    });
                }
                _ if event.is_supported() && !event.counters().intersects(counters) => {
                    let wanted = event.counters().bits().trailing_zeros() as u8;
                    return Err((Error::NoSuchCounter(CounterId::new(wanted)), Some(event)));
                }
                _ => {}
            }
            position += 1;
        }
        while position > 0 {
            self.place_with(events.len() - position, counters);
            position -= 1;
        }
        Ok(())
    }

    /// If the event at `first` has no place yet, adds the passes for it and for all that can be
    /// counted beside it: every other, unless the core has one mode filter for all its counters.
    const fn place_with(&mut self, first: usize, counters: Counters) {
        if first >= N || self.places[first].is_some() || !self.events[first].is_supported() {
            return;
        }
        let mut assigned = [None; N];
        let mut matching = Matching::new(untyped(&self.events), counters, &mut assigned);
        let mut added = 1;
        let mut position = first;
        while position < self.len && position < N {
            let event = self.events[position];
            let wanted = event.counters().intersection(counters);
            let same_modes = event.modes().bits() == self.events[first].modes().bits();
            if self.places[position].is_none()
                && !wanted.is_empty()
                && (same_modes || !C::LAYOUT.shares_modes)
                && event.first_twin_in(&self.events) == position
            {
                // A pass is added only when no matching exists without it, so there is none spare.
                while matching.assign(position).is_err() {
                    matching.add_pass();
                    added += 1;
                }
            }
            position += 1;
        }
        position = first;
        while position < self.len && position < N {
            let twin = self.events[position].first_twin_in(&self.events);
            if let Some(counter) = matching.counter_of(twin) {
                let pass = Some((self.count + matching.assigned_before(twin, counter)) as u16);
                self.places[position] = Some(Place { counter, pass });
            }
            position += 1;
        }
        self.count += added;
    }

    /// How many passes there are.
    pub const fn count(&self) -> usize {
        self.count
    }

    /// The events, in the order given.
    pub fn events(&self) -> &[Event<C>] {
        self.events.get(..self.len).unwrap_or(&self.events)
    }

    /// The plan of each pass.
    pub fn iter(&self) -> impl Iterator<Item = Plan<C, N>> + Clone {
        (0..self.count).map(|pass| self.plan(pass))
    }

    pub(super) fn plan(&self, pass: usize) -> Plan<C, N> {
        let mut plan = Plan::EMPTY;
        for (_, event, counter) in self.members(pass) {
            plan.push(event, Some(counter));
        }
        plan
    }

    /// The position in the list, the event and the counter of all that one pass counts.
    pub(crate) fn members(
        &self,
        pass: usize,
    ) -> impl Iterator<Item = (usize, Event<C>, CounterId)> {
        let listed = self.events().iter().zip(&self.places).enumerate();
        listed.filter_map(move |(position, (event, place))| {
            let place =
                place.filter(|place| place.pass.is_none_or(|own| usize::from(own) == pass))?;
            Some((position, *event, place.counter))
        })
    }

    /// The events with what `count` gives for each position that has a counter.
    pub(super) fn tally(&self, count: impl Fn(usize) -> Option<Count>) -> Tally<C, N> {
        Tally::collect(self.events().iter().enumerate().map(|(position, event)| {
            let found = count(position).filter(|_| event.is_supported());
            (*event, found.unwrap_or(Count::absent(*event)))
        }))
    }

    /// Runs `work` once for each pass, and returns every event's [calibrated](Calibration) count.
    /// The counts belong together only if `work` does the same each time.
    ///
    /// # Errors
    /// If the monitor lacks a counter, or a console's system call fails.
    pub fn run<P>(&self, pmu: &mut P, mut work: impl FnMut()) -> Result<Tally<C, N>, Error>
    where
        P: Pmu<Core = C>,
    {
        let mut counts: [Option<Count>; N] = [None; N];
        for (pass, plan) in self.iter().enumerate() {
            let ((), tally) = Calibration::new(pmu, &plan)?.measure(pmu, &mut work)?;
            for ((position, ..), (_, count)) in self.members(pass).zip(tally.iter()) {
                if let Some(place) = counts.get_mut(position) {
                    *place = Some(count);
                }
            }
        }
        Ok(self.tally(|position| *counts.get(position)?))
    }
}
