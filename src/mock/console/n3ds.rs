//! A model of the 3DS kernel's counter call, `svc 0x3E`.

use core::cell::Cell;

use super::{Calls, booted};
use crate::CounterId;
use crate::armv6::{Arm11MpCore, Coprocessor, Register};
use crate::console::n3ds::{SnoopEvent, System};
use crate::mock::{Cpu, Mode};

const ENABLE: u32 = 1 << 0;
const DIVIDE: u32 = 1 << 3;
/// The PMCR bits that a change keeps.
const KEPT: u32 = 0x0FFF_F079;

/// The core's counters in the kernel's order.
const CORE: [(Register, CounterId); 3] = [
    (Register::Pmn0, CounterId::new(0)),
    (Register::Pmn1, CounterId::new(1)),
    (Register::Ccnt, CounterId::CYCLES),
];
const FIRST_SNOOP: u32 = 0x10;
const SNOOP_OFF: u32 = 0x1000;
const SNOOP_CYCLES: u32 = 0x101F;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Holder {
    Nobody,
    Caller,
    Another,
}

/// A counter of the snoop control unit.
#[derive(Debug, Default)]
struct Snoop {
    event: Cell<u32>,
    value: Cell<u64>,
    flag: Cell<bool>,
}

impl Snoop {
    fn add(&self, event: u32, n: u64) {
        if self.event.get() == event && event != SNOOP_OFF {
            let before = self.value.replace(self.value.get().wrapping_add(n));
            let wrapped = (before & u64::from(u32::MAX)).saturating_add(n) >> 32 != 0;
            self.flag.set(self.flag.get() || wrapped);
        }
    }
}

/// A model of a 3DS as an application sees it. `&N3ds` is a `System` for
/// [`n3ds::Monitor`](crate::console::n3ds::Monitor).
///
/// The real kernel's result codes are not known: the two here are the model's own.
#[derive(Debug)]
pub struct N3ds<'h> {
    cpu: Cpu<'h, Arm11MpCore>,
    calls: Calls,
    holder: Cell<Holder>,
    wide: Cell<bool>,
    /// Each core counter's 64-bit value, less all that it ever counted.
    origins: [Cell<u64>; 3],
    snoops: [Snoop; 8],
    /// The cycle up to which the snoop counters have counted.
    snooped_until: Cell<u128>,
    is_new: Cell<bool>,
    emulated: Cell<bool>,
}

impl<'h> N3ds<'h> {
    /// The call's result when the lock is taken, or the caller does not hold it.
    pub const LOCKED: i32 = -2;
    /// The call's result for an unknown operation, counter or event.
    pub const BAD_ARGUMENT: i32 = -3;

    /// An original 3DS whose lock is free.
    pub fn new() -> Self {
        let cpu = booted(0, |cpu| cpu.write(Register::Pmcr, 0x700));
        Self {
            origins: CORE.map(|(_, id)| Cell::new(cpu.value(id).into())),
            cpu,
            calls: Calls::default(),
            holder: Cell::new(Holder::Nobody),
            wide: Cell::new(false),
            snoops: Default::default(),
            snooped_until: Cell::new(0),
            is_new: Cell::new(false),
            emulated: Cell::new(false),
        }
    }

