//! The smallest firmware without a measurement. `cargo xtask cost` compares the two sizes.

#![no_std]
#![no_main]

use operations::{Monitor, work};

images::entry!(main);

fn main() {
    operations::open_and(cost_firmware);
}

#[unsafe(no_mangle)]
extern "C" fn cost_firmware(_: &mut Monitor) {
    work();
}
