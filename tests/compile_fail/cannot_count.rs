// error: this counter cannot count the event
use tickmark::{CounterId, plan, powerpc::gekko::*};

fn main() {
    let _ = plan![L2_HITS.on(CounterId::new(3))];
}
