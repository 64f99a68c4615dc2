//! Clocks that are known to be sound.

use std::cell::Cell;

use tickmark::clock::{Monitor, Source, TIME, Timer};
use tickmark::profile::{Node, Profiler, history_words};
use tickmark::{Marks, region};

/// Nanoseconds, of which a reading takes one.
#[derive(Default)]
struct Steady {
    passed: Cell<i64>,
    readings: Cell<i64>,
}

impl Source for &Steady {
    const IS_STEADY: bool = true;

    fn ticks(&self) -> u64 {
        ((1 << 40) + self.passed.get() + self.readings.replace(self.readings.get() + 1)) as u64
    }
}

#[test]
fn a_frame_takes_four_readings_and_only_a_long_step_back_marks_it() {
    const HOUR: i64 = 3_600_000_000_000;
    let clock = Steady::default();
    let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 1)]);
    let pmu = Monitor::new(&clock, Timer::NANOSECONDS).unwrap();
    let profiler = Profiler::new(pmu, &mut nodes, &[TIME]).unwrap();
    let mut history = profiler.history(&mut storage).unwrap();
    let costs = [(700, 0), (HOUR, 0), (700, 30), (700, 1_000_000), (700, 0)].map(|(work, back)| {
        {
            region!(profiler, "work");
            clock.passed.set(clock.passed.get() + work);
        }
        clock.passed.set(clock.passed.get() - back);
        let before = clock.readings.get();
        history.frame().unwrap();
        assert!(back > 30 || clock.readings.get() - before == 4);
        clock.passed.set(clock.passed.get() + back);
        let cost = history.last().unwrap().find(&["work"]).unwrap().total(TIME);
        cost.exact().ok_or(cost.marks().contains(Marks::DISTURBED))
    });
    assert_eq!(
        costs,
        [Ok(700), Ok(HOUR as u64), Ok(700), Err(true), Ok(700)]
    );
}