    /// The core that the application runs on.
    pub fn cpu(&self) -> &Cpu<'h, Arm11MpCore> {
        &self.cpu
    }

    /// Makes this a New 3DS, which has eight snoop counters and not four.
    pub fn set_new_model(&self, is_new: bool) {
        self.is_new.set(is_new);
    }

    /// Makes `svc 0x3E` leave its registers as they are and do nothing, as Citra and Azahar do.
    pub fn set_emulated(&self, emulated: bool) {
        self.emulated.set(emulated);
    }

    /// Lets another process take the lock, breaking the application's if need be.
    pub fn lock_for_another(&self) {
        self.holder.set(Holder::Another);
    }

    /// Whether any process holds the counters' lock.
    pub fn is_locked(&self) -> bool {
        self.holder.get() != Holder::Nobody
    }

    /// Lets `after` more calls through, then fails `count` of them with `result`.
    pub fn fail_calls(&self, after: usize, count: usize, result: i32) {
        self.calls.fail(after, count, result);
    }

    /// How many times the application has made `svc 0x3E`.
    pub fn calls(&self) -> usize {
        self.calls.made.get()
    }

    /// Lets a snoop event happen `n` times. The snoop unit's cycles follow the core's.
    pub fn emit_snoop(&self, event: SnoopEvent, n: u64) {
        self.count_snoops(event as u32, n);
    }

    /// Serves `svc 0x3E`. It takes r0 to r3, and returns r0 to r2.
    pub fn svc(&self, registers: [u32; 4]) -> [u32; 3] {
        let [low, operation, first, high] = registers;
        let second = u64::from(high) << 32 | u64::from(low);
        let outcome = match self.calls.admit() {
            Ok(()) if self.emulated.get() => return [low, operation, first],
            Ok(()) => self
                .cpu
                .in_mode(Mode::Kernel, || self.serve(operation, first, second)),
            Err(result) => Err(result),
        };
        match outcome {
            Ok(value) => [0, value as u32, (value >> 32) as u32],
            Err(result) => [result as u32, 0xDEAD_BEEF, 0xDEAD_BEEF],
        }
    }

    fn serve(&self, operation: u32, first: u32, second: u64) -> Result<u64, i32> {
        let elapsed = self.cpu.cycles() - self.snooped_until.replace(self.cpu.cycles());
        self.count_snoops(SNOOP_CYCLES, elapsed as u64);
        match (operation, self.holder.get()) {
            (0, Holder::Nobody) => self.switch(Holder::Caller, ENABLE),
            (1, _) => self.switch(Holder::Nobody, 0),
            (0, _) | (_, Holder::Nobody | Holder::Another) => return Err(Self::LOCKED),
            (2, _) => return self.value(first),
            (3, _) => self.set_value(first, second)?,
            (4, _) => return Ok(self.flags().into()),
            (5, _) => self.reset(first, second as u32),
            (6, _) => return self.event(first).map(u64::from),
            (7, _) => self.set_event(first, second)?,
            (8, _) => self.wide.set(first != 0),
            _ => return Err(Self::BAD_ARGUMENT),
        }
        Ok(0)
    }

    fn count_snoops(&self, event: u32, n: u64) {
        for snoop in &self.snoops {
            snoop.add(event, n);
        }
    }

    fn change_pmcr(&self, clear: u32, set: u32) {
        let kept = self.cpu.read(Register::Pmcr) & KEPT;
        self.cpu.write(Register::Pmcr, kept & !clear | set);
    }

    fn switch(&self, holder: Holder, enable: u32) {
        self.holder.set(holder);
        self.wide.set(false);
        self.change_pmcr(ENABLE, enable);
    }

    fn core(&self, counter: u32) -> Option<(&(Register, CounterId), &Cell<u64>)> {
        CORE.iter().zip(&self.origins).nth(counter as usize)
    }

    fn snoop(&self, counter: u32) -> Result<&Snoop, i32> {
        let fitted = if self.is_new.get() { 8 } else { 4 };
        let index = counter.wrapping_sub(FIRST_SNOOP) as usize;
        let snoop = self.snoops.iter().take(fitted).nth(index);
        snoop.ok_or(Self::BAD_ARGUMENT)
    }

    fn value(&self, counter: u32) -> Result<u64, i32> {
        let (low, whole) = match self.core(counter) {
            Some(((register, id), origin)) => {
                let low = self.cpu.read(*register);
                (low, origin.get().wrapping_add(self.cpu.counted(*id) as u64))
            }
            None => {
                let whole = self.snoop(counter)?.value.get();
                (whole as u32, whole)
            }
        };
        // The last four snoop counters have no interrupt to widen them by.
        let is_wide = self.wide.get() && counter < FIRST_SNOOP + 4;
        Ok(u64::from(low) | if is_wide { whole >> 32 << 32 } else { 0 })
    }

    fn set_value(&self, counter: u32, value: u64) -> Result<(), i32> {
        if let Some(((register, id), origin)) = self.core(counter) {
            self.cpu.write(*register, value as u32);
            origin.set(value.wrapping_sub(self.cpu.counted(*id) as u64));
        } else {
            self.snoop(counter)?.value.set(value);
        }
        Ok(())
    }

    fn flags(&self) -> u32 {
        let snoops = self.snoops.iter().zip(FIRST_SNOOP..);
        snoops.fold(
            self.cpu.read(Register::Pmcr) >> 8 & 7,
            |all, (snoop, bit)| all | u32::from(snoop.flag.get()) << bit,
        )
    }

    fn reset(&self, values: u32, flags: u32) {
        for counter in (0..u32::BITS).filter(|bit| values >> bit & 1 == 1) {
            // A mask may name counters that do not exist.
            let _ = self.set_value(counter, 0);
        }
        self.change_pmcr(0, (flags & 7) << 8);
        for (snoop, bit) in self.snoops.iter().zip(FIRST_SNOOP..) {
            snoop.flag.set(snoop.flag.get() && flags >> bit & 1 == 0);
        }
    }

    fn event(&self, counter: u32) -> Result<u32, i32> {
        let pmcr = self.cpu.read(Register::Pmcr);
        Ok(match counter {
            0 => pmcr >> 20 & 0xFF,
            1 => pmcr >> 12 & 0xFF,
            2 if pmcr & DIVIDE == 0 => 0xFF,
            2 => 0xFFF,
            _ => self.snoop(counter)?.event.get().max(SNOOP_OFF),
        })
    }

    fn set_event(&self, counter: u32, code: u64) -> Result<(), i32> {
        let event: u32 = code.try_into().map_err(|_| Self::BAD_ARGUMENT)?;
        match (counter, event) {
            (0, ..=0xFF) => self.change_pmcr(0xFF << 20, event << 20),
            (1, ..=0xFF) => self.change_pmcr(0xFF << 12, event << 12),
            (2, 0xFF) => self.change_pmcr(DIVIDE, 0),
            (2, 0xFFF) => self.change_pmcr(0, DIVIDE),
            (_, SNOOP_OFF..=0x1013 | SNOOP_CYCLES) => self.snoop(counter)?.event.set(event),
            _ => return Err(Self::BAD_ARGUMENT),
        }
        Ok(())
    }
}

impl Default for N3ds<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl System for &N3ds<'_> {
    fn svc(self, registers: [u32; 4]) -> [u32; 3] {
        N3ds::svc(self, registers)
    }

    fn spin(self, turns: u32) {
        self.cpu.spin(turns);
    }
}
