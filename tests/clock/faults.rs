//! Clocks that stop, step back or come round, and timers that make no sense.

use std::cell::Cell;

use tickmark::clock::{Monitor, Source, TIME, Timer};
use tickmark::measure::Totals;
use tickmark::profile::{Node, Profiler, history_words};
use tickmark::{Error, Marks, Pmu, plan, region};

use crate::{Clock, Fake, total};

fn refusal(source: impl Source, timer: Timer) -> Error {
    Monitor::new(source, timer).unwrap_err()
}

fn marks_of(clock: Clock, work: impl FnOnce()) -> Marks {
    let plan = plan![TIME];
    let ((), counts) = clock.monitor().measure(&plan, work).unwrap();
    counts.get(TIME).marks()
}

#[test]
fn a_timer_that_makes_no_sense_is_refused() {
    for (timer, error) in [
        (Timer::rising(0, 32), Error::OutOfRange),
        (Timer::rising(u64::MAX, 64), Error::OutOfRange),
        (Timer::rising(1000, 0), Error::OutOfRange),
        (Timer::rising(1000, 65), Error::ValueTooWide(64)),
        (
            Timer::falling(1000, 24).with_top(1 << 24),
            Error::ValueTooWide(24),
        ),
        (Timer::falling(1000, 24).with_top(0), Error::OutOfRange),
    ] {
        assert_eq!(refusal(Fake::microseconds(), timer), error, "{timer:?}");
    }
}

#[test]
fn a_clock_that_is_not_as_described_is_refused() {
    assert_eq!(refusal(|| 7, Timer::NANOSECONDS), Error::ClockStopped);
    let systick = Fake::systick(1000, 0xFF_FFFF);
    assert_eq!(
        refusal(systick, Timer::rising(1000, 24)),
        Error::ClockErratic
    );
    let rising = Fake::rising(1000, 24);
    assert_eq!(
        refusal(rising, Timer::falling(1000, 24)),
        Error::ClockErratic
    );
    let too_low = Timer::rising(1000, 24).with_top(999);
    assert_eq!(
        refusal(Fake::rising(1000, 24), too_low),
        Error::ClockErratic
    );
}

#[test]
fn a_window_is_marked_if_its_clock_steps_back_or_goes_half_round() {
    for (clock, ticks) in [
        (Fake::microseconds(), -3),
        (Fake::rising(1000, 32), -3),
        (Fake::rising(1000, 32), 1 << 31),
        (Fake::systick(1000, 9999), 5000),
    ] {
        let marks = marks_of(clock, || clock.pass(ticks));
        assert!(
            marks.contains(Marks::DISTURBED | Marks::NOT_COUNTING),
            "{ticks}"
        );
    }
    let clock = Fake::systick(1000, 9999);
    assert_eq!(marks_of(clock, || clock.pass(4998)), Marks::WRAP_UNKNOWN);
}

#[test]
fn a_clock_that_is_narrower_than_it_was_said_to_be_is_caught_as_it_wraps() {
    let clock = Fake::new(Timer::rising(1000, 64), 1 << 32, false);
    assert!(marks_of(clock, || clock.pass(1000)).contains(Marks::DISTURBED));
}

#[test]
fn a_window_is_marked_if_its_clock_stops_part_way() {
    let clock = Fake::microseconds();
    let marks = marks_of(clock, || {
        clock.pass(100);
        clock.per_reading.set(0);
    });
    assert!(marks.contains(Marks::DISTURBED));
}

#[test]
fn a_coarse_clock_is_seldom_waited_for_and_gives_no_figure_between_ticks() {
    let readings = Cell::new(0_u64);
    let read = || readings.replace(readings.get() + 1) / 10_000;
    let (mut pmu, plan) = (
        Monitor::new(read, Timer::rising(1000, 64)).unwrap(),
        plan![TIME],
    );
    for _ in 0..1000 {
        let count = pmu.measure(&plan, || ()).unwrap().1.get(TIME);
        assert!(count.marks() == Marks::NOT_COUNTING || count.exact() == Some(1_000_000));
    }
    assert!(readings.get() < 12 * 10_000, "{readings:?}");
}

#[test]
fn totals_end_their_span_at_a_fault_and_are_marked() {
    let clock = Fake::microseconds();
    let (mut pmu, mut totals) = (clock.monitor(), Totals::new(&plan![TIME]));
    totals.start(&mut pmu).unwrap();
    clock.pass(-9);
    assert_eq!(totals.poll(&mut pmu), Err(Error::Disturbed));
    assert!(totals.tally().get(TIME).marks().contains(Marks::DISTURBED));
}

/// A step back of a second, before each reading in turn, is either marked or in no figure.
#[test]
fn no_step_back_goes_unmarked_wherever_it_lands() {
    let mut marked = [0; 2];
    for victim in 0..40 {
        let (clock, left) = (Fake::rising(1_000_000, 32), Cell::new(-1));
        let read = || {
            if left.replace(left.get() - 1) == 0 {
                clock.pass(-1_000_000);
            }
            clock.ticks()
        };
        let mut pmu = Monitor::new(read, clock.timer).unwrap();
        let mut totals = Totals::new(&plan![TIME]);
        left.set(victim);
        totals.start(&mut pmu).unwrap();
        clock.pass(5000);
        totals.stop(&mut pmu).ok();
        let of_span = totals.tally().get(TIME);

        left.set(-1);
        let mut nodes = Node::array::<4>();
        let profiler = Profiler::new(pmu, &mut nodes, &[TIME]).unwrap();
        left.set(victim);
        for _ in 0..2 {
            {
                region!(profiler, "work");
                clock.pass(2500);
            }
            profiler.frame().unwrap();
        }
        for (count, marked) in [of_span, total(&profiler, &["work"])]
            .iter()
            .zip(&mut marked)
        {
            match count.exact() {
                Some(time) => assert_eq!(time / 100_000, 50, "reading {victim}"),
                None => *marked += 1,
            }
        }
    }
    assert!(marked[0] > 0 && marked[1] > 0, "{marked:?}");
}

#[test]
fn only_the_frames_in_which_the_clock_stood_still_are_lost() {
    let clock = Fake::microseconds();
    let (mut nodes, mut storage) = (Node::array::<4>(), [0; history_words(2, 1, 1)]);
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[TIME]).unwrap();
    let mut history = profiler.history(&mut storage).unwrap();
    let times = [1, 0, 0, 1, 1].map(|runs| {
        clock.per_reading.set(runs);
        {
            region!(profiler, "work");
            clock.pass(700 * runs);
        }
        history.frame().unwrap();
        history
            .last()
            .unwrap()
            .find(&["work"])
            .unwrap()
            .total(TIME)
            .exact()
    });
    // The fourth began at an unknown time.
    assert_eq!(times, [Some(700_000), None, None, None, Some(700_000)]);
    assert!(
        total(&profiler, &["work"])
            .marks()
            .contains(Marks::DISTURBED)
    );
}

#[test]
fn a_pause_may_last_any_number_of_laps() {
    let clock = Fake::systick(1_000_000, 9999);
    let mut nodes = Node::array::<4>();
    let profiler = Profiler::new(clock.monitor(), &mut nodes, &[TIME]).unwrap();
    {
        region!(profiler, "work");
        clock.pass(1000);
        profiler.uncounted(|| clock.pass(37_000));
    }
    let time = total(&profiler, &["work"]);
    assert_eq!(time.marks(), Marks::WRAP_UNKNOWN);
    assert_eq!(time.value().unwrap() / 100_000, 10);
}
