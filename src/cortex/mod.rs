//! The driver that ARMv7 and AArch64 share.
//!
//! Open a monitor through [`armv7`](crate::armv7) or [`aarch64`](crate::aarch64), which name these
//! types for each instruction set and add its constructors.

pub(crate) mod access;
mod interrupt;
mod monitor;
mod pmu;
pub(crate) mod regs;
mod state;
mod window;

pub use interrupt::Alarm;
pub(crate) use monitor::Found;
pub use monitor::Monitor;
pub use state::State;
