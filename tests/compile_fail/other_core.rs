// error: error[E0308]
use tickmark::armv6::{arm11mpcore, arm1176};

fn main() {
    let _ = [arm1176::CPU_CYCLES, arm11mpcore::INSTR_EXEC];
}
