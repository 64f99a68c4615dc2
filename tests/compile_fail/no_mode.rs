// error: the event would count in no mode: CYCLES
use tickmark::{Modes, mips::mips_74k::*, plan};

fn main() {
    let _ = plan![CYCLES.in_modes(Modes::empty())];
}
