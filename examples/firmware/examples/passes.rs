//! Counts twice as many events as the monitor has counters, by running a loop once for each pass.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::work;
use board::{Core, Monitor, Outcome, ensure, fail, println};
use tickmark::measure::Passes;
use tickmark::{Count, Event, Marks, Pmu, Preset, Tally};

board::entry!(main);

const MOST: usize = Preset::BASIC.len();
const TURNS: u32 = 1000;

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    let mut storage = [Event::CYCLES; MOST];
    let width = pmu.counters().ids().filter(|id| !id.is_cycles()).count();
    let events = choose(&mut storage, 2 * width, 2 * pmu.counters().ids().count());
    ensure!(events.len() >= 2 * width, "the core has too few events");

    let passes = Passes::new(events)?;
    let once = run(&passes, &mut pmu, TURNS)?;
    let twice = run(&passes, &mut pmu, 2 * TURNS)?;
    let (listed, count) = (events.len(), passes.count());
    println!("{listed} events in {count} passes, over a loop of {TURNS} turns:\n{once}");

    ensure!(count >= 2, "they cannot all fit at once");
    ensure!(once.events() == events, "the list came back changed");
    events
        .iter()
        .try_for_each(|event| check(*event, once.get(*event), twice.get(*event)))
}

/// Up to `most` presets that the core has, then events by code up to `least`. No two are alike.
fn choose(storage: &mut [Event<Core>], least: usize, most: usize) -> &[Event<Core>] {
    let presets = Preset::BASIC
        .iter()
        .map(|preset| (Event::from(*preset), most));
    let by_code = (1..0x20).filter_map(|code| Some((Event::raw(code).ok()?, least)));
    let mut chosen = 0;
    for (event, wanted) in presets.chain(by_code) {
        let is_new = !storage[..chosen]
            .iter()
            .any(|earlier| earlier.counts_same_as(event));
        if chosen < wanted && event.is_supported() && is_new {
            storage[chosen] = event;
            chosen += 1;
        }
    }
    &storage[..chosen]
}

#[inline(never)]
fn run(passes: &Passes<Core, MOST>, pmu: &mut Monitor, turns: u32) -> Outcome<Tally<Core, MOST>> {
    let mut runs = 0;
    let tally = passes.run(pmu, || {
        runs += 1;
        work::spin(black_box(turns));
    })?;
    ensure!(runs == passes.count(), "the loop ran {runs} times");
    Ok(tally)
}

/// Checks the difference between the two loops, in which the cost of the call cancels out.
fn check(event: Event<Core>, once: Count, twice: Count) -> Outcome {
    let incomplete = Marks::NOT_SCHEDULED | Marks::SCALED;
    ensure!(!once.marks().intersects(incomplete), "{event}: {once:?}");
    if !work::is_counted(event) {
        ensure!(once.value().unwrap_or(0) == 0, "{event} is another's count");
        return Ok(());
    }
    let [Some(once), Some(twice)] = [once, twice].map(|count| work::trusted(event, count)) else {
        fail!("{event} is in doubt");
    };
    let (turns, more) = (u64::from(TURNS), twice.saturating_sub(once));
    let is_right = match work::per_turn(event) {
        Some(each) => more == each * turns && (more..more + 32).contains(&once),
        None if event == Event::CYCLES => (turns..100 * turns).contains(&more),
        None if event == Event::L1_DCACHE_LOADS => (turns..=2 * turns).contains(&more),
        // A stall can come with each turn, but so small a loop neither misses nor mispredicts.
        None if event == Event::STALLED_CYCLES_FRONTEND
            || event == Event::STALLED_CYCLES_BACKEND =>
        {
            more < 100 * turns
        }
        None => once.max(twice) < turns / 10,
    };
    ensure!(
        is_right,
        "{event} reads {once}, and {twice} for twice the turns"
    );
    Ok(())
}
