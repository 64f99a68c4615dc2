//! Each profiler, set up as its documents say. Those that can also run without keeping anything do so too.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::sync::mpsc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use measureme::{EventId, StringId};
use tickmark_std::{Capture, Options};

use crate::game::{Case, Profiler, Times, WARM_UP, play, regions};

pub struct Contender {
    pub name: &'static str,
    pub play: fn(&Case) -> Result<Times>,
    pub has_viewer: bool,
}

const fn contender(name: &'static str, play: fn(&Case) -> Result<Times>) -> Contender {
    Contender {
        name,
        play,
        has_viewer: false,
    }
}

pub const CONTENDERS: [Contender; 7] = [
    contender("none", |case| play(case, Nothing)),
    contender("tickmark, to a file", tickmark),
    contender("puffin, to a file", puffin_to_file),
    contender("puffin, keeping nothing", |case| {
        play(case, Puffin::new(None))
    }),
    contender("measureme, to a file", measureme),
    Contender {
        has_viewer: true,
        ..contender("Tracy, to a viewer", tracy_to_viewer)
    },
    contender("Tracy, to memory", |case| {
        play(case, tracy_client::Client::start())
    }),
];

struct Nothing;

impl Profiler for Nothing {
    fn work(&self, _: u32, runs: u32) {
        macro_rules! region {
            ($index:literal, $name:literal) => {};
        }
        regions!(region, runs);
    }
}

fn tickmark(case: &Case) -> Result<Times> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("game.log");
    // The others only tell the time, too.
    let times = play(case, Options::new().time_only().to_file(&path)?)?;
    let log = fs::read_to_string(path)?;
    // Frames that were added up would have cost less.
    let is_whole = !log.contains(" frame-sum ")
        && log.matches(" frame ").count() >= (WARM_UP + case.frames) as usize;
    ensure!(is_whole, "the log lacks frames");
    Ok(times)
}

impl Profiler for Capture {
    fn work(&self, _: u32, runs: u32) {
        macro_rules! region {
            ($index:literal, $name:literal) => {
                tickmark::region!($name);
            };
        }
        regions!(region, runs);
    }

    fn frame(&self) {
        Capture::frame(self);
    }

    fn finish(self) -> Result<()> {
        Ok(self.end()?)
    }
}

/// Its sink, and the thread behind that.
struct Puffin(Option<(puffin::FrameSinkId, JoinHandle<Result<()>>)>);

impl Puffin {
    fn new(sink: Option<(puffin::FrameSinkId, JoinHandle<Result<()>>)>) -> Self {
        puffin::set_scopes_on(true);
        Self(sink)
    }
}

/// As in `puffin_http`, another thread packs and writes the frames.
fn puffin_to_file(case: &Case) -> Result<Times> {
    let folder = tempfile::tempdir()?;
    let mut file = BufWriter::new(File::create(folder.path().join("game.puffin"))?);
    let (sender, frames) = mpsc::channel();
    let sink =
        puffin::GlobalProfiler::lock().add_sink(Box::new(move |frame| _ = sender.send(frame)));
    let writer = thread::spawn(move || {
        for frame in frames {
            frame.write_into(None, &mut file)?;
        }
        Ok(file.flush()?)
    });
    play(case, Puffin::new(Some((sink, writer))))
}

impl Profiler for Puffin {
    fn work(&self, _: u32, runs: u32) {
        macro_rules! region {
            ($index:literal, $name:literal) => {
                puffin::profile_scope!($name);
            };
        }
        regions!(region, runs);
    }

    fn frame(&self) {
        puffin::GlobalProfiler::lock().new_frame();
    }

    fn finish(self) -> Result<()> {
        self.0.map_or(Ok(()), |(sink, writer)| {
            puffin::GlobalProfiler::lock().remove_sink(sink);
            writer
                .join()
                .map_err(|_| anyhow!("puffin's writer panicked"))?
        })
    }
}

/// It has no frames. Its names are made once, beforehand.
struct Measureme {
    profiler: measureme::Profiler,
    kind: StringId,
    names: [EventId; 10],
}

fn measureme(case: &Case) -> Result<Times> {
    let folder = tempfile::tempdir()?;
    let profiler =
        measureme::Profiler::new(folder.path().join("game")).map_err(|error| anyhow!(error))?;
    let name = |index| EventId::from_label(profiler.alloc_string(&*format!("region {index}")));
    let (kind, names) = (profiler.alloc_string("region"), std::array::from_fn(name));
    play(
        case,
        Measureme {
            profiler,
            kind,
            names,
        },
    )
}

impl Profiler for Measureme {
    fn work(&self, thread: u32, runs: u32) {
        macro_rules! region {
            ($index:literal, $name:literal) => {
                let _guard = (self.profiler).start_recording_interval_event(
                    self.kind,
                    self.names[$index],
                    thread,
                );
            };
        }
        regions!(region, runs);
    }
}

fn tracy_to_viewer(case: &Case) -> Result<Times> {
    let (client, began) = (tracy_client::Client::start(), Instant::now());
    while !tracy_client::Client::is_connected() {
        ensure!(began.elapsed() < Duration::from_secs(20), "no viewer came");
        thread::sleep(Duration::from_millis(5));
    }
    play(case, client)
}

impl Profiler for tracy_client::Client {
    fn work(&self, _: u32, runs: u32) {
        macro_rules! region {
            ($index:literal, $name:literal) => {
                let _span = tracy_client::span!($name);
            };
        }
        regions!(region, runs);
    }

    fn frame(&self) {
        self.frame_mark();
    }
}
