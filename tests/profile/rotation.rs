//! Groups of events that take turns.

use tickmark::armv6::{self, Arm1176};
use tickmark::mock::Model;
use tickmark::profile::Profiler;
use tickmark::{Count, Event, Marks, Pmu, Preset, region};

use crate::{Mock, new_cpu, nodes};

on_every_family!(steady_work_is_estimated_exactly);

fn steady_work_is_estimated_exactly<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let mut events: Vec<Event<C>> = Vec::new();
    for event in Preset::BASIC.iter().map(|preset| Event::from(*preset)) {
        if event.is_supported() && !events.iter().any(|other| other.counts_same_as(event)) {
            events.push(event);
        }
    }
    let profiler: Profiler<P, 6> = Profiler::new(pmu, nodes(2), &events[..]).unwrap();
    // Any number of groups up to six divides this.
    for _ in 0..60 {
        {
            region!(profiler, "outer");
            events.iter().for_each(|event| cpu.emit(*event, 1));
            region!(profiler, "inner");
            events
                .iter()
                .zip(1..)
                .for_each(|(event, n)| cpu.emit(*event, 10 * n));
        }
        profiler.frame().unwrap();
    }
    let profile = profiler.profile().unwrap();
    let outer = profile.find(&["outer"]).unwrap();
    for (event, n) in events.iter().zip(1..) {
        let cost = outer.cost(*event);
        let figures = [cost.total, cost.own, cost.worst].map(Count::value);
        assert_eq!(
            figures,
            [Some(600 * n + 60), Some(60), Some(10 * n + 1)],
            "{event}"
        );
        let is_partial = cost.total.raw() < 600 * n;
        assert_eq!(
            cost.total.marks().contains(Marks::SCALED),
            is_partial,
            "{event}"
        );
    }
    assert!(
        events
            .iter()
            .any(|event| outer.cost(*event).total.coverage() <= 5000)
    );
    assert_eq!(outer.calls(), 60);
}

const THREE: [Event<Arm1176>; 3] = [Event::INSTRUCTIONS, Event::BRANCHES, Event::BRANCH_MISSES];

/// The totals of `THREE` in a region that takes these cycles, and as many of each, a frame.
fn totals(events: &[Event<Arm1176>], frames: &[u64]) -> Vec<Count> {
    let cpu = new_cpu::<Arm1176>();
    let profiler: Profiler<_, 2> = Profiler::new(
        armv6::Monitor::<Arm1176, _>::new(cpu).unwrap(),
        nodes(1),
        events,
    )
    .unwrap();
    for cycles in frames {
        if *cycles > 0 {
            region!(profiler, "work");
            THREE
                .iter()
                .chain(&[Event::CYCLES])
                .for_each(|event| cpu.emit(*event, *cycles));
        }
        profiler.frame().unwrap();
    }
    let profile = profiler.profile().unwrap();
    let mut totals: Vec<_> = events
        .iter()
        .map(|event| profile.find(&["work"]).unwrap().cost(*event).total)
        .collect();
    totals.sort_by_key(|count| (count.raw(), count.value()));
    totals.dedup();
    totals
}

#[test]
fn uneven_frames_are_weighed_by_the_dedicated_cycle_counter() {
    let events = [THREE[0], THREE[1], THREE[2], Event::CYCLES];
    let expected = [
        Count::new(100).scaled(1, 4),
        Count::new(300).scaled(3, 4),
        Count::new(400),
    ];
    assert_eq!(totals(&events, &[100, 300]), expected);
}

#[test]
fn without_cycles_calls_are_the_weight() {
    let expected = [Count::new(200).scaled(2, 3), Count::new(300).scaled(1, 3)];
    assert_eq!(totals(&THREE, &[100, 300, 100]), expected);
}

#[test]
fn a_region_that_only_one_group_saw_is_exact_there_and_unknown_elsewhere() {
    let totals = totals(&THREE, &[100, 0, 100]);
    assert_eq!(
        (totals[0].value(), totals[0].marks()),
        (None, Marks::NOT_SCHEDULED)
    );
    assert_eq!(totals[1..], [Count::new(200)]);
}
