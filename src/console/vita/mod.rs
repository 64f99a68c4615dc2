//! The PS Vita: a Cortex-A9 behind the ScePerf module.
//!
//! [`Monitor`] is the [`Pmu`](crate::Pmu). [`ScePerf`] is the module's nine calls one by one. Counts
//! belong to a thread, and follow it from core to core.
//!
//! A retail Vita needs a kernel plugin and a replacement module, and a call to a module that did
//! not load jumps to address 0. So both types ask for a [`Module`], which only a good load yields.
//!
//! ```
//! use tickmark::armv7::cortex_a9::*;
//! use tickmark::console::vita::{self, Module};
//! use tickmark::{Pmu, mock, plan};
//!
//! let system = mock::Vita::new();
//! let (id, status) = system.load_start_module();
//! let module = Module::started(id, status)?;
//! let mut pmu = vita::Monitor::new(&system, module)?; // On the console: `Monitor::native(module)`.
//! let plan = plan![CYCLE_COUNT, DCACHE_MISS];
//! let ((), counts) = pmu.measure(&plan, || system.cpu().emit(DCACHE_MISS, 7))?;
//! assert_eq!(counts.get(DCACHE_MISS).exact(), Some(7));
//! # Ok::<(), tickmark::Error>(())
//! ```

mod calls;
#[cfg(not(any(doc, target_arch = "arm")))]
mod foreign;
mod module;
mod monitor;
#[cfg(any(doc, native = "arm"))]
mod native;
mod pmu;
mod system;

pub use calls::{INVALID_ARGUMENT, NOT_INITIALIZED, ScePerf, Thread};
#[cfg(not(any(doc, target_arch = "arm")))]
pub use foreign::{Native, NativeMonitor};
pub use module::Module;
pub use monitor::Monitor;
#[cfg(any(doc, native = "arm"))]
pub use native::{Native, NativeMonitor};
pub use pmu::State;
pub use system::System;
