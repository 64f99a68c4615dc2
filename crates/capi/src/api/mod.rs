//! The exported functions, in the header's order. Each checks its arguments, and passes them to
//! the library.

mod handle;

mod capture;
pub(crate) use capture::Capture;

mod counting;

mod regions;

mod names;

mod frames;

mod threads;

mod functions;

mod sampling;

mod reports;

mod stacks;
pub(crate) use stacks::CInterrupted;

#[cfg(platform = "host")]
mod mock;

pub(crate) use counting::tickmark_start;
pub(crate) use threads::Threads;
