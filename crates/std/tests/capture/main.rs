//! A capture as a game uses it, judged by its log.

#![forbid(unsafe_code)]

mod counters;
#[cfg(feature = "tracing")]
mod layer;
mod links;
mod regions;
#[path = "../support/mod.rs"]
mod support;
mod threads;

use std::thread::{self, Builder};
use std::time::Duration;

const APPROXIMATE: u64 = tickmark::Marks::APPROXIMATE.bits() as u64;

/// Sleeps for longer than [`NAP`] nanoseconds, by any clock.
fn nap() {
    thread::sleep(Duration::from_millis(3));
}

const NAP: u64 = 2_500_000;

fn named(name: &str) -> Builder {
    Builder::new().name(name.into())
}

/// Runs `body` in a thread with this name, until that has quite ended.
fn in_thread(name: &str, body: impl FnOnce() + Send + 'static) {
    named(name).spawn(body).unwrap().join().unwrap();
}

fn call(name: &'static str) {
    tickmark::region!(name);
}
