//! What the drivers of real hardware have in common.

use core::marker::PhantomData;

use crate::{Core, Counters, Error};

/// Takes no room, and keeps its owner on the core that made it: it is neither `Send` nor `Sync`.
pub(crate) type ThisCore = PhantomData<*const ()>;

/// The counters to use on a core that shows `found` event counters.
pub(crate) fn count_counters<C: Core>(found: u8) -> Result<Counters, Error> {
    let counters: Counters = (Counters::first(found) | Counters::CYCLES) & C::LAYOUT.counters;
    if found == 0 {
        Err(Error::NoCounters)
    } else if counters.contains(C::LAYOUT.guaranteed) {
        Ok(counters)
    } else {
        let expected: u8 = (C::LAYOUT.guaranteed - Counters::CYCLES)
            .bits()
            .count_ones() as u8;
        Err(Error::TooFewCounters { expected, found })
    }
}

/// The `discovered` counters, as a constant for every core but a generic one.
#[inline(always)]
pub(crate) fn present<C: Core>(discovered: Counters) -> Counters {
    C::LAYOUT
        .guaranteed
        .union(discovered.intersection(C::LAYOUT.counters))
}
