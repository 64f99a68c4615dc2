// error: the event code is too wide
use tickmark::{Event, Plan, armv6::Arm1176, plan};

fn main() {
    let _: Plan<Arm1176, 1> = plan![Event::raw(0x100)];
}
