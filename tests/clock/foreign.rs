//! A console's monitor in a build for a PC.

#![cfg(not(any(target_arch = "arm", target_arch = "powerpc", target_arch = "mips")))]

use tickmark::console::{n3ds, vita, wiiu};
use tickmark::profile::StaticProfiler;
use tickmark::{Error, armv6, armv7, mips, powerpc, region};

/// A program with a static profiler of this monitor compiles and runs, and the monitor is refused.
macro_rules! check {
    ($monitor:ty $(, $argument:expr)?) => {{
        static ON: StaticProfiler<$monitor, 4> = StaticProfiler::new();
        static OFF: StaticProfiler<$monitor, 4, false> = StaticProfiler::new();
        region!(ON, "ignored");
        region!(OFF, "no code");
        assert_eq!((ON.frame(), OFF.frame()), (Err(Error::NotInstalled), Ok(())));
        let refusal = unsafe { <$monitor>::native($($argument)?) }.err();
        assert_eq!(refusal, Some(Error::OtherArchitecture));
    }};
}

#[test]
fn every_monitor_can_be_named_and_none_opened() {
    check!(armv6::Monitor<armv6::Arm1176>);
    check!(armv7::Monitor<armv7::CortexA7>);
    check!(powerpc::Monitor<powerpc::Gekko>);
    check!(mips::Monitor<mips::Mips74k>);
    check!(n3ds::NativeMonitor);
    check!(vita::NativeMonitor, vita::Module::started(1, 0).unwrap());
    check!(wiiu::NativeMonitor);
    #[cfg(not(target_arch = "aarch64"))]
    check!(tickmark::aarch64::Monitor<tickmark::aarch64::CortexA72>);
}
