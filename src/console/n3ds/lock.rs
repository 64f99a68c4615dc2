//! The nine operations of `svc 0x3E`.

use super::System;
use crate::console::check;
use crate::{CounterId, Error};

#[derive(Clone, Copy)]
enum Operation {
    Enable = 0,
    Disable = 1,
    GetValue = 2,
    SetValue = 3,
    GetOverflows = 4,
    Reset = 5,
    GetEvent = 6,
    SetEvent = 7,
    SetWide = 8,
}

#[inline]
fn call(system: impl System, operation: Operation, first: u32, second: u64) -> Result<u64, Error> {
    let arguments = [
        second as u32,
        operation as u32,
        first,
        (second >> 32) as u32,
    ];
    let [result, low, high] = system.svc(arguments);
    check(result as i32)?;
    Ok(u64::from(high) << 32 | u64::from(low))
}

/// A counter, as the kernel numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(u8);

impl Register {
    /// The core's event counter 0.
    pub const PMN0: Self = Self(0);
    /// The core's event counter 1.
    pub const PMN1: Self = Self(1);
    /// The core's cycle counter. Its event is 0xFF, or 0xFFF to count every 64th cycle.
    pub const CCNT: Self = Self(2);

    /// One of the snoop control unit's eight counters. Only a New 3DS has the last four.
    ///
    /// # Errors
    /// [`Error::NoSuchCounter`] from 8 up.
    pub const fn snoop(index: u8) -> Result<Self, Error> {
        if index < 8 {
            Ok(Self(0x10 + index))
        } else {
            Err(Error::NoSuchCounter(CounterId::new(index)))
        }
    }

    /// The kernel's number for one of the monitor's three counters.
    pub(super) const fn of(id: CounterId) -> Self {
        if id.is_cycles() {
            Self::CCNT
        } else {
            Self(id.number())
        }
    }
}

bitflags::bitflags! {
    /// A set of the kernel's counters.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Registers: u32 {
        /// The core's three.
        const CORE = 0b111;
        /// The snoop control unit's eight.
        const SNOOP = 0xFF << 0x10;
    }
}

impl From<Register> for Registers {
    fn from(register: Register) -> Self {
        Self::from_bits_retain(1 << register.0)
    }
}

/// The kernel's lock on the counters, and the operations that it allows.
///
/// Dropping it disables the counters and releases the lock, if [`take`](Self::take) made it.
///
/// ```
/// use tickmark::console::n3ds::{Lock, Register};
/// use tickmark::{Event, mock};
///
/// let system = mock::N3ds::new();
/// let lock = Lock::take(&system)?;
/// lock.set_wide(true)?;
/// lock.set_event(Register::CCNT, 0xFF)?;
/// lock.set_value(Register::CCNT, 0)?;
/// system.cpu().emit(Event::CYCLES, 5_000_000_000);
/// assert_eq!(lock.value(Register::CCNT)?, 5_000_000_000);
/// # Ok::<(), tickmark::Error>(())
/// ```
///
/// # Errors
/// Every operation passes the kernel's result on as [`Error::System`]. An emulator may report
/// success and do nothing: only a [`Monitor`](super::Monitor) checks for that.
#[derive(Debug)]
pub struct Lock<S: System> {
    pub(super) system: S,
    ours: bool,
}

impl<S: System> Lock<S> {
    /// Enables the counters and takes the lock. It fails if someone holds it.
    pub fn take(system: S) -> Result<Self, Error> {
        call(system, Operation::Enable, 0, 0)?;
        Ok(Self { system, ours: true })
    }

    /// For a program that took the lock by other means. Dropping this leaves it held.
    pub const fn already_held(system: S) -> Self {
        Self {
            system,
            ours: false,
        }
    }

    /// Disables the counters and releases the lock, whoever holds it.
    pub fn break_any(system: S) -> Result<(), Error> {
        call(system, Operation::Disable, 0, 0).map(drop)
    }

    /// A counter's value.
    #[inline]
    pub fn value(&self, register: Register) -> Result<u64, Error> {
        call(self.system, Operation::GetValue, register.0.into(), 0)
    }

    /// Sets a counter's value.
    pub fn set_value(&self, register: Register, value: u64) -> Result<(), Error> {
        call(self.system, Operation::SetValue, register.0.into(), value).map(drop)
    }

    /// The counters whose overflow flag is set.
    pub fn overflowed(&self) -> Result<Registers, Error> {
        let flags = call(self.system, Operation::GetOverflows, 0, 0)?;
        Ok(Registers::from_bits_truncate(flags as u32))
    }

    /// Zeroes some counters' `values`, and clears some overflow `flags`.
    pub fn reset(&self, values: Registers, flags: Registers) -> Result<(), Error> {
        let flags: u64 = flags.bits().into();
        call(self.system, Operation::Reset, values.bits(), flags).map(drop)
    }

    /// The code of a counter's event.
    #[inline]
    pub fn event(&self, register: Register) -> Result<u16, Error> {
        call(self.system, Operation::GetEvent, register.0.into(), 0).map(|code| code as u16)
    }

    /// Sets a counter's event by its code.
    #[inline]
    pub fn set_event(&self, register: Register, code: u16) -> Result<(), Error> {
        let code: u64 = code.into();
        call(self.system, Operation::SetEvent, register.0.into(), code).map(drop)
    }

    /// Whether the kernel follows overflows and keeps 64-bit values.
    pub fn set_wide(&self, wide: bool) -> Result<(), Error> {
        call(self.system, Operation::SetWide, wide.into(), 0).map(drop)
    }
}

impl<S: System> Drop for Lock<S> {
    fn drop(&mut self) {
        if self.ours {
            // There is nobody to tell of a failure.
            let _ = Self::break_any(self.system);
        }
    }
}
