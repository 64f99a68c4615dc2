//! The AArch64 overflow interrupt.

use super::{Aarch64Core, Coprocessor, Monitor, Native, Register};
use crate::driver::arm_counter;
use crate::{CounterId, Counters, Error, Interrupts, Pmu};

/// A periodic interrupt from one AArch64 counter, from [`Interrupts::alarm`].
#[derive(Clone, Copy, Debug)]
pub struct Alarm<B = Native> {
    cpu: B,
    id: CounterId,
    bit: u32,
    reload: u64,
}

impl<B: Coprocessor> crate::Alarm for Alarm<B> {
    #[inline(always)]
    fn service(&self) -> bool {
        let (cpu, bit) = (self.cpu, self.bit.into());
        if cpu.read(Register::Pmovsclr) & cpu.read(Register::Pmintenset) & bit == 0 {
            return false;
        }
        // In this order, a short period cannot end before the acknowledgement and be lost.
        cpu.write(Register::Pmovsclr, bit);
        cpu.write(Register::value_of(self.id), self.reload);
        // The line is level-triggered, and must fall before the handler ends the interrupt.
        cpu.barrier();
        true
    }

    fn cancel(&self) {
        self.cpu.write(Register::Pmintenclr, self.bit.into());
        self.cpu.write(Register::value_of(self.id), 0);
        self.cpu.barrier();
        self.cpu.write(Register::Pmovsclr, self.bit.into());
    }
}

impl<C: Aarch64Core, B: Coprocessor> Monitor<C, B> {
    fn write_interrupt_bit(&mut self, register: Register, id: CounterId) -> Result<(), Error> {
        self.counters().require(id)?;
        Error::Unprivileged.unless(self.is_privileged())?;
        self.write_set(register, Counters::only(id));
        self.cpu.barrier();
        Ok(())
    }
}

impl<C: Aarch64Core, B: Coprocessor> Interrupts for Monitor<C, B> {
    type Mask = B;
    type Alarm = Alarm<B>;

    fn mask(&self) -> B {
        self.cpu
    }

    fn enable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.write_interrupt_bit(Register::Pmintenset, id)
    }

    fn disable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.write_interrupt_bit(Register::Pmintenclr, id)
    }

    fn alarm(&mut self, id: CounterId, period: u32) -> Result<Alarm<B>, Error> {
        let high = if self.wide().has(id) {
            u64::MAX << 32
        } else {
            0
        };
        Ok(Alarm {
            reload: high | u64::from(arm_counter(self, id, period)?),
            cpu: self.cpu,
            id,
            bit: Counters::only(id).bits(),
        })
    }
}
