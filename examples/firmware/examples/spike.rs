//! A frame loop in which one frame is slow. It logs every frame and every call, for
//! `tickmark frames` and `tickmark trace`, and prints the slow frame as an overlay would.

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Console, Core, Monitor, Outcome, ensure, fail, println};
use tickmark::profile::{CallSlot, Frame, MissedFrames, StaticProfiler, history_words};
use tickmark::report::log::Log;
use tickmark::{Event, region};

board::entry!(main);

const PATHS: usize = 8;
const EVENTS: [Event<Core>; 2] = [Event::CYCLES, WITNESS];
static PROFILER: StaticProfiler<Monitor, PATHS> = StaticProfiler::new();
static mut CALLS: [CallSlot<Core>; 256] = [CallSlot::EMPTY; 256];

const FRAMES: u32 = 120;
const SLOW_FRAME: u32 = 77;
const PHYSICS_TURNS: u32 = 1200;
/// The frames from one draining of the ring to the next.
const BATCH: usize = 16;

fn main() -> Outcome {
    // A game has run for a while before it opens the monitor, and a JIT has compiled it by then.
    update(0);
    draw(0);
    // SAFETY: one thread runs, and no handler.
    unsafe { PROFILER.install(board::monitor()?, &EVENTS) }?;
    let calls = &raw mut CALLS;
    // SAFETY: `main` runs once, and nothing else names the slots.
    PROFILER.trace(unsafe { &mut *calls })?;
    let mut storage = [0; history_words(PATHS, EVENTS.len(), BATCH)];
    let mut history = PROFILER.history(&mut storage)?;
    let mut log = PROFILER.uncounted(|| {
        let mut log = Log::begin(Console)?;
        log.clock(board::CLOCK_HZ.into()).map(|()| log)
    })?;
    let mut table = log.history(board::NAME, &history)?;

    for frame in 0..FRAMES {
        update(frame);
        draw(frame);
        history.frame()?;

        if let Some(last) = history.last().filter(|_| frame == SLOW_FRAME) {
            PROFILER.uncounted(|| show_and_check(&last))?;
        }
        if history.waiting() == BATCH {
            log.frames(&mut table, &mut history)?;
        }
    }
    log.frames(&mut table, &mut history)?;
    log.end()?;
    ensure!(
        history.missed() == MissedFrames::default(),
        "frames were missed"
    );
    Ok(())
}

#[inline(never)]
fn update(frame: u32) {
    region!(PROFILER, "update");
    work::spin(300);
    {
        region!(PROFILER, "physics");
        work::spin(PHYSICS_TURNS * if frame == SLOW_FRAME { 5 } else { 1 });
    }
    region!(PROFILER, "think");
    work::spin(400 + frame * frame % 293);
}

/// The terrain swells and shrinks, as when the camera turns.
#[inline(never)]
fn draw(frame: u32) {
    region!(PROFILER, "draw");
    work::spin(200);
    {
        region!(PROFILER, "terrain");
        work::spin(1000 + 25 * (frame % 60).abs_diff(30));
    }
    for _ in 0..1 + frame / 20 % 3 {
        region!(PROFILER, "sprite");
        work::spin(250);
    }
}

fn show_and_check(frame: &Frame<'_, '_, Core>) -> Outcome {
    println!("{}", frame.table(WITNESS));
    let (Some(physics), Some(per_turn)) =
        (frame.find(&["update", "physics"]), work::per_turn(WITNESS))
    else {
        fail!("physics is missing, or its count of {WITNESS} is unknown");
    };
    let (own, work) = (
        physics.own(WITNESS),
        u64::from(5 * PHYSICS_TURNS) * per_turn,
    );
    // The call to the loop takes a little more.
    let plausible = work - work / 100..=work + work / 100;
    ensure!(
        own.value().is_some_and(|own| plausible.contains(&own)),
        "physics took {own} {WITNESS}, outside {plausible:?}"
    );
    Ok(())
}
