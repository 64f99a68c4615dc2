//! More events than counters, and `fork`.

use tickmark::driver::Driver;
use tickmark::measure::{Context, Passes, Totals};
use tickmark::profile::{Node, Profiler};
use tickmark::{Count, Counter, Counters, Error, Event, Marks, Plan, Pmu, plan, region};

use super::fake::WATCHDOG;
use super::{Unwrapped, World, generic, refused, sound};
use crate::Generic;

const SEVEN: [Event<Generic>; 7] = [
    Event::CYCLES,
    Event::INSTRUCTIONS,
    Event::BRANCHES,
    Event::BRANCH_MISSES,
    Event::CACHE_REFERENCES,
    Event::CACHE_MISSES,
    Event::L1_DCACHE_LOADS,
];
const ONE: Plan<Generic, 1> = plan![Event::INSTRUCTIONS];

fn summary(count: Count) -> (Option<u64>, Marks, u16) {
    (count.value(), count.marks(), count.coverage())
}

#[test]
fn a_plan_beyond_the_counters_is_multiplexed_and_passes_are_exact() {
    let (mut pmu, kernel) = generic(World::pc());
    assert_eq!(pmu.counters(), Counters::first(4) | Counters::CYCLES);
    let (plan, work) = (Plan::<_, 7>::new(&SEVEN).unwrap(), || {
        kernel.work(10, &SEVEN, 100)
    });
    let mut totals = Totals::new(&plan);
    totals.start(&mut pmu).unwrap();
    work();
    for tally in [
        totals.stop(&mut pmu).unwrap(),
        pmu.counted(&plan, work).tally(),
    ] {
        for (event, count) in tally.iter() {
            assert_eq!(summary(count), (Some(1000), Marks::SCALED, 5000), "{event}");
            assert_eq!(count.raw(), 500);
        }
    }
    let passes = Passes::<_, 7>::on(pmu.counters(), &SEVEN).unwrap();
    let tally = passes.run(&mut pmu, work).unwrap();
    assert!(tally.iter().all(|(_, count)| sound(count) == 1000));
}

#[test]
fn no_group_needs_the_watchdogs_counter() {
    let (mut pmu, kernel) = generic(World::pc().with(WATCHDOG, "1\n"));
    assert_eq!(pmu.counters(), Counters::first(3) | Counters::CYCLES);
    let plan = Plan::<_, 5>::new(&SEVEN[..5]).unwrap();
    let counts = pmu.counted(&plan, || kernel.work(10, &SEVEN, 100));
    assert!(
        counts.iter().all(|(_, count)| count.value() == Some(1000)),
        "{counts}"
    );
}

#[test]
fn an_estimate_never_falls_when_the_rate_does() {
    let (mut pmu, kernel) = generic(World::pc());
    let (mut running, mut values) = (pmu.start(&ONE).unwrap(), Vec::new());
    for (held, rate) in [(0, 1000), (4, 1000), (4, 1000), (0, 0), (4, 0)] {
        kernel.world().held = held;
        kernel.work(1, &SEVEN, rate);
        values.push(running.counts().unwrap().get(Event::INSTRUCTIONS).value());
    }
    assert_eq!(values, [1000, 2000, 3000, 3000, 3500].map(Some));
}

#[test]
fn a_rare_event_is_not_lost_to_rounding() {
    let (mut pmu, kernel) = generic(World::pc());
    let mut totals = Totals::new(&ONE);
    totals.start(&mut pmu).unwrap();
    kernel.work(1, &SEVEN, 1);
    kernel.work(3, &SEVEN, 0);
    kernel.world().held = 4;
    for _ in 0..12 {
        kernel.work(1, &SEVEN, 0);
        totals.poll(&mut pmu).unwrap();
    }
    assert_eq!(totals.tally().get(Event::INSTRUCTIONS).value(), Some(4));
}

#[test]
fn totals_allow_for_spans_that_had_no_turn() {
    let (mut pmu, kernel) = generic(World::pc());
    let mut totals = Totals::new(&ONE);
    for held in [0, 4, 4, 0, 4] {
        kernel.world().held = held;
        totals.start(&mut pmu).unwrap();
        kernel.work(1, &SEVEN, 100);
        totals.stop(&mut pmu).unwrap();
    }
    let count = totals.tally().get(Event::INSTRUCTIONS);
    assert_eq!(summary(count), (Some(500), Marks::SCALED, 4000));

    kernel.world().held = 0;
    let counts = pmu.counted(&ONE, || kernel.work(1, &SEVEN, 100));
    assert_eq!(
        sound(counts.get(Event::INSTRUCTIONS)),
        100,
        "the mark must not linger"
    );
}

