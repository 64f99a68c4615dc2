//! The commands that read logs: `report`, `flame`, `diff`, `frames`, `trace` and `top`.

mod diff;
mod files;
mod flame;
mod folded;
mod frames;
mod interrupt;
mod json;
mod model;
mod output;
mod read;
mod report;
mod stacks;
mod symbols;
mod text;
mod top;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Result, ensure};

use self::model::{Boot, Stretch};
use self::output::tell;
use self::read::{Choice, Detail, Log};
use self::symbols::Program;
use self::text::{counted, grouped, sum};

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show a log's counts, metrics, region tree, and hottest functions, callers and lines
    Report(report::Args),
    /// Draw a flame graph of a log's regions, then functions
    Flame(flame::Args),
    /// Show what changed between two logs, by region and event, or by function
    Diff(diff::Args),
    /// Show a log's slowest frames and what grew in them, or draw all its frames
    Frames(frames::Args),
    /// Write a log's frames and calls as a timeline, for Perfetto or speedscope
    Trace(frames::trace::Args),
    /// Watch a running program: its frames, regions, hot functions and threads
    Top(top::Args),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        match self {
            Self::Report(args) => report::run(&args, out).map(|()| ExitCode::SUCCESS),
            Self::Flame(args) => flame::run(&args, out).map(|()| ExitCode::SUCCESS),
            Self::Diff(args) => diff::run(&args, out),
            Self::Frames(args) => frames::run(&args, out).map(|()| ExitCode::SUCCESS),
            Self::Top(args) => top::run(&args, out).map(|()| ExitCode::SUCCESS),
            Self::Trace(args) => frames::trace::run(&args, out).map(|()| ExitCode::SUCCESS),
        }
    }

    /// The status to exit with if `run` gives an error.
    pub fn error_status(&self) -> ExitCode {
        match self {
            Self::Diff(_) => diff::TROUBLE.into(),
            _ => ExitCode::FAILURE,
        }
    }
}

/// A log, and the program that wrote it.
#[derive(Debug, clap::Args)]
struct Input {
    /// What a terminal or an emulator saved, or - for standard input
    log: PathBuf,
    #[command(flatten)]
    symbols: symbols::Args,
    #[command(flatten)]
    choice: Choice,
    /// Use only these frames and their samples, such as 70-80, 1000- or 77
    #[arg(long, value_name = "FIRST-LAST")]
    frames: Option<Stretch>,
}

impl Input {
    /// Reads both, unless writing to `output` would destroy either.
    fn read(&self, output: &Path) -> Result<(Program, Log)> {
        let inputs = [&self.log].into_iter().chain(self.symbols.path());
        files::check_output(output, inputs.map(PathBuf::as_path))?;
        let program = Program::open(&self.symbols)?;
        let detail = Detail::stacks_if(self.symbols.path().is_some());
        let mut log = Log::read_part(&self.log, self.choice, detail, self.frames)?;
        program.name_functions(&mut log, self.choice)?;
        Ok((program, log))
    }

    fn boots<'l>(&self, log: &'l Log) -> Result<Vec<&'l Boot>> {
        let boots = log.choose(self.choice, "--boot")?;
        let has_frames = |boot: &&Boot| {
            self.frames.is_none() || boot.tables.iter().any(|table| table.chosen().is_some())
        };
        let (boots, empty): (Vec<_>, Vec<_>) = boots.into_iter().partition(has_frames);
        let reasons = Vec::from_iter(empty.into_iter().map(|boot| {
            let summed = sum(boot.histories.iter().map(|history| history.summed));
            match sum(boot.histories.iter().map(|history| history.frames)) {
                0 => format!(
                    "--frames needs a table of frames, and {} has none",
                    boot.name()
                ),
                frames if summed > 0 => format!(
                    "--frames chooses none of the {} in {}. The link was slow, so {} came only as \
                     sums, which cannot be parted: choose more",
                    counted(frames, "frame"),
                    boot.name(),
                    grouped(summed)
                ),
                frames => format!(
                    "--frames chooses none of the {} in {}",
                    counted(frames, "frame"),
                    boot.name()
                ),
            }
        }));
        ensure!(!boots.is_empty(), reasons.join("; "));
        reasons.iter().for_each(|reason| tell("warning", reason));
        Ok(boots)
    }
}
