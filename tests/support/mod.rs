//! Checks that are generic over `Pmu`, and the cores to run them on.

#![allow(dead_code, unused_macros, reason = "each test program uses a part")]

pub mod conformance;
pub mod wide;

use proptest::test_runner::{Config, RngSeed, TestRunner};
use tickmark::mock::{Cpu, Model};
use tickmark::{Count, Error, Interrupts, Marks, armv6, armv7, mips, powerpc};

/// A model that lives as long as any hook or handler could.
pub type Mock<C> = &'static Cpu<'static, C>;

pub fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub fn mock<C: Model>() -> Mock<C> {
    leak(Cpu::new())
}

/// A core with its family's driver.
pub trait Driven: Model {
    type Pmu: Interrupts<Core = Self, Mask = Mock<Self>, Alarm: 'static> + 'static;

    fn try_open(cpu: Mock<Self>) -> Result<Self::Pmu, Error>;

    fn open() -> (Self::Pmu, Mock<Self>) {
        let cpu = mock();
        (Self::try_open(cpu).unwrap(), cpu)
    }
}

macro_rules! driven {
    ($family:ident, $prepare:expr, $($core:ident)*) => {$(
        impl Driven for $family::$core {
            type Pmu = $family::Monitor<Self, Mock<Self>>;

            fn try_open(cpu: Mock<Self>) -> Result<Self::Pmu, Error> {
                let prepare: fn(&mut Self::Pmu) = $prepare;
                let mut pmu = $family::Monitor::new(cpu)?;
                prepare(&mut pmu);
                Ok(pmu)
            }
        }
    )*};
}

driven!(armv6, |_| (), Arm1136 Arm1176 Arm11MpCore);
driven!(armv7, |_| (), Armv7 CortexA7 CortexA9 CortexA53);
driven!(mips, |_| (), Mips24k Mips34k Mips74k Mips1004k Mips32);
driven!(powerpc, |pmu| pmu.allow_interrupts(), Gekko Broadway Espresso);
// The type cannot know a plain 750's clock ratio, so its user states it.
driven!(
    powerpc,
    |pmu| {
        pmu.allow_interrupts();
        pmu.set_cycles_per_tick(12).unwrap();
    },
    Ppc750
);

/// Makes a test of `$check::<Core>()` for one core of each kind.
macro_rules! on_each_family {
    ($check:ident $(, $more:ident: $core:ty)*) => {
        on_cores!($check, arm1176: armv6::Arm1176, cortex_a7: armv7::CortexA7,
            cortex_a9: armv7::CortexA9, gekko: powerpc::Gekko, mips_74k: mips::Mips74k
            $(, $more: $core)*);
    };
}

/// Makes a test of `$check::<Core>()` for every core.
macro_rules! on_every_core {
    ($check:ident) => {
        on_each_family!($check, arm1136: armv6::Arm1136, arm11mpcore: armv6::Arm11MpCore,
            armv7_generic: armv7::Armv7, cortex_a53: armv7::CortexA53, ppc750: powerpc::Ppc750,
            broadway: powerpc::Broadway, espresso: powerpc::Espresso, mips_24k: mips::Mips24k,
            mips_34k: mips::Mips34k, mips_1004k: mips::Mips1004k, mips32: mips::Mips32);
    };
}

macro_rules! on_cores {
    ($check:ident, $($name:ident: $core:ty),*) => {
        mod $check {
            #[allow(unused_imports)]
            use tickmark::{armv6, armv7, mips, powerpc};
            $(#[test] fn $name() { super::$check::<$core>(); })*
        }
    };
}

/// A property test runner that tries the same cases every time.
pub fn runner(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(0x71C4),
        failure_persistence: None,
        ..Config::default()
    })
}

/// The value of a count that has no fault but those that its core always has.
#[track_caller]
pub fn sound(count: Count) -> u64 {
    let faults = count.marks() - Marks::APPROXIMATE - Marks::WRAP_UNKNOWN;
    assert!(faults.is_empty(), "{count:?}");
    count.value().unwrap()
}

/// Asserts that `call` fails with `error` and writes no register.
#[track_caller]
pub fn refused<C: Model, T>(cpu: &Cpu<C>, error: Error, call: impl FnOnce() -> Result<T, Error>) {
    let before = (cpu.snapshot(), cpu.writes());
    assert_eq!(call().err(), Some(error));
    assert_eq!((cpu.snapshot(), cpu.writes()), before);
    assert_eq!(cpu.trap(), None);
}
