//! Results as checksummed ASCII records, for the `tickmark` command to read on a host.
//!
//! docs/log-format.md defines the format. [`Log`] writes it, and the other items serve readers.

mod fields;
mod frames;
mod line;
mod origin;
mod wire;
mod writer;

pub use frames::FrameTable;
pub use origin::Origin;
pub use wire::{MARK_NAMES, MARKER, VERSION, checksum, unescape};
pub use writer::{Log, Sampling};
