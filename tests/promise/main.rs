//! The promise: whatever other code does, each result is an error, a mark or the truth.

#[path = "../support/mod.rs"]
mod support;

#[macro_use]
mod rig;

mod disturbance;
mod hardware;
mod oracle;
mod random;
