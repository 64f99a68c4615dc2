//! Each frame's figures, and the ring that keeps them.

use std::cell::Cell;
use tickmark::driver::Driver;

use tickmark::armv6::Arm1176;
use tickmark::driver::TickRate;
use tickmark::mock::{self, Model};
use tickmark::profile::{Clock, Frame, History, Profiler, StaticProfiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Core, Error, Event, Feature, Marks, Pmu, armv6, console, mips, powerpc, region};

use crate::{Mock, new_cpu, nodes, profiler};

on_every_family!(
    frames_add_up_to_the_profile,
    a_pause_stays_out_of_its_frame,
    marks_stay_with_their_frame,
    a_rotated_event_is_never_guessed,
);

type Pi = armv6::Monitor<Arm1176, Mock<Arm1176>>;

pub fn pi(paths: usize) -> (Mock<Arm1176>, Profiler<'static, Pi>) {
    let cpu = new_cpu();
    (
        cpu,
        profiler(cpu.monitor().unwrap(), paths, &[Event::CYCLES]),
    )
}

pub fn work<C: Model, P: Pmu<Core = C>, const GROUPS: usize>(
    cpu: Mock<C>,
    profiler: &Profiler<P, GROUPS>,
    physics: u64,
) {
    region!(profiler, "update");
    cpu.emit(Event::CYCLES, 100);
    region!(profiler, "physics");
    cpu.emit(Event::CYCLES, physics);
}

/// Each region's calls, and its total and self cycles.
fn rows<C: Core>(frame: Frame<C>) -> Vec<[u64; 3]> {
    let rows = frame.regions().map(|row| {
        let [total, own] = [row.total(Event::CYCLES), row.own(Event::CYCLES)];
        [
            row.calls().into(),
            total.exact().unwrap(),
            own.exact().unwrap(),
        ]
    });
    rows.collect()
}

fn drain<P: Pmu>(history: &mut History<P>) -> Vec<u64> {
    std::iter::from_fn(|| history.pop().map(|frame| frame.number())).collect()
}

