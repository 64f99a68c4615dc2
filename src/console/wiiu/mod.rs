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

#[cfg(not(any(doc, target_arch = "powerpc")))]
mod foreign;
mod monitor;
#[cfg(any(doc, native = "powerpc"))]
mod native;
mod pmu;
mod system;

#[cfg(not(any(doc, target_arch = "powerpc")))]
pub use foreign::{Native, NativeMonitor};
pub use monitor::Monitor;
#[cfg(any(doc, native = "powerpc"))]
pub use native::{Native, NativeMonitor};
pub use pmu::State;
pub use system::{Mask, System};

/// The cores' clock rate.
pub const CLOCK_HZ: u32 = 1_243_125_000;
