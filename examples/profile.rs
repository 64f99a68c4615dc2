//! Profiles a real loop on this computer's clock, and prints records for the command:
//!
//! ```sh
//! cargo run --example profile | tickmark report -
//! ```

use std::error::Error;
use std::hint::black_box;
use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Instant;

use tickmark::clock::{Monitor, TIME, Timer};
use tickmark::profile::{CallSlot, StaticProfiler, history_words};
use tickmark::region;
use tickmark::report::log::Log;

const FRAMES: usize = 120;
const BALLS: usize = 100;
const SIDE: usize = 64;
const PATHS: usize = 8;

static PROFILER: StaticProfiler<Monitor, PATHS> = StaticProfiler::new();

/// With the `std` feature, `Monitor::system()` is this clock.
fn nanoseconds() -> u64 {
    static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);
    EPOCH.elapsed().as_nanos() as u64
}

fn main() -> Result<(), Box<dyn Error>> {
    let monitor = <Monitor>::new(nanoseconds, Timer::NANOSECONDS)?;
    // SAFETY: there is one thread, and a clock is the same on every core.
    #[allow(unsafe_code)]
    unsafe { PROFILER.install(monitor, &[TIME]) }?;
    PROFILER.trace(Box::leak(Box::new([CallSlot::EMPTY; 64])))?;

    let mut storage = [0; history_words(PATHS, 1, 1)];
    let mut history = PROFILER.history(&mut storage)?;
    let mut log = Log::begin(String::new())?;
    let mut frames = log.history("bouncing balls", &history)?;

    let mut balls: Vec<Ball> = (0..BALLS).map(Ball::new).collect();
    for _ in 0..FRAMES {
        update(&mut balls);
        black_box(draw(&balls));
        history.frame()?;
        log.frames(&mut frames, &mut history)?;
    }
    log.profile("bouncing balls", &PROFILER.profile()?)?;
    Ok(io::stdout().write_all(log.end()?.as_bytes())?)
}

/// A ball in a box of side 1.
struct Ball {
    place: [f32; 2],
    speed: [f32; 2],
}

impl Ball {
    fn new(number: usize) -> Self {
        let angle = number as f32;
        Self {
            place: [0.618, 0.755].map(|step| (angle * step).fract()),
            speed: [angle.cos(), angle.sin()].map(|part| part / 200.0),
        }
    }
}

fn update(balls: &mut [Ball]) {
    region!(PROFILER, "update");
    physics(balls);
}

fn physics(balls: &mut [Ball]) {
    region!(PROFILER, "physics");
    collide(balls);
    for ball in balls {
        for (place, speed) in ball.place.iter_mut().zip(&mut ball.speed) {
            if !(0.0..1.0).contains(&(*place + *speed)) {
                *speed = -*speed;
            }
            *place += *speed;
        }
    }
}

/// Balls that touch swap their speeds.
fn collide(mut balls: &mut [Ball]) {
    region!(PROFILER, "collide");
    while let [ball, others @ ..] = balls {
        for other in &mut *others {
            let [across, down] = [0, 1].map(|axis| ball.place[axis] - other.place[axis]);
            if across.hypot(down) < 0.01 {
                std::mem::swap(&mut ball.speed, &mut other.speed);
            }
        }
        balls = others;
    }
}

fn draw(balls: &[Ball]) -> Vec<u8> {
    region!(PROFILER, "draw");
    let mut screen: Vec<u8> = (0..SIDE * SIDE).map(|pixel| (pixel / SIDE) as u8).collect();
    for ball in balls {
        let [x, y] = ball.place.map(|axis| (axis * SIDE as f32) as usize % SIDE);
        screen[y * SIDE + x] = u8::MAX;
    }
    screen
}
