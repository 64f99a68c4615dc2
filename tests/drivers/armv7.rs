//! The ARMv7 monitor's traps and controls.

use tickmark::armv7::cortex_a7::*;
use tickmark::armv7::{
    Armv7, CortexA7, CortexA9, CortexA17, CortexR4, CortexR5, Monitor, Register, cortex_a9,
    cortex_r5, regs,
};
use tickmark::mock::{Cpu, Mode};
use tickmark::{
    Alarm, CounterId, Counters, Error, Event, Interrupts, Marks, Modes, Plan, Pmu, plan,
};

use crate::support::conformance::{self, execute};
use crate::support::{Driven, Unwrapped, exact, leak, mock, refused};

#[test]
fn n_counts_the_event_counters_alone() {
    assert_eq!(
        CortexA7::open().0.counters(),
        Counters::first(4) | Counters::CYCLES
    );
    let cpu = mock::<CortexA7>();
    cpu.set_counters(3);
    let error = Error::TooFewCounters {
        expected: 4,
        found: 3,
    };
    refused(cpu, error, || CortexA7::try_open(cpu));
    cpu.set_counters(0);
    refused(cpu, Error::NoCounters, || CortexA7::try_open(cpu));
}

#[test]
fn a_generic_core_has_the_counters_that_it_shows() {
    let cpu = mock::<Armv7>();
    cpu.set_counters(2);
    let mut pmu = Armv7::try_open(cpu).unwrap();
    assert_eq!(pmu.counters(), Counters::first(2) | Counters::CYCLES);
    let plan = plan![
        Event::INSTRUCTIONS,
        Event::BRANCH_MISSES,
        Event::L1_ICACHE_LOAD_MISSES
    ];
    let error = Error::NoSuchCounter(CounterId::new(2));
    refused(cpu, error, || pmu.measure(&plan, || unreachable!()));
    refused(cpu, error, || pmu.start(&plan).map(drop));
    refused(cpu, error, || pmu.select(plan.selection()));
    conformance::check(&mut pmu, cpu);
}

#[test]
fn a_generic_driver_leaves_an_a9s_missing_filters_alone() {
    let cpu = mock::<CortexA9>();
    let plan = plan![Event::CYCLES];
    let mut pmu = Monitor::<Armv7, _>::new(cpu).unwrap();
    let counts = pmu.counted(&plan, || cpu.spin(5));
    assert_eq!(counts.get(Event::CYCLES).exact(), Some(15));
    assert_eq!(cpu.trap(), None);
}

on_cores!(counts_in_hyp_mode, cortex_a7: armv7::CortexA7, cortex_a53: armv7::CortexA53, generic: armv7::Armv7);
fn counts_in_hyp_mode<C: Driven>() {
    let cpu = mock::<C>();
    cpu.set_mode(Mode::Hyp);
    let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
    let counts = C::try_open(cpu).unwrap().counted(&plan, || cpu.spin(5));
    assert!(
        counts.iter().all(|(_, count)| count.value() == Some(15)),
        "{counts}"
    );
}

#[test]
fn a_generic_driver_counts_in_hyp_mode_on_an_a12_and_an_a17() {
    for id in [0x410F_C0D1, 0x410F_C0E1] {
        let cpu = mock::<CortexA17>();
        cpu.set_id(id);
        cpu.set_mode(Mode::Hyp);
        let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
        let mut pmu = Monitor::<Armv7, _>::new(cpu).unwrap();
        assert_eq!(exact(pmu.counted(&plan, || cpu.spin(5))), [15, 15]);
    }
}

#[test]
fn a_cortex_r_gets_back_the_flags_of_counters_that_cannot_count_cycles() {
    let (mut pmu, cpu) = CortexR4::open();
    let plan = plan![Event::CYCLES, Event::BRANCH_MISSES, Event::BRANCHES];
    pmu.choose(&plan);
    pmu.resume().unwrap();
    (plan.events().iter()).for_each(|event| cpu.emit(*event, (1 << 32) + 7));
    let before = cpu.snapshot();
    let state = pmu.save().unwrap();
    pmu.counted(&plan![Event::INSTRUCTIONS], || cpu.spin(5));
    pmu.restore(&state).unwrap();
    assert_eq!(pmu.overflowed(), Ok(plan.selection().counters()));
    assert_eq!((cpu.snapshot(), cpu.trap()), (before, None));
}

#[test]
fn an_r5s_event_counters_take_cycles_only_by_its_own_code() {
    let (mut pmu, cpu) = CortexR5::open();
    let first = CounterId::new(0);
    let refusal = Event::<CortexR5>::CYCLES.on(first);
    assert_eq!(refusal, Err(Error::CannotCount(first)));

    let raw = Event::raw(0x11).unwrap();
    let plan = Plan::<_, 3>::new(&[Event::CYCLES, cortex_r5::CYCLE_COUNT, raw]).unwrap();
    let counts = pmu.counted(&plan, || cpu.spin(5));
    let values = counts.iter().map(|(_, count)| count.value());
    assert!(values.eq([Some(15), Some(15), None]), "{counts}");
}

#[test]
fn each_counter_has_its_own_filter() {
    let (mut pmu, cpu) = CortexA7::open();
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
    assert_eq!(counts.get(CPU_CYCLES).marks(), Marks::NOT_SCHEDULED);
}

