//! Counts the instructions of one loop, so that two drivers' figures can be compared.

#![no_std]
#![no_main]

use board::{Core, Monitor, Outcome, ensure, println, work};
use tickmark::measure::Calibration;
use tickmark::{Event, Plan, plan};

board::entry!(main);

const PLAN: Plan<Core, 1> = plan![Event::INSTRUCTIONS];

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    let calibration = Calibration::new(&mut pmu, &PLAN)?;
    count::<1>(&mut pmu, &calibration)?;
    count::<12_345>(&mut pmu, &calibration)?;
    // Under Linux, this one is interrupted by the timer several times.
    count::<10_000_000>(&mut pmu, &calibration)
}

fn count<const TURNS: u32>(pmu: &mut Monitor, calibration: &Calibration<Core, 1>) -> Outcome {
    let ((), tally) = calibration.measure(pmu, work::fixed_loop::<TURNS>)?;
    let count = tally.get(Event::INSTRUCTIONS);
    let value = work::trusted(Event::INSTRUCTIONS, count).unwrap_or(0);
    println!("{TURNS} turns: {value} instructions");
    ensure!(value == 2 + 3 * u64::from(TURNS), "{count:?}");
    Ok(())
}
