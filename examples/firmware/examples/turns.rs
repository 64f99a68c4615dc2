//! Checks that a loop of 2N turns counts exactly N turns more than a loop of N, by every method.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::work::{self, WITNESS};
use board::{Core, Monitor, Outcome, ensure, println};
use tickmark::{Count, Event, Plan, Pmu, plan};

board::entry!(main);

const PLAN: Plan<Core, 2> = plan![Event::CYCLES, WITNESS];

type Method = fn(&mut Monitor, u32) -> Outcome<Count>;

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    let methods: [(&str, Method); 3] = [
        ("measure", by_measure),
        ("start and stop", by_start_and_stop),
        ("with a pause", with_a_pause),
    ];
    for (name, method) in methods {
        for turns in [1, 1000, 25_000] {
            let once = method(&mut pmu, black_box(turns))?;
            let twice = method(&mut pmu, black_box(2 * turns))?;
            let (Some(once), Some(twice)) = (once.value(), twice.value()) else {
                board::fail!("{WITNESS} is not counted: {once:?}");
            };
            let more = twice.wrapping_sub(once);
            println!("{name}: {turns} more turns, {more} more {WITNESS}");
            let expected = work::per_turn(WITNESS).map(|each| each * u64::from(turns));
            ensure!(Some(more) == expected, "expected {expected:?}");
        }
    }
    Ok(())
}

#[inline(never)]
fn by_measure(pmu: &mut Monitor, turns: u32) -> Outcome<Count> {
    Ok(pmu.measure(&PLAN, || work::spin(turns))?.1.get(WITNESS))
}

#[inline(never)]
fn by_start_and_stop(pmu: &mut Monitor, turns: u32) -> Outcome<Count> {
    let running = pmu.start(&PLAN)?;
    work::spin(turns);
    Ok(running.stop().counts()?.get(WITNESS))
}

/// The turns between a stop and a resume must not show.
#[inline(never)]
fn with_a_pause(pmu: &mut Monitor, turns: u32) -> Outcome<Count> {
    let paused = pmu.start(&PLAN)?.stop();
    work::spin(turns);
    let running = paused.resume();
    work::spin(turns);
    Ok(running.stop().counts()?.get(WITNESS))
}
