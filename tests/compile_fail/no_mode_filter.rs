// error: this core has no such mode filter: INSTR_EXEC
use tickmark::{Modes, armv6::arm1176::*, plan};

fn main() {
    let _ = plan![INSTR_EXEC.in_modes(Modes::USER)];
}
