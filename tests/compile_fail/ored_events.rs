// error: no implementation for `Event<Arm1176> | Event<Arm1176>`
use tickmark::armv6::arm1176::*;

fn main() {
    let _ = DCACHE_MISS | ICACHE_MISS;
}
