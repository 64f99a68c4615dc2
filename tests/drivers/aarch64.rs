//! The AArch64 monitor's traps and controls.

use tickmark::aarch64::cortex_a72::*;
use tickmark::aarch64::{Aarch64, Coprocessor, CortexA72, CortexA76, Monitor, Register, regs};
use tickmark::measure::{SelfTest, Totals, Verdict};
use tickmark::mock::{Cpu, Fault, Mode, Quirk};
use tickmark::profile::{Node, Profiler};
use tickmark::tock_registers::interfaces::{Readable, Writeable};
use tickmark::{
    Alarm, Counter, CounterId, Counters, Error, Event, Interrupts, Marks, Modes, Plan, Pmu, plan,
    region,
};

use crate::support::conformance::{self, execute};
use crate::support::{Driven, Mock, Unwrapped, exact, mock, refused};

const FIRST: CounterId = CounterId::new(0);

fn pmuv3p5() -> Mock<Aarch64> {
    let cpu = mock();
    cpu.set_quirk(Quirk::WideCounters, true);
    cpu
}

#[test]
fn ten_billion_cycles_are_exact_beside_an_event_that_did_not_wrap() {
    let (mut pmu, cpu) = CortexA72::open();
    let plan = plan![CPU_CYCLES, INST_RETIRED];
    let counts = pmu.counted(&plan, || execute(cpu, 10_000_000_000, 4_000_000_000));
    assert_eq!(exact(counts), [10_000_000_000, 4_000_000_000]);

    let counts = pmu.counted(&plan, || execute(cpu, 10_000_000_000, 1 << 32));
    assert_eq!(counts.get(CPU_CYCLES).exact(), Some(10_000_000_000));
    assert_eq!(counts.get(INST_RETIRED).marks(), Marks::POSSIBLY_WRAPPED);
}

#[test]
fn event_counters_are_wide_from_pmuv3p5_at_every_level() {
    for mode in [Mode::Kernel, Mode::Hyp, Mode::User] {
        let cpu = pmuv3p5();
        cpu.set_user_access(true);
        cpu.set_mode(mode);
        let mut pmu = match mode {
            Mode::User => Monitor::<Aarch64, _>::user_mode(cpu),
            _ => Monitor::new(cpu),
        }
        .unwrap();
        assert_eq!(pmu.counter(FIRST).unwrap().width(), 64);
        conformance::check(&mut pmu, cpu);
    }
}

#[test]
fn the_self_test_finds_a_wide_counter_that_does_not_carry() {
    let (mut pmu, cpu) = CortexA72::open();
    cpu.set_fault(CounterId::CYCLES, Fault::WrapsAt(32));
    assert_eq!(SelfTest::run(&mut pmu).unwrap().verdict(), Verdict::Faulty);
}

#[test]
fn a_code_has_as_many_bits_as_the_version_gives() {
    let too_wide = Error::CodeTooWide {
        code: 0x4004,
        bits: 10,
    };
    assert_eq!(Event::<CortexA72>::raw(0x4004), Err(too_wide));
    assert!(Event::<CortexA76>::raw(0x4004).is_ok());

    let event = Event::<Aarch64>::raw(0x4004).unwrap();
    let plan = Plan::<_, 1>::new(&[event]).unwrap();
    for (is_v3p1, at_el0) in [(true, true), (true, false), (false, true), (false, false)] {
        let cpu = mock::<Aarch64>();
        cpu.set_quirk(Quirk::WideEventField, is_v3p1);
        cpu.set_user_access(true);
        let open = if at_el0 {
            Monitor::user_mode
        } else {
            Monitor::new
        };
        let mut pmu = open(cpu).unwrap();
        match is_v3p1 {
            true => assert_eq!(exact(pmu.counted(&plan, || cpu.emit(event, 9))), [9]),
            false => refused(cpu, too_wide, || pmu.measure(&plan, || unreachable!())),
        }
    }
}

#[test]
fn a_generic_core_learns_its_events_from_pmceid() {
    let (lacking, present) = (Event::<Aarch64>::BRANCHES, Event::L1_ICACHE_LOAD_MISSES);
    let own = Event::raw(0xC0).unwrap();
    let cpu = mock::<Aarch64>();
    cpu.silence(lacking);
    let mut pmu = Aarch64::try_open(cpu).unwrap();
    let events = [lacking, present, own];
    assert_eq!(
        events.map(|event| pmu.has_event(event)),
        [Some(false), Some(true), None]
    );

    let expected = [Marks::UNSUPPORTED, Marks::empty(), Marks::NOT_COUNTING];
    let plan = Plan::<_, 3>::new(&events).unwrap();
    let counts = pmu.counted(&plan, || cpu.spin(5));
    assert_eq!(events.map(|event| counts.get(event).marks()), expected);

    let mut totals = Totals::new(&plan);
    totals.start(&mut pmu).unwrap();
    let tally = totals.stop(&mut pmu).unwrap();
    assert_eq!(events.map(|event| tally.get(event).marks()), expected);

    let mut nodes = Node::array::<3>();
    let profiler = Profiler::new(pmu, &mut nodes, &events).unwrap();
    {
        region!(profiler, "idle");
    }
    let profile = profiler.profile().unwrap();
    let idle = profile.find(&["idle"]).unwrap();
    assert_eq!(events.map(|event| idle.cost(event).total.marks()), expected);
}

