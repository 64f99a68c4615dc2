//! Every cell that threads and interrupt handlers share, and the means to tell them apart.

#![allow(unsafe_code)]

pub(crate) mod caller;
mod cells;
mod fence;
mod shared;
mod word;

pub(crate) use cells::{Published, Volatile, set_word, word_of};
pub use fence::fence;
pub use shared::Shared;
pub(crate) use word::Word;
