//! Reads a log as a stream.

mod builder;
mod choice;
mod fields;
mod histories;
mod interleaving;
mod joining;
mod kept;
mod lines;
mod live;
mod log;
mod naming;
mod numbering;
mod packed;
mod pending;
mod picking;
mod problems;
mod reader;
mod recent;
mod record;
mod sampled;
mod streams;
mod summing;
mod sums;
mod tally;

pub use self::choice::{Boots, Choice, Detail};
pub use self::joining::has_records;
pub use self::live::Live;
pub use self::log::Log;
pub use self::reader::Overview;
pub use self::sums::Sums;
pub use self::tally::Tally;
