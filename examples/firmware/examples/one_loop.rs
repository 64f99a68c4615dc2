//! Counts the instructions of one loop, so that two drivers' figures can be compared.

#![no_std]
#![no_main]

use board::{Core, Outcome, ensure, println, work};
use tickmark::measure::Calibration;
use tickmark::{Event, Plan, plan};

board::entry!(main);

const PLAN: Plan<Core, 1> = plan![Event::INSTRUCTIONS];

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    let calibration = Calibration::new(&mut pmu, &PLAN)?;
    // Under Linux, the longest is interrupted by ten ticks of the timer.
    for turns in [1, 12_345, 10_000_000] {
        let ((), tally) = calibration.measure(&mut pmu, || work::spin(turns))?;
        let count = tally.get(Event::INSTRUCTIONS);
        let value = work::trusted(Event::INSTRUCTIONS, count).unwrap_or(0);
        println!("{turns} turns: {value} instructions");
        // The call takes a few more.
        let least = u64::from(turns) * 4;
        ensure!((least..least + 32).contains(&value), "{count:?}");
    }
    Ok(())
}
