//! The problems found while reading a log, each with its line number.

use std::fmt;

use serde::Serialize;

use super::lines::LONGEST_LINE;
use crate::text::counted;

/// The most problems to list. The rest are only counted.
const MOST_LISTED: usize = 100;

#[derive(Debug)]
pub enum Problem {
    CutOff,
    Damaged,
    /// Its checksum holds, but it breaks the format in this way.
    Malformed(String),
    /// The sequence numbers show that this many records are missing.
    Gap(u64),
    /// The run had written this many records before its first in the log.
    Start(u64),
    Orphan(u64),
    Repeated,
    LongLine,
    /// The record may continue this earlier boot.
    Interleaved(u64),
    /// An `end` record's sum is not that of the records before it.
    WrongSum,
}

impl Problem {
    fn name(&self) -> &'static str {
        match self {
            Self::CutOff => "cut-off",
            Self::Damaged => "damaged",
            Self::Malformed(_) => "malformed",
            Self::Gap(_) | Self::Start(_) => "lost",
            Self::Orphan(_) => "orphan",
            Self::Repeated => "repeated",
            Self::LongLine => "long-line",
            Self::Interleaved(_) => "interleaved",
            Self::WrongSum => "wrong-sum",
        }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::CutOff => write!(f, "skipped a record that is cut off"),
            Self::Damaged => write!(f, "skipped a damaged record: its checksum fails"),
            Self::Malformed(fault) => write!(f, "skipped a malformed record: {fault}"),
            Self::Gap(records) => write!(f, "{} lost before this one", counted(*records, "record")),
            Self::Start(records) => write!(
                f,
                "the start of the run is missing: {} before this one. A table that opened there is read from where its names are repeated, if they are",
                counted(*records, "record")
            ),
            Self::Orphan(table) => write!(
                f,
                "skipped this and all other records of the table that the lost record {table} opened"
            ),
            Self::Repeated => write!(f, "skipped a copy of an earlier record"),
            Self::LongLine => write!(f, "skipped a line of over {} MiB", LONGEST_LINE >> 20),
            Self::Interleaved(boot) => write!(
                f,
                "this record may continue boot {boot}, so runs are interleaved. Give each core a number with `Log::begin_from` or `tickmark_log_begin_from`"
            ),
            Self::WrongSum => write!(
                f,
                "the records before this `end` are not all from its run: their sum differs"
            ),
        }
    }
}

#[derive(Debug, Default, Serialize)]
pub struct Problems {
    /// Records that are cut off, damaged or malformed.
    #[serde(rename = "damaged_records")]
    pub damaged: u64,
    #[serde(rename = "problems")]
    listed: Vec<Listed>,
    #[serde(rename = "unlisted_problems")]
    unlisted: u64,
}

#[derive(Debug, Serialize)]
struct Listed {
    line: u64,
    kind: &'static str,
    message: String,
}

impl Problems {
    pub fn extend(&mut self, line: u64, problem: Option<Problem>) {
        let Some(problem) = problem else { return };
        if let Problem::CutOff | Problem::Damaged | Problem::Malformed(_) = problem {
            self.damaged += 1;
        }
        match self.listed.len() < MOST_LISTED {
            true => self.listed.push(Listed {
                line,
                kind: problem.name(),
                message: problem.to_string(),
            }),
            false => self.unlisted += 1,
        }
    }

    pub fn warnings(&self) -> Vec<String> {
        let listed = self.listed.iter();
        let listed = listed.map(|Listed { line, message, .. }| format!("line {line}: {message}"));
        let mut warnings: Vec<_> = listed.collect();
        if self.unlisted > 0 {
            warnings.push(format!("and {}", counted(self.unlisted, "more problem")));
        }
        if self.damaged > 0 {
            let records = counted(self.damaged, "damaged or cut-off record");
            warnings.push(format!("{records} in all"));
        }
        warnings
    }
}
