//! The MIPS counters' traps and controls.

use tickmark::driver::Driver;
use tickmark::mips::{
    Mips24k, Mips32, Mips34k, Mips74k, Pair, Register, ThreadFilter, mips_74k::*,
};
use tickmark::mock::{Mode, Quirk};
use tickmark::{
    Counter, CounterId, Counters, Error, Event, Feature, Marks, Modes, Plan, Pmu, plan,
};

use crate::support::conformance::{self, execute};
use crate::support::{Driven, Unwrapped, exact, mock, refused};

#[test]
fn discovery_follows_config1_and_the_m_bits() {
    let cpu = mock::<Mips74k>();
    cpu.set_counters(0);
    refused(cpu, Error::NoCounters, || Mips74k::try_open(cpu));
    cpu.set_counters(2);
    let error = Error::TooFewCounters {
        expected: 4,
        found: 2,
    };
    refused(cpu, error, || Mips74k::try_open(cpu));
    for pairs in 1..=4 {
        let cpu = mock::<Mips32>();
        cpu.set_counters(pairs);
        let mut pmu = Mips32::try_open(cpu).unwrap();
        assert_eq!(pmu.counters(), Counters::first(pairs));
        let last = Event::INSTRUCTIONS.on(CounterId::new(pairs - 1)).unwrap();
        let plan = Plan::<_, 1>::new(&[last]).unwrap();
        assert_eq!(exact(pmu.counted(&plan, || cpu.spin(2))), [6]);
        assert_eq!(cpu.trap(), None);
    }
}

#[test]
fn only_the_id_is_read_on_a_core_before_mips32() {
    let cpu = mock::<Mips32>();
    cpu.set_id(0x0000_2E20);
    refused(cpu, Error::WrongCore(0x2E20), || Mips32::try_open(cpu));
    assert_eq!(cpu.accesses(), 1);
}

#[test]
fn another_companys_part_number_is_not_ours() {
    let cpu = mock::<Mips74k>();
    cpu.set_id(0x0002_9700);
    refused(cpu, Error::WrongCore(0x0002_9700), || {
        Mips74k::try_open(cpu)
    });
}

#[test]
fn the_error_level_is_named() {
    let cpu = mock::<Mips74k>();
    cpu.set_error_level(true);
    refused(cpu, Error::ErrorLevel, || Mips74k::try_open(cpu));
}

#[test]
fn an_odd_event_reaches_the_register_without_a_mark() {
    let (mut pmu, cpu) = Mips74k::open();
    let plan = plan![
        CYCLES,
        INSTRUCTIONS,
        ICACHE_MISSES.in_modes(Modes::USER),
        WBB_25_50_FULL.in_modes(Modes::KERNEL)
    ];
    let running = pmu.start(&plan).unwrap();
    let mut words =
        [Pair::P1, Pair::P3].map(|pair| cpu.inspect(Register::PerfCtl(pair)) & 0x3FFF_FFFF);
    words.sort();
    assert_eq!(words, [0xC8, 0x982]);
    cpu.emit(WBB_25_50_FULL, 4);
    execute(cpu, 10, 20);
    assert_eq!(running.read::<0>() + running.read::<2>(), 30);
    assert_eq!(running.read::<1>() + running.read::<3>(), 4);
}

#[test]
fn each_mode_bit_counts_its_own_mode() {
    let (mut pmu, cpu) = Mips74k::open();
    let modes = [
        (Modes::USER, Mode::User),
        (Modes::SUPERVISOR, Mode::Supervisor),
        (Modes::KERNEL, Mode::Kernel),
        (Modes::EXCEPTION, Mode::Exception),
    ];
    let plan = Plan::<_, 4>::new(&modes.map(|(modes, _)| INSTRUCTIONS.in_modes(modes))).unwrap();
    let work = || {
        modes
            .iter()
            .zip(1..)
            .for_each(|((_, mode), n)| cpu.in_mode(*mode, || cpu.emit(INSTRUCTIONS, n)))
    };
    let counts = pmu.counted(&plan, work);
    assert_eq!(exact(counts), [1, 2, 3, 4]);
}

#[test]
fn values_are_kept_where_a_stop_does_not_stop() {
    let (mut pmu, cpu) = Mips24k::open();
    let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
    pmu.counted(&plan, || execute(cpu, 10, 5));
    execute(cpu, 999, 999);
    assert_eq!(
        pmu.read::<0>(),
        1009,
        "the model must leak for this test to mean anything"
    );
    assert_eq!(pmu.peek(pmu.counters()), Ok([10, 5]));
}

