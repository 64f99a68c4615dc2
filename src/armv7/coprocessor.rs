//! An ARMv7 core's CP15, as the driver uses it.

use crate::InterruptMask;

/// A CP15 register that the ARMv7 driver uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Register {
    /// `c9, c12, 0`: control.
    Pmcr,
    /// `c9, c12, 1`: enables counters.
    Pmcntenset,
    /// `c9, c12, 2`: disables counters.
    Pmcntenclr,
    /// `c9, c12, 3`: overflow flags.
    Pmovsr,
    /// `c9, c12, 4`: software increment. Write-only.
    Pmswinc,
    /// `c9, c12, 5`: selects the counter behind the next two.
    Pmselr,
    /// `c9, c13, 1`: the selected counter's event and filter.
    Pmxevtyper,
    /// `c9, c13, 2`: the selected counter.
    Pmxevcntr,
    /// `c9, c13, 0`: the cycle counter.
    Pmccntr,
    /// `c9, c14, 0`: user access. Readable in every mode.
    Pmuserenr,
    /// `c9, c14, 1`: enables interrupts. Privileged.
    Pmintenset,
    /// `c9, c14, 2`: disables interrupts. Privileged.
    Pmintenclr,
    /// `c0, c0, 0`: the main ID. Privileged and read-only.
    Midr,
}

/// Moves words to and from an ARMv7 core's CP15: the real one, or a model.
pub trait Coprocessor: InterruptMask {
    /// False if the program is its own kernel. Nobody else can then close the monitor to user mode,
    /// and `start`, `measure` and `counter` save the test for that.
    const HAS_KERNEL: bool = true;

    /// `mrc`.
    fn read(self, register: Register) -> u32;

    /// `mcr`.
    fn write(self, register: Register, value: u32);

    /// `isb`.
    fn barrier(self);

    /// Whether the CPSR shows any mode but user.
    fn is_privileged(self) -> bool;

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);

    /// For a model: its address, which tells it from the others. The hardware's is 0.
    #[inline(always)]
    fn model(self) -> usize {
        0
    }

    /// Writes PMCR between two barriers, as a start or a stop needs.
    #[inline(always)]
    fn switch(self, pmcr: u32) {
        self.barrier();
        self.write(Register::Pmcr, pmcr);
        self.barrier();
    }

    /// Switches to `start` and hands `stop` back, already in a register.
    #[inline(always)]
    fn open(self, start: u32, stop: u32) -> u32 {
        self.switch(start);
        stop
    }

    /// Switches to `start`, calls `work` and switches to `stop`, with nothing else in between.
    #[inline(always)]
    fn enclose<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> R {
        self.switch(start);
        let result = work();
        self.switch(stop);
        result
    }

    /// Runs the window of [`enclose`](Self::enclose), and reads PMCR just before it switches to `stop`.
    #[inline(always)]
    fn enclose_and_read<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> (R, u32) {
        self.enclose(start, stop, || (work(), self.read(Register::Pmcr)))
    }
}
