//! Adds up a boot's tables of samples.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::record::Record;
use super::sampled;
use crate::logs::model::{Clash, Sampling, Source, Threads};

/// The running totals of one table of samples.
struct Stream {
    /// The index of its [`Sampling`], which tables with the same source share.
    sampling: usize,
    written: u64,
    /// The `lost` of the table's last record, if it has one.
    lost: Option<u64>,
}

#[derive(Default)]
pub struct Streams {
    /// Whether there is a program to give stacks a meaning.
    pub keeps_stacks: bool,
    pub samplings: IndexMap<Source, Sampling>,
    /// The tables, keyed by the sequence numbers of their opening records.
    open: HashMap<u64, Stream>,
    /// The `lost` of the latest record, and its sampling.
    latest: Option<(u64, usize)>,
}

impl Streams {
    pub fn open(&mut self, number: u64, source: Source) {
        let entry = self.samplings.entry(source);
        let stream = Stream {
            sampling: entry.index(),
            written: 0,
            lost: None,
        };
        entry.or_default();
        self.open.insert(number, stream);
    }

    pub fn is_open(&self, number: u64) -> bool {
        self.open.contains_key(&number)
    }

    pub fn add(&mut self, number: u64, record: &Record<'_>, threads: &Threads) -> Result<()> {
        let stream = self
            .open
            .get_mut(&number)
            .filter(|_| record.kind == "samples");
        let stream = stream.context(Clash("its table is of another type"))?;
        let (before, lost) = (record.number("before")?, record.number("lost")?);
        let samples = sampled::samples(record, threads)?;
        ensure!(before >= stream.written, Clash("`before` has fallen"));
        let (source, sampling) = self
            .samplings
            .get_index_mut(stream.sampling)
            .context("it has no table")?;

        // `lost` is the sampler's total, so a new table may repeat the losses of the one before.
        // Another event or period takes a new start, and a total that fell shows one.
        let is_timer = matches!(source, Source::Timer { .. });
        let carried = self
            .latest
            .filter(|(_, it)| is_timer || *it == stream.sampling);
        let counted = stream.lost.or(carried.map(|(lost, _)| lost));
        let counted = counted.filter(|it| *it <= lost).unwrap_or(0);
        if stream.lost.is_none() {
            sampling.possibly_lost = sampling.possibly_lost.saturating_add(counted);
        }
        sampling.lose(lost - counted, before - stream.written);
        stream.written = before.saturating_add(samples.len() as u64);
        for (sample, stack) in samples {
            sampling.add(sample, stack.filter(|_| self.keeps_stacks));
        }
        (stream.lost, self.latest) = (Some(lost), Some((lost, stream.sampling)));
        Ok(())
    }
}
