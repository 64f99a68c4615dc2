//! The family's cores, one file each.

mod common;

pub mod mips32;
pub mod mips_1004k;
pub mod mips_24k;
pub mod mips_34k;
pub mod mips_74k;

pub use mips_24k::Mips24k;
pub use mips_34k::Mips34k;
pub use mips_74k::Mips74k;
pub use mips_1004k::Mips1004k;
pub use mips32::Mips32;

use crate::event::{IdPattern, Layout};
use crate::{Counters, Modes};

/// The PRIds of one of MIPS Technologies' own cores, in any revision.
const fn implementation(number: u8) -> IdPattern {
    IdPattern::new(0x00FF_FF00, 0x0001_0000 | (number as u32) << 8)
}

const fn layout(counters: Counters, code_bits: u8) -> Layout {
    Layout {
        codes_differ: true,
        modes: Modes::all(),
        ..Layout::new(counters, code_bits)
    }
}
