//! A 750's special-purpose registers, as the driver uses them.

use crate::InterruptMask;

/// A special-purpose register that the PowerPC driver uses. Its discriminant is its number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Register {
    /// Control, and the events of PMC1 and PMC2.
    Mmcr0 = 952,
    /// Counter 0.
    Pmc1 = 953,
    /// Counter 1.
    Pmc2 = 954,
    /// The last instruction completed before the interrupt.
    Sia = 955,
    /// The events of PMC3 and PMC4.
    Mmcr1 = 956,
    /// Counter 2.
    Pmc3 = 957,
    /// Counter 3.
    Pmc4 = 958,
    /// The read-only user mirror of MMCR0.
    Ummcr0 = 936,
    /// The read-only user mirror of PMC1.
    Upmc1 = 937,
    /// The read-only user mirror of PMC2.
    Upmc2 = 938,
    /// The read-only user mirror of SIA.
    Usia = 939,
    /// The read-only user mirror of MMCR1.
    Ummcr1 = 940,
    /// The read-only user mirror of PMC3.
    Upmc3 = 941,
    /// The read-only user mirror of PMC4.
    Upmc4 = 942,
    /// The time base's low word, read with `mftb` in any mode.
    Tbl = 268,
    /// The time base's high word, read with `mftb` in any mode.
    Tbu = 269,
    /// The processor version. Privileged and read-only.
    Pvr = 287,
}

/// Values for the two control registers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mmcrs {
    /// MMCR0.
    pub mmcr0: u32,
    /// MMCR1.
    pub mmcr1: u32,
}

/// Moves words to and from a 750's special-purpose registers: the real ones, or a model.
pub trait Coprocessor: InterruptMask {
    /// `mfspr`, or `mftb` for the time base.
    fn read(self, register: Register) -> u32;

    /// `mtspr`.
    fn write(self, register: Register, value: u32);

    /// `isync`.
    fn barrier(self);

    /// Empties the instruction cache, unless it is off or locked.
    #[inline(always)]
    fn refetch_code(self) {}

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);

    /// For a model: its address, which tells it from the others. The hardware's is 0.
    #[inline(always)]
    fn model(self) -> usize {
        0
    }

    /// Writes `start`, MMCR0 last, and hands `stop` back, already in registers.
    #[inline(always)]
    fn open(self, start: Mmcrs, stop: Mmcrs) -> Mmcrs {
        self.write(Register::Mmcr1, start.mmcr1);
        self.barrier();
        self.write(Register::Mmcr0, start.mmcr0);
        self.barrier();
        stop
    }

    /// Writes `stop`, MMCR0 first.
    #[inline(always)]
    fn close(self, stop: Mmcrs) {
        self.barrier();
        self.write(Register::Mmcr0, stop.mmcr0);
        self.barrier();
        self.write(Register::Mmcr1, stop.mmcr1);
    }

    /// Opens, calls `work` and closes, with nothing else in between.
    #[inline(always)]
    fn enclose<R>(self, start: Mmcrs, stop: Mmcrs, work: impl FnOnce() -> R) -> R {
        let stop = self.open(start, stop);
        let result = work();
        self.close(stop);
        result
    }

    /// Runs the window of [`enclose`](Self::enclose), and reads both control registers just before
    /// it closes.
    #[inline(always)]
    fn enclose_and_read<R>(
        self,
        start: Mmcrs,
        stop: Mmcrs,
        work: impl FnOnce() -> R,
    ) -> (R, Mmcrs) {
        self.enclose(start, stop, || {
            let result = work();
            let (mmcr0, mmcr1) = (self.read(Register::Mmcr0), self.read(Register::Mmcr1));
            (result, Mmcrs { mmcr0, mmcr1 })
        })
    }
}