#[test]
fn count_tells_which_counters_had_time_to_wrap() {
    let (mut pmu, cpu) = Mips74k::open();
    cpu.set_clock(0xFFFF_FFF0);
    let plan = plan![CYCLES, INSTRUCTIONS];
    let counts = pmu.counted(&plan, || execute(cpu, 3 << 30, 5 << 30));
    assert_eq!(counts.get(CYCLES).exact(), Some(3 << 30));
    assert_eq!(counts.get(INSTRUCTIONS).marks(), Marks::POSSIBLY_WRAPPED);
}

#[test]
fn a_sibling_thread_counts_only_when_asked() {
    let (mut pmu, cpu) = Mips34k::open();
    let plan = plan![Event::INSTRUCTIONS];
    let work = || {
        [(0, 0, 1), (0, 2, 10), (1, 1, 100)]
            .into_iter()
            .for_each(|(vpe, tc, n)| cpu.emit_from_thread(vpe, tc, Event::INSTRUCTIONS, n))
    };
    assert_eq!(exact(pmu.counted(&plan, work)), [11]);

    let mut pmu = pmu.tunable();
    refused(cpu, Error::ValueTooWide(4), || {
        pmu.set_thread_filter(ThreadFilter::Vpe(16))
    });
    for (filter, expected) in [
        (ThreadFilter::All, 111),
        (ThreadFilter::Tc(2), 10),
        (ThreadFilter::Vpe(15), 0),
        (ThreadFilter::Vpe(1), 100),
    ] {
        pmu.choose(&plan);
        pmu.resume().unwrap();
        pmu.set_thread_filter(filter).unwrap();
        work();
        assert_eq!(u64::from(pmu.read::<0>()), expected);
        assert_eq!(exact(pmu.counted(&plan, work)), [expected]);
    }
    let state = pmu.save().unwrap();
    let mut plain = Mips34k::try_open(cpu).unwrap();
    refused(cpu, Error::ConflictingControls, || plain.restore(&state));
}

#[test]
fn each_vpe_keeps_to_its_own_pairs() {
    for (vpe, shared) in [(0, true), (1, true), (1, false)] {
        let cpu = mock::<Mips34k>();
        cpu.set_vpe(vpe, shared);
        let mut pmu = Mips34k::try_open(cpu).unwrap();
        assert_eq!(pmu.counters(), Counters::first(2));
        // The model traps on a sibling's pair.
        conformance::check(&mut pmu, cpu);
    }
}

#[test]
fn controls_that_the_core_lacks_are_refused() {
    let (pmu, cpu) = Mips74k::open();
    let mut pmu = pmu.tunable();
    refused(cpu, Error::Lacks(Feature::ThreadFilter), || {
        pmu.set_thread_filter(ThreadFilter::All)
    });
    pmu.set_trace_disable(true);
    let plan = plan![CYCLES];
    pmu.counted(&plan, || {
        assert_eq!(cpu.inspect(Register::PerfCtl(Pair::P0)) & 0xFFFF, 0x800A)
    });
}

#[test]
fn a_code_too_wide_for_this_part_is_refused() {
    let cpu = mock::<Mips32>();
    cpu.set_quirk(Quirk::NarrowEventField, true);
    let mut pmu = Mips32::try_open(cpu).unwrap();
    let first = CounterId::new(0);
    let plan = |code| Plan::<Mips32, 1>::new(&[Event::raw_on(first, code).unwrap()]).unwrap();
    let error = Error::CodeTooWide {
        code: 0x40,
        bits: 6,
    };
    refused(cpu, error, || pmu.measure(&plan(0x40), || ()).map(drop));
    refused(cpu, error, || pmu.select(plan(0x40).selection()));
    refused(cpu, error, || {
        pmu.counter(first)?.select(plan(0x40).events()[0])
    });
    assert!(pmu.select(plan(0x3F).selection()).is_ok());
}

#[test]
fn a_measure_ends_with_the_read_inside_its_block() {
    let (mut pmu, cpu) = Mips74k::open();
    cpu.set_access_cost(1, 1);
    let plan = plan![INSTRUCTIONS];
    assert_eq!(exact(pmu.counted(&plan, || ())), [1]);
}
