//! Every cell that a thread shares with its interrupt handlers. None uses atomics.

#![allow(unsafe_code)]

mod cells;
mod gate;
mod shared;

pub(crate) use cells::{Published, Volatile, each_word};
pub(crate) use gate::{Gate, GateGuard};
pub use shared::Shared;
