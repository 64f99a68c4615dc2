use tickmark::mock::Cpu;

use crate::reader::*;

// example: pub fn mix

fn application() -> Outcome {
    // example: PROFILER.install
    Ok(())
}

fn host_test(cpu: &'static Cpu<Arm1176>) -> Outcome {
    let mut nodes = Node::array::<8>();
    // example: PerTest
    Ok(())
}
