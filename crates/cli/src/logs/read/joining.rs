//! Joins the records that a terminal wrapped, or that an emulator broke into a line for each write.
//!
//! Nothing tells how a record was broken, so a few ways are tried at once and its checksum decides.
//! Each way looks at a line once and holds at most the longest line, which bounds time and memory.

use std::io::BufRead;

use anyhow::Result;
use tickmark::report::log::MARKER;

use super::lines::{self, LONGEST_LINE};
use super::record::{self, CHECKSUM_DIGITS, Found};

/// How a later line holds its piece of the record.
enum Way {
    Whole,
    /// A terminal of this width saved it, less any space in the last column.
    Trimmed(usize),
    /// After a prefix of this length.
    After(usize),
    /// After a prefix with these fixed letters and then so many others. Its numbers may grow, and
    /// a line without it is other output.
    AfterLike(String, usize),
}

/// Whether a prefix has this letter each time, as it does not its numbers and their padding.
fn is_fixed(letter: char) -> bool {
    !matches!(letter, '0'..='9' | ' ')
}

impl Way {
    fn all(prefix: &str, width: usize) -> [Self; 5] {
        let last = prefix.rfind(is_fixed).map_or(0, |at| at + 1);
        [
            Self::Whole,
            Self::Trimmed(width),
            Self::Trimmed(width + 1),
            Self::After(prefix.len()),
            Self::AfterLike(prefix.matches(is_fixed).collect(), prefix.len() - last),
        ]
    }

    fn piece<'l>(&self, line: &'l str) -> Option<&'l str> {
        match self {
            Self::Whole | Self::Trimmed(_) => Some(line),
            Self::After(length) => line.get(*length..),
            Self::AfterLike(letters, others) => {
                let rest = letters.chars().try_fold(line, |rest, fixed| {
                    rest.trim_start_matches(|letter| !is_fixed(letter))
                        .strip_prefix(fixed)
                });
                rest?.get(*others..)
            }
        }
    }
}

/// A record so far, if it was broken in this way.
struct Attempt {
    way: Way,
    text: String,
    /// The record's length, once its `*` has come.
    length: Option<usize>,
}

impl Attempt {
    /// Adds a piece from a line of this width. Gives whether the record may still hold.
    fn add(&mut self, piece: &str, width: usize) -> bool {
        let end = |star| self.text.len() + star + 1 + CHECKSUM_DIGITS;
        self.length = self.length.or_else(|| piece.find('*').map(end));
        if self.text.len() + piece.len() > LONGEST_LINE {
            return false;
        }
        self.text.push_str(piece);
        if matches!(self.way, Way::Trimmed(columns) if columns == width + 1) {
            self.text.push(' ');
        }
        true
    }

    /// What the record turned out to be, once it is all here.
    fn record(&self) -> Option<Found<'_>> {
        let text = self.text.get(..self.length?)?;
        Some(record::judge(text).unwrap_or(Found::CutOff))
    }
}

/// Finds the records in a log's lines, each with the number of the line where it starts.
#[derive(Default)]
pub struct Joiner {
    /// The line of the record that is unfinished.
    start: u64,
    /// Whether to report it if it stays so. Part of a marker may be any other text.
    is_record: bool,
    attempts: Vec<Attempt>,
}

impl Joiner {
    pub fn line(
        &mut self,
        number: u64,
        line: &str,
        mut visit: impl FnMut(u64, Found<'_>) -> Result<()>,
    ) -> Result<()> {
        self.resume(line, &mut visit)?;
        let last = line.rfind('@').unwrap_or(line.len());
        let (prefix, tail) = line.split_at(last);
        for found in record::find(prefix) {
            self.give_up(&mut visit)?;
            visit(number, found)?;
        }
        let found = record::judge(tail);
        if found.is_none() && (tail.is_empty() || !MARKER.starts_with(tail)) {
            return Ok(());
        }
        self.give_up(&mut visit)?;
        if let Some(found) = found.filter(|found| !matches!(found, Found::CutOff)) {
            return visit(number, found);
        }
        (self.start, self.is_record) = (number, found.is_some());
        for way in Way::all(prefix, line.len()) {
            let (text, length) = (String::new(), None);
            let mut attempt = Attempt { way, text, length };
            attempt.add(tail, line.len());
            self.attempts.push(attempt);
        }
        Ok(())
    }

    /// Offers a line to the unfinished record.
    fn resume(
        &mut self,
        line: &str,
        mut visit: impl FnMut(u64, Found<'_>) -> Result<()>,
    ) -> Result<()> {
        self.attempts.retain_mut(|attempt| {
            let piece = attempt.way.piece(line);
            piece.is_none_or(|piece| attempt.add(piece, line.len()))
        });
        let mut records = self.attempts.iter().filter_map(Attempt::record);
        match records.find(|found| matches!(found, Found::Sound(..) | Found::OtherVersion(_))) {
            Some(found) => {
                visit(self.start, found)?;
                self.is_record = false;
                self.attempts.clear();
            }
            None => self.attempts.retain(|attempt| attempt.record().is_none()),
        }
        Ok(())
    }

    /// Reports any unfinished record as cut off.
    pub fn give_up(&mut self, mut visit: impl FnMut(u64, Found<'_>) -> Result<()>) -> Result<()> {
        self.attempts.clear();
        match std::mem::take(&mut self.is_record) {
            true => visit(self.start, Found::CutOff),
            false => Ok(()),
        }
    }
}

/// Whether the input has a sound record.
pub fn has_records(input: impl BufRead) -> Result<bool> {
    let mut has_records = false;
    let mut joiner = Joiner::default();
    lines::for_each(input, |number, text| {
        joiner.line(number, text.unwrap_or(""), |_, found| {
            has_records |= matches!(found, Found::Sound(..));
            Ok(())
        })
    })?;
    Ok(has_records)
}
