//! Gathers one boot's records into tables.

mod live;

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, ensure};
use itertools::Itertools;

use super::histories::Histories;
use super::problems::Problem;
use super::record::Record;
use super::streams::Streams;
use super::{fields, sampled};
use crate::logs::model::{Boot, Clash, Table, Thread};
use crate::text::Text;

#[derive(Clone, Copy)]
struct Fallback {
    number: u64,
    /// The result of [`Table::is_whole`], which takes a pass over the table.
    is_whole: bool,
}

/// The snapshots of one label and thread that are worth keeping.
#[derive(Clone, Copy)]
struct Snapshots {
    newest: u64,
    /// The last whole one before it, in case the newest turns out not to be.
    fallback: Option<Fallback>,
}

#[derive(Default)]
pub struct Builder {
    pub boot: Boot,
    /// The tables, keyed by the sequence numbers of their opening records.
    tables: BTreeMap<u64, Table>,
    pub streams: Streams,
    pub histories: Histories,
    profiles: HashMap<(Text, Thread), Snapshots>,
    /// The sequence number of its first record, if its start is missing.
    joined_at: u64,
    orphaned: HashSet<u64>,
    /// The latest region whose profile lost its opening record, and may replace any before it.
    orphaned_region: u64,
    first_clock_hz: Option<u64>,
    /// The table whose `event` records may still be coming.
    describing: Option<u64>,
    /// The table of the latest record, and whether records have been lost since.
    latest: Option<(u64, bool)>,
}

impl Builder {
    /// Notes that the run had written so many records before the first that is read.
    pub fn join(&mut self, sequence: u64) {
        self.joined_at = sequence;
        self.boot.miss(sequence);
    }

    /// Notes that so many records are missing here.
    pub fn lose(&mut self, records: u64) {
        if records > 0 {
            self.boot.lose(records);
            self.latest = self.latest.map(|(table, _)| (table, true));
            self.note_gap(self.describing);
        }
    }

    /// Marks a table as incomplete. An event that loses all its records leaves no other trace.
    fn note_gap(&mut self, table: Option<u64>) {
        if let Some(table) = table.and_then(|number| self.tables.get_mut(&number)) {
            table.has_gap = true;
        }
    }

    /// Adds a record. One that cannot be used counts as lost, and may give a problem to report.
    pub fn add(&mut self, record: &Record<'_>) -> Option<Problem> {
        let problem = match self.apply(record) {
            Ok(None) => return None,
            Ok(Some(table)) if table < self.joined_at => {
                self.boot.miss(1);
                return None;
            }
            Ok(Some(table)) => self
                .orphaned
                .insert(table)
                .then_some(Problem::Orphan(table)),
            Err(fault) => {
                self.boot.is_ambiguous |= fault.is::<Clash>();
                Some(Problem::Malformed(fault.to_string()))
            }
        };
        self.lose(1);
        problem
    }

    /// Applies a record. If its table was never opened, gives that table's number instead.
    fn apply(&mut self, record: &Record<'_>) -> Result<Option<u64>> {
        if matches!(record.kind, "region" | "frame-region")
            && let Some(address) = record.optional_number("function")?
        {
            self.boot.functions.insert(record.text("name")?, address);
        }
        match record.kind {
            "begin" | "running" => {
                let (core, arch) = (Some(record.text("core")?), record.optional_text("arch")?);
                let boot = &mut self.boot;
                let is_same = boot.core.is_none() || (&boot.core, &boot.arch) == (&core, &arch);
                ensure!(is_same, Clash("the run has another core"));
                (boot.core, boot.arch) = (core, arch);
            }
            "clock" => {
                self.boot.clock_hz = Some(record.number("hz")?);
                self.first_clock_hz = self.first_clock_hz.or(self.boot.clock_hz);
            }
            "program" => {
                let build = sampled::build(record)?;
                let known = self.boot.build.as_ref();
                let has_moved = known.is_some_and(|known| known.anchor != build.anchor);
                ensure!(!has_moved, Clash("the run has another program"));
                self.boot.build = Some(build);
            }
            "thread" => {
                let (number, name) = (record.number("id")?, record.text("name")?);
                self.boot.threads.give_name(number, name);
            }
            "end" => self.boot.has_ended = true,
            "counts" | "benchmark" | "profile" => {
                self.open(record.sequence, fields::table(record, &self.boot.threads)?)
            }
            "sampling" | "frames" => self.open_stream(record)?,
            "event" | "count" | "probe" | "region" | "cost" | "samples" => {
                let of = record.number("of")?;
                if let Some(table) = self.tables.get_mut(&of) {
                    fields::fill(table, record)?;
                    table.has_gap |= self.latest == Some((of, true));
                    self.describing = (record.kind == "event").then_some(of);
                    self.latest = Some((of, false));
                } else if self.streams.is_open(of) {
                    self.streams.reach(|| self.histories.latest_frame());
                    self.streams.add(of, record, &self.boot.threads)?;
                } else {
                    if record.kind == "region" {
                        self.orphaned_region = record.sequence;
                    }
                    return Ok(Some(of));
                }
            }
            "frame" | "frame-sum" | "frame-event" | "frame-region" | "frame-losses"
            | "frame-costs" | "frame-calls" => {
                return self.histories.add(record, self.boot.clock_hz);
            }
            _ => {}
        }
        Ok(None)
    }

