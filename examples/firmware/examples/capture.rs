//! A game loop that is captured as it runs. One frame is slow, though the wait for the retrace hides it.
//!
//!     cargo xtask run BOARD capture | tickmark top -

#![no_std]
#![no_main]

use board::work::{self, WITNESS};
use board::{Console, Monitor, Outcome};
use tickmark::capture::Capture;
use tickmark::{Event, region, wait};

board::entry!(main);

static CAPTURE: Capture<Monitor, Console, 16, 2> = Capture::new();

const FRAMES: u32 = 300;
const SLOW_FRAME: u32 = 77;
const FRAME_TURNS: u32 = 10_000;

fn main() -> Outcome {
    // SAFETY: one thread runs, and the link script keeps all the code together.
    unsafe { CAPTURE.begin(board::monitor()?, &[Event::CYCLES, WITNESS], Console) }?;
    CAPTURE.set_clock(board::CLOCK_HZ.into())?;
    for frame in 0..FRAMES {
        let worked = update(frame) + draw(frame);
        wait_for_retrace(worked);
        CAPTURE.frame()?;
    }
    Ok(CAPTURE.end()?)
}

fn update(frame: u32) -> u32 {
    region!(CAPTURE, "update");
    let thinking = spin(400 + frame * frame % 293);
    region!(CAPTURE, "physics");
    thinking + spin(if frame == SLOW_FRAME { 6000 } else { 1200 })
}

fn draw(frame: u32) -> u32 {
    region!(CAPTURE, "draw");
    spin(1000 + 25 * (frame % 60).abs_diff(30))
}

fn wait_for_retrace(worked: u32) {
    wait!(CAPTURE, "vsync");
    spin(FRAME_TURNS - worked);
}

fn spin(turns: u32) -> u32 {
    work::spin(turns);
    turns
}
