//! Sorts a million numbers, and prints what that cost on this machine.

use std::error::Error;

use tickmark::{Event, Pmu, plan};
use tickmark_linux::Monitor;

fn main() -> Result<(), Box<dyn Error>> {
    let mut pmu = Monitor::native().or_else(|refusal| {
        eprintln!("{refusal}");
        Monitor::native_or_software()
    })?;
    let plan = plan![
        Event::TASK_CLOCK,
        Event::CYCLES,
        Event::INSTRUCTIONS,
        Event::BRANCH_MISSES
    ];
    let mut numbers =
        Vec::from_iter((0..1_000_000_u32).map(|index| index.wrapping_mul(0x9E37_79B9)));
    let ((), counts) = pmu.measure(&plan, || numbers.sort_unstable())?;
    println!("{counts}");
    Ok(())
}
