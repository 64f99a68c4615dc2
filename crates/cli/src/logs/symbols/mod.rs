//! Turns sampled addresses into functions, lines and callers.

mod aarch64;
mod args;
mod cfi;
mod derived;
mod discarded;
mod elf;
mod files;
pub mod folded;
mod frame;
mod functions;
mod identity;
mod loader;
mod lookup;
mod machine;
mod namesakes;
mod program;
mod row;
mod sections;
mod start_up;
mod traces;
mod unwind;

pub use self::args::{Args, parse_offset};
pub use self::frame::Frame;
pub use self::program::Program;
pub use self::traces::{CUT_SHORT, Symbols, Trace};
