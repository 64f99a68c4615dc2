//! A Cortex-R5 with RAM at address 0, and no device.

use core::arch::global_asm;

use tickmark::armv7;

pub use super::semihosting::{exit, write};

pub const CLOCK_HZ: u32 = 1_000_000_000;
pub type Monitor = armv7::Monitor<armv7::CortexR5>;

// The core has no VBAR, so its vectors are the first words of the image.
global_asm!(
    ".pushsection .text.reset, \"ax\"",
    "b _start",
    ".rept 7",
    "b board_vectors",
    ".endr",
    ".popsection",
);

pub unsafe fn init() {}
