//! A program's frames and samples, sent as they come, for `tickmark top` and the other commands.
//!
//! This module needs the default feature `profile`.
//!
//! [`Capture`] is all that firmware needs. A front end of another kind, such as the C library or
//! `tickmark-std`, is made of a [`Link`] for its log and a [`Feed`] for each thread.
//!
//! ```
//! use core::fmt::{self, Write};
//! use tickmark::armv6::{Arm1176, Monitor};
//! use tickmark::{Event, capture::Capture, mock::Cpu, region, wait};
//!
//! struct Uart;
//! impl Write for Uart {
//!     fn write_str(&mut self, line: &str) -> fmt::Result {
//!         Ok(print!("{line}"))
//!     }
//! }
//!
//! // On a Pi the monitor's type is `Monitor<Arm1176>`.
//! type Pmu = Monitor<Arm1176, &'static Cpu<'static, Arm1176>>;
//! static CAPTURE: Capture<Pmu, Uart, 64, 2> = Capture::new(); // paths, events
//!
//! let cpu: &Cpu<Arm1176> = Box::leak(Box::new(Cpu::new()));
//! // SAFETY: only this thread uses it.
//! unsafe { CAPTURE.begin(cpu.monitor()?, &[Event::CYCLES, Event::INSTRUCTIONS], Uart) }?;
//! for _ in 0..60 {
//!     {
//!         region!(CAPTURE, "update");
//!         cpu.emit(Event::CYCLES, 500);
//!     }
//!     {
//!         wait!(CAPTURE, "vsync");
//!         cpu.emit(Event::CYCLES, 9000);
//!     }
//!     CAPTURE.frame()?;
//! }
//! CAPTURE.end()?;
//! # Ok::<(), tickmark::Error>(())
//! ```

mod feed;
mod link;
mod reminder;
mod samples;
mod whole;

pub use feed::{Feed, feed_words};
pub use link::Link;
pub use samples::{Drain, Samples};
pub use whole::Capture;
