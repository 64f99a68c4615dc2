// error: these events compete for too few counters: instructions, branches, branch-misses
use tickmark::{Core, Event, Plan, plan};

fn branches<C: Core>() -> Plan<C, 3> {
    plan![Event::INSTRUCTIONS, Event::BRANCHES, Event::BRANCH_MISSES]
}

fn main() {
    branches::<tickmark::armv6::Arm1176>();
}
