// error: an ARM11 has event counters 0 and 1
use tickmark::armv6::{Arm1176, Monitor};

fn main() {
    let cpu = tickmark::mock::Cpu::<Arm1176>::new();
    Monitor::<Arm1176, _>::new(&cpu).unwrap().read::<2>();
}
