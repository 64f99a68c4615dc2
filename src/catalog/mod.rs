//! Event strings, and all the cores by name. It costs nothing unless used.

mod aliases;
mod error;
mod index;
mod modifiers;
mod syntax;
mod typed;

pub use error::{ParseError, ParseErrorKind};

/// The most bytes in an event string, be it one event or a list.
pub const MAX_LEN: usize = 256;
