//! Hardware performance counters for ARM11, ARMv7, the PowerPC 750 family and MIPS32.

#![no_std]
#![cfg_attr(unstable_asm, feature(asm_experimental_arch))]
#![cfg_attr(
    not(test),
    warn(
        clippy::expect_used,
        clippy::float_arithmetic,
        clippy::panic,
        clippy::unwrap_used
    )
)]

#[cfg(any(doc, native = "arm"))]
mod arm;
mod counter;
mod error;
mod pmu;
mod shared;
mod window;

pub mod driver;
pub mod event;

pub mod armv6;
pub mod armv7;
pub mod mips;
pub mod powerpc;

pub mod catalog;
pub mod console;
pub mod measure;
pub mod mock;
pub mod profile;
pub mod report;

pub use counter::{Counter, CounterId, Counters};
pub use error::{Error, Feature};
pub use event::{Core, Count, Counts, Event, Marks, Modes, Plan, PlanError, Preset, Tally};
pub use pmu::{Alarm, Interrupts, Pmu};
#[cfg(feature = "critical-section")]
pub use shared::CriticalSection;
pub use shared::{InterruptMask, Shared, Unmasked};
pub use window::{Running, Stopped};
