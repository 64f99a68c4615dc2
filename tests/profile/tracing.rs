//! Each call's entry and exit.

use tickmark::armv6::{Arm1176, Monitor};
use tickmark::armv7::CortexA7;
use tickmark::mock::Model;
use tickmark::profile::{CallSlot, History, Profiler, StaticProfiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Error, Event, Pmu, region};

use crate::{Mock, assert_rows, new_cpu, profiler};

on_every_family!(
    calls_are_placed_in_their_frames,
    the_probes_are_taken_out_of_the_profile,
    calls_that_cannot_be_placed_are_counted,
);

/// For each frame, its calls as the log has them, and how many are missing.
fn calls<P: Pmu>(history: &mut History<P>) -> Vec<(String, u64)> {
    let mut log = Log::begin(String::new()).unwrap();
    let mut table = log.history("", history).unwrap();
    log.frames(&mut table, history).unwrap();
    let mut frames = Vec::<(String, u64)>::new();
    for line in crate::spelled_out::spelled_out(log.writer()).lines() {
        let field = |key| {
            line.split(' ')
                .find_map(|field| field.strip_prefix(key))
                .unwrap()
        };
        match line.split(' ').nth(2).unwrap() {
            "frame" => frames.push((String::new(), field("untraced=").parse().unwrap())),
            "frame-calls" => frames.last_mut().unwrap().0 += field("at="),
            _ => {}
        }
    }
    frames
}

fn slots<C: Model>(count: usize) -> &'static mut [CallSlot<C>] {
    Vec::from_iter((0..count).map(|_| CallSlot::EMPTY)).leak()
}

fn work<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, profiler: &Profiler<P>, cycles: u64) {
    region!(profiler, "outer");
    cpu.emit(Event::CYCLES, 10);
    region!(profiler, "inner");
    cpu.emit(Event::CYCLES, cycles);
}

fn calls_are_placed_in_their_frames<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let profiler = profiler(pmu, 4, &[Event::CYCLES]);
    profiler.trace(slots(16)).unwrap();
    let mut storage = [0; history_words(4, 1, 2)];
    cpu.emit(Event::CYCLES, 7777);
    let mut history = profiler.history(&mut storage).unwrap();

    cpu.emit(Event::CYCLES, 5);
    work(cpu, &profiler, 100);
    profiler.uncounted(|| cpu.emit(Event::CYCLES, 9000));
    {
        region!(profiler, "across");
        cpu.emit(Event::CYCLES, 30);
        history.frame().unwrap();
        cpu.emit(Event::CYCLES, 40);
    }
    history.frame().unwrap();
    let expected = [
        ("2:15:100,1:5:110,3:115:30".into(), 0),
        ("3:0:40".into(), 0),
    ];
    assert_eq!(calls(&mut history), expected);
}

fn the_probes_are_taken_out_of_the_profile<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    cpu.set_access_cost(7, 3);
    let profiler = profiler(pmu, 2, &[Event::CYCLES]);
    assert_eq!(profiler.trace(slots(1)), Err(Error::StorageTooSmall(2)));
    profiler.trace(slots(2)).unwrap();
    work(cpu, &profiler, 100);
    let rows = [
        ("outer", [1, 110, 10, 110]),
        ("outer/inner", [1, 100, 100, 100]),
    ];
    assert_rows(&profiler, &rows);
    assert_eq!(profiler.trace(slots(2)), Err(Error::OutOfOrder));
}

