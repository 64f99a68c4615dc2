//! `tickmark frames` and `tickmark trace`: a log's frames, one by one.

mod chart;
mod medians;
pub mod print;
mod series;
pub mod set_up;
mod slices;
pub mod slowest;
pub mod survey;
pub mod trace;
pub mod waits;

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use self::set_up::SetUp;
use self::slowest::Findings;
use self::survey::Track;
use super::files::{self, DASH, is_dash};
use super::model::Stretch;
use super::read::{Choice, Detail, Log};
use super::symbols::{self, Program};

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The form of the output
    #[arg(long, value_enum, default_value_t)]
    format: Format,
    /// The event to rank frames by, or `time` [default: cycles, or time if frames lack them]
    #[arg(long)]
    event: Option<String>,
    /// Leave the regions of this name, and all within them, out of each frame. Can be repeated
    #[arg(long, value_name = "NAME")]
    wait: Vec<String>,
    /// How many of the slowest frames to show
    #[arg(long, value_name = "COUNT", default_value_t = 10)]
    top: usize,
    /// Also draw the frames as bars, stacked by region. With -, print only the picture
    #[arg(short, long, value_name = "FILE.svg")]
    output: Option<PathBuf>,
    /// The picture's heading [default: the core, and the table's label]
    #[arg(long, requires = "output")]
    title: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Table,
    /// For programs
    Json,
}

/// A log, and which of its frames to use.
#[derive(Debug, clap::Args)]
struct Input {
    /// What a terminal or an emulator saved, or - for standard input
    log: PathBuf,
    #[command(flatten)]
    symbols: symbols::Args,
    #[command(flatten)]
    choice: Choice,
    /// Use only these frames, such as 70-80, 1000- or 77
    #[arg(long, value_name = "FIRST-LAST")]
    frames: Option<Stretch>,
}

impl Input {
    /// Reads the log, unless writing to `output` would destroy it.
    fn read(&self, output: &Path) -> Result<Log> {
        let inputs = [&self.log].into_iter().chain(self.symbols.path());
        files::check_output(output, inputs.map(PathBuf::as_path))?;
        let program = Program::open(&self.symbols)?;
        let mut log = Log::read(&self.log, &[self.choice], Detail::Frames)?;
        program.name_functions(&mut log, self.choice)?;
        Ok(log)
    }

    /// The tables that have some of the chosen frames: at least one. Work is what is left
    /// without set-up and waits.
    fn tracks<'l>(&self, log: &'l Log, is_work_only: bool) -> Result<Vec<Track<'l>>> {
        let boots = log.choose(self.choice, "--boot")?;
        let range = self.frames.unwrap_or(Stretch::ALL);
        let mut tracks = Vec::new();
        for boot in boots {
            for history in &boot.histories {
                if !is_work_only {
                    tracks.push(Track::whole(boot, history, range)?);
                    continue;
                }
                let set_up = match range.first == 0 {
                    true => SetUp::of(history)?,
                    false => None,
                };
                tracks.push(Track::survey(boot, history, range, set_up)?);
            }
        }
        ensure!(
            !tracks.is_empty(),
            "the log has no table of frames. The device writes one with `Log::history` and \
             `Log::frames`, or `tickmark_log_frames`"
        );
        let (tracks, empty): (Vec<_>, Vec<_>) = tracks.into_iter().partition(Track::has_frames);
        let reasons = Vec::from_iter(empty.iter().map(Track::why_empty));
        ensure!(!tracks.is_empty(), reasons.join("; "));
        (reasons.iter()).for_each(|reason| super::output::tell("warning", reason));
        Ok(tracks)
    }
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let output = args.output.as_deref();
    files::check_output(DASH.as_ref(), [args.input.log.as_path()])?;
    let mut log = args.input.read(output.unwrap_or(DASH.as_ref()))?;
    let boots = log.chosen_mut(args.input.choice);
    let mut histories = Vec::from_iter(boots.flat_map(|boot| &mut boot.histories));
    // A log without frames has its own error.
    if !histories.is_empty() {
        waits::declare(&args.wait, &mut histories)?;
    }
    let tracks = args.input.tracks(&log, true)?;
    let find = |track| Findings::of(track, args.event.as_deref(), args.top);
    let findings: Vec<_> = tracks.iter().map(find).collect::<Result<_>>()?;
    if let Some(output) = output {
        let svg = chart::draw(&findings, args.title.as_deref())?;
        if is_dash(output) {
            return Ok(out.write_all(svg.as_bytes())?);
        }
        files::replace(output, svg.as_bytes())?;
    }
    match args.format {
        Format::Table => print::table(&findings, out)?,
        Format::Json => print::json(&log, &findings).print(out)?,
    }
    Ok(())
}
