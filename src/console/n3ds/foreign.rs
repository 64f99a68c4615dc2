//! In place of `native.rs` on another architecture, so that a program still compiles there.

use super::{Monitor, System};
use crate::driver::ThisCore;
use crate::driver::foreign::{never_called, refusing};

/// The 3DS's system, of which this build can have no value.
#[derive(Clone, Copy, Debug)]
pub struct Native(ThisCore);

impl System for Native {
    never_called! {
        fn svc([u32; 4]) -> [u32; 3];
        fn spin(u32);
    }
}

/// The [`Monitor`] of a real 3DS.
pub type NativeMonitor = Monitor<Native>;

impl Monitor<Native> {
    refusing! { fn native(); }
}
