//! MIPS32: CP0 register 25 of the 24K, 34K, 74K, 1004K and other cores.

mod cores;
mod seam;

pub use cores::*;
pub use seam::{Coprocessor, Pair, Register, Span};

/// What sets one MIPS32 core apart from the others.
pub trait MipsCore: crate::Core {
    /// Whether it has VPEs and thread contexts, and PerfCtl the fields to filter by them.
    const MULTITHREADED: bool;
    /// Whether some events may count on with every mode bit clear.
    const MAY_IGNORE_MODES: bool;
}
