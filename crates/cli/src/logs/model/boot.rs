//! One core's log of one run.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::fmt;

use anyhow::Result;
use indexmap::IndexMap;
use serde::Serialize;

use super::build::Build;
use super::history::History;
use super::regions::Regions;
use super::samples::{Sample, Sampling, Source};
use super::stack::Stack;
use super::table::Table;
use super::threads::Threads;
use crate::text::{Text, applicable, counted};

/// The caveat on a boot whose records cannot be told from another's.
pub const AMBIGUOUS: &str = "ambiguous: records of different runs are mixed";

/// The `cpu` and `run` fields that all records of a boot share.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Origin {
    pub cpu: Option<u64>,
    pub run: Option<u64>,
}

/// Prints as ` (cpu 1, run 7)`, or as nothing if the records have neither field.
impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.cpu, self.run) {
            (Some(cpu), Some(run)) => write!(f, " (cpu {cpu}, run {run})"),
            (Some(cpu), None) => write!(f, " (cpu {cpu})"),
            (None, Some(run)) => write!(f, " (run {run})"),
            (None, None) => Ok(()),
        }
    }
}

/// One core's log of one run of the program, from its `begin` record.
#[derive(Debug, Default)]
pub struct Boot {
    /// Its run's place in the file, from 1, which the other cores of that run share.
    pub number: u64,
    /// Its own place there, from 1.
    pub place: u64,
    pub origin: Origin,
    /// The places of its first and last records among all those in the file.
    pub first_record: u64,
    pub last_record: u64,
    /// `None` if neither a `begin` nor a `running` record has come.
    pub core: Option<Text>,
    pub arch: Option<Text>,
    /// `None` if there is no clock, or if the tables have different ones.
    pub clock_hz: Option<u64>,
    /// Whether some of its records may be another run's, or another run may have some of its own.
    pub is_ambiguous: bool,
    /// Whether records are missing from its midst, and nothing shows that one run wrote both sides.
    pub may_hide_reset: bool,
    /// Whether it is its core's last, but another core went on to a different run.
    pub is_outdated: bool,
    pub is_modelled: bool,
    pub has_ended: bool,
    /// Records that were written and could not be used, for whatever reason.
    pub lost_records: u64,
    /// Those of them that came before the first that was read, or whose table opened before it.
    pub missed_records: u64,
    pub tables: Vec<Table>,
    pub samplings: IndexMap<Source, Sampling>,
    pub regions: Regions,
    /// The address of each region that is a function, by the name that the log gives it.
    pub functions: HashMap<Text, u64>,
    pub histories: Vec<History>,
    pub threads: Threads,
    pub build: Option<Build>,
    /// Why the names that an ELF file gave its addresses may be wrong. Looking them up adds to it.
    pub doubts: RefCell<BTreeSet<String>>,
}

impl Boot {
    pub fn lose(&mut self, records: u64) {
        self.lost_records = self.lost_records.saturating_add(records);
    }

    pub fn miss(&mut self, records: u64) {
        self.lose(records);
        self.missed_records = self.missed_records.saturating_add(records);
    }

    pub fn lacks_start(&self) -> bool {
        self.missed_records > 0
    }

    /// For a viewer, which is owed nothing from before it joined.
    pub fn forget_start(&mut self) {
        self.lost_records -= std::mem::take(&mut self.missed_records);
    }

    pub fn mark_ambiguous(&mut self) {
        self.is_ambiguous = true;
        self.tables.iter_mut().for_each(Table::mark_ambiguous);
    }

    /// [`Sampling::with_stacks`] for all its samplings, each item after its source.
    pub fn samples(&self) -> impl Iterator<Item = Result<(&Source, &Sample, Option<Stack>, u64)>> {
        self.samplings.iter().flat_map(|(source, sampling)| {
            let items = sampling.with_stacks();
            items.map(move |item| item.map(|(sample, stack, hits)| (source, sample, stack, hits)))
        })
    }

    pub fn has_results(&self) -> bool {
        !self.tables.is_empty() || !self.samplings.is_empty() || !self.histories.is_empty()
    }

    /// Whether it has its `end` record and has lost no other.
    pub fn is_whole(&self) -> bool {
        self.has_ended && self.lost_records == 0
    }

    /// Its number and origin, such as `boot 2 (cpu 1, run 7)`.
    pub fn name(&self) -> String {
        format!("boot {}{}", self.number, self.origin)
    }

    /// Whether these boots, which are in order, are the cores of a single run.
    pub fn are_one_run(boots: &[&Self]) -> bool {
        boots.first().map(|boot| boot.number) == boots.last().map(|boot| boot.number)
    }

    pub fn core_name(&self) -> String {
        self.core
            .as_ref()
            .map_or("unknown core".into(), Text::to_string)
    }

    /// The caveats that apply to all its figures.
    pub fn caveats(&self) -> Vec<String> {
        let lost = self.lost_records - self.missed_records;
        applicable([
            (self.is_ambiguous, AMBIGUOUS.into()),
            (self.is_outdated, "not from the last run in the file".into()),
            (self.is_modelled, "modelled: not hardware figures".into()),
            (self.lacks_start(), "the start of the run is missing".into()),
            (lost > 0, counted(lost, "record") + " lost or damaged"),
            (!self.has_ended, "no end record".into()),
        ])
        .chain(self.doubts.borrow().iter().cloned())
        .collect()
    }

    pub fn doubt(&self, caveat: String) {
        self.doubts.borrow_mut().insert(caveat);
    }
}
