//! Sums a matrix by rows and by columns, and prints what each way cost.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::{Core, Outcome, ensure, println, work};
use tickmark::{Event, Plan, Pmu, Tally};

board::entry!(main);

/// 64 KiB, which no level 1 cache here can hold.
const SIDE: usize = 128;
const CELLS: u32 = (SIDE * SIDE) as u32;

type Matrix = [[u32; SIDE]; SIDE];
type Sum = fn(&Matrix) -> u32;

/// Loads and stores too, where the core has that event and a counter to spare.
const PLAN: Plan<Core, 3> = {
    const EVENTS: &[Event<Core>] = &[Event::CYCLES, Event::INSTRUCTIONS, Event::LOADS_AND_STORES];
    match (Plan::new(EVENTS), Plan::new(EVENTS.split_at(2).0)) {
        (Ok(plan), _) if EVENTS[2].is_supported() => plan,
        (_, Ok(plan)) => plan,
        _ => panic!("every core counts cycles beside instructions"),
    }
};

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    let mut matrix: Matrix = [[0; SIDE]; SIDE];
    for (cell, value) in matrix.as_flattened_mut().iter_mut().zip(0..) {
        *cell = value;
    }

    let ways: [(&str, Sum); 2] = [("rows", by_rows), ("columns", by_columns)];
    for (name, add_up) in ways {
        let (sum, counts) = pmu.measure(&PLAN, || add_up(black_box(&matrix)))?;
        println!("{SIDE}x{SIDE} matrix by {name}, on {}:", board::NAME);
        println!("{counts}");
        println!();
        ensure!(sum == CELLS * (CELLS - 1) / 2, "the sum is {sum}");
        check(&counts.tally())?;
    }
    Ok(())
}

#[inline(never)]
fn by_rows(matrix: &Matrix) -> u32 {
    matrix.iter().flatten().map(load).sum()
}

#[inline(never)]
fn by_columns(matrix: &Matrix) -> u32 {
    (0..SIDE)
        .flat_map(|column| matrix.iter().map(move |row| load(&row[column])))
        .sum()
}

/// One load a cell, in the order written, which the compiler may neither merge nor change.
fn load(cell: &u32) -> u32 {
    // SAFETY: a reference is valid to read.
    unsafe { (&raw const *cell).read_volatile() }
}

/// A count either has no value, or is trusted and fits the work: each cell takes a load, and little more.
fn check(tally: &Tally<Core, 3>) -> Outcome {
    for (event, count) in tally.iter() {
        // A cell can cost a cache miss.
        let most_per_cell = if event == Event::CYCLES { 1000 } else { 16 };
        let plausible = u64::from(CELLS)..=u64::from(CELLS) * most_per_cell;
        let fits = work::trusted(event, count).is_some_and(|value| plausible.contains(&value));
        ensure!(
            fits || count.value().is_none(),
            "{event} is in doubt, or outside {plausible:?}"
        );
    }
    Ok(())
}
