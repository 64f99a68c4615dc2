//! An AArch64 core's system registers, as the driver uses them.

use crate::{CounterId, InterruptMask};

/// An event counter, whose number is part of the instruction that reaches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is its number")]
pub enum EventCounter {
    C0,
    C1,
    C2,
    C3,
    C4,
    C5,
}

impl EventCounter {
    /// The one with this ID: `None` for the cycle counter, and from 6 up.
    #[inline(always)]
    pub const fn of(id: CounterId) -> Option<Self> {
        Some(match id.number() {
            0 => Self::C0,
            1 => Self::C1,
            2 => Self::C2,
            3 => Self::C3,
            4 => Self::C4,
            5 => Self::C5,
            _ => return None,
        })
    }
}

/// A system register of the monitor, or one that describes it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Register {
    /// PMCR_EL0: control.
    Pmcr,
    /// PMCNTENSET_EL0: enables counters.
    Pmcntenset,
    /// PMCNTENCLR_EL0: disables counters.
    Pmcntenclr,
    /// PMOVSCLR_EL0: clears overflow flags.
    Pmovsclr,
    /// PMOVSSET_EL0: sets overflow flags.
    Pmovsset,
    /// PMSWINC_EL0: software increment. Write-only.
    Pmswinc,
    /// PMSELR_EL0: selects the counter behind the next two. The driver uses none of the three.
    Pmselr,
    /// PMXEVTYPER_EL0: the selected counter's event and filter.
    Pmxevtyper,
    /// PMXEVCNTR_EL0: the selected counter.
    Pmxevcntr,
    /// PMCCNTR_EL0: the cycle counter.
    Pmccntr,
    /// PMCCFILTR_EL0: its filter.
    Pmccfiltr,
    /// PMEVCNTRn_EL0: an event counter. One that the core lacks is undefined.
    Pmevcntr(EventCounter),
    /// PMEVTYPERn_EL0: its event and filter.
    Pmevtyper(EventCounter),
    /// PMCEID0_EL0: which of the events from 0x00 and from 0x4000 exist. Read-only.
    Pmceid0,
    /// PMCEID1_EL0: which of the events from 0x20 and from 0x4020 exist. Read-only.
    Pmceid1,
    /// PMUSERENR_EL0: access from EL0. Readable at every level.
    Pmuserenr,
    /// PMINTENSET_EL1: enables interrupts. Privileged.
    Pmintenset,
    /// PMINTENCLR_EL1: disables interrupts. Privileged.
    Pmintenclr,
    /// MIDR_EL1: the main ID. Privileged and read-only.
    Midr,
    /// ID_AA64DFR0_EL1: the monitor's version. Privileged and read-only.
    IdAa64dfr0,
    /// CurrentEL. Privileged and read-only.
    CurrentEl,
    /// MDCR_EL2: what EL1 and EL0 get of the monitor. From EL2 only.
    MdcrEl2,
}

impl Register {
    /// The register that holds a counter's value.
    #[inline(always)]
    pub(super) const fn value_of(id: CounterId) -> Self {
        match EventCounter::of(id) {
            Some(counter) => Self::Pmevcntr(counter),
            None => Self::Pmccntr,
        }
    }

    /// The one that holds its event and filter.
    #[inline(always)]
    pub(super) const fn type_of(id: CounterId) -> Self {
        match EventCounter::of(id) {
            Some(counter) => Self::Pmevtyper(counter),
            None => Self::Pmccfiltr,
        }
    }
}

/// Moves words to and from an AArch64 core's system registers: the real ones, or a model.
pub trait Coprocessor: InterruptMask {
    /// False if the program is its own kernel. Nobody else can then close the monitor to user mode,
    /// and `start`, `measure` and `counter` save the test for that.
    const HAS_KERNEL: bool = true;

    /// `mrs`.
    fn read(self, register: Register) -> u64;

    /// `msr`.
    fn write(self, register: Register, value: u64);

    /// `isb`.
    fn barrier(self);

    /// False if the code is known to run at EL0. The core itself will not tell that level.
    fn is_privileged(self) -> bool;

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);

    /// For a model: its address, which tells it from the others. The hardware's is 0.
    #[inline(always)]
    fn model(self) -> usize {
        0
    }

    /// Hands `word` back in a register, so that the compiler builds other words from it.
    #[doc(hidden)]
    #[inline(always)]
    fn hold(self, word: u64) -> u64 {
        word
    }

    /// Writes PMCR between two barriers, as a start or a stop needs.
    #[inline(always)]
    fn switch(self, pmcr: u64) {
        self.barrier();
        self.write(Register::Pmcr, pmcr);
        self.barrier();
    }

    /// Switches to `start` and hands `stop` back, already in a register.
    #[inline(always)]
    fn open(self, start: u64, stop: u64) -> u64 {
        self.switch(start);
        stop
    }

    /// Switches to `start`, calls `work`, reads PMCR and switches to `stop`, with nothing else in
    /// between.
    #[inline(always)]
    fn enclose<R>(self, start: u64, stop: u64, work: impl FnOnce() -> R) -> (R, u64) {
        self.switch(start);
        let found = (work(), self.read(Register::Pmcr));
        self.switch(stop);
        found
    }
}
