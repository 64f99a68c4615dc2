//! In place of `native.rs` on another architecture, so that a program still compiles there.

use super::{Monitor, System};
use crate::driver::foreign::{never_called, refusing};
use crate::powerpc;

/// The Wii U's system, of which this build can have no value.
#[derive(Clone, Copy, Debug)]
pub struct Native(powerpc::Native);

impl System for Native {
    type Core = powerpc::Native;

    fn core(self) -> powerpc::Native {
        self.0
    }

    never_called! {
        fn set_performance_monitor([u32; 7]);
    }
}

/// The [`Monitor`] of a real Wii U.
pub type NativeMonitor = Monitor<Native>;

impl Monitor<Native> {
    refusing! { fn native(); }
}
