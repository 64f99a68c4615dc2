use tickmark::clock::{Monitor, ThreadTime};

use crate::reader::*;

static THREADS: Threads<Monitor, 64, 2> = Threads::new();

fn thread_time(monitor: fn() -> Result<Monitor, tickmark::Error>) -> Outcome {
    // example: ThreadTime
    Ok(())
}

fn capture() -> std::io::Result<()> {
    // example: Capture::to_file
    Ok(())
}

fn layer() {
    // example: Layer::new
}
