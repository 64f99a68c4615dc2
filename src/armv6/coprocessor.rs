//! The ARM11's CP15, as the driver uses it.

use crate::InterruptMask;

/// A CP15 register that the ARM11 driver uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Register {
    /// `c15, c12, 0`: the control register.
    Pmcr,
    /// `c15, c12, 1`: the cycle counter.
    Ccnt,
    /// `c15, c12, 2`: event counter 0.
    Pmn0,
    /// `c15, c12, 3`: event counter 1.
    Pmn1,
    /// `c15, c9, 0`: the ARM1176's access control. Secure privileged only.
    AccessControl,
    /// `c0, c0, 0`: the main ID. Privileged and read-only.
    Midr,
}

/// Moves words to and from an ARM11's CP15: the real one, or a model.
pub trait Coprocessor: InterruptMask {
    /// `mrc`.
    fn read(self, register: Register) -> u32;

    /// `mcr`. On hardware it leaves [`Register::AccessControl`] alone: that write is unsafe.
    fn write(self, register: Register, value: u32);

    /// Whether the CPSR shows any mode but user.
    fn is_privileged(self) -> bool;

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);

    /// For a model: its address, which tells it from the others. The hardware's is 0.
    #[inline(always)]
    fn model(self) -> usize {
        0
    }

    /// Writes `start` to PMCR and hands `stop` back, already in a register.
    #[inline(always)]
    fn open(self, start: u32, stop: u32) -> u32 {
        self.write(Register::Pmcr, start);
        stop
    }

    /// Writes `start` to PMCR, calls `work` and writes `stop`, with nothing else in between.
    #[inline(always)]
    fn enclose<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> R {
        self.write(Register::Pmcr, start);
        let result = work();
        self.write(Register::Pmcr, stop);
        result
    }

    /// Runs the window of [`enclose`](Self::enclose), and reads PMCR just before it writes `stop`.
    #[inline(always)]
    fn enclose_and_read<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> (R, u32) {
        self.enclose(start, stop, || (work(), self.read(Register::Pmcr)))
    }
}
