//! A model of the monitor of Arm's Cortex cores: ARMv7's in CP15, and PMUv3 in either state.
//!
//! AArch64's registers include all of ARMv7's, so the model goes by their names.

mod bits;
mod cores;
mod counting;
mod monitor;
mod registers;
