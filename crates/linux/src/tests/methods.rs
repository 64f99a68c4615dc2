//! Every method counts in 64 bits, and tells of scaling and of missing events.

use tickmark::measure::{Calibration, Passes, Rotation, Totals};
use tickmark::profile::{Node, Profiler, history_words};
use tickmark::{Count, Event, Marks, Modes, Plan, Pmu, Tally, plan, region};

use super::{Fake, Unwrapped, World, generic};
use crate::{Generic, Monitor};

type Subject = Monitor<Generic, Fake>;
type Method = fn(Subject, &dyn Fn()) -> [Count; 3];

const EVENTS: [Event<Generic>; 3] = [Event::CYCLES, Event::INSTRUCTIONS, Event::CACHE_MISSES];
const PLAN: Plan<Generic, 3> = plan![EVENTS[0], EVENTS[1], EVENTS[2]];

fn of(tally: Tally<Generic, 3>) -> [Count; 3] {
    EVENTS.map(|event| tally.get(event))
}

/// The counts of a region in the profile, and in its frame.
fn profiled(pmu: Subject, work: &dyn Fn()) -> [[Count; 3]; 2] {
    let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(4, 3, 2)]);
    let profiler = Profiler::new(pmu, &mut nodes, &EVENTS).unwrap();
    let mut history = profiler.history(&mut storage).unwrap();
    {
        region!(profiler, "work");
        work();
    }
    history.frame().unwrap();
    let (profile, frame) = (profiler.profile().unwrap(), history.last().unwrap());
    [
        EVENTS.map(|event| profile.find(&["work"]).unwrap().cost(event).total),
        EVENTS.map(|event| frame.find(&["work"]).unwrap().total(event)),
    ]
}

const METHODS: [(&str, Method); 8] = [
    ("measure", |mut pmu, work| {
        of(pmu.counted(&PLAN, work).tally())
    }),
    ("start", |mut pmu, work| {
        let running = pmu.start(&PLAN).unwrap().stop().resume();
        work();
        of(running.stop().counts().unwrap().tally())
    }),
    ("calibration", |mut pmu, work| {
        let calibration = Calibration::new(&mut pmu, &PLAN).unwrap();
        of(calibration.measure(&mut pmu, work).unwrap().1)
    }),
    ("totals", |mut pmu, work| {
        let mut totals = Totals::new(&PLAN);
        totals.start(&mut pmu).unwrap();
        work();
        totals.poll(&mut pmu).unwrap();
        of(totals.stop(&mut pmu).unwrap())
    }),
    ("passes", |mut pmu, work| {
        of(Passes::new(&EVENTS).unwrap().run(&mut pmu, work).unwrap())
    }),
    ("rotation", |mut pmu, work| {
        let mut rotation = Rotation::by_cycles(&pmu, &EVENTS).unwrap();
        rotation.next_frame(&mut pmu).unwrap();
        work();
        of(rotation.stop(&mut pmu).unwrap())
    }),
    ("regions", |pmu, work| profiled(pmu, work)[0]),
    ("frames", |pmu, work| profiled(pmu, work)[1]),
];

