//! The 750 family's traps and controls.

use tickmark::driver::Driver;
use tickmark::mock::{Access, Mode, Quirk};
use tickmark::powerpc::gekko::*;
use tickmark::powerpc::{
    Broadway, Espresso, Gekko, MarkFilter, Mirrors, Monitor, Ppc750, Register, TimeBaseBit,
};
use tickmark::{Counter, CounterId, Error, Event, Interrupts, Marks, Modes, Plan, Pmu, plan};

use crate::support::{Driven, Unwrapped, mock, refused};

const PMC: [CounterId; 4] = [
    CounterId::new(0),
    CounterId::new(1),
    CounterId::new(2),
    CounterId::new(3),
];
const ALL: Plan<Gekko, 4> = plan![CPU_CYCLES, LOADS_AND_STORES, L1_DCACHE_MISSES, L2_CASTOUTS];

fn accepts<C: Driven>(pvr: u32) -> bool {
    let cpu = mock::<C>();
    cpu.set_id(pvr);
    C::try_open(cpu).is_ok()
}

#[test]
fn a_successor_is_accepted_and_a_forerunner_is_not() {
    for (pvr, generation) in [
        (0x0008_0202, 0),
        (0x7000_0203, 0),
        (0x7002_0102, 0),
        (0x0008_3214, 1),
        (0x0008_3410, 1),
        (0x0008_7102, 2),
        (0x7001_0201, 3),
    ] {
        let found = [
            accepts::<Ppc750>(pvr),
            accepts::<Gekko>(pvr),
            accepts::<Broadway>(pvr),
            accepts::<Espresso>(pvr),
        ];
        assert_eq!(found, [0, 1, 2, 3].map(|own| own <= generation), "{pvr:#x}");
    }
}

#[test]
fn arming_goes_in_the_manuals_order() {
    let (mut pmu, cpu) = Gekko::open();
    cpu.clear_log();
    drop(pmu.start(&ALL).unwrap());
    let writes = cpu
        .log()
        .filter(|access| matches!(access, Access::Write(..)));
    use Register::*;
    let expected = [
        (Mmcr0, 1 << 31),
        (Mmcr1, 0),
        (Pmc1, 0),
        (Pmc2, 0),
        (Pmc3, 0),
        (Pmc4, 0),
        (Mmcr1, 0x2940_0000),
        (Mmcr0, 0x4B),
    ];
    assert!(writes.eq(expected.map(|(register, word)| Access::Write(register.into(), word))));
}

#[test]
fn a_stop_holds_all_four_where_dis_is_ignored() {
    let cpu = mock::<Gekko>();
    cpu.set_quirk(Quirk::IgnoresDis, true);
    let mut pmu = Gekko::try_open(cpu).unwrap();
    let emit = || {
        ALL.events()
            .iter()
            .zip(1..)
            .for_each(|(event, n)| cpu.emit(*event, n))
    };
    pmu.counted(&ALL, emit);
    emit();
    assert_eq!([pmu.read::<0>(), pmu.read::<1>()], [1, 2]);
    assert_eq!([pmu.read::<2>(), pmu.read::<3>()], [3, 4]);
    let mirrors = Mirrors::new(cpu);
    assert_eq!([mirrors.read::<0>(), mirrors.read::<1>()], [1, 2]);
    assert_eq!([mirrors.read::<2>(), mirrors.read::<3>()], [3, 4]);
    crate::support::conformance::check(&mut pmu, cpu);
}

#[test]
fn the_time_base_tells_which_counters_had_time_to_wrap() {
    let (mut pmu, cpu) = Gekko::open();
    cpu.set_clock(0xFFFF_FFF0);
    let counts = pmu.counted(&ALL, || cpu.emit(CPU_CYCLES, 3 << 30));
    assert_eq!(counts.get(CPU_CYCLES).exact(), Some(3 << 30));
    let marks = counts.get(LOADS_AND_STORES).marks();
    assert_eq!(marks, Marks::POSSIBLY_WRAPPED);

    refused(cpu, Error::OutOfRange, || pmu.set_cycles_per_tick(0));
    pmu.set_cycles_per_tick(80).unwrap();
    let counts = pmu.counted(&ALL, || cpu.emit(CPU_CYCLES, 3 << 30));
    assert_eq!(counts.get(CPU_CYCLES).marks(), Marks::POSSIBLY_WRAPPED);
}

