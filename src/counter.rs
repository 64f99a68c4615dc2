//! One counter, its number, and sets of counters.

use core::fmt;

use crate::{Core, Error, Event};

/// The most counters that a monitor offers: six for events and one for cycles.
pub const MOST_COUNTERS: usize = 7;

/// A counter's number. Event counters are numbered from 0, so PowerPC's PMC1 is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CounterId(u8);

impl CounterId {
    /// The dedicated cycle counter of an ARM core.
    pub const CYCLES: Self = Self(31);

    /// The event counter with this number. Whoever takes it checks that it exists.
    #[inline(always)]
    pub const fn new(number: u8) -> Self {
        Self(number)
    }

    /// The number: 31 for [`CYCLES`](Self::CYCLES).
    #[inline(always)]
    pub const fn number(self) -> u8 {
        self.0
    }

    /// Whether this is the dedicated cycle counter.
    #[inline(always)]
    pub const fn is_cycles(self) -> bool {
        self.0 == Self::CYCLES.0
    }

    /// A dense index below [`MOST_COUNTERS`], with the cycle counter last.
    #[inline(always)]
    pub(crate) const fn index(self) -> usize {
        if (self.0 as usize) < MOST_COUNTERS {
            self.0 as usize
        } else {
            MOST_COUNTERS - 1
        }
    }

    #[inline]
    pub(crate) const fn from_index(index: usize) -> Self {
        if index < MOST_COUNTERS - 1 {
            Self(index as u8)
        } else {
            Self::CYCLES
        }
    }
}

impl fmt::Display for CounterId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_cycles() {
            f.write_str("the cycle counter")
        } else {
            write!(f, "counter {}", self.0)
        }
    }
}

bitflags::bitflags! {
    /// A set of counters. Bit n stands for the counter with number n.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Counters: u32 {
        /// Event counter 0.
        const C0 = 1 << 0;
        /// Event counter 1.
        const C1 = 1 << 1;
        /// Event counter 2.
        const C2 = 1 << 2;
        /// Event counter 3.
        const C3 = 1 << 3;
        /// Event counter 4.
        const C4 = 1 << 4;
        /// Event counter 5.
        const C5 = 1 << 5;
        /// The dedicated cycle counter.
        const CYCLES = 1 << 31;
    }
}

impl Counters {
    /// The first `count` event counters, up to six.
    #[inline(always)]
    pub const fn first(count: u8) -> Self {
        let count = if count < 6 { count } else { 6 };
        Self::from_bits_retain((1 << count) - 1)
    }

    /// The set of one counter: empty if no monitor has that number.
    #[inline(always)]
    pub const fn only(id: CounterId) -> Self {
        match 1u32.checked_shl(id.0 as u32) {
            Some(bit) => Self::from_bits_truncate(bit),
            None => Self::empty(),
        }
    }

    /// Whether `id` is in the set.
    #[inline(always)]
    pub const fn has(self, id: CounterId) -> bool {
        self.intersects(Self::only(id))
    }

    /// The members: event counters in order, then the cycle counter.
    pub fn ids(self) -> impl Iterator<Item = CounterId> + Clone {
        let mut left = self.bits() & Self::all().bits();
        core::iter::from_fn(move || {
            let lowest = core::num::NonZeroU32::new(left)?.trailing_zeros();
            left &= left - 1;
            Some(CounterId(lowest as u8))
        })
    }

    /// The members for which `keep` holds.
    #[must_use]
    pub fn filter(self, keep: impl Fn(CounterId) -> bool) -> Self {
        self.ids().filter(|id| keep(*id)).map(Self::only).collect()
    }

    /// Fails with [`Error::NoSuchCounter`] unless `id` is in the set.
    #[inline(always)]
    pub const fn require(self, id: CounterId) -> Result<(), Error> {
        if self.has(id) {
            Ok(())
        } else {
            Err(Error::NoSuchCounter(id))
        }
    }

