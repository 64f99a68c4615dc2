//! Checks that, after calibration, a block of 1,000 loads reads exactly 1,000, and an empty one 0.

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Core, Outcome, ensure, println};
use tickmark::measure::Calibration;
use tickmark::{Event, Plan, Tally, plan};

board::entry!(main);

const PLAN: Plan<Core, 2> = plan![Event::CYCLES, WITNESS];

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    let calibration = Calibration::new(&mut pmu, &PLAN)?;
    for (event, overhead) in calibration.overhead() {
        println!("an empty window takes {overhead} {event}");
    }

    check(1000, calibration.measure(&mut pmu, work::loads::<1000>)?.1)?;
    check(1, calibration.measure(&mut pmu, work::loads::<1>)?.1)?;
    check(0, calibration.measure(&mut pmu, || ())?.1)
}

fn check(length: u64, tally: Tally<Core, 2>) -> Outcome {
    println!("\na block of {length}:\n{tally}");
    let count = tally.get(WITNESS);
    ensure!(work::trusted(WITNESS, count) == Some(length), "{count:?}");
    ensure!(count.raw() >= length, "the raw value is lost: {count:?}");
    Ok(())
}
