//! The Wii U: an Espresso behind `OSSetPerformanceMonitor` and the user mirrors.
//!
//! The call acts on the core that makes it, so pin the thread. A monitor that finds other events
//! selected than its own, as after a move to another core, fails with
//! [`Error::Disturbed`](crate::Error::Disturbed).
//!
//! ```
//! use tickmark::console::wiiu;
//! use tickmark::powerpc::espresso::*;
//! use tickmark::{Pmu, mock, plan};
//!
//! let system = mock::WiiU::new();
//! let mut pmu = wiiu::Monitor::new(&system)?; // On the console: `Monitor::native()`.
//! let plan = plan![CPU_CYCLES, L1_DCACHE_MISSES];
//! let ((), counts) = pmu.measure(&plan, || system.cpu().emit(L1_DCACHE_MISSES, 7))?;
//! assert_eq!(counts.get(L1_DCACHE_MISSES).exact(), Some(7));
//! # Ok::<(), tickmark::Error>(())
//! ```

mod monitor;
#[cfg(any(doc, native = "powerpc"))]
mod native;

pub use monitor::{Monitor, State};
#[cfg(any(doc, native = "powerpc"))]
pub use native::Native;

use crate::powerpc::Coprocessor;

/// The cores' clock rate.
pub const CLOCK_HZ: u32 = 1_243_125_000;

/// Reaches the Wii U's system: the real one, or a model.
pub trait System: Copy {
    /// The registers of the calling core, of which user mode has the mirrors and the time base.
    type Core: Coprocessor;

    /// The calling core.
    fn core(self) -> Self::Core;

    /// `OSSetPerformanceMonitor`: the [`Mask`], MMCR0, MMCR1, then PMC1 to PMC4.
    fn set_performance_monitor(self, arguments: [u32; 7]);
}

bitflags::bitflags! {
    /// The registers that a call of `OSSetPerformanceMonitor` writes, each as a whole.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Mask: u32 {
        /// The controls, and the events of counters 0 and 1.
        const MMCR0 = 1 << 0;
        /// The events of counters 2 and 3.
        const MMCR1 = 1 << 1;
        /// Counter 0.
        const PMC1 = 1 << 2;
        /// Counter 1.
        const PMC2 = 1 << 3;
        /// Counter 2.
        const PMC3 = 1 << 4;
        /// Counter 3.
        const PMC4 = 1 << 5;
    }
}
