//! The Nintendo 3DS: an ARM11 MPCore behind `svc 0x3E`.
//!
//! [`Monitor`] is the [`Pmu`](crate::Pmu). [`Lock`] is the system call's operations one by one.
//! Counts belong to the core, so they include other threads, the kernel and the calls themselves.
//!
//! ```
//! use tickmark::armv6::arm11mpcore::*;
//! use tickmark::console::n3ds;
//! use tickmark::{Pmu, mock, plan};
//!
//! let system = mock::N3ds::new();
//! let mut pmu = n3ds::Monitor::new(&system)?; // On the console: `Monitor::native()`.
//! let plan = plan![CPU_CYCLES, DCACHE_READ_MISS];
//! let ((), counts) = pmu.measure(&plan, || system.cpu().emit(DCACHE_READ_MISS, 7))?;
//! assert_eq!(counts.get(DCACHE_READ_MISS).exact(), Some(7));
//! # Ok::<(), tickmark::Error>(())
//! ```

mod counter;
#[cfg(not(any(doc, target_arch = "arm")))]
mod foreign;
mod lock;
mod monitor;
#[cfg(any(doc, native = "arm"))]
mod native;
mod pmu;
mod snoop;
mod system;

pub use counter::WideCounter;
#[cfg(not(any(doc, target_arch = "arm")))]
pub use foreign::{Native, NativeMonitor};
pub use lock::{Lock, Register, Registers};
pub use monitor::{Monitor, State};
#[cfg(any(doc, native = "arm"))]
pub use native::{Native, NativeMonitor};
pub use snoop::SnoopEvent;
pub use system::System;

/// The core's clock rate. A New 3DS runs at three times this while its speed-up is on.
pub const CLOCK_HZ: u32 = 268_111_856;
