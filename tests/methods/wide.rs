//! Counts beyond 32 bits, in every method.

use tickmark::aarch64::{Aarch64, CortexA72};
use tickmark::measure::{Context, Passes, Rotation, Totals};
use tickmark::mock::Quirk;
use tickmark::profile::{Node, Profiler};
use tickmark::{Counter, CounterId, Error, Event, Marks, Pmu, plan, region};

use crate::support::conformance::execute;
use crate::support::{Driven, mock};

/// The first has no low half, and the second a small one.
const LONG: [u64; 3] = [3 << 32, (1 << 32) + 5, 10_000_000_000];

#[test]
fn totals_need_no_poll() {
    for cycles in LONG {
        let (mut pmu, cpu) = CortexA72::open();
        let mut totals = Totals::new(&plan![Event::CYCLES, Event::INSTRUCTIONS]);
        totals.start(&mut pmu).unwrap();
        for _ in 0..2 {
            execute(cpu, cycles, 7);
            totals.poll(&mut pmu).unwrap();
            execute(cpu, 100, 0);
            totals.poll(&mut pmu).unwrap();
        }
        let task = Context::save(&mut pmu, &totals).unwrap();
        pmu.measure(&plan![Event::CYCLES], || cpu.spin(9)).unwrap();
        totals = task.restore(&mut pmu).unwrap();
        execute(cpu, cycles, 7);
        let tally = totals.stop(&mut pmu).unwrap();
        assert!(
            tally
                .iter()
                .map(|counted| counted.1.exact())
                .eq([Some(3 * cycles + 200), Some(21)])
        );
    }
}

#[test]
fn only_narrow_counters_bound_the_poll_interval() {
    let (mut pmu, _) = CortexA72::open();
    let mut totals = Totals::new(&plan![Event::CYCLES]);
    totals.start(&mut pmu).unwrap();
    let interval = totals.longest_poll_interval(1_500_000_000).unwrap();
    assert!(interval.as_secs() > 100 * 365 * 86_400);
}

#[test]
fn a_wide_counter_that_falls_or_leaps_is_disturbed() {
    // The first has the low half that counting would give.
    for value in [(1 << 25) + 100, u64::MAX << 32] {
        let (mut pmu, cpu) = CortexA72::open();
        let mut totals = Totals::new(&plan![Event::CYCLES]);
        totals.start(&mut pmu).unwrap();
        execute(cpu, 1 << 33, 0);
        totals.poll(&mut pmu).unwrap();
        pmu.counter(CounterId::CYCLES)
            .unwrap()
            .write(value)
            .unwrap();
        assert_eq!(totals.poll(&mut pmu), Err(Error::Disturbed));
    }
}

#[test]
fn passes_and_rotations_are_exact() {
    let (mut pmu, cpu) = CortexA72::open();
    let passes = Passes::<_, 1>::new(&[Event::CYCLES]).unwrap();
    let tally = passes.run(&mut pmu, || execute(cpu, LONG[2], 0)).unwrap();
    assert_eq!(tally.get(Event::CYCLES).exact(), Some(LONG[2]));

    let mut rotation = Rotation::<_, 1>::by_cycles(&pmu, &[Event::CYCLES]).unwrap();
    rotation.next_frame(&mut pmu).unwrap();
    execute(cpu, LONG[2], 0);
    let tally = rotation.stop(&mut pmu).unwrap();
    assert_eq!(tally.get(Event::CYCLES).exact(), Some(LONG[2]));
}

#[test]
fn a_region_is_exact_with_its_worst_call() {
    for is_wide in [false, true] {
        let cpu = mock::<Aarch64>();
        cpu.set_quirk(Quirk::WideCounters, is_wide);
        let events = [Event::CYCLES, Event::INSTRUCTIONS];
        let mut nodes = Node::array::<4>();
        let profiler = Profiler::new(Aarch64::try_open(cpu).unwrap(), &mut nodes, &events).unwrap();
        {
            region!(profiler, "outer");
            for amount in LONG.into_iter().chain([u32::MAX.into(), 1]) {
                region!(profiler, "inner");
                execute(cpu, amount, amount);
            }
            // A look within a long call neither splits nor loses it.
            drop(profiler.profile().unwrap());
            execute(cpu, 1 << 40, 0);
        }
        let sum = LONG.iter().sum::<u64>() + (1 << 32);
        let profile = profiler.profile().unwrap();
        let inner = profile.find(&["outer", "inner"]).unwrap();
        let cost = inner.cost(Event::CYCLES);
        assert_eq!(
            (cost.total.exact(), cost.worst.exact()),
            (Some(sum), Some(LONG[0]))
        );
        let outer = profile.find(&["outer"]).unwrap().cost(Event::CYCLES);
        assert_eq!(outer.own.exact(), Some(1 << 40));
        assert!(
            outer
                .worst
                .exact()
                .is_none_or(|worst| worst == sum + (1 << 40)),
            "{outer:?}"
        );
        assert_eq!(outer.worst.is_exact(), is_wide);

        let total = inner.cost(Event::INSTRUCTIONS).total;
        match is_wide {
            true => assert_eq!(total.exact(), Some(sum)),
            false => assert!(total.marks().contains(Marks::POSSIBLY_WRAPPED)),
        }
    }
}
