// error: error[E0369]
use tickmark::armv6::arm1176::*;

fn main() {
    let _ = DCACHE_MISS | ICACHE_MISS;
}
