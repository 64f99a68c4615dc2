//! Runs the self-test. Its output on real hardware shows whether tickmark works on that board.
//!
//! The run passes if the report is true, even where it says that nothing counts.

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Core, Monitor, Outcome, ensure, println};
use tickmark::measure::{SelfTest, Verdict};
use tickmark::{Counter, Error, Event, Plan, Pmu, plan};

board::entry!(main);

const PLAN: Plan<Core, 2> = plan![Event::CYCLES, WITNESS];
const TURNS: u32 = 5000;

fn main() -> Outcome {
    println!("board: {}", board::NAME);
    let mut pmu = match board::monitor() {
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

    // Counts and selections for the self-test to put back.
    pmu.select(PLAN.selection())?;
    let before = count_on(&mut pmu)?;
    let report = SelfTest::run(&mut pmu)?;
    println!("{report}");

    let kept = values(&mut pmu)?;
    ensure!(
        kept == before,
        "it changed the counts {before:?} to {kept:?}"
    );
    let [_, witness] = count_on(&mut pmu)?;
    ensure!(
        witness.abs_diff(2 * before[1]) <= before[1] / 20,
        "the same loop took {WITNESS} from {} to {witness}",
        before[1]
    );

    let moved = before != [0, 0];
    let is_true = match report.verdict() {
        Verdict::Working | Verdict::PartlyWorking => moved,
        Verdict::NotCounting => !moved,
        _ => false,
    };
    ensure!(is_true, "a loop of {TURNS} turns read {before:?}");
    Ok(())
}

fn count_on(pmu: &mut Monitor) -> Outcome<[u64; 2]> {
    pmu.resume()?;
    work::spin(TURNS);
    pmu.stop()?;
    values(pmu)
}

fn values(pmu: &mut Monitor) -> Outcome<[u64; 2]> {
    let mut values = [0; 2];
    let counters = PLAN.iter().filter_map(|(_, counter)| counter);
    for (value, id) in values.iter_mut().zip(counters) {
        *value = pmu.counter(id)?.read()?;
    }
    Ok(values)
}
