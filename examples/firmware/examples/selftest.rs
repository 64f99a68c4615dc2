//! Runs the self-test. Its output from real hardware is what confirms a board.
//!
//! The run passes if the report is true, even where it says that nothing counts.

#![no_std]
#![no_main]

use board::{Core, Monitor, Outcome, ensure, println, work};
use tickmark::measure::{SelfTest, Verdict};
use tickmark::{Error, Event, Plan, Pmu, plan};

board::entry!(main);

const PLAN: Plan<Core, 2> = plan![Event::CYCLES, work::WITNESS];

fn main() -> Outcome {
    println!("board: {}", board::NAME);
    let mut pmu: Monitor = match board::monitor() {
        Ok(pmu) => pmu,
        Err(refusal) => {
            println!("{}", SelfTest::absent::<Core>(refusal));
            ensure!(
                refusal == Error::NoCounters,
                "this is not the expected core"
            );
            return Ok(());
        }
    };

    // This also leaves counts and selections behind, for the self-test to put back.
    let ((), counts) = pmu.measure(&PLAN, || work::spin(1000))?;
    let moved: bool = counts.iter().any(|(_, count)| count.value() > Some(0));
    let before = pmu.save()?;
    let report: SelfTest = SelfTest::run(&mut pmu)?;
    let after = pmu.save()?;
    println!("{report}");

    ensure!(before == after, "it changed {before:x?} to {after:x?}");
    let is_true: bool = match report.verdict() {
        Verdict::Working | Verdict::PartlyWorking => moved,
        Verdict::NotCounting => !moved,
        _ => false,
    };
    ensure!(is_true, "a measurement gave:\n{counts}");
    Ok(())
}
