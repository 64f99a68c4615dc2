//! Sums a matrix by rows and by columns on a model of the Pi 1's counters.
//!
//! A model counts only what it is told, so this tells it what a toy cache makes of each load.

use tickmark::armv6::Arm1176;
use tickmark::mock::Cpu;
use tickmark::{Error, Event, Plan, Pmu, plan};

const SIDE: usize = 128;
const CELLS_PER_LINE: usize = 8;
const CACHE_LINES: usize = 512;

const PLAN: Plan<Arm1176, 3> = plan![
    Event::CYCLES,
    Event::INSTRUCTIONS,
    Event::L1_DCACHE_LOAD_MISSES
];

type Order = fn(usize) -> usize;

fn main() -> Result<(), Error> {
    let cpu: Cpu<Arm1176> = Cpu::new();
    let mut pmu = cpu.monitor()?;
    let matrix: Vec<u64> = (0..).take(SIDE * SIDE).collect();

    println!("modelled: counted by tickmark's mock; these are not hardware figures");
    let orders: [(&str, Order); 2] = [
        ("rows", |step| step),
        ("columns", |step| step % SIDE * SIDE + step / SIDE),
    ];
    for (name, order) in orders {
        let (sum, counts) = pmu.measure(&PLAN, || add_up(&cpu, &matrix, order))?;
        println!("\n{SIDE}x{SIDE} matrix by {name}, sum {sum}:\n{counts}");
    }
    Ok(())
}

/// Four instructions a cell, and 30 more cycles on a miss in a direct-mapped cache.
fn add_up(cpu: &Cpu<Arm1176>, matrix: &[u64], order: Order) -> u64 {
    let mut cache: [Option<usize>; CACHE_LINES] = [None; CACHE_LINES];
    let load = |cell: usize| -> u64 {
        let line = cell / CELLS_PER_LINE;
        let misses: u64 = (cache[line % CACHE_LINES].replace(line) != Some(line)).into();
        cpu.emit(Event::INSTRUCTIONS, 4);
        cpu.emit(Event::CYCLES, 5 + 30 * misses);
        cpu.emit(Event::L1_DCACHE_LOAD_MISSES, misses);
        matrix[cell]
    };
    (0..matrix.len()).map(order).map(load).sum()
}
