//! The arguments that name a log, a part of it, and the program that wrote it.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files;
use super::model::FrameRange;
use super::read::{Choice, Detail, Log};
use super::symbols::{self, Program};

#[derive(Debug, clap::Args)]
pub struct Source {
    /// What a terminal or an emulator saved, or - for standard input
    pub log: PathBuf,
    #[command(flatten)]
    pub symbols: symbols::Args,
    #[command(flatten)]
    pub choice: Choice,
}

impl Source {
    /// Reads the program and the log, unless writing to `output` would destroy either.
    pub fn read(
        &self,
        output: &Path,
        detail: Detail,
        frames: Option<FrameRange>,
    ) -> Result<(Program, Log)> {
        let inputs = [&self.log].into_iter().chain(self.symbols.path());
        files::check_output(output, inputs.map(PathBuf::as_path))?;
        let program = Program::open(&self.symbols)?;
        let mut log = Log::read_part(&self.log, self.choice, detail, frames)?;
        program.name_functions(&mut log, self.choice)?;
        Ok((program, log))
    }
}
