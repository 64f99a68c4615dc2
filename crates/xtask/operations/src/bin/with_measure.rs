//! The smallest firmware with a measurement. `cargo xtask cost` compares the two sizes.

#![no_std]
#![no_main]

use core::hint::black_box;

use operations::{Monitor, work};
use tickmark::Pmu;

images::entry!(main);

fn main() {
    operations::open_and(cost_firmware);
}

#[unsafe(no_mangle)]
extern "C" fn cost_firmware(pmu: &mut Monitor) {
    if let Ok(((), counts)) = pmu.measure(&operations::PLAN, work) {
        black_box(&counts);
    }
}