#[test]
fn kernel_mode_is_every_level_above_el0() {
    let (mut pmu, cpu) = CortexA72::open();
    let plan = plan![
        CPU_CYCLES.in_modes(Modes::USER),
        INST_RETIRED.in_modes(Modes::USER),
        INST_RETIRED.in_modes(Modes::KERNEL),
        INST_RETIRED,
    ];
    let counts = pmu.counted(&plan, || {
        for (mode, n) in [(Mode::User, 1), (Mode::Kernel, 10), (Mode::Hyp, 100)] {
            cpu.in_mode(mode, || execute(cpu, n, n));
        }
    });
    assert_eq!(exact(counts), [1, 1, 110, 111]);
}

#[test]
fn el0_needs_its_access_opened_and_has_no_interrupts() {
    let (mut kernel, cpu) = CortexA72::open();
    cpu.in_mode(Mode::User, || {
        refused(cpu, Error::AccessClosed, || {
            Monitor::<CortexA72, _>::user_mode(cpu)
        });
        refused(cpu, Error::Unprivileged, || CortexA72::try_open(cpu));
    });
    kernel.set_user_access(true).unwrap();
    cpu.set_mode(Mode::User);
    cpu.set_quirk(Quirk::UserModeLooksPrivileged, true);
    let mut pmu = Monitor::<CortexA72, _>::user_mode(cpu).unwrap();
    conformance::check(&mut pmu, cpu);
    refused(cpu, Error::Unprivileged, || pmu.alarm(FIRST, 100));
    refused(cpu, Error::Unprivileged, || pmu.set_user_access(false));
    refused(cpu, Error::Unprivileged, || pmu.open_to_el1());
}

#[test]
fn el2_hands_every_counter_down() {
    let cpu = mock::<CortexA72>();
    cpu.set_mode(Mode::Hyp);
    let as_reset = regs::MDCR_EL2::HPMN.val(2) + regs::MDCR_EL2::TPM::SET;
    regs::MdcrEl2(cpu).write(as_reset + regs::MDCR_EL2::HPMD::SET);
    let mut pmu = CortexA72::try_open(cpu).unwrap();
    assert_eq!(
        pmu.caveats().dead(),
        Counters::first(6) - Counters::first(2)
    );
    pmu.open_to_el1().unwrap();
    assert!(pmu.caveats().dead().is_empty());
    assert!(regs::MdcrEl2(cpu).is_set(regs::MDCR_EL2::HPMD));

    cpu.set_mode(Mode::Kernel);
    let mut pmu = CortexA72::try_open(cpu).unwrap();
    conformance::check(&mut pmu, cpu);
    refused(cpu, Error::Unprivileged, || pmu.open_to_el1());
}

#[test]
fn no_counter_that_a_hypervisor_hides_is_touched() {
    for found in [0, 2] {
        let cpu = mock::<Aarch64>();
        cpu.set_counters(found);
        cpu.set_user_access(true);
        for open in [Monitor::<Aarch64, _>::new, Monitor::user_mode] {
            let mut pmu = open(cpu).unwrap();
            assert_eq!(pmu.counters(), Counters::first(found) | Counters::CYCLES);
            assert_eq!(
                exact(pmu.counted(&plan![Event::CYCLES], || cpu.spin(5))),
                [15]
            );
            let state = pmu.save().unwrap();
            pmu.restore(&state).unwrap();
            assert_eq!((pmu.read::<0>(), cpu.trap()), (0, None));
        }
    }
    let cpu = mock::<CortexA72>();
    cpu.set_counters(2);
    let error = Error::TooFewCounters {
        expected: 6,
        found: 2,
    };
    refused(cpu, error, || CortexA72::try_open(cpu));
}

#[test]
fn a_read_is_one_access_and_has_the_whole_counter() {
    let (mut pmu, cpu) = CortexA72::open();
    let plan = plan![CPU_CYCLES, SW_INCR];
    let running = pmu.start(&plan).unwrap();
    cpu.emit(CPU_CYCLES, 5 << 32);
    running.software_increment(Counters::C0).unwrap();
    let error = Error::CannotCount(CounterId::CYCLES);
    refused(cpu, error, || running.software_increment(Counters::CYCLES));
    cpu.clear_log();
    assert_eq!((running.read_cycles(), running.read::<0>()), (5 << 32, 1));
    assert_eq!(cpu.log().count(), 2);
}

#[test]
fn an_event_counters_alarm_rings_at_either_width() {
    for cpu in [mock::<Aarch64>(), pmuv3p5()] {
        let mut pmu = Aarch64::try_open(cpu).unwrap();
        pmu.choose(&plan![Event::INSTRUCTIONS]);
        let alarm = pmu.alarm(FIRST, 100).unwrap();
        pmu.resume().unwrap();
        for _ in 0..3 {
            execute(cpu, 0, 99);
            assert!(!cpu.interrupt_pending());
            execute(cpu, 0, 1);
            assert!(cpu.interrupt_pending() && alarm.service());
        }
        assert_eq!(cpu.trap(), None);
    }
}

#[test]
fn code_for_armv7_that_clears_lc_is_noticed() {
    let (mut pmu, cpu) = CortexA72::open();
    let plan = plan![CPU_CYCLES];
    let counts = pmu.counted(&plan, || {
        // With the divider, which LC had made idle.
        Coprocessor::write(cpu, Register::Pmcr, 0b1001);
        Cpu::spin(cpu, 1000);
    });
    assert!(counts.get(CPU_CYCLES).marks().contains(Marks::DISTURBED));
}
