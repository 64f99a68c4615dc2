//! Checks that counters which start just below 2³¹ and 2³² give the same totals as from 0.

#![no_std]
#![no_main]

use core::hint::black_box;

use board::work::{self, WITNESS};
use board::{Core, Monitor, Outcome, ensure, fail, println};
use tickmark::measure::Totals;
use tickmark::{Counter, Event, Plan, Pmu, Tally, plan};

board::entry!(main);

const PLAN: Plan<Core, 2> = plan![Event::CYCLES, WITNESS];
const TURNS: u32 = 20_000;
/// Less than the loop adds to either counter.
const SHORT_OF: u64 = 10_000;
const BOUNDARIES: [(&str, u64); 2] = [("2^31", 1 << 31), ("2^32", 1 << 32)];

/// The cycles and the witness.
type Pair = [u64; 2];

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    // The first run warms the caches.
    span(&mut pmu, 0, 1)?;
    let reference = values("from 0", &span(&mut pmu, 0, 1)?)?;

    for (name, boundary) in BOUNDARIES {
        println!("\nacross {name}");
        let start = boundary - SHORT_OF;
        let totals = values("in one step", &span(&mut pmu, start, 1)?)?;
        check_crossed(&mut pmu, start, totals)?;
        ensure!(
            totals[1] == reference[1],
            "{WITNESS} differs from {reference:?}"
        );
        check_near(totals, reference, 1)?;

        let totals = values("by polling", &span(&mut pmu, start, 10)?)?;
        check_crossed(&mut pmu, start, totals)?;
        check_near(totals, reference, 10)?;
    }

    #[cfg(feature = "overflow-interrupt")]
    interrupted::check(pmu, reference)?;
    Ok(())
}

fn preload(pmu: &mut Monitor, start: u64) -> Outcome {
    pmu.select(PLAN.selection())?;
    for id in PLAN.iter().filter_map(|(_, counter)| counter) {
        pmu.counter(id)?.write(start)?;
    }
    Ok(())
}

/// Totals the loop, run in `steps` parts with a poll between each two.
#[inline(never)]
fn span(pmu: &mut Monitor, start: u64, steps: u32) -> Outcome<Tally<Core, 2>> {
    let turns = black_box(TURNS / steps);
    preload(pmu, start)?;
    let mut totals = Totals::new(&PLAN);
    totals.attach(pmu)?;
    work::spin(turns);
    for _ in 1..black_box(steps) {
        totals.poll(pmu)?;
        work::spin(turns);
    }
    Ok(totals.stop(pmu)?)
}

fn values(how: &str, tally: &Tally<Core, 2>) -> Outcome<Pair> {
    println!("{how}:\n{tally}");
    match [Event::CYCLES, WITNESS].map(|event| work::trusted(event, tally.get(event))) {
        [Some(cycles), Some(witness)] => Ok([cycles, witness]),
        _ => fail!("a total is in doubt"),
    }
}

/// Each counter must really have crossed, and have moved by its total.
fn check_crossed(pmu: &mut Monitor, start: u64, totals: Pair) -> Outcome {
    let counters = PLAN.iter().filter_map(|(_, counter)| counter);
    for (id, total) in counters.zip(totals) {
        let counter = pmu.counter(id)?;
        let (end, most) = (counter.read()?, u64::MAX >> (64 - counter.width()));
        ensure!(
            total > SHORT_OF && end == (start + total) & most,
            "{id} went from {start:#x} to {end:#x}"
        );
    }
    Ok(())
}

/// Polls and handlers are counted too, and cycles vary with the caches.
fn check_near(totals: Pair, reference: Pair, extra_calls: u64) -> Outcome {
    let near = |index: usize, below: u64, per_call: u64| {
        (reference[index] - below..=reference[index] + extra_calls * per_call)
            .contains(&totals[index])
    };
    ensure!(
        near(0, reference[0] / 50, 10_000) && near(1, 0, 2000),
        "{totals:?} is too far from {reference:?}"
    );
    Ok(())
}

#[cfg(feature = "overflow-interrupt")]
mod interrupted {
    use tickmark::driver::{Driver, Overflow};
    use tickmark::{Error, Interrupts, Shared};

    use super::*;

    struct Counting {
        pmu: Monitor,
        totals: Totals<Core, 2>,
        /// How many interrupts were for an overflow.
        served: Result<u32, Error>,
    }

    static COUNTING: Shared<Counting, <Monitor as Interrupts>::Mask> = Shared::new();

    fn on_overflow(_address: usize) {
        let outcome = COUNTING.with(|counting| {
            let ours = counting.totals.on_interrupt(&mut counting.pmu);
            counting.served = counting
                .served
                .and_then(|served| Ok(served + u32::from(ours?)));
        });
        assert_eq!(outcome, Ok(()));
    }

    /// Nothing polls: the handler alone takes in the overflow.
    pub fn check(pmu: Monitor, reference: Pair) -> Outcome {
        let (name, boundary) = BOUNDARIES[usize::from(Monitor::OVERFLOW == Overflow::Flag)];
        let mask = pmu.mask();
        let counting = Counting {
            pmu,
            totals: Totals::new(&PLAN),
            served: Ok(0),
        };
        // SAFETY: one core runs, and the cell is filled before its handler is installed.
        unsafe {
            COUNTING.install(counting, mask)?;
            board::interrupt::install(on_overflow);
        }

        COUNTING.with(|counting| -> Outcome {
            #[cfg(target_arch = "powerpc")]
            counting.pmu.allow_interrupts();
            preload(&mut counting.pmu, boundary - SHORT_OF)?;
            // A cycle counter of 64 bits does not overflow here, so the witness has to interrupt.
            #[cfg(feature = "virt")]
            board::interrupt::hasten(&mut counting.pmu, tickmark::CounterId::new(0))?;
            counting.totals.attach(&mut counting.pmu)?;
            Ok(counting.totals.enable_interrupts(&mut counting.pmu)?)
        })??;
        work::spin(TURNS);
        let (tally, served) =
            COUNTING.with(|counting| (counting.totals.stop(&mut counting.pmu), counting.served))?;

        let served = served?;
        println!("\nacross {name}, overflows served: {served}");
        let totals = values("by interrupt", &tally?)?;
        ensure!((1..=2).contains(&served), "each counter overflows once");
        check_near(totals, reference, 4)
    }
}
