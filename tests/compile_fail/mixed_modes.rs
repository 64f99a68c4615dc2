// error: different modes together: CPU_CYCLES, L2_HITS
use tickmark::{Modes, plan, powerpc::gekko::*};

fn main() {
    let _ = plan![CPU_CYCLES, L2_HITS.in_modes(Modes::USER)];
}
