//! How the Cortex driver reaches CP15.

use super::{Armv7Core, Coprocessor, Register};
use crate::CounterId;
use crate::cortex::access::{Access, Common, Reaches};
use crate::cortex::regs::{PMCR, PMEVTYPER};
use crate::driver::MOST_COUNTERS;
use crate::driver::regs::mask;

/// Coprocessor `B` as the [Cortex driver](crate::cortex) reaches it from 32-bit code.
#[derive(Clone, Copy, Debug)]
pub struct Cp15<B>(pub(super) B);

#[inline(always)]
const fn register(common: Common) -> Register {
    match common {
        Common::Pmcr => Register::Pmcr,
        Common::Pmcntenset => Register::Pmcntenset,
        Common::Pmcntenclr => Register::Pmcntenclr,
        Common::Pmovsclr => Register::Pmovsr,
        Common::Pmswinc => Register::Pmswinc,
        Common::Pmuserenr => Register::Pmuserenr,
        Common::Pmintenset => Register::Pmintenset,
        Common::Pmintenclr => Register::Pmintenclr,
    }
}

#[inline(always)]
const fn value_of(id: CounterId) -> Register {
    match id.is_cycles() {
        true => Register::Pmccntr,
        false => Register::Pmxevcntr,
    }
}

impl<C: Armv7Core, B: Coprocessor> Reaches<C> for Cp15<B> {
    const WRITES_RUNNING_CYCLES: bool = C::WRITES_RUNNING_CYCLES;
}

impl<B: Coprocessor> Access for Cp15<B> {
    type Coprocessor = B;
    type Word = u32;
    type Values = [u32; MOST_COUNTERS];

    const IS_64_BIT: bool = false;
    const HAS_KERNEL: bool = B::HAS_KERNEL;
    const COUNTING: u32 = mask!(PMCR::E, PMCR::D, PMCR::DP, PMCR::LC);
    /// NSH does not read back where there is no Hyp mode.
    const TYPE: u32 = mask!(PMEVTYPER::EvtCount, PMEVTYPER::P, PMEVTYPER::U);

    #[inline(always)]
    fn coprocessor(self) -> B {
        self.0
    }

    #[inline(always)]
    fn is_privileged(self) -> bool {
        self.0.is_privileged()
    }

    #[inline(always)]
    fn model(self) -> usize {
        self.0.model()
    }

    #[inline(always)]
    fn spin(self, turns: u32) {
        self.0.spin(turns);
    }

    #[inline(always)]
    fn barrier(self) {
        self.0.barrier();
    }

    #[inline(always)]
    fn word(value: u64) -> u32 {
        value as u32
    }

    #[inline(always)]
    fn read(self, common: Common) -> u32 {
        self.0.read(register(common))
    }

    #[inline(always)]
    fn write(self, common: Common, value: u32) {
        self.0.write(register(common), value);
    }

    #[inline(always)]
    fn point_at(self, id: CounterId) {
        self.set_pointer(id.number().into());
        self.0.barrier();
    }

    #[inline(always)]
    fn read_type(self, _: CounterId) -> u32 {
        self.0.read(Register::Pmxevtyper)
    }

    #[inline(always)]
    fn write_type(self, _: CounterId, word: u64) {
        self.0.write(Register::Pmxevtyper, word as u32);
    }

    #[inline(always)]
    fn read_value(self, id: CounterId) -> u64 {
        self.0.read(value_of(id)).into()
    }

    #[inline(always)]
    fn write_value(self, id: CounterId, value: u64) {
        self.0.write(value_of(id), value as u32);
    }

    #[inline(always)]
    fn pointer(self) -> u32 {
        self.0.read(Register::Pmselr)
    }

    #[inline(always)]
    fn set_pointer(self, pointer: u32) {
        self.0.write(Register::Pmselr, pointer);
    }

    #[inline(always)]
    fn switch(self, pmcr: u64) {
        self.0.switch(pmcr as u32);
    }

    #[inline(always)]
    fn open(self, start: u64, stop: u64) -> u32 {
        self.0.open(start as u32, stop as u32)
    }

    #[inline(always)]
    fn enclose<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> (R, u32) {
        self.0.enclose_and_read(start, stop, work)
    }
}
