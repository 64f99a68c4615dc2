//! What the drivers of real hardware have in common.

use core::marker::PhantomData;

use crate::{Core, Counters, Error};

/// A field of no size that keeps its owner on one core: it is neither `Send` nor `Sync`.
pub type ThisCore = PhantomData<*const ()>;

/// The counters to use on a core that shows `found` event counters. Under a hypervisor there may
/// be none, and then a generic core still has its cycle counter.
///
/// # Errors
/// [`Error::NoCounters`] or [`Error::TooFewCounters`] if the core should have more.
pub fn count_counters<C: Core>(found: u8) -> Result<Counters, Error> {
    let counters = (Counters::first(found) | Counters::CYCLES) & C::LAYOUT.counters;
    let is_generic = C::IDS.is_empty();
    if counters.contains(C::LAYOUT.guaranteed) || (is_generic && counters == Counters::CYCLES) {
        Ok(counters)
    } else if found == 0 {
        Err(Error::NoCounters)
    } else {
        let expected = (C::LAYOUT.guaranteed - Counters::CYCLES)
            .bits()
            .count_ones() as u8;
        Err(Error::TooFewCounters { expected, found })
    }
}

/// The `discovered` counters, as a constant for every core but a generic one.
#[inline(always)]
pub fn present<C: Core>(discovered: Counters) -> Counters {
    let sure = match C::IDS.is_empty() && C::LAYOUT.guaranteed.contains(Counters::CYCLES) {
        true => Counters::CYCLES,
        false => C::LAYOUT.guaranteed,
    };
    sure | (discovered & C::LAYOUT.counters)
}
