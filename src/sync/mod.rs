//! Every cell that a thread shares with its interrupt handlers. None uses atomics.

#![allow(unsafe_code)]

mod cells;
mod fence;
mod gate;
mod lossy;
mod shared;

pub(crate) use cells::{Published, Volatile, each_word, set_word};
pub use fence::fence;
pub(crate) use gate::{Gate, GateGuard};
pub(crate) use lossy::LossyCount;
pub use shared::Shared;
