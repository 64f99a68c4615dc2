//! The call tree's shape.

use std::cell::Cell;
use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};
use tickmark::armv6::{self, Arm1176};
use tickmark::mock::Model;
use tickmark::profile::{Drops, Name, Node, Profiler, RegionId, Setup, Ticket};
use tickmark::{Error, Event, Pmu, region};

use crate::{Mock, assert_rows, leak, new_cpu, profiler, rows};

on_every_family!(
    scopes_nest_recurse_and_return_early,
    a_full_table_drops_the_newcomer,
    the_depth_limit_drops_the_newcomer,
    an_outer_guard_ends_the_regions_within_it,
    a_region_stays_open_across_frames,
    printing_costs_no_region_anything,
    reentry_is_refused,
);

fn scopes_nest_recurse_and_return_early<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    fn walk<C: Model, P: Pmu>(cpu: Mock<C>, profiler: &Profiler<P>, depth: u64) -> Option<()> {
        region!(profiler, "walk");
        cpu.emit(Event::CYCLES, 10 * depth);
        walk(
            cpu,
            profiler,
            depth.checked_sub(1).filter(|left| *left > 0)?,
        )?;
        unreachable!()
    }
    let profiler = profiler(pmu, 8, &[Event::CYCLES]);
    walk(cpu, &profiler, 3);
    cpu.emit(Event::CYCLES, 7);
    walk(cpu, &profiler, 1);
    assert_rows(
        &profiler,
        &[
            ("walk", [2, 70, 40, 60]),
            ("walk/walk", [1, 30, 20, 30]),
            ("walk/walk/walk", [1, 10, 10, 10]),
        ],
    );
    let run = profiler
        .profile()
        .unwrap()
        .root()
        .unwrap()
        .cost(Event::CYCLES);
    assert_eq!((run.total.exact(), run.own.exact()), (Some(77), Some(7)));
}

fn a_full_table_drops_the_newcomer<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 2, &[Event::CYCLES]);
    for _ in 0..2 {
        region!(profiler, "outer");
        let outer = profiler.current();
        drop(profiler.region("known"));
        {
            region!(profiler, "new");
            // This is outer/new/known, and must not pass for outer/known.
            drop(profiler.region("known"));
            cpu.emit(Event::CYCLES, 5);
            assert_eq!(profiler.current(), outer);
        }
        region!(profiler, "known");
        cpu.emit(Event::CYCLES, 1);
    }
    assert_rows(
        &profiler,
        &[("outer", [2, 12, 10, 6]), ("outer/known", [4, 2, 2, 1])],
    );
    let profile = profiler.profile().unwrap();
    assert_eq!(
        (profile.drops().table_full, profile.drops().too_deep),
        (4, 0)
    );
    assert!(
        profile
            .to_string()
            .ends_with(" 4 dropped: the table is full")
    );
}

fn the_depth_limit_drops_the_newcomer<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 8, Setup::new(&[Event::CYCLES]).max_depth(2));
    let tickets: Vec<_> = (0..5).map(|_| profiler.enter("deep".into())).collect();
    cpu.emit(Event::CYCLES, 3);
    profiler.frame().unwrap();
    tickets
        .into_iter()
        .rev()
        .for_each(|ticket| profiler.exit(ticket));
    drop(profiler.region("next"));
    assert_rows(
        &profiler,
        &[
            ("deep", [1, 3, 0, 3]),
            ("deep/deep", [1, 3, 3, 3]),
            ("next", [1, 0, 0, 0]),
        ],
    );
    let drops = profiler.profile().unwrap().drops();
    assert_eq!(
        (drops.too_deep, drops.table_full, drops.misnested),
        (3, 0, 0)
    );
}

fn an_outer_guard_ends_the_regions_within_it<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 4, &[Event::CYCLES]);
    let outer = profiler.region("outer");
    std::mem::forget(profiler.region("leaked"));
    let late = profiler.region("late");
    cpu.emit(Event::CYCLES, 4);
    drop(outer);
    {
        region!(profiler, "next");
        drop(late);
        let dropped = profiler.region("no room");
        cpu.emit(Event::CYCLES, 2);
        std::mem::forget(dropped);
    }
    assert_eq!(profiler.current(), RegionId::NONE);
    let profile = profiler.profile().unwrap();
    let costs = profile.paths().skip(1).map(|path| {
        let cost = path.cost(Event::CYCLES);
        format!(
            "{} {} {}; {}",
            path.name(),
            path.calls(),
            cost.total,
            cost.own
        )
    });
    assert_eq!(
        Vec::from_iter(costs),
        [
            "outer 1 4; 0 (approximate)",
            "leaked 1 4 (approximate); 0 (approximate)",
            "late 1 4 (approximate); 4 (approximate)",
            "next 1 2; 2",
        ]
    );
    assert_eq!(profile.drops().misnested, 2);
}

