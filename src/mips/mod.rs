//! MIPS32: CP0 register 25 of the 24K, 34K, 74K, 1004K and other cores.

#[cfg(any(doc, native = "mips"))]
mod asm;
mod bank;
mod cores;
mod interrupt;
mod monitor;
pub mod regs;
mod seam;

pub use bank::{State, Token};
pub use cores::*;
pub use interrupt::Alarm;
pub use monitor::{Monitor, ThreadFilter};
pub use seam::{Coprocessor, Pair, Register, Span};

/// What sets one MIPS32 core apart from the others.
pub trait MipsCore: crate::Core {
    /// Whether it has VPEs and thread contexts, and PerfCtl the fields to filter by them.
    const MULTITHREADED: bool;
    /// Whether some events may count on with every mode bit clear.
    const MAY_IGNORE_MODES: bool;
}

/// The real hardware, of no size. It is a [`Coprocessor`] only when built for MIPS.
#[derive(Clone, Copy, Debug)]
pub struct Native(crate::driver::ThisCore);