fn frames_add_up_to_the_profile<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    cpu.set_access_cost(7, 3);
    let profiler = profiler(pmu, 3, &[Event::CYCLES]);
    work(cpu, &profiler, 9);
    profiler.frame().unwrap();
    let mut storage = [u64::MAX; history_words(3, 1, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    assert!(history.last().is_none());

    for calls in [1, 3, 0, 2] {
        (0..calls).for_each(|_| work(cpu, &profiler, 500));
        history.frame().unwrap();
    }
    for (number, calls) in (1..).zip([1, 3, 0, 2]) {
        let frame = history.pop().unwrap();
        let expected = [
            [calls, 600 * calls, 100 * calls],
            [calls, 500 * calls, 500 * calls],
        ];
        assert_eq!((frame.number(), &rows(frame)[1..]), (number, &expected[..]));
    }
    assert!(history.pop().is_none());
    let profile = profiler.profile().unwrap();
    let total = profile
        .find(&["update", "physics"])
        .unwrap()
        .cost(Event::CYCLES)
        .total;
    assert_eq!((profile.frames(), total.exact()), (5, Some(3009)));
}

fn a_pause_stays_out_of_its_frame<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 3, &[Event::CYCLES]);
    let mut storage = [0; history_words(3, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    region!(profiler, "level");
    for calls in [2, 1] {
        for _ in 0..calls {
            work(cpu, &profiler, 1100);
            profiler.uncounted(|| cpu.emit(Event::CYCLES, 120_000));
        }
        history.frame().unwrap();
        let (last, all) = (history.last().unwrap(), 1200 * calls);
        assert_eq!(
            rows(last)[..3],
            [[1, all, 0], [0, all, 0], [calls, all, 100 * calls]]
        );
        match history.tick_rate() {
            Some(TickRate::Cycles(each)) => assert_eq!(last.ticks(), Some(all / u64::from(each))),
            other => assert_eq!((other, last.ticks()), (None, None)),
        }
    }
}

fn marks_stay_with_their_frame<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let is_wide = crate::has_wide_cycles(&pmu);
    let profiler = profiler(pmu, 2, &[Event::CYCLES]);
    let mut storage = [0; history_words(2, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut end = |physics| {
        work(cpu, &profiler, physics);
        history.frame().unwrap();
        let last = history.last().unwrap();
        let count = last
            .find(&["update", "physics"])
            .unwrap()
            .own(Event::CYCLES);
        (count.value(), count.marks())
    };
    let sound = (Some(500), Marks::empty());
    assert_eq!(end(500), sound);
    let long = match is_wide {
        true => (Some((1 << 32) + 9), Marks::empty()),
        false => (Some(9), Marks::POSSIBLY_WRAPPED),
    };
    assert_eq!(end((1 << 32) + 9), long);
    assert_eq!(end(500), sound);
    cpu.monitor().unwrap().stop().unwrap();
    assert_eq!(end(500), (None, Marks::DISTURBED | Marks::NOT_COUNTING));
    assert_eq!(end(500), sound);

    // The profile keeps them all.
    let total = profiler
        .profile()
        .unwrap()
        .root()
        .unwrap()
        .cost(Event::CYCLES)
        .total;
    assert_eq!(total.marks(), long.1 | Marks::DISTURBED);
}

fn a_rotated_event_is_never_guessed<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let mut events: Vec<Event<C>> = Vec::new();
    for event in tickmark::Preset::BASIC
        .iter()
        .map(|preset| Event::from(*preset))
    {
        if event.is_supported() && !events.iter().any(|other| other.counts_same_as(event)) {
            events.push(event);
        }
    }
    let profiler: Profiler<P, 6> = Profiler::new(pmu, nodes(1), &events[..]).unwrap();
    let mut storage = vec![0; history_words(1, events.len(), 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let mut counted = vec![0; events.len()];
    for frame in 1..=12 {
        {
            region!(profiler, "work");
            (events.iter().zip(1..)).for_each(|(event, n)| cpu.emit(*event, frame * n));
        }
        history.frame().unwrap();
        let last = history.last().unwrap();
        for ((event, n), counted) in events.iter().zip(1..).zip(&mut counted) {
            let count = last.region(1).unwrap().total(*event);
            match count.value() {
                Some(value) => assert_eq!(value, frame * n, "{event}"),
                None => assert_eq!(count.marks(), Marks::NOT_SCHEDULED),
            }
            *counted += u32::from(count.value().is_some());
        }
    }
    assert!(counted.iter().all(|frames| *frames >= 2) && counted.iter().any(|frames| *frames <= 6));
}

#[test]
fn a_full_ring_keeps_the_newest_frames() {
    let (cpu, profiler) = pi(2);
    let mut storage = [0; history_words(2, 1, 3)];
    let mut history = profiler.history(&mut storage).unwrap();
    for _ in 0..20 {
        work(cpu, &profiler, 5);
        history.frame().unwrap();
    }
    let lost = history.missed().overwritten;
    assert!((16..=17).contains(&lost));
    assert_eq!(drain(&mut history), Vec::from_iter(lost..20));
}

#[test]
fn the_ring_freezes_around_a_frame_over_budget() {
    for (after, last_kept) in [(0, 10), (2, 12), (1000, 15)] {
        let (cpu, profiler) = pi(2);
        let mut storage = [0; history_words(2, 1, 5)];
        let mut history = profiler.history(&mut storage).unwrap();
        history.freeze_over(Event::CYCLES, 600, after).unwrap();
        for frame in 0..30 {
            work(cpu, &profiler, if frame == 10 { 501 } else { 500 });
            history.frame().unwrap();
            let last = history.last().unwrap();
            assert_eq!((last.number(), last.is_over_budget()), (frame, frame == 10));
        }
        assert!(history.is_frozen());
        assert_eq!(history.missed().frozen, 29 - last_kept);
        assert_eq!(
            drain(&mut history),
            Vec::from_iter(last_kept - 5..=last_kept)
        );

        history.frame().unwrap();
        assert_eq!(
            (history.is_frozen(), drain(&mut history)),
            (false, vec![30])
        );
    }
}

#[test]
fn frames_that_end_elsewhere_are_counted_and_not_merged() {
    let (cpu, profiler) = pi(2);
    let mut storage = [0; history_words(2, 1, 8)];
    let mut history = profiler.history(&mut storage).unwrap();
    for is_bypassed in [false, true, true, false, false] {
        work(cpu, &profiler, 500);
        if is_bypassed {
            profiler.frame()
        } else {
            history.frame()
        }
        .unwrap();
    }
    assert_eq!(rows(history.last().unwrap())[2], [1, 500, 500]);
    assert_eq!(
        (history.missed().bypassed, drain(&mut history)),
        (2, vec![0, 3, 4])
    );

    work(cpu, &profiler, 9000);
    profiler.reset().unwrap();
    work(cpu, &profiler, 7);
    history.frame().unwrap();
    let last = history.last().unwrap();
    assert_eq!((last.number(), rows(last)[2]), (5, [1, 7, 7]));
}

thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });

#[test]
fn a_clock_of_32_bits_may_wrap() {
    let (_, profiler) = pi(1);
    let mut storage = [0; history_words(1, 1, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    assert_eq!(
        history.freeze_over_ticks(9, 0),
        Err(Error::Lacks(Feature::TimeBase))
    );
    assert_eq!(
        history.use_clock(Clock::new(|| 0, 0)),
        Err(Error::OutOfRange)
    );
    NOW.set(0xFFFF_FFF0);
    let clock = Clock::new(|| NOW.get(), 1_000_000);
    history.use_clock(clock).unwrap();
    history.freeze_over_ticks(0x20, 0).unwrap();
    for (now, ticks, is_frozen) in [
        (0x10, Some(0x20), false),
        (1 << 40, Some((1 << 40) - 0x10), true),
        (5, None, true),
    ] {
        NOW.set(now);
        history.frame().unwrap();
        assert_eq!(
            (history.last().unwrap().ticks(), history.is_frozen()),
            (ticks, is_frozen)
        );
    }
    assert_eq!(history.use_clock(clock), Err(Error::OutOfOrder));
}

#[test]
fn only_a_clock_of_known_rate_times_frames() {
    fn rate<C: Model>() -> Option<TickRate> {
        new_cpu::<C>().monitor().unwrap().tick_rate()
    }
    assert_eq!(rate::<powerpc::Broadway>(), Some(TickRate::Cycles(12)));
    assert_eq!(rate::<mips::Mips24k>(), Some(TickRate::Cycles(2)));
    assert_eq!(
        [rate::<powerpc::Ppc750>(), rate::<mips::Mips32>()],
        [None; 2]
    );
    let system = mock::N3ds::new();
    assert_eq!(
        console::n3ds::Monitor::new(&system).unwrap().tick_rate(),
        None
    );
}

#[test]
fn refusals_name_their_cause() {
    let (cpu, profiler) = pi(2);
    let Err(Error::StorageTooSmall(needed)) = profiler.history(&mut []) else {
        panic!("no storage was enough");
    };
    assert!(needed <= history_words(2, 1, 1));
    assert!(profiler.history(&mut vec![0; needed - 1]).is_err());
    let (mut first, mut second) = (vec![0; needed], vec![0; needed]);
    let mut older = profiler.history(&mut first).unwrap();
    let mut newer = profiler.history(&mut second).unwrap();
    work(cpu, &profiler, 1);
    assert_eq!(
        (older.frame(), newer.frame()),
        (Err(Error::OutOfOrder), Ok(()))
    );
    assert_eq!(drain(&mut newer), [0]);
    assert_eq!(
        newer.freeze_over(Event::BRANCHES, 1, 0),
        Err(Error::OutOfRange)
    );
    assert_eq!(profiler.uncounted(|| newer.frame()), Err(Error::Busy));
}

#[test]
fn a_profiler_that_is_switched_off_logs_nothing() {
    static OFF: StaticProfiler<Pi, 4, false> = StaticProfiler::new();
    let mut history = OFF.history(&mut []).unwrap();
    let mut log = Log::begin(String::new()).unwrap();
    let mut table = log.history("off", &history).unwrap();
    history.frame().unwrap();
    log.frames(&mut table, &mut history).unwrap();
    assert_eq!(
        (log.writer().lines().count(), history.last().is_none()),
        (1, true)
    );
}

#[test]
fn what_came_before_the_history_is_in_no_frame() {
    let (cpu, profiler) = pi(2);
    work(cpu, &profiler, 99_000);
    let mut storage = [0; history_words(2, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    work(cpu, &profiler, 400);
    history.frame().unwrap();
    let first = history.last().unwrap();
    assert_eq!(
        (first.number(), rows(first)),
        (0, vec![[1, 500, 0], [1, 500, 100], [1, 400, 400]])
    );
    let profile = profiler.profile().unwrap();
    let whole = profile.root().unwrap().cost(Event::CYCLES);
    assert_eq!(
        (whole.total.exact(), whole.worst.exact()),
        (Some(99_600), Some(500))
    );
}

#[test]
fn a_reset_keeps_the_count_of_bypassed_frames() {
    let (_, profiler) = pi(1);
    let mut storage = [0; history_words(1, 1, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    history.frame().unwrap();
    (0..3).for_each(|_| profiler.frame().unwrap());
    profiler.reset().unwrap();
    assert_eq!(history.missed().bypassed, 3);
    history.frame().unwrap();
    assert_eq!(
        (history.missed().bypassed, drain(&mut history)),
        (3, vec![0, 4])
    );
}

#[test]
fn the_ring_keeps_the_frames_that_its_size_promises_however_they_vary() {
    let events = [Event::CYCLES, Event::INSTRUCTIONS, Event::BRANCHES];
    let names = ["a", "b", "c", "d", "e", "f", "g"];
    for (promised, counted) in [(1, 1), (2, 3), (7, 2), (30, 1), (30, 3)] {
        let pmu = new_cpu::<Arm1176>().monitor().unwrap();
        let profiler = profiler(pmu, names.len(), &events[..counted]);
        let mut storage = vec![0; history_words(names.len(), counted, promised)];
        let mut history = profiler.history(&mut storage).unwrap();
        for ended in 1..=400_usize {
            // Runs of full frames follow uneven ones, which leave the ring's end at odd places.
            let used = match ended / 50 % 2 {
                0 => ended * ended / 3 % (names.len() + 1),
                _ => names.len(),
            };
            (names[..used].iter()).for_each(|name| drop(profiler.region(name)));
            history.frame().unwrap();
            assert!(
                history.waiting() >= promised.min(ended),
                "{promised} at {ended}"
            );
        }
        let overwritten = history.missed().overwritten;
        assert_eq!(drain(&mut history), Vec::from_iter(overwritten..400));
    }
}

#[test]
fn a_region_that_ran_before_a_pause_in_a_long_frame_is_not_an_exact_zero() {
    let (cpu, profiler) = pi(2);
    let mut storage = [0; history_words(2, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    work(cpu, &profiler, 3 << 30);
    profiler.uncounted(|| ());
    history.frame().unwrap();
    let total = history
        .last()
        .unwrap()
        .region(2)
        .unwrap()
        .total(Event::CYCLES);
    assert!(
        total.exact().is_none_or(|cycles| cycles == 3 << 30),
        "{total:?}"
    );
}
