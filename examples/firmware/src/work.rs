//! Work whose every instruction is known, so that its counts are too.

use tickmark::Event;

use crate::Core;

pub use crate::arch::{loads, spin};

/// The event that this board's emulator counts exactly: instructions, except on Dolphin, which
/// counts none, and there loads and stores.
pub const WITNESS: Event<Core> = if cfg!(any(feature = "gamecube", feature = "wii")) {
    Event::LOADS_AND_STORES
} else {
    Event::INSTRUCTIONS
};

/// The instructions in one turn of [`spin`].
pub const INSTRUCTIONS_PER_TURN: u64 = 4;

/// How much one turn of [`spin`] adds to an event, where the code alone settles that.
pub fn per_turn(event: Event<Core>) -> Option<u64> {
    [
        (Event::INSTRUCTIONS, INSTRUCTIONS_PER_TURN),
        (Event::LOADS_AND_STORES, 2),
        (Event::BRANCHES, 1),
    ]
    .into_iter()
    .find_map(|(known, amount)| event.counts_same_as(known).then_some(amount))
}
