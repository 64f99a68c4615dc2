//! In place of `native.rs` on another architecture, so that a program still compiles there.

use super::{Module, Monitor, System};
use crate::driver::ThisCore;
use crate::driver::foreign::{never_called, refusing};

/// The Vita's system, of which this build can have no value.
#[derive(Clone, Copy, Debug)]
pub struct Native(ThisCore);

impl System for Native {
    never_called! {
        fn pmuserenr() -> u32;
        fn reset(i32) -> i32;
        fn select_event(i32, u32, u8) -> i32;
        fn start(i32) -> i32;
        fn stop(i32) -> i32;
        fn get_counter_value(i32, u32, &mut u32) -> i32;
        fn set_counter_value(i32, u32, u32) -> i32;
        fn software_increment(u32) -> i32;
        fn time_base_value() -> u64;
        fn time_base_frequency() -> u32;
        fn spin(u32);
    }
}

/// The [`Monitor`] of a real Vita.
pub type NativeMonitor = Monitor<Native>;

impl Monitor<Native> {
    refusing! { fn native(Module); }
}
