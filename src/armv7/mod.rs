//! ARMv7: the CP15 c9 monitor of the 32-bit Cortex-A and Cortex-R cores, and of the A53 and
//! A72 in 32-bit state.
//!
//! Open a [`Monitor`] for a core such as [`CortexA7`], and count the events in [`cortex_a7`].
//! Only a new core implements [`Armv7Core`], and only a model [`Coprocessor`].

mod access;
mod coprocessor;
mod cores;
#[cfg(not(any(doc, target_arch = "arm")))]
mod foreign;
mod monitor;
#[cfg(any(doc, native = "arm"))]
mod native;
pub mod regs;

pub use access::Cp15;
pub use coprocessor::{Coprocessor, Register};
pub use cores::*;
pub use monitor::Monitor;

use crate::cortex;
use crate::driver::MOST_COUNTERS;

/// A periodic interrupt from one ARMv7 counter, from [`Interrupts::alarm`](crate::Interrupts::alarm).
pub type Alarm<B = Native> = cortex::Alarm<Cp15<B>>;

/// An ARMv7 monitor as a plain value, from [`Pmu::save`](crate::Pmu::save).
pub type State = cortex::State<[u32; MOST_COUNTERS]>;

/// A core with the ARMv7 monitor. Its [`LAYOUT`](crate::Core::LAYOUT) says the rest.
pub trait Armv7Core: crate::Core {
    /// False if a write to the cycle counter is unpredictable while that is enabled.
    const WRITES_RUNNING_CYCLES: bool = true;
}

/// The real hardware, of no size. Its monitors open only when built for 32-bit ARM.
#[derive(Clone, Copy, Debug)]
pub struct Native(crate::driver::ThisCore);
