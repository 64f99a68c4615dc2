//! The least that an example needs, as `docs/bare-metal.md` shows it.

#![no_std]
#![no_main]

use tickmark::{Event, Pmu, plan};

board::entry!(main);

fn main() -> board::Outcome {
    let mut pmu = board::monitor()?;
    let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
    let ((), counts) = pmu.measure(&plan, || board::work::spin(1000))?;
    board::println!("{counts}");
    Ok(())
}
