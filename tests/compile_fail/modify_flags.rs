// error: the method `modify` exists for struct
use tickmark::armv6::{Arm1176, regs::*};
use tickmark::tock_registers::interfaces::ReadWriteable;

fn main() {
    let cpu = tickmark::mock::Cpu::<Arm1176>::new();
    Pmcr(&cpu).modify(PMCR::E::SET);
}