    /// Fails with [`Error::NoSuchCounter`] for the first member of `wanted` that this set lacks.
    #[inline]
    pub const fn require_all(self, wanted: Self) -> Result<(), Error> {
        match wanted.difference(self).bits() {
            0 => Ok(()),
            missing => Err(Error::NoSuchCounter(CounterId(
                missing.trailing_zeros() as u8
            ))),
        }
    }
}

/// Runs `$body` for each member of a set as straight-line code. A const set then folds to its
/// register accesses even at `opt-level = "s"`, where a loop would stay a loop.
#[doc(hidden)]
#[macro_export]
macro_rules! __for_each_counter {
    ($id:ident in $set:expr => $body:expr) => {{
        let set = $set;
        $crate::__for_each_counter!(@each $id, set, $body, 0 1);
        // Plans take the lowest counters first, so one test mostly does for the rest.
        if set.bits() & 0b11_1100 != 0 {
            $crate::__for_each_counter!(@each $id, set, $body, 2 3 4 5);
        }
        $crate::__for_each_counter!(@each $id, set, $body, 31);
    }};
    (@each $id:ident, $set:ident, $body:expr, $($number:literal)*) => {$(
        if $set.bits() & (1 << $number) != 0 {
            let $id: $crate::CounterId = $crate::CounterId::new($number);
            $body;
        }
    )*};
}
pub(crate) use __for_each_counter as for_each_counter;

/// One counter, borrowed from its monitor with [`Pmu::counter`](crate::Pmu::counter).
///
/// Starting and stopping belong to the monitor, since ARM11 has one enable for all its counters.
/// For a read of one instruction, use the driver's own `read::<N>()`.
///
/// ```
/// use tickmark::{Counter, CounterId, Event, Pmu, armv6::Arm1176, mock::Cpu};
///
/// let cpu = Cpu::<Arm1176>::new();
/// let mut pmu = cpu.monitor()?;
/// pmu.resume()?;
///
/// let mut counter = pmu.counter(CounterId::new(1))?;
/// counter.select(Event::BRANCHES)?;
/// counter.write(0xFFFF_FFFF)?;
/// cpu.emit(Event::BRANCHES, 3);
/// assert_eq!((counter.read()?, counter.overflowed()?), (2, Some(true)));
/// # Ok::<(), tickmark::Error>(())
/// ```
pub trait Counter {
    /// The core whose events this counter takes.
    type Core: Core;

    /// Which counter this is.
    fn id(&self) -> CounterId;

    /// How many bits it holds.
    fn width(&self) -> u32;

    /// Counts `event` from now on, whenever the monitor runs. The value stays as it is.
    ///
    /// # Errors
    /// If this counter cannot count the event, or not in the event's modes.
    fn select(&mut self, event: Event<Self::Core>) -> Result<(), Error>;

    /// The value, as the hardware holds it.
    ///
    /// # Errors
    /// Only if a console's system call fails.
    fn read(&self) -> Result<u64, Error>;

    /// Sets the value.
    ///
    /// # Errors
    /// [`Error::ValueTooWide`] if it needs more than [`width`](Self::width) bits.
    fn write(&mut self, value: u64) -> Result<(), Error>;

    /// Zeroes the value and clears the overflow.
    ///
    /// # Errors
    /// Only if a console's system call fails.
    fn reset(&mut self) -> Result<(), Error> {
        self.write(0)?;
        self.clear_overflow()
    }

    /// Whether it has overflowed in the sense of [`OVERFLOW`](crate::driver::Driver::OVERFLOW), or
    /// `None` where that cannot be known.
    ///
    /// # Errors
    /// Only if a console's system call fails.
    fn overflowed(&self) -> Result<Option<bool>, Error>;

    /// Clears the overflow. Where overflow is the value's top bit, that bit is cleared.
    ///
    /// # Errors
    /// Only if a console's system call fails.
    fn clear_overflow(&mut self) -> Result<(), Error>;
}
