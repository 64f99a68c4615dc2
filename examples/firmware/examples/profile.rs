//! A small frame loop with nested regions. It prints its tree as tables, and as records for
//! `tickmark report`.

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Console, Core, Monitor, Outcome, ensure, fail, println};
use tickmark::profile::{Drops, Profile, StaticProfiler};
use tickmark::report::log::Log;
use tickmark::{Event, region};

board::entry!(main);

/// Where the three events do not fit the counters together, two groups take turns.
static PROFILER: StaticProfiler<Monitor, 16, true, 2> = StaticProfiler::new();
const EVENTS: [Event<Core>; 3] = [Event::CYCLES, Event::INSTRUCTIONS, Event::LOADS_AND_STORES];

const FRAMES: u64 = 8;

fn main() -> Outcome {
    // SAFETY: one thread runs, and no handler.
    unsafe { PROFILER.install(board::monitor()?, &EVENTS) }?;
    for _ in 0..FRAMES {
        update();
        draw();
        PROFILER.frame()?;
    }

    let profile = PROFILER.profile()?;
    println!("{profile}");
    let mut log = Log::begin(Console)?;
    log.clock(board::CLOCK_HZ.into())?;
    log.profile(board::NAME, &profile)?;
    log.end()?;
    check(&profile)
}

fn update() {
    region!(PROFILER, "update");
    work::spin(1000);
    physics();
    physics();
    think(2);
}

fn physics() {
    region!(PROFILER, "physics");
    work::spin(2500);
}

/// Each level of recursion is a call path of its own.
fn think(moves_ahead: u32) {
    region!(PROFILER, "think");
    work::spin(1200);
    if moves_ahead == 1 {
        return;
    }
    think(moves_ahead - 1);
}

fn draw() {
    region!(PROFILER, "draw");
    work::spin(1000);
    {
        region!(PROFILER, "terrain");
        work::spin(4000);
    }
    for _ in 0..10 {
        region!(PROFILER, "sprite");
        work::spin(300);
    }
}

/// Each region's self cost is that of its own loop. Were the probes left in, `draw` would be over.
fn check(profile: &Profile<'_, '_, Monitor, 2>) -> Outcome {
    const PATHS: [(&[&str], u64, u64); 7] = [
        (&["update"], 1, 1000),
        (&["update", "physics"], 2, 2500),
        (&["update", "think"], 1, 1200),
        (&["update", "think", "think"], 1, 1200),
        (&["draw"], 1, 1000),
        (&["draw", "terrain"], 1, 4000),
        (&["draw", "sprite"], 10, 300),
    ];
    let Some(per_turn) = work::per_turn(WITNESS) else {
        fail!("the loop's count of {WITNESS} is unknown");
    };
    for (names, calls_per_frame, turns) in PATHS {
        let Some(path) = profile.find(names) else {
            fail!("{names:?} is missing");
        };
        let calls = FRAMES * calls_per_frame;
        ensure!(path.calls() == calls, "{names:?} has the wrong calls");
        let cost = path.cost(WITNESS);
        let work = calls * turns * per_turn;
        // The calls to the loops, and making each node once, take a little more.
        let plausible = work - work / 100..=work + work / 14;
        ensure!(
            cost.own.value().is_some_and(|own| plausible.contains(&own)),
            "{names:?} took {} {WITNESS}, outside {plausible:?}",
            cost.own
        );
    }
    ensure!(profile.frames() == FRAMES, "frames are missing");
    ensure!(profile.drops() == Drops::default(), "calls were dropped");
    Ok(())
}
