//! Gathers one boot's records into tables.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::{Result, bail, ensure};

use super::fields;
use super::problems::Problem;
use super::record::Record;
use crate::logs::model::{Boot, Kind, Sample, Sampling, Source, Table};
use crate::logs::text::Text;

/// Where an open table of samples stands.
#[derive(Clone, Copy)]
struct Stream {
    /// Tables with the same source share one [`Sampling`].
    sampling: usize,
    written: u64,
    lost: u64,
}

/// The snapshots of one label that are worth keeping.
#[derive(Clone, Copy)]
struct Snapshots {
    newest: u64,
    /// The last whole one before it, in case the newest turns out not to be.
    fallback: Option<u64>,
}

#[derive(Default)]
pub struct Builder {
    pub boot: Boot,
    /// By the sequence numbers of their opening records, as are the streams.
    tables: BTreeMap<u64, Table>,
    streams: HashMap<u64, Stream>,
    profiles: HashMap<Text, Snapshots>,
    orphaned: HashSet<u64>,
}

impl Builder {
    /// A record that cannot be used counts as lost, and mostly has a problem to report.
    pub fn add(&mut self, record: &Record<'_>) -> Option<Problem> {
        let problem: Option<Problem> = match self.apply(record) {
            Ok(None) => return None,
            Ok(Some(table)) => self
                .orphaned
                .insert(table)
                .then_some(Problem::Orphan(table)),
            Err(fault) => Some(Problem::Malformed(fault.to_string())),
        };
        self.boot.lose(1);
        problem
    }

    /// Gives the number of the record's table if that was never opened.
    fn apply(&mut self, record: &Record<'_>) -> Result<Option<u64>> {
        match record.kind {
            "begin" => {
                self.boot.arch = record.optional_text("arch")?;
                self.boot.core = Some(record.text("core")?);
            }
            "clock" => self.boot.clock_hz = Some(record.number("hz")?),
            "end" => self.boot.has_ended = true,
            "counts" | "benchmark" | "profile" => {
                self.open(record.sequence, fields::table(record)?)
            }
            "sampling" => self.open_stream(record.sequence, fields::source(record)?),
            "event" | "count" | "probe" | "region" | "cost" | "samples" => {
                let of: u64 = record.number("of")?;
                match (self.tables.get_mut(&of), self.streams.get(&of)) {
                    (Some(table), _) => fields::fill(table, record)?,
                    (_, Some(&stream)) if record.kind == "samples" => {
                        let stream: Stream = self.add_samples(stream, record)?;
                        self.streams.insert(of, stream);
                    }
                    (_, Some(_)) => bail!("its table is of another type"),
                    (None, None) => {
                        if record.kind == "region" {
                            self.doubt_snapshots();
                        }
                        return Ok(Some(of));
                    }
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn open(&mut self, number: u64, table: Table) {
        if let Kind::Profile { .. } = table.kind {
            let earlier: Option<Snapshots> = self.profiles.get(&table.label).copied();
            let snapshots: Snapshots = Snapshots {
                newest: number,
                fallback: earlier.map(|earlier| self.keep_best(earlier)),
            };
            self.profiles.insert(table.label.clone(), snapshots);
        }
        self.tables.insert(number, table);
    }

    /// Drops one of the two snapshots, and gives the other's number.
    fn keep_best(&mut self, Snapshots { newest, fallback }: Snapshots) -> u64 {
        let is_whole = |number: u64| self.tables.get(&number).is_some_and(Table::is_whole);
        let (kept, dropped): (u64, Option<u64>) = match fallback {
            Some(fallback) if !is_whole(newest) && is_whole(fallback) => (fallback, Some(newest)),
            _ => (newest, fallback),
        };
        if let Some(table) = dropped.and_then(|number| self.tables.remove(&number)) {
            self.boot.regions.learn(&table);
        }
        if let Some(table) = self.tables.get_mut(&kept) {
            table.is_stale |= kept != newest;
        }
        kept
    }

    /// A profile that lost its opening record may have replaced any of the others.
    fn doubt_snapshots(&mut self) {
        for snapshots in self.profiles.values() {
            let newest = self.tables.entry(snapshots.newest);
            newest.and_modify(|table| table.is_stale = true);
        }
    }

    fn open_stream(&mut self, number: u64, source: Source) {
        let entry = self.boot.samplings.entry(source);
        let stream: Stream = Stream {
            sampling: entry.index(),
            written: 0,
            lost: 0,
        };
        entry.or_default();
        self.streams.insert(number, stream);
    }

    fn add_samples(&mut self, stream: Stream, record: &Record<'_>) -> Result<Stream> {
        let (before, lost): (u64, u64) = (record.number("before")?, record.number("lost")?);
        let samples: Vec<Sample> = fields::samples(record)?;
        ensure!(before >= stream.written, "`before` has fallen");
        let sampling: &mut Sampling = &mut self.boot.samplings[stream.sampling];
        sampling.add(&samples);
        // The device's count starts again if its sampler is installed afresh.
        let newly_lost: u64 = lost.checked_sub(stream.lost).unwrap_or(lost);
        sampling.lose(newly_lost, before - stream.written);
        Ok(Stream {
            written: before.saturating_add(samples.len() as u64),
            lost,
            ..stream
        })
    }

    pub fn finish(mut self) -> Boot {
        for snapshots in std::mem::take(&mut self.profiles).into_values() {
            self.keep_best(snapshots);
        }
        for table in self.tables.into_values() {
            self.boot.regions.learn(&table);
            self.boot.tables.push(table);
        }
        self.boot
    }
}
