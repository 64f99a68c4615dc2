//! Raw values, and the evidence of wraps.

use core::num::NonZeroU32;

use super::{Caveats, Evidence, HighHalves, Judgement, Selection, Words};
use crate::{Core, Counters};

/// How a monitor shows that a counter has overflowed.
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
    pub const fn point(self) -> u32 {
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

/// What a spare counter holds through a window, to show whether other code zeroes them all.
pub const CANARY: u32 = 1 << 30;

/// What the counters held at the end of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Reading<C: Core> {
    pub(crate) words: C::Words,
    wrapped: Counters,
    /// The bits in which registers differed from what the window had put there.
    changed: u32,
    elapsed: Option<Elapsed>,
}

/// How long a window lasted, as the clock gave it: the arithmetic waits until a count is asked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Elapsed {
    cycles_per_tick: NonZeroU32,
    ticks: [u32; 2],
}

impl<C: Core> Reading<C> {
    /// What each counter counted, as far as its word holds that, and the counters that may have wrapped.
    #[inline(always)]
    pub const fn new(words: C::Words, wrapped: Counters) -> Self {
        Self {
            words,
            wrapped,
            changed: 0,
            elapsed: None,
        }
    }

    /// Adds that the window lasted `ticks` on a clock, between whose ticks pass `cycles_per_tick`
    /// or fewer. On a monitor without flags, that is the evidence of a wrap.
    #[inline(always)]
    #[must_use]
    pub fn lasting(mut self, ticks: u64, cycles_per_tick: u32) -> Self {
        self.elapsed = NonZeroU32::new(cycles_per_tick).map(|cycles_per_tick| Elapsed {
            cycles_per_tick,
            ticks: [ticks as u32, (ticks >> 32) as u32],
        });
        self
    }

    /// Weighs what the window showed, for counters that had the events of `selection`.
    pub(crate) fn judge(&self, selection: &Selection<C>, caveats: Caveats) -> Judgement {
        let mut evidence = Evidence::from_zero(selection.running(), self.words.as_ref());
        evidence.flags = Some(self.wrapped);
        evidence.cycles = self.elapsed.map(
            |Elapsed {
                 cycles_per_tick,
                 ticks: [low, high],
             }| {
                let (ticks, per_tick) = (
                    u64::from(high) << 32 | u64::from(low),
                    cycles_per_tick.get(),
                );
                // Up to one tick less a cycle passes unseen.
                (ticks.saturating_mul(per_tick.into())).saturating_add((per_tick - 1).into())
            },
        );
        let high = HighHalves::of(&Words::ZERO, &self.words);
        let mut found = evidence.judge_with(high.as_ref(), &selection.choices, caveats);
        found.disturbed |= self.changed != 0;
        found
    }

    /// Adds the bits in which a register differs from what it should hold. Any at all mark the
    /// counts as disturbed.
    #[inline(always)]
    #[must_use]
    pub const fn changed_by(mut self, difference: u32) -> Self {
        self.changed |= difference;
        self
    }
}

/// How fast a clock ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TickRate {
    /// Once in exactly this many of the core's cycles.
    Cycles(u32),
    /// This many times a second.
    Hertz(u64),
}

/// A reading of a clock that ticks in step with the core, such as PowerPC's time base.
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
        self.cycles_since_tick(earlier.ticks)
    }

    #[inline(always)]
    pub(crate) const fn ticks(self) -> u64 {
        self.ticks
    }

    #[inline(always)]
    const fn ticks_since(self, earlier: u64) -> u64 {
        let mask = match 1u64.checked_shl(self.bits as u32) {
            Some(range) => range - 1,
            None => u64::MAX,
        };
        self.ticks.wrapping_sub(earlier) & mask
    }

    #[inline(always)]
    pub(crate) const fn cycles_since_tick(self, earlier: u64) -> u64 {
        let whole_ticks = self.ticks_since(earlier);
        if whole_ticks > u32::MAX as u64 {
            return u64::MAX;
        }
        // Up to one tick less a cycle passes unseen.
        whole_ticks * self.cycles_per_tick as u64 + self.cycles_per_tick.saturating_sub(1) as u64
    }

    /// Between half of that and all of it, in fewer instructions: `None` beyond 32 bits.
    #[inline(always)]
    pub(crate) fn rough_cycles_since_tick(self, earlier: u64) -> Option<u32> {
        let ticks = self.ticks_since(earlier);
        let cycles = u64::from(ticks as u32) * u64::from(self.cycles_per_tick);
        ((ticks | cycles) >> 32 == 0)
            .then_some(cycles as u32 | self.cycles_per_tick.wrapping_sub(1))
    }
}
