//! The ARMv7 overflow interrupt.

use super::monitor::{write_cycles, write_event_counter};
use super::{Armv7Core, Coprocessor, Monitor, Native, Register};
use crate::driver::arm_counter;
use crate::{CounterId, Counters, Error, Interrupts, Pmu};

const CYCLES: u8 = CounterId::CYCLES.number();
/// The cycle counter of a core on which it must stop to be written.
const STOPPING_CYCLES: u8 = CYCLES + 1;

/// A periodic interrupt from one ARMv7 counter, from [`Interrupts::alarm`].
///
/// On a Cortex-A9 use the cycle counter: an event counter can miss its interrupt. On a Cortex-A8
/// any counter can, so sample from a timer there.
#[derive(Clone, Copy, Debug)]
pub struct Alarm<B = Native> {
    cp15: B,
    /// The counter's number, or [`STOPPING_CYCLES`]. One field saves the handler a load.
    number: u8,
    bit: u32,
    reload: u32,
}

/// Runs `body` and puts PMSELR back, since the interrupted code may have selected a counter and
/// not yet accessed it.
#[inline(always)]
fn keeping_selection<R>(cp15: impl Coprocessor, body: impl FnOnce() -> R) -> R {
    let selected = cp15.read(Register::Pmselr);
    let result = body();
    cp15.write(Register::Pmselr, selected);
    cp15.barrier();
    result
}

impl<B: Coprocessor> Alarm<B> {
    #[inline(always)]
    fn load(&self, value: u32) {
        let cp15 = self.cp15;
        if self.number >= CYCLES {
            return write_cycles(cp15, value, self.number == CYCLES);
        }
        let id = CounterId::new(self.number);
        keeping_selection(cp15, || write_event_counter(cp15, id, value));
    }
}

impl<B: Coprocessor> crate::Alarm for Alarm<B> {
    #[inline(always)]
    fn service(&self) -> bool {
        let cp15 = self.cp15;
        if cp15.read(Register::Pmovsr) & cp15.read(Register::Pmintenset) & self.bit == 0 {
            return false;
        }
        // In this order, a short period cannot end before the acknowledgement and be lost.
        cp15.write(Register::Pmovsr, self.bit);
        self.load(self.reload);
        true
    }

    fn cancel(&self) {
        self.cp15.write(Register::Pmintenclr, self.bit);
        self.load(0);
        self.cp15.write(Register::Pmovsr, self.bit);
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    fn write_interrupt_bit(&mut self, register: Register, id: CounterId) -> Result<(), Error> {
        self.counters().require(id)?;
        self.require_privilege()?;
        self.cp15.write(register, Counters::only(id).bits());
        Ok(())
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Interrupts for Monitor<C, B, TUNABLE> {
    type Mask = B;
    type Alarm = Alarm<B>;

    fn mask(&self) -> B {
        self.cp15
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
            cp15: self.cp15,
            number: match id.is_cycles() && !C::WRITES_RUNNING_CYCLES {
                true => STOPPING_CYCLES,
                false => id.number(),
            },
            bit: Counters::only(id).bits(),
        })
    }

    fn as_handler<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        keeping_selection(self.cp15, || body(self))
    }
}
