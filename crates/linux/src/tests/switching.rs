//! `prctl`, which switches every event of the thread.

use tickmark::measure::Totals;
use tickmark::profile::{Node, Profiler};
use tickmark::{Count, Error, Event, Marks, Plan, Pmu, plan, region};

use super::{Fake, Unwrapped, World, generic, sound};
use crate::Generic;

const EVENT: Event<Generic> = Event::INSTRUCTIONS;
const PLAN: Plan<Generic, 2> = plan![Event::CYCLES, EVENT];

/// Work with the events switched off for its second part: for good, or until it ends.
const INTERRUPTED: [fn(&Fake); 2] = [stopped, |kernel| {
    stopped(kernel);
    kernel.world().switch_all(true);
}];

fn stopped(kernel: &Fake) {
    kernel.emit(EVENT, 5);
    kernel.world().switch_all(false);
    kernel.emit(EVENT, 100);
}

#[track_caller]
fn assert_disturbed(count: Count) {
    assert!(count.marks().contains(Marks::DISTURBED), "{count:?}");
}

#[test]
fn a_window_is_marked_and_the_next_is_exact() {
    for work in INTERRUPTED {
        let (mut pmu, kernel) = generic(World::pc());
        assert_disturbed(pmu.counted(&PLAN, || work(&kernel)).get(EVENT));

        let mut running = pmu.start(&PLAN).unwrap();
        work(&kernel);
        assert_disturbed(running.counts().unwrap().get(EVENT));
        assert_disturbed(running.stop().counts().unwrap().get(EVENT));

        let counts = pmu.counted(&PLAN, || kernel.emit(EVENT, 7));
        assert_eq!(sound(counts.get(EVENT)), 7);
    }
}

#[test]
fn a_switch_between_windows_spoils_neither() {
    for is_on in [false, true] {
        let (mut pmu, kernel) = generic(World::pc());
        for _ in 0..2 {
            let counts = pmu.counted(&PLAN, || kernel.emit(EVENT, 7));
            assert_eq!(sound(counts.get(EVENT)), 7);
            kernel.world().switch_all(is_on);
            kernel.emit(EVENT, 100);
        }
    }
}

#[test]
fn a_paused_window_that_was_switched_on_is_marked() {
    let (mut pmu, kernel) = generic(World::pc());
    let paused = pmu.start(&PLAN).unwrap().stop();
    kernel.world().switch_all(true);
    kernel.emit(EVENT, 100);
    assert_disturbed(paused.resume().stop().counts().unwrap().get(EVENT));
}

#[test]
fn totals_lose_the_span_and_say_so() {
    for (work, is_saved) in INTERRUPTED
        .into_iter()
        .flat_map(|work| [(work, false), (work, true)])
    {
        let ((mut pmu, kernel), mut totals) = (generic(World::pc()), Totals::new(&PLAN));
        totals.start(&mut pmu).unwrap();
        work(&kernel);
        if is_saved {
            let state = pmu.save().unwrap();
            pmu.restore(&state).unwrap();
        }
        assert_eq!(totals.stop(&mut pmu).err(), Some(Error::Disturbed));
        totals.start(&mut pmu).unwrap();
        kernel.emit(EVENT, 7);
        let count = totals.stop(&mut pmu).unwrap().get(EVENT);
        assert_eq!(count.value(), Some(7));
        assert_disturbed(count);
    }
}

#[test]
fn a_profile_is_marked_and_counts_again_from_the_next_frame() {
    for work in INTERRUPTED {
        let ((pmu, kernel), mut nodes) = (generic(World::pc()), Node::array::<4>());
        let profiler = Profiler::new(pmu, &mut nodes, PLAN.events()).unwrap();
        {
            region!(profiler, "switched");
            work(&kernel);
        }
        profiler.frame().unwrap();
        {
            region!(profiler, "later");
            kernel.emit(EVENT, 7);
        }
        let profile = profiler.profile().unwrap();
        let total = |name| profile.find(&[name]).unwrap().cost(EVENT).total;
        assert_disturbed(total("switched"));
        assert_eq!(total("later").value(), Some(7));
    }
}

#[test]
fn a_forks_child_notices_too() {
    let (mut pmu, kernel) = generic(World::pc());
    kernel.world().generation += 1;
    assert_disturbed(pmu.counted(&PLAN, || stopped(&kernel)).get(EVENT));
}

#[test]
fn a_coarse_clock_raises_no_false_mark() {
    let mut world = World::pc();
    world.has_coarse_clock = true;
    let (mut pmu, kernel) = generic(world);
    let counts = pmu.counted(&PLAN, || kernel.emit(EVENT, 7));
    assert_eq!(sound(counts.get(EVENT)), 7);
}