#[test]
fn a_handler_puts_the_selection_back() {
    let (mut pmu, cpu) = CortexA7::open();
    pmu.choose(&plan![INST_RETIRED, L1D_CACHE]);
    let alarm = pmu.alarm(CounterId::new(1), 1).unwrap();
    pmu.resume().unwrap();
    cpu.emit(INST_RETIRED, 42);
    cpu.set_hook(leak(move |cpu: &Cpu<CortexA7>| {
        cpu.emit(L1D_CACHE, 1);
        assert!(cpu.interrupt(|| alarm.service()));
    }));
    assert_eq!(pmu.read::<0>(), 42);

    cpu.clear_hook();
    pmu.as_handler(|pmu| pmu.read::<3>());
    assert_eq!((cpu.inspect(Register::Pmselr), cpu.trap()), (0, None));
}

#[test]
fn an_a9_wrap_without_a_flag_is_still_marked() {
    use cortex_a9::{DCACHE_MISS, DCACHE_STALL, INST_RENAME};
    let (mut pmu, cpu) = CortexA9::open();
    let plan = plan![INST_RENAME, DCACHE_STALL, DCACHE_MISS];
    let counts = pmu.counted(&plan, || {
        execute(cpu, 3 << 30, 5 << 30);
        cpu.emit(DCACHE_MISS, 3 << 30);
    });
    assert!(pmu.overflowed().unwrap().is_empty());
    let marks = counts.get(INST_RENAME).marks();
    assert_eq!(marks, Marks::APPROXIMATE | Marks::POSSIBLY_WRAPPED);
    // Neither had the time: one adds 1 a cycle, and the other shows too much already.
    assert_eq!(counts.get(DCACHE_STALL).exact(), Some(0));
    assert_eq!(counts.get(DCACHE_MISS).exact(), Some(3 << 30));

    let mut pmu = pmu.tunable();
    pmu.set_divider(true);
    let counts = pmu.counted(&plan, || execute(cpu, 3 << 30, 5 << 30));
    let marks = counts.get(INST_RENAME).marks();
    assert!(marks.contains(Marks::POSSIBLY_WRAPPED));
}

#[test]
fn user_mode_needs_access_and_has_no_interrupts() {
    let (mut kernel, cpu) = CortexA7::open();
    let open = || Monitor::<CortexA7, _>::user_mode(cpu);
    kernel.set_user_access(false).unwrap();
    cpu.in_mode(Mode::User, || refused(cpu, Error::AccessClosed, open));
    kernel.set_user_access(true).unwrap();

    cpu.set_mode(Mode::User);
    refused(cpu, Error::Unprivileged, || CortexA7::try_open(cpu));
    let mut pmu = open().unwrap();
    refused(cpu, Error::Unprivileged, || {
        pmu.enable_interrupt(CounterId::CYCLES)
    });
    refused(cpu, Error::Unprivileged, || {
        pmu.alarm(CounterId::CYCLES, 10)
    });
    refused(cpu, Error::Unprivileged, || pmu.set_user_access(false));
    conformance::check(&mut pmu, cpu);
}

#[test]
fn software_increments_reach_the_named_counters() {
    let (mut pmu, cpu) = CortexA7::open();
    let events = [0, 1].map(|number| SW_INCR.on(CounterId::new(number)).unwrap());
    let plan = Plan::<_, 2>::new(&events).unwrap();
    let running = pmu.start(&plan).unwrap();
    running.software_increment(Counters::C1).unwrap();
    assert_eq!([running.read::<0>(), running.read::<1>()], [0, 1]);
    refused(cpu, Error::CannotCount(CounterId::CYCLES), || {
        running.software_increment(Counters::CYCLES)
    });
    refused(cpu, Error::NoSuchCounter(CounterId::new(4)), || {
        running.software_increment(Counters::C4)
    });
}

#[test]
fn controls_reach_pmcr_and_outlast_a_window() {
    let (pmu, cpu) = CortexA7::open();
    let mut pmu = pmu.tunable();
    let controls = || cpu.inspect(Register::Pmcr) & 0x79;
    pmu.resume().unwrap();
    pmu.set_export(true);
    assert_eq!(controls(), 0x11);
    pmu.set_stop_where_prohibited(true);
    pmu.set_divider(true);
    pmu.set_export(false);
    assert_eq!(controls(), 0x29);

    let plan = plan![CPU_CYCLES];
    let counts = pmu.counted(&plan, || cpu.emit(CPU_CYCLES, 640));
    assert_eq!((pmu.read_cycles(), controls()), (10, 0x28));
    assert_eq!(counts.get(CPU_CYCLES).to_string(), "640 (approximate)");

    let state = pmu.save().unwrap();
    let mut plain = CortexA7::try_open(cpu).unwrap();
    refused(cpu, Error::ConflictingControls, || plain.restore(&state));
    let mut other = plain.tunable();
    other.restore(&state).unwrap();
    other.resume().unwrap();
    assert_eq!((controls(), cpu.trap()), (0x29, None));
}

#[test]
fn a_generic_core_may_be_anyones() {
    let cpu = mock::<Armv7>();
    // A Krait's part number is below any Cortex's.
    cpu.set_id(0x511F_06F0);
    assert!(Armv7::try_open(cpu).is_ok());
}

#[test]
fn a_flagged_counter_that_was_disabled_is_restored_so() {
    let (mut pmu, cpu) = CortexA7::open();
    pmu.choose(&plan![INST_RETIRED]);
    pmu.resume().unwrap();
    cpu.emit(INST_RETIRED, 1 << 32);
    regs::Pmcntenclr(pmu.coprocessor()).write(regs::PER_COUNTER::P.val(1));
    let before = cpu.snapshot();
    let state = pmu.save().unwrap();
    pmu.restore(&state).unwrap();
    assert_eq!(cpu.snapshot(), before);
}
