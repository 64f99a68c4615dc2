//! Reads a log while it is being written, and keeps only what is recent.

use anyhow::Result;

use super::choice::Detail;
use super::joining::Joiner;
use super::lines::Splitter;
use super::reader::Reader;
use crate::logs::model::Boot;

/// How many lines to read before clearing out what is old.
const TIDY_EVERY: u64 = 1024;

/// The log of one sender.
pub struct Live {
    splitter: Splitter,
    joiner: Joiner,
    reader: Reader<'static>,
    lines: u64,
}

impl Live {
    /// `window` is how many of each table's latest frames to keep.
    pub fn new(window: usize, detail: Detail) -> Self {
        Self {
            splitter: Splitter::default(),
            joiner: Joiner::default(),
            reader: Reader::live(window, detail),
            lines: 0,
        }
    }

    /// Reads all the bytes, even if a record among them has a newer format, which is the one error.
    pub fn feed(&mut self, bytes: &[u8]) -> Result<()> {
        let mut outcome = Ok(());
        for byte in bytes {
            let read = self.splitter.push(*byte, |number, text| {
                self.lines += 1;
                if self.lines.is_multiple_of(TIDY_EVERY) {
                    self.reader.tidy();
                }
                self.reader.line(&mut self.joiner, number, text)
            });
            outcome = outcome.and(read);
        }
        outcome
    }

    /// How many sound records have come.
    pub fn records(&self) -> u64 {
        self.reader.records_seen()
    }

    /// The latest boot of each core, in order, with its recent frames and samples. Its only tables
    /// are the profiles of the threads that have no frames.
    pub fn boots(&self) -> Vec<Boot> {
        self.reader.recent_boots()
    }
}
