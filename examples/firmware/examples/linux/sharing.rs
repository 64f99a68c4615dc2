//! More events than there are counters.

use board::{Outcome, ensure, println, work};
use tickmark::{Count, Counters, Event, Marks, Plan, Pmu};
use tickmark_linux::{Generic, Monitor};

/// A tenth of a second, in which the kernel changes turns 25 times.
const TURNS: u32 = 25_000_000;
const INSTRUCTIONS: u64 = 4 * TURNS as u64;

/// Instructions on each of these event counters.
fn on_each(counters: Counters) -> Outcome<Plan<Generic, 6>> {
    let events = (counters - Counters::CYCLES)
        .ids()
        .map(|id| Event::INSTRUCTIONS.on(id));
    Ok(Plan::new(&events.collect::<Result<Vec<_>, _>>()?)?)
}

fn count(pmu: &mut Monitor, plan: &Plan<Generic, 6>, turns: u32) -> Outcome<Vec<Count>> {
    let ((), counts) = pmu.measure(plan, || work::spin(turns))?;
    Ok(counts.iter().map(|(_, count)| count).collect())
}

fn check_estimates(counts: &[Count]) -> Outcome {
    println!(
        "  {} of {INSTRUCTIONS}, from {}",
        counts[0],
        counts[0].raw()
    );
    for count in counts {
        let is_near = count
            .value()
            .is_some_and(|value| value.abs_diff(INSTRUCTIONS) < INSTRUCTIONS / 100);
        let is_half = count.coverage().abs_diff(Count::FULL_COVERAGE / 2) < 600;
        ensure!(
            count.marks() == Marks::SCALED && is_near && is_half,
            "{count:?}"
        );
    }
    Ok(())
}

/// The monitor finds how many counters there are, and they all count at once.
pub fn full() -> Outcome {
    let mut pmu = Monitor::native()?;
    let plan = on_each(pmu.counters())?;
    let counts = count(&mut pmu, &plan, 1000)?;
    println!("  {} event counters", counts.len());
    let wanted = if cfg!(feature = "linux-a7") { 4 } else { 6 };
    ensure!(counts.len() == wanted, "the core has {wanted}");
    ensure!(
        counts.iter().all(|count| count.exact() > Some(4000)),
        "{counts:?}"
    );
    Ok(())
}

/// Two monitors that each want every counter get half the time, as do two halves of one plan.
pub fn multiplexed() -> Outcome {
    let (mut pmu, mut rival) = (Monitor::native()?, Monitor::native()?);
    let (fitting, all) = (on_each(pmu.counters())?, on_each(Counters::all())?);
    if all != fitting {
        check_estimates(&count(&mut pmu, &all, TURNS)?)?;
    }
    let _running = rival.start(&fitting)?;
    check_estimates(&count(&mut pmu, &fitting, TURNS)?)
}

/// A short window may end before its turn comes.
pub fn never_scheduled() -> Outcome {
    let (mut pmu, mut rival) = (Monitor::native()?, Monitor::native()?);
    let plan = on_each(pmu.counters())?;
    let _running = rival.start(&plan)?;
    let mut unscheduled = 0;
    for _ in 0..20 {
        let count = count(&mut pmu, &plan, 100_000)?[0];
        match count.marks() {
            Marks::NOT_SCHEDULED => unscheduled += 1,
            Marks::SCALED => {}
            _ => ensure!(count.exact() > Some(400_000), "{count:?}"),
        }
    }
    println!("  {unscheduled} of 20 windows");
    ensure!(unscheduled > 0, "each had a turn");
    Ok(())
}
