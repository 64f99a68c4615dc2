//! Results as checksummed ASCII records, for the `tickmark` command to read on a host.
//!
//! This module needs the default feature `profile`.
//!
//! docs/log-format.md defines the format. [`Log`] writes it, and the other items serve readers.

mod fields;
mod frames;
mod line;
mod linker;
mod origin;
#[cfg(feature = "defmt")]
mod over_defmt;
mod packed;
mod program;
mod region_name;
mod samples;
mod stacks;
mod wire;
mod writer;

pub use frames::FrameTable;
pub use origin::Origin;
#[cfg(feature = "defmt")]
pub use over_defmt::OverDefmt;
pub use packed::unpack;
pub use program::{ANCHOR, DATA_ANCHOR, PROGRAM_HEADER, Program};
pub use program::{fingerprint, fingerprint_calls, fingerprint_fixed};
pub use samples::{Sampling, Source};
pub use wire::{MARK_NAMES, MARKER, VERSION, checksum, unescape};
pub use writer::Log;

pub(crate) use frames::Progress;
pub(crate) use line::Pace;
pub(crate) use program::Identity;