    /// Takes a `sampling` or `frames` record, which with `of` repeats the one that opened a table.
    fn open_stream(&mut self, record: &Record<'_>) -> Result<()> {
        let number = record.optional_number("of")?.unwrap_or(record.sequence);
        ensure!(number <= record.sequence, "`of` is a later record");
        let (is_frames, is_late) = (record.kind == "frames", number < self.joined_at);
        let is_other = self.tables.contains_key(&number)
            || match is_frames {
                true => self.streams.is_open(number),
                false => self.histories.is_open(number),
            };
        ensure!(!is_other, Clash("its table is of another type"));
        match is_frames {
            true => self.histories.open(number, record, &self.boot, is_late),
            false => self.streams.open(number, fields::source(record)?, is_late),
        }
    }

    fn open(&mut self, number: u64, mut table: Table) {
        table.clock_hz = self.boot.clock_hz;
        if table.is_profile() {
            let key = (table.label.clone(), table.thread.unwrap_or_default());
            let earlier = self.profiles.get(&key).copied();
            if let Some(earlier) = earlier.and_then(|snapshots| self.tables.get(&snapshots.newest))
            {
                let earlier_hz = earlier.clock_hz.or(self.first_clock_hz);
                table.has_clock_changed = earlier.has_clock_changed || earlier_hz != table.clock_hz;
            }
            let snapshots = Snapshots {
                newest: number,
                fallback: earlier.map(|earlier| self.keep_best(earlier)),
            };
            self.profiles.insert(key, snapshots);
        }
        self.tables.insert(number, table);
        (self.describing, self.latest) = (Some(number), Some((number, false)));
    }

    /// Drops one of the two snapshots, and gives the other.
    fn keep_best(&mut self, Snapshots { newest, fallback }: Snapshots) -> Fallback {
        let number = newest;
        let is_whole = self.tables.get(&number).is_some_and(Table::is_whole);
        let (kept, dropped) = match fallback {
            Some(fallback) if fallback.is_whole && !is_whole => (fallback, Some(newest)),
            _ => (
                Fallback { number, is_whole },
                fallback.map(|older| older.number),
            ),
        };
        if let Some(table) = dropped.and_then(|number| self.tables.remove(&number)) {
            self.boot.regions.learn_profile(&table);
        }
        if let Some(table) = self.tables.get_mut(&kept.number) {
            table.is_stale |= kept.number != newest || self.orphaned_region > newest;
        }
        kept
    }

    pub fn finish(mut self) -> Boot {
        if !self.boot.has_ended {
            self.note_gap(self.describing);
        }
        for snapshots in std::mem::take(&mut self.profiles).into_values() {
            self.keep_best(snapshots);
        }
        self.streams.reach(|| self.histories.latest_frame());
        let mut boot = self.boot;
        boot.lose(self.streams.picker.map_or(0, |picker| picker.lost_records));
        let summing;
        (boot.histories, summing) = self.histories.finish(self.first_clock_hz);
        for history in &boot.histories {
            boot.regions.learn_frames(history);
        }
        for table in self.tables.values() {
            boot.regions.learn_profile(table);
        }
        let mut chosen = summing.chosen_tables(&boot.histories);
        summing.finish(&boot.histories, &mut self.tables, boot.has_ended);
        boot.tables.extend(self.tables.into_values());
        for table in boot.tables.iter_mut().chain(chosen.iter_mut().flatten()) {
            // A program may give its only clock after its tables.
            table.clock_hz = table.clock_hz.or(self.first_clock_hz);
            table.thread_title = table.thread.map(|thread| boot.threads.title(thread));
        }
        if !boot.tables.is_empty() {
            let mut clocks = boot.tables.iter().map(|table| table.clock_hz);
            boot.clock_hz = clocks.all_equal_value().ok().flatten();
        }
        boot.mark_undercounts();
        if let Some(sums) = chosen {
            let was_slow = boot
                .histories
                .iter()
                .any(|history| history.summed > 0 || history.losses.was_behind);
            for sampling in self.streams.samplings.values_mut() {
                sampling.is_displaced = was_slow;
            }
            boot.narrow_to(sums);
        }
        boot.samplings = self.streams.samplings;
        boot
    }
}
