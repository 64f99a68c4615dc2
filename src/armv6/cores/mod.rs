//! The family's cores, one file each.

mod common;

pub mod arm1136;
pub mod arm1176;
pub mod arm11mpcore;

pub use arm11mpcore::Arm11MpCore;
pub use arm1136::Arm1136;
pub use arm1176::Arm1176;

use crate::Counters;
use crate::event::Layout;

/// Either event counter.
const ANY: Counters = Counters::first(2);

const LAYOUT: Layout = Layout::new(ANY.union(Counters::CYCLES), 8);