#[test]
fn a_saved_context_keeps_its_coverage() {
    let (mut pmu, kernel) = generic(World::pc());
    let mut totals = Totals::new(&ONE);
    totals.start(&mut pmu).unwrap();
    for held in [4, 0] {
        kernel.world().held = held;
        kernel.work(1, &SEVEN, 1 << 33);
    }
    let context = Context::save(&mut pmu, &totals).unwrap();
    pmu.counted(&plan![Event::CYCLES], || kernel.work(9, &SEVEN, 7));
    let mut totals = context.restore(&mut pmu).unwrap();
    kernel.work(2, &SEVEN, 1 << 33);
    let count = totals.stop(&mut pmu).unwrap().get(Event::INSTRUCTIONS);
    assert_eq!(summary(count), (Some(4 << 33), Marks::SCALED, 7500));
}

#[test]
fn a_child_leaves_its_parents_events_alone() {
    let (mut pmu, kernel) = generic(World::pc());
    pmu.choose(&ONE);
    pmu.resume().unwrap();
    let parents = kernel.world().events.clone();
    kernel.world().generation += 1;
    refused(&kernel, Error::Disturbed, || pmu.peek(Counters::C0));
    refused(&kernel, Error::Disturbed, || pmu.stop());
    refused(&kernel, Error::Disturbed, || pmu.save());
    let counts = pmu.counted(&ONE, || kernel.work(1, &SEVEN, 100));
    assert_eq!(sound(counts.get(Event::INSTRUCTIONS)), 100);
    drop(pmu);
    assert_eq!(kernel.world().events, parents);
}

#[test]
fn a_childs_profiler_counts_again_from_the_next_frame() {
    let (pmu, kernel) = generic(World::pc());
    let mut nodes = Node::array::<4>();
    let profiler = Profiler::new(pmu, &mut nodes, &SEVEN[..2]).unwrap();
    kernel.world().generation += 1;
    profiler.frame().unwrap();
    {
        region!(profiler, "work");
        kernel.work(1, &SEVEN, 100);
    }
    let profile = profiler.profile().unwrap();
    let cost = profile.find(&["work"]).unwrap().cost(Event::INSTRUCTIONS);
    assert_eq!(cost.total.value(), Some(100));
}

/// A static profiler passes to a new thread that is given its dead owner's identity.
#[test]
#[allow(unsafe_code)]
fn another_thread_is_not_given_the_first_ones_counts() {
    struct Passed<T>(T);
    // SAFETY: the first thread only waits while the second has it.
    unsafe impl<T> Send for Passed<T> {}

    let (mut pmu, _kernel) = generic(World::pc());
    pmu.choose(&ONE);
    pmu.resume().unwrap();
    let passed = Passed(&pmu);
    let read = move || { passed }.0.peek(Counters::C0).err();
    let refusal = std::thread::scope(|scope| scope.spawn(read).join().unwrap());
    assert_eq!(refusal, Some(Error::Disturbed));
    assert!(pmu.peek(Counters::C0).is_ok());
}

#[test]
#[allow(unsafe_code)]
fn a_monitor_that_follows_a_thread_may_be_read_by_another_and_pass_to_it() {
    struct Passed<T>(T);
    // SAFETY: the first thread only waits while the second has it.
    unsafe impl<T> Send for Passed<T> {}

    let (mut pmu, kernel) = generic(World::pc());
    pmu.follow_caller().unwrap();
    pmu.choose(&ONE);
    pmu.resume().unwrap();
    kernel.emit(Event::INSTRUCTIONS, 70);
    let passed = Passed((&mut pmu, &kernel));
    let take_over = move || {
        let (pmu, kernel) = { passed }.0;
        let read =
            |pmu: &mut crate::Monitor<_, _>| pmu.counter(tickmark::CounterId::new(0))?.read();
        let before = read(pmu);
        kernel.emit(Event::INSTRUCTIONS, 5);
        pmu.follow_caller().unwrap();
        kernel.emit(Event::INSTRUCTIONS, 100);
        [before, read(pmu)]
    };
    let counts = std::thread::scope(|scope| scope.spawn(take_over).join().unwrap());
    assert_eq!(counts, [Ok(70), Ok(175)]);
}