fn a_region_stays_open_across_frames<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 4, &[Event::CYCLES]);
    {
        region!(profiler, "main");
        for cycles in [3 << 29, 1 << 30, 3 << 29, 1 << 30] {
            region!(profiler, "frame");
            cpu.emit(Event::CYCLES, cycles);
            profiler.frame().unwrap();
        }
    }
    assert_rows(
        &profiler,
        &[
            ("main", [1, 5 << 30, 0, 3 << 29]),
            ("main/frame", [4, 5 << 30, 5 << 30, 3 << 29]),
        ],
    );
    assert_eq!(profiler.profile().unwrap().frames(), 4);
}

fn printing_costs_no_region_anything<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 4, &[Event::CYCLES]);
    let open = profiler.region("open");
    cpu.emit(Event::CYCLES, 5);
    let profile = profiler.profile().unwrap();
    drop(profiler.region("uart"));
    cpu.emit(Event::CYCLES, 1000);
    assert_eq!(rows(&profile), [("open".into(), [0, 5, 5, 5])]);
    assert_eq!(profiler.frame(), Err(Error::Busy));
    drop(profile);
    profiler.with_monitor(|pmu| pmu.stop()).unwrap().unwrap();
    cpu.emit(Event::CYCLES, 2);
    drop(open);
    assert_rows(&profiler, &[("open", [1, 7, 7, 7])]);
}

/// A hook is safe code that runs in the middle of the profiler's use of its monitor.
fn reentry_is_refused<C: Model, P: Pmu<Core = C> + 'static>(cpu: Mock<C>, pmu: P) {
    let profiler = leak(profiler(pmu, 4, &[Event::CYCLES]));
    let tries = leak(Cell::new(0));
    cpu.set_hook(leak(move |_: &_| {
        region!(profiler, "intruder");
        assert_eq!(profiler.with_monitor(|_| ()), Err(Error::Busy));
        tries.set(tries.get() + 1);
    }));
    drop(profiler.region("host"));
    profiler.frame().unwrap();
    assert_rows(profiler, &[("host", [1, 0, 0, 0])]);
    assert!(tries.get() > 3);
}

fn arm11(paths: usize) -> (Mock<Arm1176>, Profiler<'static, impl Pmu<Core = Arm1176>>) {
    let cpu = new_cpu();
    (
        cpu,
        profiler(
            armv6::Monitor::<Arm1176, _>::new(cpu).unwrap(),
            paths,
            &[Event::CYCLES],
        ),
    )
}

#[test]
#[allow(unsafe_code)]
fn names_are_compared_as_text() {
    let (_, profiler) = arm11(8);
    let long: &str = "draw all";
    // SAFETY: a literal, and null, which is allowed.
    let (from_c, null) = unsafe {
        (
            Name::from_c(c"draw".as_ptr()),
            Name::from_c(std::ptr::null()),
        )
    };
    for name in [
        long.into(),
        long[..4].into(),
        Name::new(String::from("draw").leak()),
        from_c,
        null,
        "".into(),
    ] {
        profiler.exit(Ticket::from_raw(profiler.enter(name).to_raw()));
    }
    assert_rows(
        &profiler,
        &[
            ("draw all", [1, 0, 0, 0]),
            ("draw", [3, 0, 0, 0]),
            ("", [1, 0, 0, 0]),
        ],
    );
}

#[test]
fn a_made_up_ticket_ends_nothing() {
    let (_, profiler) = arm11(8);
    region!(profiler, "open");
    let open = profiler.current();
    [0, 1, 2, 8, 1 << 31, usize::MAX]
        .into_iter()
        .for_each(|raw| profiler.exit(Ticket::from_raw(raw)));
    assert_eq!(profiler.current(), open);
}

#[test]
fn reset_forgets_counts_and_keeps_numbers() {
    let (cpu, profiler) = arm11(1);
    let region = profiler.region("kept");
    let id = profiler.current();
    drop(profiler.region("dropped"));
    cpu.emit(Event::CYCLES, 100);
    profiler.frame().unwrap();
    profiler.reset().unwrap();
    cpu.emit(Event::CYCLES, 1);
    drop(region);
    assert_rows(&profiler, &[("kept", [1, 1, 1, 1])]);
    let profile = profiler.profile().unwrap();
    assert_eq!(
        (profile.find(&["kept"]).unwrap().id(), profile.frames()),
        (id, 0)
    );
    assert_eq!(profile.drops(), Drops::default());
}

