//! Counts code that ran before the monitor opened, which a JIT has compiled by then.

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Core, Outcome, ensure, fail, println};
use tickmark::{Count, Plan, Pmu, plan};

board::entry!(main);

const PLAN: Plan<Core, 1> = plan![WITNESS];
const TURNS: u32 = 100_000;

#[inline(never)]
fn work() {
    work::spin(TURNS);
}

fn main() -> Outcome {
    work();
    let mut pmu = board::monitor()?;
    check("measure", pmu.measure(&PLAN, work)?.1.get(WITNESS))?;
    let running = pmu.start(&PLAN)?;
    work();
    check("start and stop", running.stop().counts()?.get(WITNESS))?;
    // A JIT may see no end of a block within this window.
    let short = pmu.measure(&PLAN, work::loads::<20>)?.1.get(WITNESS);
    println!("20 loads: {short} {WITNESS}");
    ensure!(short.value() != Some(0), "that zero passes for a count");
    Ok(())
}

fn check(method: &str, count: Count) -> Outcome {
    println!("{method}: {count} {WITNESS}");
    let (Some(found), Some(per_turn)) = (work::trusted(WITNESS, count), work::per_turn(WITNESS))
    else {
        fail!("{count:?} cannot be checked");
    };
    let expected = u64::from(TURNS) * per_turn;
    ensure!(
        found.abs_diff(expected) < expected / 100,
        "it should be about {expected}"
    );
    Ok(())
}
