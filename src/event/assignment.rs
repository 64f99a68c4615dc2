//! Gives each of a plan's events a counter.

use super::{AnyEvent, Choices, Facts, Matching};
use crate::{CounterId, Counters, Error};

/// An empty plan's parts, without its core's type or its capacity.
pub(crate) struct Assignment<'p> {
    pub(crate) core: &'static Facts,
    /// Room for the events.
    pub(crate) events: &'p mut [AnyEvent],
    pub(super) len: &'p mut usize,
    pub(super) counters: &'p mut [Option<CounterId>],
    pub(super) choices: &'p mut Choices,
}

/// Why events cannot be counted together.
pub(crate) struct Misfit {
    pub(crate) cause: Error,
    /// That of the last event at fault.
    pub(crate) position: usize,
    /// The counters whose events are in its way.
    pub(super) full: Counters,
}

impl Assignment<'_> {
    /// Makes the plan of the first `len` events.
    pub(crate) const fn complete(&mut self, len: usize) -> Result<(), Misfit> {
        let Some((events, _)) = self.events.split_at_checked(len) else {
            return Ok(());
        };
        if let Err(misfit) = check_modes(self.core, events) {
            return Err(misfit);
        }
        let mut matching = Matching::new(events, Counters::all(), self.counters);
        let mut position = 0;
        while position < len {
            let event = events[position];
            if event.is_supported() && event.first_twin_in(events) == position {
                if let Err(full) = matching.assign(position) {
                    return Err(conflict(&matching, full, position));
                }
            }
            position += 1;
        }
        position = 0;
        while position < len && position < self.counters.len() {
            let first = events[position].first_twin_in(events);
            if first < position {
                self.counters[position] = self.counters[first];
            }
            if let Some(id) = self.counters[position] {
                self.choices.set(self.core, id, &events[position]);
            }
            position += 1;
        }
        *self.len = len;
        Ok(())
    }
}

const fn check_modes(core: &Facts, events: &[AnyEvent]) -> Result<(), Misfit> {
    let mut shared = None;
    let mut position = 0;
    while position < events.len() {
        let event = events[position];
        let mut outcome = event.check_modes(&core.layout);
        if outcome.is_ok() && core.layout.shares_modes && event.is_supported() {
            match shared {
                Some(modes) if modes != event.modes().bits() => outcome = Err(Error::MixedModes),
                _ => shared = Some(event.modes().bits()),
            }
        }
        if let Err(cause) = outcome {
            return Err(Misfit {
                cause,
                position,
                full: Counters::empty(),
            });
        }
        position += 1;
    }
    Ok(())
}

/// The event at `position` found only `full` counters.
const fn conflict(matching: &Matching<'_>, full: Counters, position: usize) -> Misfit {
    let mut positions = 0;
    let mut other = 0;
    while other <= position && other < u32::BITS as usize {
        if other == position || matches!(matching.counter_of(other), Some(id) if full.has(id)) {
            positions |= 1 << other;
        }
        other += 1;
    }
    Misfit {
        cause: Error::DoesNotFit(positions),
        position,
        full,
    }
}
