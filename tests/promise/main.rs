//! The promise: whatever other code does, each result is an error, a mark or the truth.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

#[macro_use]
mod rig;

mod disturbance;
mod hardware;
mod host;
mod judge;
mod oracle;
mod random;
mod random_profiles;
mod truth;
