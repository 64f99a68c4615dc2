//! The PowerPC 750 family: the 750, Gekko (GameCube), Broadway (Wii) and Espresso (Wii U).
//!
//! Open a [`Monitor`] for a core such as [`Gekko`], and count the events in [`gekko`].
//! Only a new core implements [`PowerPcCore`], and only a model [`Coprocessor`].

mod coprocessor;
mod cores;
#[cfg(not(any(doc, target_arch = "powerpc")))]
mod foreign;
mod interrupt;
mod mirrors;
mod monitor;
#[cfg(any(doc, native = "powerpc"))]
mod native;
mod pmu;
pub mod regs;

pub use coprocessor::{Coprocessor, Mmcrs, Register};
pub use cores::*;
pub use interrupt::Alarm;
pub use mirrors::Mirrors;
pub use monitor::{MarkFilter, Monitor, TimeBaseBit};
pub use pmu::{State, Token};

/// What sets one core of the 750 family apart from the others.
pub trait PowerPcCore: crate::Core<Words = [u32; 4]> {
    /// The PVRs of later cores that have all this one's events, and may run its programs.
    const SUCCESSORS: &'static [crate::event::IdPattern];
    /// The most cycles in one tick of the time base, on the machine that this type stands for.
    const CYCLES_PER_TICK: u32;
    /// Its cycles in a second, if it has only ever had one rate.
    const CLOCK_HZ: Option<u64> = None;
}

/// The real hardware, of no size. Its monitors open only when built for PowerPC.
#[derive(Clone, Copy, Debug)]
pub struct Native(crate::driver::ThisCore);
