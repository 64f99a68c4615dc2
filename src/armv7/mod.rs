//! ARMv7: the CP15 c9 monitor of the Cortex-A7 (Pi 2), A9 (Vita) and A53 (32-bit Pi 3).

mod cores;
mod seam;

pub use cores::*;
pub use seam::{Coprocessor, Register};

/// A core with the ARMv7 monitor. Its [`LAYOUT`](crate::Core::LAYOUT) says the rest.
pub trait Armv7Core: crate::Core {}
