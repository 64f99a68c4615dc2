//! Plans, totals, passes, metrics and the self-test, on the mocks.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod mixing;
mod passes;
mod planner;
mod reports;
mod self_test;
mod totals;
mod wide;
