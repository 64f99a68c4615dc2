//! Other code zeroes, stops and reprograms the counters under each method, and no count passes for
//! a sound one. Left alone, the same method then counts soundly again.

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Core, Monitor, Outcome, ensure, meddler, println};
use tickmark::measure::{Passes, Rotation, Totals};
use tickmark::profile::{Node, Profiler};
use tickmark::{Count, Error, Event, Plan, Pmu, plan, region};

board::entry!(main);

const PLAN: Plan<Core, 2> = plan![Event::CYCLES, WITNESS];
const TURNS: [u32; 2] = [20_000, 2000];

/// Counts the witness over [`job`].
type Method = fn(&mut Monitor, fn()) -> Result<Count, Error>;

const METHODS: [(&str, Method); 5] = [
    ("measure", measure),
    ("passes", passes),
    ("totals", totals),
    ("rotation", rotation),
    ("regions", regions),
];
const MEDDLERS: [(&str, fn()); 3] = [
    ("zeroed", meddler::zero),
    ("stopped", meddler::stop),
    ("reprogrammed", meddler::reprogram),
];

fn main() -> Outcome {
    let mut pmu = board::monitor()?;
    #[cfg(feature = "vita")]
    pmu.use_time_base(board::CLOCK_HZ / 1_000_000)?;
    let least = work::per_turn(WITNESS).unwrap_or(0) * u64::from(TURNS[0] + TURNS[1]);
    for (name, method) in METHODS {
        for (fate, meddle) in MEDDLERS {
            let count = method(&mut pmu, || ())?;
            let is_near = |value| (least..least + least / 8).contains(&value);
            let is_sound = work::trusted(WITNESS, count).is_some_and(is_near);
            ensure!(is_sound, "{name}, left alone: {count:?}");

            match method(&mut pmu, meddle) {
                Ok(count) => {
                    println!("{name}, {fate}: {count}");
                    ensure!(work::trusted(WITNESS, count).is_none(), "that has no mark");
                }
                Err(Error::Disturbed) => println!("{name}, {fate}: {}", Error::Disturbed),
                Err(other) => return Err(other.into()),
            }
        }
    }
    Ok(())
}

fn job(meddle: fn()) {
    work::spin(TURNS[0]);
    meddle();
    work::spin(TURNS[1]);
}

fn measure(pmu: &mut Monitor, meddle: fn()) -> Result<Count, Error> {
    Ok(pmu.measure(&PLAN, || job(meddle))?.1.get(WITNESS))
}

fn passes(pmu: &mut Monitor, meddle: fn()) -> Result<Count, Error> {
    let passes = Passes::<_, 2>::new(PLAN.events())?;
    Ok(passes.run(pmu, || job(meddle))?.get(WITNESS))
}

fn totals(pmu: &mut Monitor, meddle: fn()) -> Result<Count, Error> {
    let mut totals = Totals::new(&PLAN);
    totals.start(pmu)?;
    job(meddle);
    Ok(totals.stop(pmu)?.get(WITNESS))
}

fn rotation(pmu: &mut Monitor, meddle: fn()) -> Result<Count, Error> {
    let mut rotation = Rotation::<_, 2, _>::by_clock(pmu, PLAN.events(), || 0)?;
    rotation.next_frame(pmu)?;
    job(meddle);
    Ok(rotation.stop(pmu)?.get(WITNESS))
}

fn regions(pmu: &mut Monitor, meddle: fn()) -> Result<Count, Error> {
    let mut nodes = [Node::EMPTY; 3];
    let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, PLAN.events())?;
    {
        region!(profiler, "job");
        job(meddle);
    }
    profiler.frame()?;
    let profile = profiler.profile()?;
    let job = profile.find(&["job"]).ok_or(Error::OutOfOrder)?;
    Ok(job.cost(WITNESS).total)
}
