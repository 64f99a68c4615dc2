//! What a fragment takes for granted: the usual imports, and the reader's own code.
//!
//! A scaffold imports all of it, and a block's own items take precedence.

pub use core::fmt::Write;

pub use tickmark::armv6::Arm1176;
pub use tickmark::profile::*;
pub use tickmark::report::log::*;
pub use tickmark::{Event, region};

pub type Outcome = Result<(), tickmark::Error>;
/// The core has a default, since pages write the type both ways.
pub type Monitor<C = Arm1176> = tickmark::armv6::Monitor<C>;
pub type Uart = String;
pub type UartLog = Log<Arm1176, Uart>;

pub static PROFILER: StaticProfiler<Monitor, 64> = StaticProfiler::new();

pub fn draw() {}
pub fn run_frame() {}
pub fn step_world() {}
pub fn update() {}
pub fn update_world() {}
pub fn wait_for_retrace() {}

/// A device's register.
pub struct Register;

impl Register {
    pub fn read(&self) -> u32 {
        0
    }

    pub fn write(&self, value: u32) {}
}
