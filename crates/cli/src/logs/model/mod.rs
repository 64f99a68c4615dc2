//! What a log says, once it has been read.

mod cell;
mod samples;
mod table;

use indexmap::IndexMap;
use serde_json::{Value, json};

pub use self::cell::Cell;
pub use self::samples::{Regions, Sample, Sampling, Source};
pub use self::table::{Drops, Event, Kind, MEDIAN, Probe, Row, STATS, Table, path_name};
use super::text::{Text, counted};

/// One run of the program, from its `begin` record.
#[derive(Debug, Default)]
pub struct Boot {
    /// Its place in the file, from 1.
    pub number: u64,
    /// `None` if the `begin` record is lost.
    pub core: Option<Text>,
    pub arch: Option<Text>,
    pub clock_hz: Option<u64>,
    pub is_modelled: bool,
    pub has_ended: bool,
    /// Records that were written and could not be used, for whatever reason.
    pub lost_records: u64,
    pub tables: Vec<Table>,
    pub samplings: IndexMap<Source, Sampling>,
    pub regions: Regions,
}

impl Boot {
    pub fn lose(&mut self, records: u64) {
        self.lost_records = self.lost_records.saturating_add(records);
    }

    pub fn has_results(&self) -> bool {
        !self.tables.is_empty() || !self.samplings.is_empty()
    }

    /// Whether everything that the program had to say has arrived.
    pub fn is_whole(&self) -> bool {
        self.has_ended && self.lost_records == 0
    }

    pub fn core_name(&self) -> String {
        let name: Option<String> = self.core.as_ref().map(Text::to_string);
        name.unwrap_or_else(|| "unknown core".into())
    }

    /// What is known against all its figures.
    pub fn caveats(&self) -> Vec<String> {
        let lost: String = counted(self.lost_records, "record") + " lost or damaged";
        present([
            (self.is_modelled, "modelled: not hardware figures".into()),
            (self.lost_records > 0, lost),
            (!self.has_ended, "no end record".into()),
        ])
    }

    /// Everything but its results.
    pub fn json(&self) -> Value {
        json!({
            "boot": self.number,
            "core": self.core,
            "arch": self.arch,
            "clock_hz": self.clock_hz,
            "modelled": self.is_modelled,
            "ended": self.has_ended,
            "lost_records": self.lost_records,
            "caveats": self.caveats(),
        })
    }
}

/// The caveats that apply.
fn present<const N: usize>(caveats: [(bool, String); N]) -> Vec<String> {
    let caveats = caveats.into_iter();
    caveats
        .filter_map(|(applies, words)| applies.then_some(words))
        .collect()
}
