//! The MIPS counters' interrupt. Its routing is the board's, and the timer may share its line.

use super::monitor::update;
use super::regs::INTERRUPT;
use super::{Coprocessor, MipsCore, Monitor, Native, Pair, Register};
use crate::driver::regs::with_bits;
use crate::driver::{Overflow, arm_counter};
use crate::{CounterId, Error, Interrupts, Pmu};

/// A periodic interrupt from one MIPS counter, from [`Interrupts::alarm`].
#[derive(Clone, Copy, Debug)]
pub struct Alarm<B = Native> {
    cp0: B,
    pair: Pair,
    reload: u32,
}

impl<B: Coprocessor> crate::Alarm for Alarm<B> {
    #[inline]
    fn service(&self) -> bool {
        let due = self.cp0.read(Register::PerfCtl(self.pair)) & INTERRUPT != 0
            && self.cp0.read(Register::PerfCnt(self.pair)) & Overflow::TopBit.point() != 0;
        if due {
            self.cp0.write(Register::PerfCnt(self.pair), self.reload);
            self.cp0.barrier();
        }
        due
    }

    fn cancel(&self) {
        update(self.cp0, self.pair, |control| control & !INTERRUPT);
        self.cp0.write(Register::PerfCnt(self.pair), 0);
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    fn set_interrupt(&mut self, id: CounterId, enabled: bool) -> Result<(), Error> {
        self.counters().require(id)?;
        update(self.cp0, self.pair(id), |control| {
            with_bits(control, INTERRUPT, enabled)
        });
        Ok(())
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Interrupts for Monitor<C, B, TUNABLE> {
    type Mask = B;
    type Alarm = Alarm<B>;

    fn mask(&self) -> B {
        self.cp0
    }

    fn is_running(&self) -> bool {
        self.counters().ids().any(|id| self.has_modes(id))
    }

    fn enable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.set_interrupt(id, true)
    }

    fn disable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.set_interrupt(id, false)
    }

    fn alarm(&mut self, id: CounterId, period: u32) -> Result<Alarm<B>, Error> {
        Ok(Alarm {
            reload: arm_counter(self, id, period)?,
            cp0: self.cp0,
            pair: self.pair(id),
        })
    }
}
