//! A type that stands for a family's cores must behave as each of them does.
//!
//! Beside the C library, these would have Cargo compile all of that first, for every core. In `tests/`
//! they would have it replace this program, while that runs the other checks.

#[path = "../../../capi/src/backend/any_core.rs"]
mod any_core;

use any_core::{AnyAarch64, AnyArm11, AnyArmv7, AnyCortexM, AnyMips, AnyRiscv};
use tickmark::capture::Link;
use tickmark::catalog::Parser;
use tickmark::measure::{SelfTest, Totals};
use tickmark::mock::{Cpu, Model};
use tickmark::profile::{Node, Profiler};
use tickmark::report::log::{Log, Program};
use tickmark::{Core, Error, Event, Pmu, aarch64, armv6, armv7, cortex_m, mips, region, riscv};

const LISTS: [&str; 8] = [
    "cycles,instructions",
    "branches,branch-misses",
    "instructions:u",
    "L1-dcache-load-misses,instructions",
    "LLC-load-misses,page-faults",
    "r3:counter=1,r7f:counter=0",
    "r3ff:counter=0",
    "instructions:counter=3",
];

/// All that a monitor says of each list of events.
fn transcript<P: Pmu, C: Model>(mut pmu: P, cpu: &Cpu<'_, C>) -> String {
    let (member, mut said) = (pmu.member(), Vec::new());
    let parser = Parser::<P::Core>::new(member);
    said.push(format!("{:?} {:?}", pmu.counters(), pmu.tick_rate()));
    said.push(SelfTest::run(&mut pmu).unwrap().to_string());
    let mut log = None::<Log<P::Core, _>>;
    Link::begin(&mut log, String::new(), Program::by_id(), member);
    said.push(log.take().unwrap().end().unwrap());
    Log::begin_in(&mut log, String::new(), None, member).unwrap();
    let mut log = log.unwrap();
    for list in LISTS {
        let plan = match parser.plan::<4>(list) {
            Ok(plan) => plan,
            Err(refusal) => {
                said.push(refusal.to_string());
                continue;
            }
        };
        let counts = pmu.measure(&plan, || cpu.spin(10));
        said.push(format!(
            "{:?}",
            counts.map(|((), counts)| counts.to_string())
        ));
        let mut totals = Totals::new(&plan);
        if totals.start(&mut pmu).is_err() {
            continue;
        }
        cpu.emit(Event::CYCLES, 5 << 30);
        cpu.spin(7);
        log.counts(list, &totals.stop(&mut pmu).unwrap()).unwrap();

        let mut nodes = Node::array::<4>();
        let profiler = Profiler::<_, 1>::new(&mut pmu, &mut nodes, plan.events()).unwrap();
        {
            region!(profiler, "work");
            cpu.spin(20);
        }
        profiler.frame().unwrap();
        log.profile(list, &profiler.profile().unwrap()).unwrap();
    }
    for line in log.end().unwrap().lines() {
        // Profilers are numbered across the whole process, and the last sum covers those numbers.
        let numbered = line.split_once(" tree=").or(line.split_once(" sum="));
        said.push(numbered.map_or(line, |(before, _)| before).to_owned());
    }
    said.join("\n")
}

macro_rules! members {
    ($($test:ident: $family:ident, $any:ident: $($core:ident),*;)*) => {$(
        #[test]
        fn $test() {
            let names = [$($family::$core::NAME),*];
            assert_eq!(names.len(), $any::MEMBERS.len());
            $(
                let member = names.iter().position(|name| *name == $family::$core::NAME).unwrap() as u8;
                let (own, shared) = (Cpu::<$family::$core>::new(), Cpu::<$family::$core>::new());
                let monitor = $family::Monitor::<$any, _>::new_as(&shared, member).unwrap();
                let expected = transcript(own.monitor().unwrap(), &own);
                assert!(expected.contains(&format!("begin core={}", $family::$core::NAME)));
                assert_eq!(transcript(monitor, &shared), expected);
                // The last two are never generic.
                let last = names.len() as u8 - 1;
                let other = if member == last { last - 1 } else { last };
                let refusal = $family::Monitor::<$any, _>::new_as(&shared, other).err();
                assert!(matches!(refusal, Some(Error::WrongCore(_))));
            )*
        }
    )*};
}

members! {
    any_arm11: armv6, AnyArm11: Arm1136, Arm1176, Arm11MpCore;
    any_armv7: armv7, AnyArmv7: Armv7, CortexA7, CortexA9, CortexA53;
    any_mips: mips, AnyMips: Mips32, Mips24k, Mips34k, Mips74k, Mips1004k;
    any_aarch64: aarch64, AnyAarch64: CortexA53, CortexA57, CortexA72, CortexA76;
    any_cortex_m: cortex_m, AnyCortexM: CortexM, CortexM3, CortexM4, CortexM7, CortexM33;
    any_riscv: riscv, AnyRiscv: RiscvHpm, Riscv, QemuVirt, Rp2350Riscv;
}

#[test]
fn only_an_arm1176_opens_to_user_mode() {
    let cpu = Cpu::<armv6::Arm1176>::new();
    let opens = |member| armv6::Monitor::<AnyArm11, _>::user_mode_as(&cpu, member).is_ok();
    assert_eq!([0, 1, 2].map(opens), [false, true, false]);
}

#[test]
fn a_changed_thread_filter_disturbs_a_multithreaded_member() {
    use mips::{Coprocessor, Pair, Register};

    let cpu = Cpu::<mips::Mips34k>::new();
    let mut pmu = mips::Monitor::<AnyMips, _>::new_as(&cpu, 2).unwrap();
    let mut totals = Totals::new(&Parser::new(2).plan::<1>("instructions").unwrap());
    totals.start(&mut pmu).unwrap();
    cpu.spin(100);
    let (cp0, control, other_vpe) = (pmu.coprocessor(), Register::PerfCtl(Pair::P0), 1 << 16);
    cp0.write(control, cp0.read(control) ^ other_vpe);
    cpu.spin(100);
    assert_eq!(totals.stop(&mut pmu).err(), Some(Error::Disturbed));
}
