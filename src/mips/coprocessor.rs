//! A MIPS32 core's coprocessor 0, as the driver uses it.

use crate::InterruptMask;

/// One of the four control and count pairs of CP0 register 25.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pair {
    /// Selects 0 and 1.
    P0,
    /// Selects 2 and 3.
    P1,
    /// Selects 4 and 5.
    P2,
    /// Selects 6 and 7.
    P3,
}

impl Pair {
    /// All four, in order.
    pub const ALL: [Self; 4] = [Self::P0, Self::P1, Self::P2, Self::P3];
}

/// A run of pairs that one block of assembly starts and stops.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Span {
    /// Pair 0.
    First,
    /// Pairs 0 and 1.
    Lower,
    /// Pairs 0 to 2.
    Three,
    /// Pairs 2 and 3: the share of the second VPE.
    Upper,
    /// All four.
    All,
}

impl Span {
    /// The pairs, in order.
    pub const fn pairs(self) -> &'static [Pair] {
        match self {
            Self::First => &[Pair::P0],
            Self::Lower => &[Pair::P0, Pair::P1],
            Self::Three => &[Pair::P0, Pair::P1, Pair::P2],
            Self::Upper => &[Pair::P2, Pair::P3],
            Self::All => &Pair::ALL,
        }
    }

    #[inline(always)]
    pub(super) const fn has(self, pair: Pair) -> bool {
        match self {
            Self::Upper => pair as u8 >= 2,
            Self::All => true,
            _ => pair as u8 <= self as u8,
        }
    }
}

/// A CP0 register that the MIPS driver uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Register {
    /// Register 25, select 2n.
    PerfCtl(Pair),
    /// Register 25, select 2n + 1.
    PerfCnt(Pair),
    /// Register 9: the timer. The driver only reads it, and those below.
    Count,
    /// Register 12.
    Status,
    /// Register 15: the processor's ID.
    PrId,
    /// Register 16, select 1.
    Config1,
    /// Register 16, select 7.
    Config7,
    /// Register 2, select 2, on a multithreaded core: bits 3:0 are the caller's VPE.
    TcBind,
    /// Register 16, select 2, if Config1's top bit is set.
    Config2,
    /// Register 16, select 3, if Config2's top bit is set.
    Config3,
}

/// Moves words to and from a MIPS32 core's CP0: the real one, or a model.
pub trait Coprocessor: InterruptMask {
    /// `mfc0`.
    fn read(self, register: Register) -> u32;

    /// `mtc0`. On hardware it writes only PerfCtl and PerfCnt.
    fn write(self, register: Register, value: u32);

    /// `ehb`.
    fn barrier(self);

    /// Runs `turns` turns of a load, a subtraction and a branch.
    fn spin(self, turns: u32);

    /// For a model: its address, which tells it from the others. The hardware's is 0.
    #[inline(always)]
    fn model(self) -> usize {
        0
    }

    /// Writes 0, which on hardware takes no register.
    #[inline(always)]
    fn clear(self, register: Register) {
        self.write(register, 0);
    }

    /// Zeroes the span's counts, calls `work` and reads them, with nothing else in between.
    /// The result is indexed by pair.
    #[inline(always)]
    fn enclose<R>(self, span: Span, work: impl FnOnce() -> R) -> (R, [u32; 4]) {
        for pair in span.pairs() {
            self.clear(Register::PerfCnt(*pair));
        }
        let result = work();
        let mut counts = [0; 4];
        for pair in span.pairs() {
            counts[*pair as usize] = self.read(Register::PerfCnt(*pair));
        }
        (result, counts)
    }
}
