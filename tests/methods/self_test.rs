//! The self-test.

use std::cell::Cell;

use tickmark::armv6::{Arm1176, Coprocessor, Register};
use tickmark::measure::{Finding, SelfTest, Verdict};
use tickmark::mips::Mips74k;
use tickmark::mock::{Access, Cpu, Fault, Quirk};
use tickmark::powerpc::Gekko;
use tickmark::{CounterId, Error, Event, Interrupts, Plan, Pmu, Preset, plan};

use crate::support::conformance::execute;
use crate::support::{Driven, leak};

on_each_family!(tells_faults_apart_counter_by_counter, cortex_r4: armv7::CortexR4);
fn tells_faults_apart_counter_by_counter<C: Driven>() {
    let broken = CounterId::new(1);
    for (fault, finding, verdict) in [
        (Fault::Stuck, Finding::Dead, Verdict::PartlyWorking),
        (Fault::Constant(0), Finding::Dead, Verdict::PartlyWorking),
        (
            Fault::Constant(5000),
            Finding::Constant,
            Verdict::PartlyWorking,
        ),
        (Fault::Junk, Finding::Junk, Verdict::Faulty),
        (Fault::Saturates(3500), Finding::Junk, Verdict::Faulty),
        (
            Fault::Saturates(u32::MAX),
            Finding::BadWrap,
            Verdict::Faulty,
        ),
        (Fault::WrapsAt(31), Finding::BadWrap, Verdict::Faulty),
    ] {
        let (mut pmu, cpu) = C::open();
        cpu.set_fault(broken, fault);
        let report = SelfTest::run(&mut pmu).unwrap();
        let expected = pmu.counters().ids().map(|id| {
            (
                id,
                if id == broken {
                    finding
                } else {
                    Finding::Working
                },
            )
        });
        assert!(report.counters().eq(expected), "{fault:?}\n{report}");
        assert_eq!(report.verdict(), verdict);
    }
    for quirk in [Quirk::Dead, Quirk::ReadsZero] {
        let (mut pmu, cpu) = C::open();
        cpu.set_quirk(quirk, true);
        assert!(
            SelfTest::run(&mut pmu)
                .unwrap()
                .to_string()
                .ends_with("\ncounters: not counting")
        );
    }
}

on_each_family!(leaves_the_monitor_as_it_was);
fn leaves_the_monitor_as_it_was<C: Driven>() {
    for running in [false, true] {
        let (mut pmu, cpu) = C::open();
        let plan: Plan<C, 2> = plan![Event::CYCLES, Event::INSTRUCTIONS];
        pmu.select(plan.selection()).unwrap();
        pmu.enable_interrupt(plan.counter_of(Event::INSTRUCTIONS).unwrap())
            .unwrap();
        pmu.resume().unwrap();
        execute(cpu, (3 << 31) + 5, 77);
        if !running {
            pmu.stop().unwrap();
        }
        let before = cpu.snapshot();
        assert_eq!(SelfTest::run(&mut pmu).unwrap().verdict(), Verdict::Working);
        assert_eq!((cpu.snapshot(), cpu.trap()), (before, None));
    }
}

#[test]
fn a_dead_event_is_reported_but_the_counters_work() {
    let (mut pmu, cpu) = Gekko::open();
    cpu.silence(Event::INSTRUCTIONS);
    let report = SelfTest::run(&mut pmu).unwrap();
    assert!(report.events().eq([
        (Preset::Instructions, Finding::Dead),
        (Preset::LoadsAndStores, Finding::Working)
    ]));
    assert_eq!(report.verdict(), Verdict::Working);
}

#[test]
fn the_report_has_what_confirms_a_board() {
    let text = SelfTest::run(&mut Arm1176::open().0).unwrap().to_string();
    assert_eq!(
        text.split_once(" self-test, ").unwrap().1,
        "core arm1176
loop: 1,000 and 3,000 turns of a load, a subtraction and a branch
counter 0: working (3,000 and 9,000 cycles; wrap flagged)
counter 1: working (3,000 and 9,000 cycles; wrap flagged)
cycle counter: working (3,000 and 9,000 cycles; wrap flagged)
event instructions: working (3,000 and 9,000 instructions)
counters: working"
    );
    let absent = SelfTest::absent::<Mips74k>(Error::NoCounters).to_string();
    assert!(absent.ends_with("mips_74k\nthis core has no performance counters\ncounters: absent"));
}

#[test]
fn a_stop_that_lands_late_is_no_fault() {
    let (mut pmu, cpu) = Arm1176::open();
    // The first read after a stop still finds the cycle counter two short of where it ends.
    let late = |cpu: &Cpu<'_, Arm1176>| {
        let mut latest = cpu.log().rev();
        let has_read = matches!(latest.next(), Some(Access::Read(register, _)) if register == Register::Ccnt.into());
        let has_stopped = matches!(latest.next(), Some(Access::Write(register, word)) if register == Register::Pmcr.into() && word & 1 == 0);
        if has_read && has_stopped {
            cpu.write(Register::Ccnt, cpu.value(CounterId::CYCLES).wrapping_add(2));
        }
    };
    cpu.set_hook(leak(late));
    let report = SelfTest::run(&mut pmu).unwrap();
    assert!(
        report
            .to_string()
            .contains("cycle counter: working (3,002 and 9,002"),
        "{report}"
    );
    assert_eq!(report.verdict(), Verdict::Working);
}

on_each_family!(slow_and_uneven_accesses_are_no_fault);
fn slow_and_uneven_accesses_are_no_fault<C: Driven>() {
    let (mut pmu, cpu) = C::open();
    let accesses = leak(Cell::new(0u32));
    cpu.set_hook(leak(|cpu: &Cpu<'_, C>| {
        let jitter = accesses
            .replace(accesses.get() + 1)
            .wrapping_mul(0x9E37_79B9)
            >> 17;
        cpu.set_access_cost(20_000 + jitter, 20_000 + jitter);
    }));
    let report = SelfTest::run(&mut pmu).unwrap();
    assert!(
        report
            .events()
            .all(|(_, finding)| finding == Finding::Working),
        "{report}"
    );
    assert_eq!(report.verdict(), Verdict::Working, "{report}");
    assert!(!report.to_string().contains("loop: 1,000 and"), "{report}");
}