/// Gives `check` what each method counts of `work`.
fn by_each_method(world: fn() -> World, work: fn(&Fake), check: impl Fn([Count; 3]) -> bool) {
    let outcomes = METHODS.map(|(name, method)| {
        let (pmu, kernel) = generic(world());
        (name, method(pmu, &|| work(&kernel)))
    });
    let wrong = Vec::from_iter(outcomes.iter().filter(|(_, counts)| !check(*counts)));
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn counts_are_64_bits_wide() {
    by_each_method(
        World::pc,
        |kernel| kernel.work(2, &EVENTS, 5_000_000_000),
        |counts| counts.map(Count::exact) == [Some(10_000_000_000); 3],
    );
    // This leaves nothing in the low half.
    by_each_method(
        World::pc,
        |kernel| kernel.work(1, &EVENTS, 1 << 40),
        |counts| counts.map(Count::exact) == [Some(1 << 40); 3],
    );
}

#[test]
fn multiplexed_counts_are_scaled_and_marked() {
    let quarter_counted = |kernel: &Fake| {
        kernel.work(1, &EVENTS, 3_000_000_000);
        kernel.world().held = 4;
        kernel.work(3, &EVENTS, 3_000_000_000);
        kernel.world().held = 0;
    };
    for (name, method) in METHODS {
        let (pmu, kernel) = generic(World::pc());
        for count in method(pmu, &|| quarter_counted(&kernel)) {
            assert_eq!(
                (count.value(), count.marks()),
                (Some(12_000_000_000), Marks::SCALED),
                "{name}"
            );
            // A frame keeps only its counts' marks.
            assert!(
                name == "frames" || count.coverage() == Count::FULL_COVERAGE / 4,
                "{name}: {count:?}"
            );
        }
    }
}

#[test]
fn events_that_never_had_a_turn_have_no_value() {
    let shut_out = |kernel: &Fake| {
        kernel.world().held = 4;
        kernel.work(3, &EVENTS, 1000);
    };
    by_each_method(World::pc, shut_out, |counts| {
        counts
            .iter()
            .all(|count| count.marks() == Marks::NOT_SCHEDULED && count.value().is_none())
    });
}

#[test]
fn a_missing_event_is_unsupported_and_spoils_no_other() {
    let world = || {
        let mut world = World::pc();
        world.lacking.push((0, Fake::quantity(EVENTS[2])));
        world
    };
    by_each_method(
        world,
        |kernel| kernel.work(1, &EVENTS, 700),
        |[cycles, instructions, misses]| {
            [cycles, instructions].map(Count::exact) == [Some(700); 2]
                && misses.marks() == Marks::UNSUPPORTED
        },
    );
}

#[test]
fn a_zero_is_exact_except_on_an_emulator() {
    let emulator = || {
        let mut world = World::pc();
        world.is_emulated = true;
        world
    };
    let work = |kernel: &Fake| kernel.work(1, &EVENTS[..2], 700);
    by_each_method(World::pc, work, |counts| counts[2].exact() == Some(0));
    by_each_method(emulator, work, |counts| {
        counts[2].marks() == Marks::NOT_COUNTING
    });
}

#[test]
fn a_zero_from_a_raw_code_is_not_believed() {
    let (mut pmu, _) = generic(World::pc());
    let plan = plan![Event::raw(0x1234)];
    let counts = pmu.counted(&plan, || ());
    assert_eq!(counts.get(plan.events()[0]).marks(), Marks::NOT_COUNTING);
}

#[test]
fn modes_that_linux_would_ignore_are_unsupported() {
    let (mut pmu, _) = generic(World::pc());
    for event in [Event::TASK_CLOCK, Event::CONTEXT_SWITCHES] {
        let plan = Plan::<_, 2>::new(&[event, event.in_modes(Modes::USER)]).unwrap();
        let marks = Vec::from_iter(
            pmu.counted(&plan, || ())
                .iter()
                .map(|counted| counted.1.marks()),
        );
        assert_eq!(marks, [Marks::empty(), Marks::UNSUPPORTED], "{event}");
    }
}

#[test]
fn a_probe_is_one_read_and_a_repeated_plan_opens_nothing() {
    let (mut pmu, kernel) = generic(World::pc());
    let calls = || {
        let world = kernel.world();
        (world.opens, world.reads)
    };
    pmu.counted(&PLAN, || ());
    let (opens, reads) = calls();
    pmu.counted(&PLAN, || ());
    assert_eq!(calls(), (opens, reads + 1));

    let mut nodes = Node::array::<4>();
    let events = [EVENTS[0], EVENTS[1], EVENTS[2], Event::PAGE_FAULTS];
    let profiler = Profiler::new(pmu, &mut nodes, &events).unwrap();
    let (opens, reads) = calls();
    {
        region!(profiler, "work");
    }
    assert_eq!(calls(), (opens, reads + 2));
    drop(profiler);
    assert_eq!(kernel.world().events.len(), 0);
}
