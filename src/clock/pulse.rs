//! Tells a clock that has stopped from one that is between two ticks.

use core::cell::Cell;

/// The fewest readings after which a clock that has not moved is taken to stand still.
const FEWEST_READINGS: u32 = 1 << 20;
/// A reading takes at least half a nanosecond, so this many for each last two ticks.
const READINGS_PER_NANOSECOND: u32 = 4;
/// A wait of this many readings or fewer is cheap enough for every check.
const BRIEF: u32 = 4;

/// What is known of whether a clock moves.
///
/// Only waiting for a tick can tell. That is cheap for a fine clock. A coarse one is waited for only
/// after it has sat out some checks, and twice as many each time that it then ticked after all.
#[derive(Debug, Default)]
pub(super) struct Pulse {
    /// The checks since it was last seen to move, and how many are allowed.
    idle: Cell<u32>,
    patience: Cell<u32>,
    has_stopped: Cell<bool>,
}

impl Pulse {
    /// Notes that the clock has moved, and tells whether it had stopped before.
    #[inline]
    pub(super) fn beat(&self) -> bool {
        self.idle.set(0);
        self.has_stopped.replace(false)
    }

    /// Whether the clock stands still, if its ticks take `tick` nanoseconds.
    pub(super) fn has_stopped(&self, tick: u32, read: impl Fn() -> u64) -> bool {
        let idle = self.idle.replace(self.idle.get().saturating_add(1));
        if !self.has_stopped.get() && idle >= self.patience.get() {
            match next_tick(tick, read(), read) {
                None => self.has_stopped.set(true),
                Some((_, ..=BRIEF)) => {}
                Some(_) => (self.patience).set(self.patience.get().saturating_mul(2) | 3),
            }
        }
        self.has_stopped.get()
    }
}

/// The first reading that differs from `from`, and how many came before it.
pub(super) fn next_tick(tick: u32, from: u64, read: impl Fn() -> u64) -> Option<(u64, u32)> {
    let most = FEWEST_READINGS.max(tick.saturating_mul(READINGS_PER_NANOSECOND));
    (0..most)
        .map(|before| (read(), before))
        .find(|(reading, _)| *reading != from)
}
