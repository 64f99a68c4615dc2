//! What the drivers of real hardware have in common.

use core::marker::PhantomData;

use crate::event::Facts;
use crate::{Core, Counters, Error};

/// A field of no size that keeps its owner on one core: it is neither `Send` nor `Sync`.
pub type ThisCore = PhantomData<*const ()>;

/// The counters to use on a core that shows `found` event counters. Under a hypervisor there may
/// be none, and then a generic core still has its cycle counter. `member` is 0 unless the core has
/// [members](Core::MEMBERS).
///
/// # Errors
/// [`Error::NoCounters`] or [`Error::TooFewCounters`] if the core should have more.
pub fn count_counters<C: Core>(member: u8, found: u8) -> Result<Counters, Error> {
    let Facts {
        layout, is_generic, ..
    } = Facts::of_member::<C>(member);
    let counters = (Counters::first(found) | Counters::CYCLES) & layout.counters;
    if counters.contains(layout.guaranteed) || (*is_generic && counters == Counters::CYCLES) {
        Ok(counters)
    } else if found == 0 {
        Err(Error::NoCounters)
    } else {
        let expected = (layout.guaranteed - Counters::CYCLES).bits().count_ones() as u8;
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
