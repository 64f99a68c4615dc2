//! The commands that read logs: `report`, `flame`, `diff`, `frames`, `trace` and `top`.

mod csv;
mod dash;
mod diff;
mod files;
mod flame;
mod folded;
mod frames;
mod input;
mod interrupt;
mod model;
mod output;
mod read;
mod report;
mod source;
mod stacks;
mod summaries;
mod symbols;
mod top;

use std::io::Write;
use std::process::ExitCode;

use anyhow::Result;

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
