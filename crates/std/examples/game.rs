//! A game loop with a mixer and some jobs. It logs 600 frames to standard output.
//!
//! `cargo run -p tickmark-std --example game | tickmark top -`

use std::hint::black_box;
use std::time::Duration;
use std::{env, io, thread};

use tickmark::{region, wait};

fn work(turns: u32) {
    (0..turns).for_each(|turn| _ = black_box(turn));
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let frames = env::args()
        .nth(1)
        .map_or(Ok(600), |frames| frames.parse())?;
    let capture = tickmark_std::Capture::to_writer(io::stdout())?;
    thread::Builder::new().name("audio".into()).spawn(|| {
        loop {
            thread::sleep(Duration::from_millis(5));
            region!("mix");
            work(20_000);
        }
    })?;
    for frame in 0..frames {
        {
            region!("update");
            thread::scope(|scope| {
                scope.spawn(|| {
                    region!("animate");
                    work(50_000);
                });
                region!("physics");
                work(if frame % 100 == 42 {
                    1_000_000
                } else {
                    100_000
                });
            });
        }
        {
            wait!("vsync");
            thread::sleep(Duration::from_millis(14));
        }
        capture.frame();
    }
    Ok(())
}
