//! The arguments that name a log and choose its frames, for `frames` and `trace`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::set_up::SetUp;
use super::survey::Track;
use crate::logs::model::FrameRange;
use crate::logs::output::tell;
use crate::logs::read::{Detail, Log};
use crate::logs::source::Source;

/// A log, and which of its frames to use.
#[derive(Debug, clap::Args)]
pub struct Input {
    #[command(flatten)]
    pub source: Source,
    /// Use only these frames, such as 70-80, 1000- or 77
    #[arg(long, value_name = "FIRST-LAST")]
    frames: Option<FrameRange>,
}

impl Input {
    /// Reads the log, unless writing to `output` would destroy it.
    pub fn read(&self, output: &Path) -> Result<Log> {
        Ok(self.source.read(output, Detail::Frames, None)?.1)
    }

    /// The tables that have some of the chosen frames: at least one. Work is what is left
    /// without set-up and waits.
    pub fn tracks<'l>(&self, log: &'l Log, is_work_only: bool) -> Result<Vec<Track<'l>>> {
        let boots = log.choose(self.source.choice, "--boot")?;
        let range = self.frames.unwrap_or(FrameRange::ALL);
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
        (reasons.iter()).for_each(|reason| tell("warning", reason));
        Ok(tracks)
    }
}
