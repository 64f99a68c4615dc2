//! What a clock's readings mean, and their conversion to nanoseconds.

use core::num::NonZeroU64;

use crate::Error;

pub(super) const NANOSECONDS_PER_SECOND: u64 = 1_000_000_000;
/// Beyond this a tick is too small a part of a nanosecond to convert well.
const FASTEST_HZ: u64 = 100 * NANOSECONDS_PER_SECOND;
/// No program is taken to leave its clock unread for this long: a year.
const LONGEST_SECONDS: u64 = 365 * 24 * 60 * 60;

/// A clock's rate, width and direction.
///
/// ```
/// use tickmark::clock::Timer;
///
/// const PSP: Timer = Timer::rising(1_000_000, 64);
/// const N64: Timer = Timer::rising(46_875_000, 32);
/// const SYSTICK: Timer = Timer::falling(48_000_000, 24);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timer {
    hz: u64,
    bits: u32,
    top: Option<u64>,
    is_falling: bool,
}

impl Timer {
    /// Nanoseconds in 64 bits.
    pub const NANOSECONDS: Self = Self::rising(NANOSECONDS_PER_SECOND, u64::BITS);

    /// A clock that counts up `hz` times a second, in the low `bits` bits of a reading.
    pub const fn rising(hz: u64, bits: u32) -> Self {
        Self {
            hz,
            bits,
            top: None,
            is_falling: false,
        }
    }

    /// A clock that counts down `hz` times a second, in the low `bits` bits of a reading.
    pub const fn falling(hz: u64, bits: u32) -> Self {
        Self {
            is_falling: true,
            ..Self::rising(hz, bits)
        }
    }

    /// For a clock whose highest reading is `top` and not all ones, such as a reload value.
    #[must_use]
    pub const fn with_top(mut self, top: u64) -> Self {
        self.top = Some(top);
        self
    }
}

/// A [`Timer`] that has been checked, in a form that needs no division.
#[derive(Clone, Copy, Debug)]
pub(super) struct Dial {
    mask: u64,
    top: u64,
    /// A tick in nanoseconds: the whole ones, and the rest in 2³² parts, rounded up.
    whole: u32,
    fraction: u32,
    is_falling: bool,
    /// Whether it could come right round between two readings.
    pub(super) can_lap: bool,
}

impl Dial {
    pub(super) fn new(timer: Timer) -> Result<Self, Error> {
        let hz = NonZeroU64::new(timer.hz).filter(|hz| hz.get() <= FASTEST_HZ);
        let hz = hz.ok_or(Error::OutOfRange)?;
        let unused = u64::BITS.checked_sub(timer.bits);
        let unused = unused.ok_or(Error::ValueTooWide(u64::BITS as u8))?;
        let mask = u64::MAX.checked_shr(unused).unwrap_or(0);
        let top = timer.top.unwrap_or(mask);
        Error::ValueTooWide(timer.bits as u8).unless(top <= mask)?;
        // With fewer readings, no step is less than half a lap.
        Error::OutOfRange.unless(top >= 2)?;
        let rest = (NANOSECONDS_PER_SECOND % hz) << u32::BITS;
        Ok(Self {
            mask,
            top,
            whole: (NANOSECONDS_PER_SECOND / hz) as u32,
            fraction: ((rest + hz.get() - 1) / hz) as u32,
            is_falling: timer.is_falling,
            can_lap: top / hz < LONGEST_SECONDS,
        })
    }

    /// A reading as a position that rises from 0 to the top: `None` if it is beyond the top.
    #[inline]
    pub(super) fn position(&self, reading: u64) -> Option<u64> {
        let below_top = self.top.checked_sub(reading & self.mask)?;
        Some(match self.is_falling {
            true => below_top,
            false => reading & self.mask,
        })
    }

    /// The ticks that lead from one position to another, laps aside.
    #[inline]
    pub(super) fn between(&self, from: u64, to: u64) -> u64 {
        let lap = if to < from {
            self.top.wrapping_add(1)
        } else {
            0
        };
        to.wrapping_sub(from).wrapping_add(lap)
    }

    /// The ticks between two positions, or `None` for half a lap or more, which looks like a step back.
    #[inline]
    pub(super) fn step(&self, from: u64, to: u64) -> Option<u64> {
        Some(self.between(from, to)).filter(|ticks| *ticks <= self.top / 2)
    }

    /// These ticks in nanoseconds. `carry` takes the part of a nanosecond from call to call, so that
    /// many short steps add up to what one long step would give.
    #[inline]
    pub(super) fn nanoseconds(&self, ticks: u64, carry: &mut u32) -> u64 {
        let whole = ticks.wrapping_mul(self.whole.into());
        if self.fraction == 0 {
            return whole;
        }
        let fraction = u64::from(self.fraction);
        let low = u64::from(ticks as u32) * fraction + u64::from(*carry);
        *carry = low as u32;
        whole.wrapping_add((ticks >> u32::BITS) * fraction + (low >> u32::BITS))
    }

    /// A tick in nanoseconds, rounded down.
    pub(super) const fn tick(&self) -> u32 {
        self.whole
    }
}