#[test]
fn a_wii_program_on_espresso_allows_for_its_faster_core() {
    let cpu = mock::<Espresso>();
    let plan = plan![Event::CYCLES];
    let mut pmu = Monitor::<Broadway, _>::new(cpu).unwrap();
    let counts = pmu.counted(&plan, || cpu.emit(Event::CYCLES, (1 << 32) + 5));
    assert_eq!(counts.get(Event::CYCLES).marks(), Marks::POSSIBLY_WRAPPED);
}

#[test]
fn a_carry_while_reading_the_time_base_does_no_harm() {
    let (pmu, cpu) = Gekko::open();
    cpu.set_hook(&|cpu| cpu.emit(CPU_CYCLES, 12));
    for start in 0xFFFF_FFF8..0x1_0000_0002 {
        cpu.set_clock(start);
        assert!(
            (start + 1..=start + 3).contains(&pmu.time_base()),
            "{start:#x}"
        );
    }
}

#[test]
fn one_filter_serves_all_counters() {
    let (mut pmu, cpu) = Gekko::open();
    for (modes, expected) in [(Modes::USER, 1), (Modes::KERNEL, 10), (Modes::DEFAULT, 11)] {
        let event = L2_CASTOUTS.in_modes(modes);
        let work = || {
            cpu.in_mode(Mode::User, || cpu.emit(event, 1));
            cpu.emit(event, 10);
        };
        let plan = Plan::<_, 1>::new(&[event]).unwrap();
        assert_eq!(pmu.counted(&plan, work).get(event).exact(), Some(expected));

        pmu.choose(&plan![L2_CASTOUTS]);
        pmu.counter(PMC[3]).unwrap().select(event).unwrap();
        pmu.resume().unwrap();
        work();
        assert_eq!(u64::from(pmu.read::<3>()), expected);
    }
    let mut first = pmu.counter(PMC[0]).unwrap();
    refused(cpu, Error::MixedModes, || {
        first.select(CPU_CYCLES.in_modes(Modes::USER))
    });
}

#[test]
fn the_interrupt_is_a_separate_step() {
    let cpu = mock::<Gekko>();
    let mut pmu = Monitor::<Gekko, _>::new(cpu).unwrap();
    refused(cpu, Error::InterruptErratum, || {
        pmu.enable_interrupt(PMC[0])
    });
    refused(cpu, Error::InterruptErratum, || pmu.alarm(PMC[0], 10));
    refused(cpu, Error::InterruptErratum, || {
        pmu.set_time_base_interrupt(true)
    });
    pmu.set_time_base_interrupt(false).unwrap();

    pmu.allow_interrupts();
    pmu.set_time_base_interrupt(true).unwrap();
    assert_eq!(cpu.inspect(Register::Mmcr0), 0x8440_0000);
}

#[test]
fn a_stale_top_bit_in_an_idle_counter_does_not_interrupt() {
    let (mut pmu, cpu) = Gekko::open();
    pmu.choose(&plan![LOADS_AND_STORES, L2_CASTOUTS]);
    pmu.counter(PMC[2]).unwrap().write(1 << 31).unwrap();
    pmu.counter(PMC[3]).unwrap().write(77).unwrap();
    cpu.set_handler(&|_| panic!("the idle counter interrupted"));
    pmu.enable_interrupt(PMC[1]).unwrap();
    pmu.resume().unwrap();
    cpu.emit(LOADS_AND_STORES, 1);
    assert_eq!([pmu.read::<2>(), pmu.read::<3>()], [0, 77]);
}

#[test]
fn three_counters_share_one_enable() {
    let (mut pmu, cpu) = Gekko::open();
    pmu.choose(&ALL);
    refused(cpu, Error::ConflictingControls, || pmu.alarm(PMC[1], 10));
    let enables = || cpu.inspect(Register::Mmcr0) & 0x0400_C000;
    PMC[..3]
        .iter()
        .for_each(|id| pmu.enable_interrupt(*id).unwrap());
    for (id, left) in [(1, 0x0400_C000), (0, 0x0400_4000), (2, 0)] {
        pmu.disable_interrupt(PMC[id]).unwrap();
        assert_eq!(enables(), left);
    }
}

