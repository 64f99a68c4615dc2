// error: these events compete for too few counters: L1_DCACHE_MISSES, FPU_INSTRUCTIONS_COMPLETED
use tickmark::powerpc::gekko::*;

fn main() {
    let _ = tickmark::plan![CPU_CYCLES, L1_DCACHE_MISSES, FPU_INSTRUCTIONS_COMPLETED];
}
