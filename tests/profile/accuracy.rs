//! The probes' own cost, and the marks on what cannot be trusted.

use tickmark::armv6::{self, Arm1176};
use tickmark::armv7::{self, CortexA9};
use tickmark::mock::{Cpu, Model, Quirk};
use tickmark::powerpc::{self, Gekko};
use tickmark::profile::Setup;
use tickmark::{CounterId, Event, Marks, Modes, Pmu, region};

use crate::{Mock, assert_rows, leak, new_cpu, profiler};

on_every_family!(
    the_probes_are_taken_out,
    a_wrap_marks_the_regions_of_its_frame,
    a_wrap_of_one_counter_cuts_the_worst_call_of_all
);

fn the_probes_are_taken_out<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    cpu.set_hook(leak(|cpu: &Cpu<C>| cpu.emit(Event::CYCLES, 3)));
    let profiler = profiler(pmu, 8, &[Event::CYCLES]);
    for _ in 0..2 {
        region!(profiler, "outer");
        cpu.emit(Event::CYCLES, 1);
        for _ in 0..5 {
            region!(profiler, "middle");
            region!(profiler, "inner");
            cpu.emit(Event::CYCLES, 10);
        }
    }
    assert_rows(
        &profiler,
        &[
            ("outer", [2, 102, 2, 51]),
            ("outer/middle", [10, 100, 0, 10]),
            ("outer/middle/inner", [10, 100, 100, 10]),
        ],
    );
    let profile = profiler.profile().unwrap();
    let probe = profile.probe_cost(Event::CYCLES).unwrap();
    assert!(0 < probe.inside && probe.inside < probe.whole);
    let raw = profile
        .find(&["outer"])
        .unwrap()
        .cost(Event::CYCLES)
        .total
        .raw();
    assert_eq!(raw, u64::from(102 + 2 * probe.inside + 20 * probe.whole));
}

fn a_wrap_marks_the_regions_of_its_frame<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let is_wide = crate::has_wide_cycles(&pmu);
    let profiler = profiler(pmu, 8, &[Event::CYCLES]);
    for (name, cycles) in [
        ("before", 1 << 30),
        ("loading", (1 << 32) + 5),
        ("after", 1 << 30),
    ] {
        let region = profiler.region(name);
        cpu.emit(Event::CYCLES, cycles);
        drop(region);
        profiler.frame().unwrap();
    }
    let profile = profiler.profile().unwrap();
    let marks: Vec<_> = profile
        .paths()
        .map(|path| path.cost(Event::CYCLES).total.marks())
        .collect();
    let (sound, wrapped) = (Marks::empty(), Marks::POSSIBLY_WRAPPED);
    let long = if is_wide { sound } else { wrapped };
    assert_eq!(marks, [long, sound, long, sound]);
}

fn a_wrap_of_one_counter_cuts_the_worst_call_of_all<C: Model, P: Pmu<Core = C>>(
    cpu: Mock<C>,
    pmu: P,
) {
    let profiler = profiler(pmu, 1, &[Event::CYCLES, Event::INSTRUCTIONS]);
    let region = profiler.region("long");
    cpu.emit(Event::CYCLES, 3 << 30);
    cpu.emit(Event::INSTRUCTIONS, (1 << 32) + 5);
    drop(profiler.profile());
    cpu.emit(Event::CYCLES, 7);
    drop(region);
    let profile = profiler.profile().unwrap();
    let cost = profile.find(&["long"]).unwrap().cost(Event::CYCLES);
    assert_eq!(
        (cost.total.exact(), cost.worst.exact()),
        (Some((3 << 30) + 7), None)
    );
}

fn a9_marks(setup: fn(Setup<CortexA9>) -> Setup<CortexA9>, branches: u64) -> Marks {
    let cpu = new_cpu::<CortexA9>();
    cpu.set_quirk(Quirk::LosesFlags, true);
    let profiler = profiler(
        armv7::Monitor::<CortexA9, _>::new(cpu).unwrap(),
        1,
        setup(Setup::new(&[Event::BRANCH_MISSES])),
    );
    cpu.emit(Event::CYCLES, branches / 2 + 1);
    cpu.emit(Event::BRANCH_MISSES, branches);
    let profile = profiler.profile().unwrap();
    profile
        .root()
        .unwrap()
        .cost(Event::BRANCH_MISSES)
        .total
        .marks()
}

#[test]
fn on_the_a9_cycles_stand_in_for_a_lost_flag() {
    assert_eq!(a9_marks(|setup| setup, 1000), Marks::empty());
    assert_eq!(
        a9_marks(|setup| setup, (1 << 32) + 1000),
        Marks::POSSIBLY_WRAPPED
    );
    assert_eq!(
        a9_marks(|setup| setup.without(CounterId::CYCLES), 1000),
        Marks::WRAP_UNKNOWN
    );
}

#[test]
fn a_dead_monitor_gives_calls_and_no_figures() {
    let cpu = new_cpu::<Arm1176>();
    cpu.set_quirk(Quirk::Dead, true);
    let profiler = profiler(
        armv6::Monitor::<Arm1176, _>::new(cpu).unwrap(),
        1,
        &[Event::CYCLES],
    );
    drop(profiler.region("idle"));
    let profile = profiler.profile().unwrap();
    let path = profile.find(&["idle"]).unwrap();
    assert_eq!(
        (path.calls(), path.cost(Event::CYCLES).own.marks()),
        (1, Marks::NOT_COUNTING)
    );
}

#[test]
fn the_divider_is_scaled_back_and_marked() {
    let cpu = new_cpu::<Arm1176>();
    let mut pmu = armv6::Monitor::<Arm1176, _>::new(cpu).unwrap().tunable();
    pmu.set_divider(true);
    let profiler = profiler(pmu, 1, &[Event::CYCLES]);
    cpu.emit(Event::CYCLES, 6400);
    let cost = profiler
        .profile()
        .unwrap()
        .root()
        .unwrap()
        .cost(Event::CYCLES);
    assert_eq!(
        (cost.total.value(), cost.worst.value()),
        (Some(6400), Some(6400))
    );
    assert_eq!(cost.total.marks(), Marks::APPROXIMATE);
}

#[test]
fn the_shared_mode_filter_follows_the_events() {
    let cpu = new_cpu::<Gekko>();
    let events = [Event::LOADS_AND_STORES.in_modes(Modes::USER)];
    let profiler = profiler(powerpc::Monitor::<Gekko, _>::new(cpu).unwrap(), 1, &events);
    cpu.emit(events[0], 100);
    cpu.in_mode(tickmark::mock::Mode::User, || cpu.emit(events[0], 7));
    let profile = profiler.profile().unwrap();
    assert_eq!(
        profile.root().unwrap().cost(events[0]).total.exact(),
        Some(7)
    );
}
