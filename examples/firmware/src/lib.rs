//! Just enough of each board to print, to count and to stop, behind the same names on all of them.
//!
//! ```ignore
//! board::entry!(main);
//!
//! fn main() -> board::Outcome {
//!     let mut pmu = board::monitor()?;
//!     let plan = plan![Event::CYCLES];
//!     let ((), counts) = pmu.measure(&plan, || board::work::spin(1000))?;
//!     board::println!("{counts}");
//!     Ok(())
//! }
//! ```

#![no_std]
#![cfg_attr(target_arch = "mips", feature(asm_experimental_arch))]

mod arch;
mod boards;
mod console;
#[cfg(feature = "overflow-interrupt")]
pub mod interrupt;
pub mod meddler;
mod verdict;
pub mod work;

use tickmark::Error;

pub use boards::{CLOCK_HZ, Core, Monitor, NAME};
pub use console::Console;
pub use verdict::{Failure, Outcome, Verdict, run};

/// Opens the board's monitor.
///
/// # Errors
/// Whatever the constructor finds wrong, or [`Error::Busy`] the second time.
pub fn monitor() -> Result<Monitor, Error> {
    static mut TAKEN: bool = false;
    // SAFETY: one thread runs, and no handler calls this.
    if unsafe { (&raw mut TAKEN).replace(true) } {
        return Err(Error::Busy);
    }
    // SAFETY: this is the only handle, on the only core that runs.
    unsafe { boards::open() }
}
