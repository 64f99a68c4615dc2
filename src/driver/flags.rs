//! Overflow handling that the families have in common.

use super::{Overflow, PerCounter, Selection, Words, in_every_mode};
use crate::{Core, CounterId, Counters, Error, Event, Interrupts, Pmu};

/// Enough to step a divided cycle counter.
const TURNS_TO_OVERFLOW: u32 = 64;

/// Leaves the monitor stopped with just these overflow flags set. ARM has no way to write a flag,
/// so the counters are made to overflow.
pub fn raise_flags<P: PerCounter>(pmu: &mut P, flags: Counters) -> Result<(), Error> {
    let mut selection = Selection::EMPTY;
    for id in flags.ids() {
        selection.set(id, in_every_mode(moved_by_spin(id)));
    }
    pmu.select(&selection)?;
    if flags.is_empty() {
        return Ok(());
    }
    flags.ids().try_for_each(|id| pmu.write_one(id, u32::MAX))?;
    pmu.resume()?;
    pmu.spin(TURNS_TO_OVERFLOW);
    pmu.stop()
}

/// Cycles, or instructions on a counter that can count only those, as on a Cortex-R4.
#[inline(always)]
fn moved_by_spin<C: Core>(id: CounterId) -> Event<C> {
    let lacking = const {
        let able = Event::<C>::INSTRUCTIONS.counters();
        able.difference(Event::<C>::CYCLES.counters())
    };
    match !lacking.is_empty() && lacking.has(id) {
        true => Event::INSTRUCTIONS,
        false => Event::CYCLES,
    }
}

/// The members of `counters` whose top bit is set.
pub fn top_bits<P: Pmu>(pmu: &P, counters: Counters) -> Result<Counters, Error> {
    let words = pmu.peek(counters)?;
    Ok(counters.filter(|id| words.of(id) & Overflow::TopBit.point() != 0))
}

/// Clears the top bit of these counters. A running one loses what it counts meanwhile.
pub fn clear_top_bits<P: PerCounter>(pmu: &mut P, counters: Counters) -> Result<(), Error> {
    top_bits(pmu, counters)?.ids().try_for_each(|id| {
        let value = pmu.peek(Counters::only(id))?.of(id);
        pmu.write_one(id, value & !Overflow::TopBit.point())
    })
}

/// Makes a counter interrupt after `period` events, and returns the value that it starts from. In a
/// counter of 64 bits, the high half is all ones.
///
/// # Errors
/// As for [`Interrupts::alarm`].
pub fn arm_counter<P>(pmu: &mut P, id: CounterId, period: u32) -> Result<u32, Error>
where
    P: Interrupts + PerCounter,
{
    let reload = P::OVERFLOW.preload(period, pmu.caveats().step(id))?;
    // This is refused whenever the enable would be, and comes before any write.
    pmu.disable_interrupt(id)?;
    pmu.clear_overflow(Counters::only(id))?;
    match pmu.caveats().wide_on::<P::Core>().has(id) {
        true => pmu.write_wide(id, u64::MAX << 32 | u64::from(reload))?,
        false => pmu.write_one(id, reload)?,
    }
    pmu.enable_interrupt(id)?;
    Ok(reload)
}
