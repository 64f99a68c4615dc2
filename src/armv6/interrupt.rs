//! The ARM11 overflow interrupt. The Pi 1 and Zero do not wire it; the 3DS has it on 120 + core.

use core::marker::PhantomData;

use super::monitor::{acknowledge, register_of, update};
use super::{Arm11Core, Coprocessor, Monitor, Native, Register, regs};
use crate::driver::regs::with_bits;
use crate::{CounterId, Counters, Error, Interrupts, Pmu};

/// A periodic interrupt from one ARM11 counter, from [`Interrupts::alarm`].
#[derive(Clone, Copy, Debug)]
pub struct Alarm<C, B = Native> {
    cp15: B,
    counter: Register,
    /// The counter's flag and its interrupt enable.
    request: u32,
    reload: u32,
    core: PhantomData<C>,
}

impl<C: Arm11Core, B: Coprocessor> crate::Alarm for Alarm<C, B> {
    #[inline(always)]
    fn service(&self) -> bool {
        let pmcr = self.cp15.read(Register::Pmcr);
        if pmcr & self.request != self.request {
            return false;
        }
        // In this order, a short period cannot end before the acknowledgement and be lost.
        acknowledge::<C>(self.cp15, pmcr, self.request);
        self.cp15.write(self.counter, self.reload);
        true
    }

    fn cancel(&self) {
        self.cp15.write(self.counter, 0);
        acknowledge::<C>(self.cp15, self.cp15.read(Register::Pmcr), self.request);
        update::<C>(self.cp15, |pmcr| pmcr & !self.request);
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    fn set_interrupt(&mut self, id: CounterId, enabled: bool) -> Result<(), Error> {
        self.counters().require(id)?;
        self.require_privilege()?;
        let bit = regs::interrupts_of(Counters::only(id));
        update::<C>(self.cp15, |pmcr| with_bits(pmcr, bit, enabled));
        Ok(())
    }
}

impl<C: Arm11Core, B: Coprocessor, const TUNABLE: bool> Interrupts for Monitor<C, B, TUNABLE> {
    type Mask = B;
    type Alarm = Alarm<C, B>;

    fn mask(&self) -> B {
        self.cp15
    }

    fn is_running(&self) -> bool {
        self.cp15.read(Register::Pmcr) & regs::ENABLE != 0
    }

    fn enable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.set_interrupt(id, true)
    }

    fn disable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.set_interrupt(id, false)
    }

    fn alarm(&mut self, id: CounterId, period: u32) -> Result<Alarm<C, B>, Error> {
        let reload = crate::driver::arm_counter(self, id, period)?;
        let counter = Counters::only(id);
        Ok(Alarm {
            cp15: self.cp15,
            counter: register_of(id),
            request: regs::flags_of(counter) | regs::interrupts_of(counter),
            reload,
            core: PhantomData,
        })
    }
}
