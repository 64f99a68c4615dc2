//! Windows, totals and the other methods.

use tickmark::clock::{AnyClock, TIME};
use tickmark::measure::{
    Benchmark, Calibration, Context, Passes, Rotation, SelfTest, Totals, Verdict,
};
use tickmark::report::Group;
use tickmark::{Count, Counter, CounterId, Event, Marks, Pmu, Preset, catalog, plan};

use crate::{Clock, Fake};

fn measured(clock: Clock, ticks: i128) -> Count {
    let mut pmu = clock.monitor();
    let calibration = Calibration::new(&mut pmu, &plan![TIME]).unwrap();
    let measured = calibration.measure(&mut pmu, || clock.pass(ticks));
    measured.unwrap().1.get(TIME)
}

#[test]
fn a_window_of_a_day_is_exact() {
    let count = measured(Fake::microseconds(), 86_400_000_001);
    assert_eq!(count.exact(), Some(86_400_000_001_000));
    assert_eq!(count.marks(), Marks::empty());
}

#[test]
fn every_rate_gives_nanoseconds() {
    for hz in [
        60,
        32_768,
        1_000_000,
        46_875_000,
        168_000_000,
        1_000_000_000,
        3_600_000_000,
    ] {
        for seconds in [1, 7, 1000] {
            let ticks = hz * seconds;
            let time = measured(Fake::rising(hz, 64), ticks.into())
                .exact()
                .unwrap();
            // A nanosecond for rounding, and one for each 2³² ticks.
            let error = time.abs_diff(seconds * 1_000_000_000);
            assert!(error <= 1 + (ticks >> 32), "{hz} Hz, {seconds} s: {time}");
        }
    }
}

#[test]
fn a_narrow_clock_is_followed_round_and_says_that_it_could_lap() {
    for clock in [
        Fake::rising(1_000_000, 32),
        Fake::rising(1_000_000, 16),
        Fake::systick(1_000_000, 0xFF_FFFF),
        Fake::systick(1_000_000, 9999),
    ] {
        let count = measured(clock, 4000);
        assert_eq!(
            (count.value(), count.marks()),
            (Some(4_000_000), Marks::WRAP_UNKNOWN)
        );
    }
}

#[test]
fn polled_totals_outlast_many_laps_and_lose_no_fraction() {
    let clock = Fake::systick(48_000_000, 47_999);
    let (mut pmu, mut totals) = (clock.monitor(), Totals::new(&plan![TIME]));
    totals.start(&mut pmu).unwrap();
    let began = clock.now.get();
    while clock.now.get() - began < 5 * 48_000_000 {
        clock.pass(20_011);
        totals.poll(&mut pmu).unwrap();
    }
    let time = totals.stop(&mut pmu).unwrap().get(TIME).value().unwrap();
    let truth = (clock.now.get() - began) as u64 * 125 / 6;
    // The calls at each end read the clock a few times outside the span.
    assert!(time.abs_diff(truth) < 200, "{time}, not {truth}");
}

#[test]
fn totals_need_no_polls_on_a_wide_clock_and_leave_out_the_time_between_spans() {
    let clock = Fake::microseconds();
    let (mut pmu, mut totals) = (clock.monitor(), Totals::new(&plan![TIME]));
    for _ in 0..2 {
        totals.start(&mut pmu).unwrap();
        clock.pass(60_000_000);
        totals.stop(&mut pmu).unwrap();
        clock.pass(1_000_000);
    }
    assert_eq!(
        totals.tally().get(TIME).exact().unwrap() / 1_000_000,
        120_000
    );
}

#[test]
fn a_saved_context_is_not_charged_for_the_time_away() {
    let clock = Fake::rising(1_000_000, 16);
    let (mut pmu, mut totals) = (clock.monitor(), Totals::new(&plan![TIME]));
    totals.start(&mut pmu).unwrap();
    clock.pass(3000);
    let task = Context::save(&mut pmu, &totals).unwrap();
    pmu.measure(&plan![TIME], || clock.pass(50_000)).unwrap();
    totals = task.restore(&mut pmu).unwrap();
    clock.pass(4000);
    let time = totals.stop(&mut pmu).unwrap().get(TIME);
    assert_eq!(time.exact().unwrap() / 1_000_000, 7);
}

#[test]
fn every_preset_is_unsupported() {
    let clock = Fake::microseconds();
    for preset in Preset::ALL {
        assert!(
            !Event::<AnyClock>::from(*preset).is_supported(),
            "{preset:?}"
        );
    }
    let plan = plan![Event::CYCLES, Event::CYCLES_OR_TIME];
    let ((), counts) = clock.monitor().measure(&plan, || clock.pass(9)).unwrap();
    assert_eq!(counts.get(Event::CYCLES).marks(), Marks::UNSUPPORTED);
    assert_eq!(counts.get(TIME).exact(), Some(10_000));
}

#[test]
fn time_has_a_name_and_a_group() {
    assert_eq!(catalog::validate::<AnyClock>(), Ok(()));
    assert_eq!(Event::parse("time"), Ok(TIME));
    assert_eq!(Group::Summary.events(), [TIME]);
}

#[test]
fn benchmarks_and_rotations_time_their_work() {
    let clock = Fake::microseconds();
    let (mut pmu, events) = (clock.monitor(), [Event::INSTRUCTIONS, TIME]);
    let mut lengths = [900, 30, 10, 6_000_000].into_iter();
    let passes = Passes::new(&events).unwrap();
    let work = || clock.pass(lengths.next().unwrap());
    let result = Benchmark::run(&mut pmu, &passes, 1, &mut [[0; 2]; 3], work).unwrap();
    assert_eq!(
        result.to_string(),
        "           min          median             max  of 3 repeats
 <unsupported>   <unsupported>   <unsupported>  instructions
     10.000 us       30.000 us         6.000 s  time"
    );

    let mut rotation = Rotation::<_, 2>::by_cycles(&pmu, &events).unwrap();
    for _ in 0..3 {
        rotation.next_frame(&mut pmu).unwrap();
        clock.pass(5000);
    }
    let time = rotation.stop(&mut pmu).unwrap().get(TIME);
    assert_eq!(time.exact().unwrap() / 1_000_000, 15);
}

#[test]
fn the_counter_has_64_bits() {
    let mut pmu = Fake::microseconds().monitor();
    pmu.resume().unwrap();
    let mut counter = pmu.counter(CounterId::new(0)).unwrap();
    counter.write(1 << 40).unwrap();
    assert_eq!(
        (counter.width(), counter.read()),
        (64, Ok((1 << 40) + 1000))
    );
}

#[test]
fn the_self_test_tries_the_clock() {
    let clock = Fake::microseconds();
    let mut pmu = clock.monitor();
    let mut run = |per_reading| {
        clock.per_reading.set(per_reading);
        SelfTest::run(&mut pmu).unwrap()
    };
    assert!(
        run(1)
            .to_string()
            .contains("counter 0: working (1,000 and 1,000 ns)")
    );
    assert_eq!(run(1).verdict(), Verdict::Working);
    assert_eq!(run(0).verdict(), Verdict::NotCounting);
}
