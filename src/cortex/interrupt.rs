//! The Cortex monitor's overflow interrupt.

use super::Monitor;
use super::access::{Access, Common, Reaches, write_cycles};
use super::regs::ENABLE;
use crate::driver::arm_counter;
use crate::{Core, CounterId, Counters, Error, Interrupts, Pmu};

const CYCLES: u8 = CounterId::CYCLES.number();
/// The cycle counter of a core on which it must stop to be written.
const STOPPING_CYCLES: u8 = CYCLES + 1;

/// A periodic interrupt from one counter of a Cortex, from [`Interrupts::alarm`].
///
/// On a Cortex-A9 use the cycle counter: an event counter can miss its interrupt. On a Cortex-A8
/// any counter can, so sample from a timer there.
#[derive(Clone, Copy, Debug)]
pub struct Alarm<A: Access> {
    access: A,
    /// The counter's number, or [`STOPPING_CYCLES`]. One field saves the handler a load.
    number: u8,
    bit: u32,
    reload: A::Word,
}

/// Runs `body` and puts PMSELR back, since the interrupted code may have pointed at a counter and
/// not yet accessed it.
#[inline(always)]
fn keeping_pointer<A: Access, R>(access: A, body: impl FnOnce() -> R) -> R {
    if A::IS_64_BIT {
        return body();
    }
    let pointer = access.pointer();
    let result = body();
    access.set_pointer(pointer);
    access.barrier();
    result
}

impl<A: Access> Alarm<A> {
    #[inline(always)]
    fn load(&self, value: u64) {
        let (access, id) = (self.access, CounterId::new(self.number));
        if !A::IS_64_BIT && self.number >= CYCLES {
            return write_cycles(access, value, self.number == CYCLES);
        }
        keeping_pointer(access, || {
            access.point_at(id);
            access.write_value(id, value);
        });
        // The line is level-triggered, and must fall before the handler ends the interrupt.
        access.settle();
    }
}

impl<A: Access> crate::Alarm for Alarm<A> {
    #[inline(always)]
    fn service(&self) -> bool {
        let access = self.access;
        if access.read(Common::Pmovsclr) & access.read(Common::Pmintenset) & self.bit == 0 {
            return false;
        }
        // In this order, a short period cannot end before the acknowledgement and be lost.
        access.write(Common::Pmovsclr, self.bit);
        self.load(self.reload.into());
        true
    }

    fn cancel(&self) {
        self.access.write(Common::Pmintenclr, self.bit);
        self.load(0);
        self.access.write(Common::Pmovsclr, self.bit);
    }
}

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> Monitor<C, A, TUNABLE> {
    fn write_interrupt_bit(&mut self, register: Common, id: CounterId) -> Result<(), Error> {
        self.counters().require(id)?;
        Error::Unprivileged.unless(self.is_privileged())?;
        self.write_set(register, Counters::only(id));
        self.access.settle();
        Ok(())
    }
}

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> Interrupts for Monitor<C, A, TUNABLE> {
    type Mask = A::Coprocessor;
    type Alarm = Alarm<A>;

    fn mask(&self) -> A::Coprocessor {
        self.coprocessor()
    }

    fn is_running(&self) -> bool {
        self.access.read(Common::Pmcr) & ENABLE != 0
    }

    fn enable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.write_interrupt_bit(Common::Pmintenset, id)
    }

    fn disable_interrupt(&mut self, id: CounterId) -> Result<(), Error> {
        self.write_interrupt_bit(Common::Pmintenclr, id)
    }

    fn alarm(&mut self, id: CounterId, period: u32) -> Result<Alarm<A>, Error> {
        let high = if self.wide().has(id) {
            u64::MAX << 32
        } else {
            0
        };
        Ok(Alarm {
            reload: A::word(high | u64::from(arm_counter(self, id, period)?)),
            access: self.access,
            number: match id.is_cycles() && !A::WRITES_RUNNING_CYCLES {
                true => STOPPING_CYCLES,
                false => id.number(),
            },
            bit: Counters::only(id).bits(),
        })
    }

    fn as_handler<R>(&mut self, body: impl FnOnce(&mut Self) -> R) -> R {
        keeping_pointer(self.access, || body(self))
    }
}
