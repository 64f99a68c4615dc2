//! The arguments that name a log and its program, for `report` and `flame`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::files;
use super::model::{Boot, FrameRange};
use super::output::tell;
use super::read::{Choice, Detail, Log};
use super::symbols::{self, Program};
use crate::text::{counted, grouped, sum};

/// A log, and the program that wrote it.
#[derive(Debug, clap::Args)]
pub struct Input {
    /// What a terminal or an emulator saved, or - for standard input
    log: PathBuf,
    #[command(flatten)]
    symbols: symbols::Args,
    #[command(flatten)]
    pub choice: Choice,
    /// Use only these frames and their samples, such as 70-80, 1000- or 77
    #[arg(long, value_name = "FIRST-LAST")]
    frames: Option<FrameRange>,
}

impl Input {
    /// Reads both, unless writing to `output` would destroy either.
    pub fn read(&self, output: &Path) -> Result<(Program, Log)> {
        let inputs = [&self.log].into_iter().chain(self.symbols.path());
        files::check_output(output, inputs.map(PathBuf::as_path))?;
        let program = Program::open(&self.symbols)?;
        let detail = Detail::stacks_if(self.symbols.path().is_some());
        let mut log = Log::read_part(&self.log, self.choice, detail, self.frames)?;
        program.name_functions(&mut log, self.choice)?;
        Ok((program, log))
    }

    pub fn boots<'l>(&self, log: &'l Log) -> Result<Vec<&'l Boot>> {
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
