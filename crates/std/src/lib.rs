//! Captures the [`tickmark`] regions of every thread, for `tickmark top` and the other commands.
//!
//! ```no_run
//! let capture = tickmark_std::Capture::to_file("game.log")?;
//! for _ in 0..600 {
//!     {
//!         tickmark::region!("update");
//!     }
//!     capture.frame();
//! }
//! # Ok::<(), std::io::Error>(())
//! ```
//!
//! A [`Capture`] counts with Linux's counters where it may, and by the clock otherwise. [`Options`]
//! changes that. `Layer` makes regions of the spans of `tracing` and `profiling`.
//!
//! This crate is the program's `global_profiler!`, so the program cannot declare another. A binary
//! that has regions and never names this crate, such as a library's tests, needs `use tickmark_std as _;`.

mod capture;
mod clock;
mod exit;
#[cfg(feature = "tracing")]
mod layer;
mod local;
mod lock;
mod monitor;
mod options;
mod queue;
mod recorder;
mod session;
mod slot;
mod socket;
mod threads;

pub use capture::Capture;
#[cfg(feature = "tracing")]
pub use layer::Layer;
pub use options::Options;