fn calls_that_cannot_be_placed_are_counted<C: Model, P: Pmu<Core = C>>(cpu: Mock<C>, pmu: P) {
    let is_wide = crate::has_wide_cycles(&pmu);
    let profiler = profiler(pmu, 2, &[Event::CYCLES]);
    profiler.trace(slots(4)).unwrap();
    let mut storage = [0; history_words(2, 1, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    for cycles in [1, 2, 3] {
        work(cpu, &profiler, cycles);
        history.frame().unwrap();
    }
    let newest = [
        ("".into(), 2),
        ("1:0:12".into(), 1),
        ("2:10:3,1:0:13".into(), 0),
    ];
    assert_eq!(calls(&mut history), newest);

    work(cpu, &profiler, 1 << 32);
    history.frame().unwrap();
    let long = match is_wide {
        true => ("2:10:4294967296,1:0:4294967306".into(), 0),
        false => ("".into(), 2),
    };
    assert_eq!(calls(&mut history), [long]);
}

#[test]
fn a_frozen_ring_keeps_the_calls_of_the_spike() {
    let cpu = new_cpu::<Arm1176>();
    let profiler = profiler(cpu.monitor().unwrap(), 2, &[Event::CYCLES]);
    profiler.trace(slots(6)).unwrap();
    let mut storage = [0; history_words(2, 1, 20)];
    let mut history = profiler.history(&mut storage).unwrap();
    history.freeze_over(Event::CYCLES, 500, 9).unwrap();
    for cycles in [900, 1, 2, 3, 4, 5] {
        work(cpu, &profiler, cycles);
        history.frame().unwrap();
    }
    let kept = [("2:10:900,1:0:910".into(), 0), ("2:10:1,1:0:11".into(), 0)];
    assert_eq!(calls(&mut history), kept);
    work(cpu, &profiler, 6);
    history.frame().unwrap();
    assert_eq!(calls(&mut history), [("2:10:6,1:0:16".into(), 0)]);
}

#[test]
fn more_counters_than_the_quick_probes_read_are_traced() {
    let cpu = new_cpu::<CortexA7>();
    let events = [
        Event::CYCLES,
        Event::INSTRUCTIONS,
        Event::BRANCHES,
        Event::BRANCH_MISSES,
    ];
    let profiler = profiler(cpu.monitor().unwrap(), 2, &events);
    profiler.trace(slots(4)).unwrap();
    let mut storage = [0; history_words(2, 4, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    let emit =
        |each: u64| (events.iter().zip(1..)).for_each(|(event, n)| cpu.emit(*event, each * n));
    emit(1);
    let ticket = profiler.enter("work".into());
    emit(10);
    profiler.exit(ticket);
    history.frame().unwrap();
    assert_eq!(calls(&mut history), [("1:1:10:2:20:3:30:4:40".into(), 0)]);
}

#[test]
fn a_static_profiler_traces_once_it_has_room() {
    type Pi = Monitor<Arm1176, Mock<Arm1176>>;
    static PROFILER: StaticProfiler<Pi, 2> = StaticProfiler::new();
    let cpu = new_cpu::<Arm1176>();
    drop(PROFILER.region("ignored"));
    // SAFETY: only this thread installs it.
    #[allow(unsafe_code)]
    unsafe { PROFILER.install(cpu.monitor().unwrap(), &[Event::CYCLES]) }.unwrap();
    PROFILER.trace(slots(8)).unwrap();
    let mut storage = [0; history_words(2, 1, 1)];
    let mut history = PROFILER.history(&mut storage).unwrap();
    {
        region!(PROFILER, "work");
        cpu.emit(Event::CYCLES, 70);
    }
    history.frame().unwrap();
    assert_eq!(calls(&mut history), [("1:0:70".into(), 0)]);
    assert_eq!(PROFILER.profile().unwrap().paths().count(), 2);
}

#[test]
fn a_wide_counter_places_calls_beyond_32_bits() {
    let cpu = new_cpu::<tickmark::aarch64::CortexA72>();
    let profiler = profiler(cpu.monitor().unwrap(), 2, &[Event::CYCLES]);
    profiler.trace(slots(4)).unwrap();
    let mut storage = [0; history_words(2, 1, 4)];
    let mut history = profiler.history(&mut storage).unwrap();
    cpu.emit(Event::CYCLES, 5_000_000_000);
    work(cpu, &profiler, 10_000_000_000);
    history.frame().unwrap();
    let expected = "2:5000000010:10000000000,1:5000000000:10000000010";
    assert_eq!(calls(&mut history), [(expected.into(), 0)]);
}

#[test]
fn a_call_of_64_bits_that_is_open_as_a_history_begins_starts_with_the_frame() {
    let cpu = new_cpu::<tickmark::aarch64::CortexA72>();
    let profiler = profiler(cpu.monitor().unwrap(), 1, &[Event::CYCLES]);
    profiler.trace(slots(4)).unwrap();
    region!(profiler, "level");
    cpu.emit(Event::CYCLES, (3 << 32) + 900);
    let mut storage = [0; history_words(1, 1, 1)];
    let mut history = profiler.history(&mut storage).unwrap();
    cpu.emit(Event::CYCLES, 6_000_000_000);
    history.frame().unwrap();
    let total = history
        .last()
        .unwrap()
        .region(1)
        .unwrap()
        .total(Event::CYCLES);
    assert_eq!(total.exact(), Some(6_000_000_000));
    assert_eq!(calls(&mut history), [("1:0:6000000000".into(), 0)]);
}
