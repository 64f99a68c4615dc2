//! Raw values, and the evidence of wraps.

use crate::{Core, Counters};

/// What overflow means on a monitor.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Overflow {
    /// A flag is set when the counter wraps, and stays set until cleared.
    Flag,
    /// The counter's top bit is set. It counts on, and wraps without a sign.
    TopBit,
    /// The system shows neither.
    Unknown,
}

impl Overflow {
    /// The value that a counter has at the moment it overflows.
    #[inline]
    pub(crate) const fn point(self) -> u32 {
        match self {
            Self::TopBit => 1 << 31,
            Self::Flag | Self::Unknown => 0,
        }
    }

    /// The value from which a counter overflows after `period` events, `step` to each increment.
    pub(crate) fn preload(self, period: u32, step: u64) -> Result<u32, crate::Error> {
        if period == 0 || period > 1 << 31 {
            return Err(crate::Error::OutOfRange);
        }
        Ok(self
            .point()
            .wrapping_sub(period.div_ceil((step as u32).max(1))))
    }
}

/// What the counters held at the end of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reading<C: Core> {
    pub(crate) words: C::Words,
    pub(crate) wrapped: Counters,
}

impl<C: Core> Reading<C> {
    /// The low 32 bits of what each counter counted, and the counters that may have wrapped.
    #[inline(always)]
    pub const fn new(words: C::Words, wrapped: Counters) -> Self {
        Self { words, wrapped }
    }
}

/// A moment on a clock that ticks in step with the core.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    ticks: u64,
    bits: u8,
    cycles_per_tick: u32,
}

impl Stamp {
    /// `ticks` on a clock of `bits` bits, between whose ticks pass `cycles_per_tick` or fewer.
    #[inline]
    pub const fn new(ticks: u64, bits: u8, cycles_per_tick: u32) -> Self {
        Self {
            ticks,
            bits,
            cycles_per_tick,
        }
    }

    /// The most cycles that can have passed since `earlier`, unless the clock itself came round.
    #[inline]
    pub const fn cycles_since(self, earlier: Self) -> u64 {
        let mask: u64 = match 1u64.checked_shl(self.bits as u32) {
            Some(range) => range - 1,
            None => u64::MAX,
        };
        let whole_ticks: u64 = self.ticks.wrapping_sub(earlier.ticks) & mask;
        if whole_ticks > u32::MAX as u64 {
            return u64::MAX;
        }
        // Up to one tick less a cycle passes unseen.
        whole_ticks * self.cycles_per_tick as u64 + self.cycles_per_tick.saturating_sub(1) as u64
    }
}
