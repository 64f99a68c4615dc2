//! The ARMv7 overflow interrupt.

use super::monitor::write_counter;
use super::{Armv7Core, Coprocessor, Monitor, Native, Register};
use crate::driver::arm_counter;
use crate::{CounterId, Counters, Error, Interrupts, Pmu};

/// A periodic interrupt from one ARMv7 counter, from [`Interrupts::alarm`].
///
/// On a Cortex-A9 use the cycle counter: an event counter can miss its interrupt.
#[derive(Clone, Copy, Debug)]
pub struct Alarm<B = Native> {
    bus: B,
    id: CounterId,
    bit: u32,
    reload: u32,
}

/// Runs `body` and puts PMSELR back, since the interrupted code may have selected a counter and
/// not yet accessed it.
#[inline(always)]
fn keeping_selection<R>(bus: impl Coprocessor, body: impl FnOnce() -> R) -> R {
    let selected: u32 = bus.read(Register::Pmselr);
    let result: R = body();
    bus.write(Register::Pmselr, selected);
    bus.barrier();
    result
}

impl<B: Coprocessor> crate::Alarm for Alarm<B> {
    #[inline(always)]
    fn service(&self) -> bool {
        let bus: B = self.bus;
        if bus.read(Register::Pmovsr) & bus.read(Register::Pmintenset) & self.bit == 0 {
            return false;
        }
        // In this order, a short period cannot end before the acknowledgement and be lost.
        bus.write(Register::Pmovsr, self.bit);
        keeping_selection(bus, || write_counter(bus, self.id, self.reload));
        true
    }

    fn cancel(&self) {
        self.bus.write(Register::Pmintenclr, self.bit);
        keeping_selection(self.bus, || write_counter(self.bus, self.id, 0));
        self.bus.write(Register::Pmovsr, self.bit);
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    fn write_interrupt_bit(&mut self, register: Register, id: CounterId) -> Result<(), Error> {
        self.counters().require(id)?;
        self.require_privilege()?;
        self.bus.write(register, Counters::only(id).bits());
        Ok(())
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Interrupts for Monitor<C, B, TUNABLE> {
    type Mask = B;
    type Alarm = Alarm<B>;

    fn mask(&self) -> B {
        self.bus
    }

    fn enable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.write_interrupt_bit(Register::Pmintenset, id)
    }

    fn disable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.write_interrupt_bit(Register::Pmintenclr, id)
    }

    fn alarm(&mut self, id: CounterId, period: u32) -> Result<Alarm<B>, Error> {
        Ok(Alarm {
            reload: arm_counter(self, id, period)?,
            bus: self.bus,
            id,
            bit: Counters::only(id).bits(),
        })
    }

    fn as_handler<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        keeping_selection(self.bus, || body(self))
    }
}
