//! Clocks that are made of a timer and a count of its laps, so that a reading can be a lap out.

use std::cell::Cell;
use std::ops::Range;

use tickmark::armv7::CortexA7;
use tickmark::clock::{Monitor, Source, TIME, Timer};
use tickmark::mock::Cpu;
use tickmark::profile::{Clock, Node, Profiler, history_words};
use tickmark::{Count, Event, Pmu, plan, region};

const LAP: i64 = 1 << 24;

/// Nanoseconds, of which some readings are out by `error`.
#[derive(Default)]
struct Slipping {
    now: Cell<i64>,
    readings: Cell<u32>,
    slip: Cell<(u32, u32, i64)>,
}

impl Slipping {
    fn monitor(&self) -> Monitor<&Self> {
        self.pass(50 * LAP);
        Monitor::new(self, Timer::NANOSECONDS).unwrap()
    }

    fn pass(&self, time: i64) {
        self.now.set(self.now.get() + time);
    }

    fn slip(&self, readings: Range<u32>, error: i64) {
        self.readings.set(0);
        self.slip.set((readings.start, readings.end, error));
    }
}

impl Source for &Slipping {
    fn ticks(&self) -> u64 {
        self.pass(1);
        let (start, end, error) = self.slip.get();
        let slips = (start..end).contains(&self.readings.replace(self.readings.get() + 1));
        (self.now.get() + if slips { error } else { 0 }) as u64
    }
}

/// Whether the count is exact. If so, it must be right.
#[track_caller]
fn is_exact(count: Count, truth: i64, case: impl std::fmt::Debug) -> bool {
    let error = count.exact().map(|time| time.abs_diff(truth as u64));
    assert!(error.is_none_or(|error| error < 100), "{count:?}: {case:?}");
    error.is_some()
}

#[test]
fn a_window_is_right_or_marked_whichever_reading_slips() {
    for (work, wait) in [
        (100_000, 0),
        (100_000, 3 * LAP),
        (3 * LAP, 0),
        (3 * LAP, 3 * LAP),
    ] {
        for (first, error) in (0..24).flat_map(|first| [(first, -LAP), (first, LAP)]) {
            let (clock, plan) = (Slipping::default(), plan![TIME]);
            let mut pmu = clock.monitor();
            clock.slip(first..first + 1, error);
            let exact = (0..5).filter(|_| {
                clock.pass(wait);
                let ((), counts) = pmu.measure(&plan, || clock.pass(work)).unwrap();
                is_exact(counts.get(TIME), work, (work, wait, first, error))
            });
            assert!(exact.count() >= 3);
        }
    }
}

#[test]
fn a_frame_is_right_or_marked_whichever_readings_slip() {
    // With interrupts masked nothing counts the laps, so several readings in a row may be low.
    let slips = (1..12).map(|length| (length, -LAP)).chain([(1, LAP)]);
    for (first, (length, error)) in slips.flat_map(|slip| (0..50).map(move |first| (first, slip))) {
        let clock = Slipping::default();
        let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 1)]);
        let profiler = Profiler::new(clock.monitor(), &mut nodes, &[TIME]).unwrap();
        let mut history = profiler.history(&mut storage).unwrap();
        history.frame().unwrap();
        clock.slip(first..first + length, error);
        let exact = (0..10).filter(|_| {
            {
                region!(profiler, "work");
                clock.pass(100_000);
            }
            history.frame().unwrap();
            let frame = history.last().unwrap();
            assert!(
                frame.ticks().is_none_or(|ticks| ticks < 101_000),
                "{first}, {length}"
            );
            is_exact(frame.total(TIME), 100_000, (first, length))
        });
        assert!(exact.count() >= 7);
    }
}

#[test]
fn a_frame_clock_may_wrap_at_32_bits_and_a_narrower_one_gives_no_wrong_time() {
    thread_local!(static NOW: Cell<u64> = const { Cell::new(0) });
    for (read, at_the_wrap) in [
        ((|| NOW.get() % (1 << 32)) as fn() -> u64, Some(16_000)),
        (|| NOW.get() % (1 << 24), None),
    ] {
        let cpu = Cpu::<CortexA7>::new();
        let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 1)]);
        let profiler = Profiler::new(cpu.monitor().unwrap(), &mut nodes, &[Event::CYCLES]).unwrap();
        NOW.set((1 << 32) - 20_000);
        let mut history = profiler.history(&mut storage).unwrap();
        history.use_clock(Clock::new(read, 1_000_000)).unwrap();
        let times = [(); 3].map(|()| {
            NOW.set(NOW.get() + 16_000);
            history.frame().unwrap();
            history.last().unwrap().ticks()
        });
        assert_eq!(times, [Some(16_000), at_the_wrap, Some(16_000)]);
    }
}
