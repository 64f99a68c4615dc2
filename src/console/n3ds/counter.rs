//! The 3DS's 64-bit counters. The kernel's never stop, so these add up differences.

use super::{Monitor, System};
use crate::armv6::Arm11MpCore;
use crate::driver::Driver;
use crate::{Counter, CounterId, Counters, Error, Event};

/// What a counter has counted, as of the moment when the kernel's value was `seen`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Account {
    pub value: u64,
    pub seen: u64,
    /// Whether the value has carried out of its low 32 bits.
    pub carried: bool,
    /// How often the kernel's value has gone backwards.
    pub falls: u8,
}

impl Account {
    /// The account once the kernel's value has reached `now`.
    #[inline(always)]
    pub fn at(self, now: u64) -> Self {
        // A value that goes backwards was zeroed, or is a wrap that the kernel missed.
        let missed_wrap = now < self.seen;
        let mut step = now.wrapping_sub(self.seen);
        if missed_wrap {
            step &= u64::from(u32::MAX);
        }
        let value = self.value.wrapping_add(step);
        Self {
            value,
            seen: now,
            falls: self.falls.wrapping_add(missed_wrap.into()),
            carried: self.carried || missed_wrap || value >> 32 != self.value >> 32,
        }
    }
}

/// One of the 3DS's counters, 64 bits wide. Its overflow is a carry out of the low 32.
#[derive(Debug)]
pub struct WideCounter<'a, S: System> {
    pub(super) pmu: &'a mut Monitor<S>,
    pub(super) id: CounterId,
}

impl<S: System> Counter for WideCounter<'_, S> {
    type Core = Arm11MpCore;

    fn id(&self) -> CounterId {
        self.id
    }

    fn width(&self) -> u32 {
        u64::BITS
    }

    fn select(&mut self, event: Event<Arm11MpCore>) -> Result<(), Error> {
        self.pmu.select_one(self.id, event)
    }

    fn read(&self) -> Result<u64, Error> {
        Ok(self.pmu.account(self.id)?.value)
    }

    fn write(&mut self, value: u64) -> Result<(), Error> {
        self.pmu
            .amend(Counters::only(self.id), |account| account.value = value)
    }

    fn overflowed(&self) -> Result<Option<bool>, Error> {
        Ok(Some(self.pmu.account(self.id)?.carried))
    }

    fn clear_overflow(&mut self) -> Result<(), Error> {
        self.pmu.clear_overflow(Counters::only(self.id))
    }
}
