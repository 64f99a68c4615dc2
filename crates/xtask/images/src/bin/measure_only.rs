//! Opens the monitor, measures and reads the counts, and so needs no text and cannot panic.

#![no_std]
#![no_main]

use core::hint::black_box;

use images::Monitor;
use tickmark::{Error, Event, Pmu, plan};

images::entry!(main);

fn main() -> Result<(), Error> {
    // SAFETY: the image is never run.
    let mut pmu = unsafe { Monitor::native() }?;
    let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
    let (_, counts) = pmu.measure(&plan, || black_box(0))?;
    black_box(counts.get(Event::INSTRUCTIONS).value());
    black_box(pmu.start(&plan)?.stop().counts()?.tally());
    Ok(())
}
