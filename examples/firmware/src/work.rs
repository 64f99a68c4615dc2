//! Work whose every instruction is known, so that its counts are too.

use tickmark::{Count, Event, Marks};

use crate::Core;

pub use crate::arch::{loads, spin};

/// The event that this board's emulator counts exactly: instructions, except on Dolphin, which
/// counts none, and there loads and stores.
pub const WITNESS: Event<Core> = if cfg!(any(feature = "gamecube", feature = "wii")) {
    Event::LOADS_AND_STORES
} else {
    Event::INSTRUCTIONS
};

/// Whether this board's emulator counts the event at all.
pub fn is_counted(event: Event<Core>) -> bool {
    let is_modelled: bool = !cfg!(any(
        feature = "virt-a7",
        feature = "gamecube",
        feature = "wii"
    ));
    is_modelled || event.counts_same_as(Event::CYCLES) || event.counts_same_as(WITNESS)
}

/// The value, if nothing is known against it but that the core's event is approximate by nature.
pub fn trusted(event: Event<Core>, count: Count) -> Option<u64> {
    let mut allowed: Marks = Marks::WRAP_UNKNOWN;
    allowed.set(Marks::APPROXIMATE, event.is_approximate());
    count.value().filter(|_| allowed.contains(count.marks()))
}

/// How much one turn of [`spin`] adds to an event, where the code alone settles that.
pub fn per_turn(event: Event<Core>) -> Option<u64> {
    [
        (Event::INSTRUCTIONS, 4),
        (Event::LOADS_AND_STORES, 2),
        (Event::BRANCHES, 1),
    ]
    .into_iter()
    .find_map(|(known, amount)| event.counts_same_as(known).then_some(amount))
}
