//! A capture over links that are quick, slow, unwilling or dead.

use std::fmt::{self, Write};

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use tickmark::armv6::Arm1176;
use tickmark::capture::Capture;
use tickmark::mock::Model;
use tickmark::profile::CallSlot;
use tickmark::{Error, Event, Pmu};

use super::{Game, HZ, Wire, check_order, numbers, on_a_pi, two_events};
use crate::{Mock, fields, leak, new_cpu};

on_every_family!(
    a_quick_link_gets_every_frame_whole,
    a_slow_writer_loses_no_total_and_gets_the_spike,
    a_told_rate_is_kept_to,
);

fn a_quick_link_gets_every_frame_whole<P: Pmu<Core: Model> + 'static>(cpu: Mock<P::Core>, pmu: P) {
    let game = Game::<P>::begin(cpu, pmu, &two_events());
    for number in 0..20 {
        game.play(number, 0).unwrap();
        assert_eq!(
            numbers(&game.wire.log(), "frame", "number").pop(),
            Some(number)
        );
    }
    let log = game.end();
    assert_eq!(numbers(&log, "frame", "number"), Vec::from_iter(0..20));
    assert_eq!(fields(&log, "program", "anchor").len(), 1);
    assert_eq!(log.matches(" wait=1 ").count(), 1);
    assert!(log.contains(" name=vsync wait=1 "));
}

fn a_slow_writer_loses_no_total_and_gets_the_spike<P: Pmu<Core: Model> + 'static>(
    cpu: Mock<P::Core>,
    pmu: P,
) {
    let game = Game::<P>::begin(cpu, pmu, &two_events());
    for number in 0..150 {
        game.wire.drain(40);
        game.play(number, if number == 101 { 300 } else { 0 })
            .unwrap();
        let mut last = None;
        game.capture
            .read_last(|frame| last = Some(frame.number()))
            .unwrap();
        assert_eq!(last, Some(number));
    }
    let log = game.end();
    let whole = numbers(&log, "frame", "number");
    assert!(whole.contains(&101) && whole.len() < 30, "{whole:?}");
}

fn a_told_rate_is_kept_to<P: Pmu<Core: Model> + 'static>(cpu: Mock<P::Core>, pmu: P) {
    let game = Game::<P>::begin(cpu, pmu, &two_events());
    game.capture.set_clock(HZ).unwrap();
    game.capture.limit(6000).unwrap();
    for number in 0..120 {
        let before = game.wire.text.borrow().len();
        game.play(number, 0).unwrap();
        assert!(game.wire.text.borrow().len() - before <= 100 + 768);
    }
    let sent = game.wire.text.borrow().len();
    assert!((11_800..12_000 + 768 + 60).contains(&sent), "{sent}");
    assert!(game.end().contains(" frame-sum "));
}

#[test]
fn no_pattern_of_refusals_loses_anything() {
    let config = Config {
        cases: 24,
        rng_seed: RngSeed::Fixed(21),
        failure_persistence: None,
        ..Config::default()
    };
    let frames = prop::collection::vec((prop_oneof![Just(0), 0..1024_usize], 0..500_u64), 1..50);
    let outcome = TestRunner::new(config).run(&frames, |frames| {
        let game = on_a_pi();
        let slots = Vec::from_iter((0..100).map(|_| CallSlot::EMPTY));
        game.capture.trace(slots.leak()).unwrap();
        for (number, (bytes, spike)) in (0..).zip(frames) {
            game.wire.drain(bytes);
            game.play(number, spike).unwrap();
        }
        game.end();
        Ok(())
    });
    outcome.unwrap();
}

#[test]
fn groups_that_take_turns_are_summed_apart() {
    let cpu = new_cpu::<Arm1176>();
    let events = [
        Event::CYCLES,
        Event::INSTRUCTIONS,
        Event::BRANCHES,
        Event::BRANCH_MISSES,
    ];
    let (capture, wire) = (leak(Capture::<_, _, 4, 4, 2>::new()), leak(Wire::default()));
    // SAFETY: only this thread has it.
    unsafe { capture.begin(cpu.monitor().unwrap(), &events, wire) }.unwrap();
    wire.room.set(Some(0));
    for _ in 0..50 {
        events.iter().for_each(|event| cpu.emit(*event, 10));
        capture.frame().unwrap();
    }
    wire.room.set(None);
    capture.end().unwrap();
    let log = wire.log();
    check_order(&log);
    let sums = numbers(&log, "frame-sum", "frames");
    let totals = fields(&log, "frame-sum", "total").into_iter().flatten();
    let counted = |(total, frames): (&str, &u64)| {
        total
            .split(',')
            .filter(|count| *count == (10 * frames).to_string())
            .count()
    };
    let mut counted = Vec::from_iter(totals.zip(&sums).map(counted));
    counted.sort();
    assert_eq!(counted, [2, 3], "{log}");
}

#[test]
fn a_dead_link_is_an_error_once_and_may_recover() {
    let game = on_a_pi();
    game.wire.room.set(Some(0));
    let before = game.wire.offers.get();
    let failed =
        Vec::from_iter((0..200).filter_map(|number| Some((number, game.play(number, 0).err()?))));
    assert_eq!(failed, [(60, Error::Write)]);
    assert!(game.wire.offers.get() - before <= 201);
    game.end();
}

#[test]
fn a_link_that_stays_dead_is_no_error_again() {
    let game = on_a_pi();
    game.wire.room.set(Some(0));
    assert_eq!(
        (0..70)
            .filter(|number| game.play(*number, 0).is_err())
            .count(),
        1
    );
    assert_eq!(game.capture.end(), Ok(()));
    assert_eq!(game.capture.frame(), Err(Error::NotInstalled));
}

/// Takes a line when it has been refused so often, and costs a millisecond each time.
struct Reluctant(Mock<Arm1176>, &'static Wire, usize);

impl Write for Reluctant {
    fn write_str(&mut self, line: &str) -> fmt::Result {
        self.0.emit(Event::CYCLES, HZ / 1000);
        self.1
            .room
            .set((self.1.offers.get() % self.2 != self.2 - 1).then_some(0));
        self.1.write_str(line)
    }
}

#[test]
fn the_end_waits_for_the_writer_but_not_for_ever() {
    for (tries, outcome) in [(1500, Ok(())), (2500, Err(Error::Write))] {
        let (cpu, wire) = (new_cpu::<Arm1176>(), leak(Wire::default()));
        let capture = leak(Capture::<_, _, 4, 1>::new());
        // SAFETY: only this thread has it.
        unsafe {
            capture.begin(
                cpu.monitor().unwrap(),
                &[Event::CYCLES],
                Reluctant(cpu, wire, tries),
            )
        }
        .unwrap();
        capture.set_clock(HZ).unwrap();
        cpu.emit(Event::CYCLES, 70);
        assert_eq!(capture.end(), outcome);
        assert_eq!(
            fields(&wire.log(), "frame", "total"),
            Vec::from_iter(outcome.map(|()| Some("70")))
        );
    }
}