#[test]
fn a_stop_and_a_resume_do_not_bring_back_a_cleared_enint() {
    let (mut pmu, cpu) = Gekko::open();
    pmu.choose(&ALL);
    pmu.alarm(PMC[0], 10).unwrap();
    pmu.resume().unwrap();
    cpu.emit(CPU_CYCLES, 10);
    pmu.counter(PMC[0]).unwrap().reset().unwrap();
    pmu.stop().unwrap();
    pmu.resume().unwrap();
    assert_eq!(cpu.inspect(Register::Mmcr0) & 1 << 26, 0);
    pmu.as_handler(|_| ());
    assert_ne!(cpu.inspect(Register::Mmcr0) & 1 << 26, 0);
}

#[test]
fn controls_reach_mmcr0_and_outlast_a_window() {
    let (pmu, cpu) = Gekko::open();
    let mut pmu = pmu.tunable();
    let controls = || cpu.inspect(Register::Mmcr0) & 0x7FFF_E000;
    pmu.set_threshold(63).unwrap();
    pmu.set_threshold(33).unwrap();
    refused(cpu, Error::ValueTooWide(6), || pmu.set_threshold(64));
    pmu.set_time_base_bit(TimeBaseBit::Bit12);
    pmu.set_mark_filter(MarkFilter::Marked);
    assert_eq!(controls(), 0x0921_0000);
    pmu.set_mark_filter(MarkFilter::Unmarked);
    pmu.set_trigger(true).unwrap();
    pmu.counted(&ALL, || assert_eq!(controls(), 0x1121_2000));

    let state = pmu.save().unwrap();
    let mut plain = Gekko::try_open(cpu).unwrap();
    refused(cpu, Error::ConflictingControls, || plain.restore(&state));
    let mut other = plain.tunable();
    other.restore(&state).unwrap();
    other.select(ALL.selection()).unwrap();
    assert_eq!(controls(), 0x1121_2000);
}

#[test]
fn freezing_is_refused_where_the_manual_leaves_it_unspecified() {
    let (pmu, cpu) = Gekko::open();
    let mut pmu = pmu.tunable();
    let conflict = Error::ConflictingControls;
    pmu.set_trigger(true).unwrap();
    refused(cpu, conflict, || pmu.set_freeze_on_interrupt(true));
    pmu.set_trigger(false).unwrap();
    pmu.enable_interrupt(PMC[1]).unwrap();
    refused(cpu, conflict, || pmu.set_freeze_on_interrupt(true));
    pmu.disable_interrupt(PMC[1]).unwrap();

    pmu.set_freeze_on_interrupt(true).unwrap();
    refused(cpu, conflict, || pmu.set_trigger(true));
    refused(cpu, conflict, || pmu.enable_interrupt(PMC[1]));
    pmu.enable_interrupt(PMC[0]).unwrap();
    assert_eq!(cpu.inspect(Register::Mmcr0), 0x8600_8000);
}

#[test]
fn a_free_running_window_survives_a_save() {
    let (mut pmu, cpu) = Gekko::open();
    drop(pmu.start(&ALL).unwrap());
    let state = pmu.save().unwrap();
    pmu.restore(&state).unwrap();
    ALL.events().iter().for_each(|event| cpu.emit(*event, 6));
    assert_eq!(pmu.peek(pmu.counters()), Ok([6; 4]));
}

#[test]
fn an_alarm_may_be_alone_on_the_shared_enable() {
    let (mut pmu, cpu) = Gekko::open();
    pmu.choose(&plan![CPU_CYCLES, L2_CASTOUTS]);
    pmu.as_handler(|_| ());
    assert_eq!(
        cpu.inspect(Register::Mmcr0) & 1 << 26,
        0,
        "nothing may interrupt yet"
    );
    let alarm = pmu.alarm(PMC[3], 10).unwrap();
    pmu.resume().unwrap();
    cpu.emit(L2_CASTOUTS, 10);
    assert!(cpu.interrupt_pending() && tickmark::Alarm::service(&alarm));
}

#[test]
fn a_control_changed_after_select_is_the_one_that_runs() {
    let (pmu, cpu) = Gekko::open();
    let mut pmu = pmu.tunable();
    pmu.set_threshold(60).unwrap();
    pmu.choose(&plan![SLOW_L1_MISSES]);
    pmu.set_threshold(3).unwrap();
    pmu.resume().unwrap();
    cpu.emit_load_misses(10, 2);
    assert_eq!(pmu.read::<0>(), 2);
}
