//! Opens the monitor, measures and reads the counts, and so needs no text and cannot panic.

#![no_std]
#![no_main]

use core::hint::black_box;

use tickmark::{Error, Event, Pmu, plan};

#[cfg(all(target_arch = "arm", not(target_feature = "v7")))]
type Monitor = tickmark::armv6::Monitor<tickmark::armv6::Arm1176>;
#[cfg(all(target_arch = "arm", target_feature = "v7"))]
type Monitor = tickmark::armv7::Monitor<tickmark::armv7::CortexA7>;
#[cfg(target_arch = "powerpc")]
type Monitor = tickmark::powerpc::Monitor<tickmark::powerpc::Gekko>;
#[cfg(target_arch = "mips")]
type Monitor = tickmark::mips::Monitor<tickmark::mips::Mips74k>;

images::entry!(main);

fn main() -> Result<(), Error> {
    // SAFETY: the image is never run.
    let mut pmu: Monitor = unsafe { Monitor::native() }?;
    let plan = plan![Event::CYCLES, Event::INSTRUCTIONS];
    let (_, counts) = pmu.measure(&plan, || black_box(0))?;
    black_box(counts.get(Event::INSTRUCTIONS).value());
    black_box(pmu.start(&plan)?.stop().counts()?.tally());
    Ok(())
}
