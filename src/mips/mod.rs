//! MIPS32: CP0 register 25 of the 24K, 34K, 74K, 1004K and other cores.
//!
//! Open a [`Monitor`] for a core such as [`Mips74k`], and count the events in [`mips_74k`].
//! Only a new core implements [`MipsCore`], and only a model [`Coprocessor`].

mod coprocessor;
mod cores;
#[cfg(not(any(doc, target_arch = "mips")))]
mod foreign;
mod interrupt;
mod monitor;
#[cfg(any(doc, native = "mips"))]
mod native;
mod pairs;
mod pmu;
pub mod regs;

pub use coprocessor::{Coprocessor, Pair, Register, Span};
pub use cores::*;
pub use interrupt::Alarm;
pub use monitor::{Monitor, ThreadFilter};
pub use pmu::{State, Token};

/// What sets one MIPS32 core apart from the others.
pub trait MipsCore: crate::Core {
    /// Whether it has VPEs and thread contexts, and PerfCtl the fields to filter by them.
    const MULTITHREADED: bool;
    /// Whether some events may count on with every mode bit clear.
    const MAY_IGNORE_MODES: bool;
}

/// The real hardware, of no size. Its monitors open only when built for MIPS.
#[derive(Clone, Copy, Debug)]
pub struct Native(crate::driver::ThisCore);