#[test]
fn bad_storage_and_long_lists_change_no_register() {
    let cpu = new_cpu::<Arm1176>();
    let refusal = |nodes: &'static mut [Node<Arm1176>], events: &[Event<Arm1176>]| {
        let pmu = armv6::Monitor::<Arm1176, _>::new(cpu).unwrap();
        let before = cpu.snapshot();
        let error = Profiler::new(pmu, nodes, events).unwrap_err();
        assert_eq!(cpu.snapshot(), before);
        error
    };
    let three = [Event::INSTRUCTIONS, Event::BRANCHES, Event::BRANCH_MISSES];
    assert_eq!(
        refusal(&mut crate::nodes(0)[..1], &three[..1]),
        Error::StorageTooSmall(2)
    );
    assert_eq!(refusal(crate::nodes(4), &three), Error::StorageTooSmall(2));
    assert_eq!(
        refusal(crate::nodes(4), &[Event::CYCLES; 17]),
        Error::TooManyEvents(16)
    );
}

#[test]
fn the_table_shows_the_tree_and_keeps_names_as_text() {
    let cpu = new_cpu::<Arm1176>();
    let events = [Event::CYCLES, Event::LLC_LOAD_MISSES];
    let profiler = profiler(armv6::Monitor::<Arm1176, _>::new(cpu).unwrap(), 4, &events);
    for cycles in [1000, 3000] {
        region!(profiler, "update");
        cpu.emit(Event::CYCLES, 50);
        region!(profiler, "é\x1b[2J\n");
        cpu.emit(Event::CYCLES, cycles);
    }
    profiler.frame().unwrap();
    let expected = r"
     calls           total            self         worst  cycles
         1           4,100               0         4,100  (all)
         2           4,100             100         3,050    update
         2           4,000           4,000         3,000      é\x1b[2J\x0a

     calls           total            self         worst  LLC-load-misses
         1   <unsupported>                                (all)";
    assert_eq!(profiler.profile().unwrap().to_string(), expected[1..]);
}

#[derive(Clone, Debug)]
enum Step {
    Enter(&'static str),
    Exit,
    Work(u64),
}

#[test]
fn any_program_agrees_with_a_map_of_paths() {
    let step = prop_oneof![
        prop::sample::select(&["a", "b", "c"][..]).prop_map(Step::Enter),
        Just(Step::Exit),
        (0..1_000_000u64).prop_map(Step::Work),
    ];
    let config = Config {
        failure_persistence: None,
        ..Config::default()
    };
    let mut runner =
        TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let programs = (prop::collection::vec(step, 0..80), 0..12usize);
    let outcome = runner.run(&programs, |(steps, room)| {
        let (cpu, profiler) = arm11(room);
        let mut expected: BTreeMap<String, [u64; 4]> = BTreeMap::new();
        let mut open: Vec<(Ticket, String, u64)> = Vec::new();
        let (mut now, mut dropped) = (0, 0);
        for step in steps.into_iter().chain(vec![Step::Exit; 80]) {
            match step {
                Step::Enter(name) => {
                    let path = open
                        .last()
                        .map_or(name.into(), |(_, path, _)| format!("{path}/{name}"));
                    if expected.len() < room {
                        expected.entry(path.clone()).or_default();
                    }
                    dropped += u64::from(!expected.contains_key(&path));
                    open.push((profiler.enter(name.into()), path, now));
                }
                Step::Exit => {
                    let Some((ticket, path, began)) = open.pop() else {
                        continue;
                    };
                    profiler.exit(ticket);
                    if let Some([calls, total, _, worst]) = expected.get_mut(&path) {
                        (*calls, *total, *worst) =
                            (*calls + 1, *total + now - began, (now - began).max(*worst));
                    }
                }
                Step::Work(cycles) => {
                    cpu.emit(Event::CYCLES, cycles);
                    now += cycles;
                    if let Some((_, path, _)) = open
                        .iter()
                        .rfind(|(_, path, _)| expected.contains_key(path))
                    {
                        expected.get_mut(path).unwrap()[2] += cycles;
                    }
                }
            }
        }
        let profile = profiler.profile().unwrap();
        prop_assert_eq!(BTreeMap::from_iter(rows(&profile)), expected);
        prop_assert_eq!(profile.drops().table_full, dropped);
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn a_total_passes_32_bits_exactly() {
    let (cpu, profiler) = arm11(1);
    for _ in 0..3 {
        let region = profiler.region("long");
        cpu.emit(Event::CYCLES, u32::MAX.into());
        drop(region);
        profiler.frame().unwrap();
    }
    let most = u64::from(u32::MAX);
    assert_rows(&profiler, &[("long", [3, 3 * most, 3 * most, most])]);
}
