//! The commands about cores and events: `list`, `encode`, `plan` and `decode`.

mod decode;
mod encode;
mod header;
mod list;
mod names;
mod output;
mod plan;
mod registers;
mod typos;

use std::io::Write;
use std::process::ExitCode;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// List the cores, or one core's events and presets
    List(list::Args),
    /// Show the code, control word and Linux form of event strings
    Encode(encode::Args),
    /// Assign events to counters and passes, and show the register words or a C header
    Plan(plan::Args),
    /// Show the fields of a register's value
    Decode(decode::Args),
}

impl Command {
    pub fn run(self, out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {
            Self::List(args) => list::run(&args, out),
            Self::Encode(args) => encode::run(&args, out),
            Self::Plan(args) => plan::run(&args, out),
            Self::Decode(args) => decode::run(&args, out),
        }?;
        Ok(ExitCode::SUCCESS)
    }
}
