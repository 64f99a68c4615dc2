//! Every cell that threads and interrupt handlers share, and the means to tell them apart.

#![allow(unsafe_code)]

#[cfg(feature = "profile")]
pub(crate) mod caller;
#[cfg(feature = "profile")]
mod cells;
mod fence;
mod shared;
#[cfg(feature = "profile")]
mod word;

#[cfg(feature = "profile")]
pub(crate) use cells::{Published, Volatile, set_word, word_of};
pub use fence::fence;
pub use shared::Shared;
#[cfg(feature = "profile")]
pub(crate) use word::Word;
