//! A [`tickmark`] monitor over Linux's `perf_event_open`. It needs no kernel module.
//!
//! ```
//! use tickmark::{Event, Pmu, plan};
//! use tickmark_linux::Monitor;
//!
//! match Monitor::native() {
//!     Ok(mut pmu) => {
//!         let plan = plan![Event::CYCLES, Event::INSTRUCTIONS, Event::BRANCH_MISSES];
//!         let (_, counts) = pmu.measure(&plan, || (0..1000).sum::<u32>())?;
//!         println!("{counts}");
//!     }
//!     Err(refusal) => println!("{refusal}"),
//! }
//! # Ok::<(), tickmark::Error>(())
//! ```
//!
//! | to count | open | its core |
//! |---|---|---|
//! | The presets, on any machine | [`Monitor::native`] | [`Generic`] |
//! | The kernel's software events too where there are no counters | [`Monitor::native_or_software`] | [`Generic`] |
//! | The whole table of a known ARM core | [`Monitor::native_core`] | [`Raw`] |
//!
//! Counts belong to the thread that opened the monitor, and are 64 bits wide. Presets count user
//! mode, which needs no privilege on most systems, and print as `cycles:u`. Counts that the kernel
//! multiplexed are marked [`SCALED`](tickmark::Marks::SCALED). A [`Refusal`] names its cause and its
//! cure. On other systems the crate compiles, and the constructors return [`Refusal::NotLinux`].

mod cores;
mod groups;
mod kernel;
mod machine;
mod meter;
mod monitor;
mod native;
mod pmu;
mod refusal;
mod spin;
mod topology;
mod witness;

#[cfg(test)]
mod tests;

pub use cores::{Generic, LinuxCore, Raw};
pub use monitor::Monitor;
pub use native::Native;
pub use pmu::State;
pub use refusal::Refusal;
