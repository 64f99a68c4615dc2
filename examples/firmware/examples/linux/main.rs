//! Checks what only a real kernel can show: threads, sharing, width and refusals.

#![no_main]

mod counting;
mod refusals;
mod sharing;

use board::{Outcome, println, work};
use tickmark::measure::Calibration;
use tickmark::{Count, Event, Pmu, plan};

board::entry!(main);

type Check = fn() -> Outcome;

const CHECKS: [(&str, Check); 12] = [
    ("threads", counting::threads),
    ("fork", counting::fork),
    ("64 bits", counting::wide),
    ("a missing event", counting::missing_event),
    ("the core's own table", counting::own_table),
    ("a full set of counters", sharing::full),
    ("multiplexing", sharing::multiplexed),
    ("no turn on the counters", sharing::never_scheduled),
    ("perf_event_paranoid", refusals::paranoid),
    ("open files", refusals::open_files),
    ("seccomp", refusals::seccomp),
    ("the wrong core", refusals::wrong_core),
];

fn main() -> Outcome {
    for (name, check) in CHECKS {
        println!("{name}:");
        check()?;
    }
    Ok(())
}

/// The calibrated instructions of `work`.
fn instructions<P: Pmu>(pmu: &mut P, work: impl FnOnce()) -> Outcome<Count> {
    let calibration = Calibration::new(pmu, &plan![Event::INSTRUCTIONS])?;
    Ok(calibration.measure(pmu, work)?.1.get(Event::INSTRUCTIONS))
}

/// Fails unless a block of 1,000 instructions reads as that.
fn counts_exactly<P: Pmu>(pmu: &mut P) -> Outcome {
    let count = instructions(pmu, work::loads::<1000>)?;
    board::ensure!(
        count.raw() > 1000 && count.value() == Some(1000),
        "{count:?}"
    );
    Ok(())
}
