//! The monitor, the plan and the work that every counted operation uses.

#![no_std]

use core::hint::black_box;

use tickmark::{Event, Plan, Pmu, plan};

#[cfg(all(target_arch = "arm", not(target_feature = "v7")))]
pub type Monitor = tickmark::armv6::Monitor<tickmark::armv6::Arm1176>;
#[cfg(all(target_arch = "arm", target_feature = "v7"))]
pub type Monitor = tickmark::armv7::Monitor<tickmark::armv7::CortexA7>;
#[cfg(target_arch = "powerpc")]
pub type Monitor = tickmark::powerpc::Monitor<tickmark::powerpc::Gekko>;
#[cfg(target_arch = "mips")]
pub type Monitor = tickmark::mips::Monitor<tickmark::mips::Mips74k>;

pub type Core = <Monitor as Pmu>::Core;

pub const PLAN: Plan<Core, 3> = plan![
    Event::CYCLES,
    Event::INSTRUCTIONS,
    Event::L1_DCACHE_LOAD_MISSES
];

/// Stands for the firmware's own code.
#[inline(never)]
pub fn work() {
    black_box(());
}

/// Opens the monitor and hands it to `user`, whose code the compiler must keep apart.
#[inline(never)]
pub fn open_and(user: extern "C" fn(&mut Monitor)) {
    // SAFETY: this is never run.
    if let Ok(mut pmu) = unsafe { Monitor::native() } {
        black_box(user)(&mut pmu);
    }
}
