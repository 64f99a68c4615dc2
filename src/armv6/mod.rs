//! ARM11: the CP15 c15 monitor of the ARM1136, the ARM1176 (Pi 1, Zero) and the MPCore (3DS).

mod cores;
mod seam;

pub use cores::*;
pub use seam::{Coprocessor, Register};

/// What sets one ARM11 core apart from the others.
pub trait Arm11Core: crate::Core<Words = [u32; 3]> {
    /// An event that stands still while export is off, to park an unused counter on.
    const IDLE_EVENT: Option<u16>;
    /// Whether PMCR has the X bit.
    const HAS_EXPORT: bool;
    /// Whether the monitor can be opened to user mode.
    const HAS_USER_ACCESS: bool;
}
