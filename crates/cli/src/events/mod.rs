//! The commands that know the cores and their events.

use std::io::Write;
use std::process::ExitCode;

#[derive(Debug, clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self, _out: &mut dyn Write) -> anyhow::Result<ExitCode> {
        match self {}
    }
}
