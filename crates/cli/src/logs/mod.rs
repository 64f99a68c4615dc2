//! The commands that read logs.

mod diff;
mod flame;
mod model;
mod output;
mod read;
mod report;
mod stacks;
mod symbols;
mod text;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;

use self::model::Boot;
use self::read::{Choice, Log};
use self::symbols::Program;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show a log's counts, metrics, region tree, and hottest functions and lines
    Report(report::Args),
    /// Draw a flame graph of a log's regions, then functions
    Flame(flame::Args),
    /// Show what changed between two logs, by region and event
    Diff(diff::Args),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> Result<ExitCode> {
        match self {
            Self::Report(args) => report::run(&args, out).map(|()| ExitCode::SUCCESS),
            Self::Flame(args) => flame::run(&args, out).map(|()| ExitCode::SUCCESS),
            Self::Diff(args) => diff::run(&args, out),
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
    /// The boot to use: a number from 1, `all`, or `last`, the last with results
    #[arg(long, default_value = "last")]
    boot: Choice,
}

impl Input {
    fn read(&self) -> Result<(Program, Log)> {
        let program: Program = Program::open(&self.symbols)?;
        Ok((program, Log::read(&self.log, &[self.boot])?))
    }

    fn boots<'l>(&self, log: &'l Log) -> Result<Vec<&'l Boot>> {
        log.choose(self.boot, "--boot")
    }

    fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.log].into_iter().chain(self.symbols.path())
    }
}
