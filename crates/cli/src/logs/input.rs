//! The arguments that name a log and its program, for `report` and `flame`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::model::{Boot, FrameRange};
use super::output::tell;
use super::read::{Detail, Log};
use super::source::Source;
use super::symbols::Program;
use crate::text::{counted, grouped, sum};

/// A log, and the program that wrote it.
#[derive(Debug, clap::Args)]
pub struct Input {
    #[command(flatten)]
    pub source: Source,
    /// Use only these frames and their samples, such as 70-80, 1000- or 77
    #[arg(long, value_name = "FIRST-LAST")]
    frames: Option<FrameRange>,
}

impl Input {
    /// Reads both, unless writing to `output` would destroy either.
    pub fn read(&self, output: &Path) -> Result<(Program, Log)> {
        let detail = Detail::stacks_if(self.source.symbols.path().is_some());
        self.source.read(output, detail, self.frames)
    }

    pub fn boots<'l>(&self, log: &'l Log) -> Result<Vec<&'l Boot>> {
        let boots = log.choose(self.source.choice, "--boot")?;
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
