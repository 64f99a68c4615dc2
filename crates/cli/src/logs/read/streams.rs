//! Adds up a boot's tables of samples.

use std::collections::HashMap;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;

use super::picking::{Batch, Picker};
use super::recent::Recent;
use super::record::Record;
use super::sampled;
use crate::logs::model::{Clash, Sample, Sampling, Source, Stack, Threads};

/// The running totals of one table of samples.
struct Stream {
    /// The index of its [`Sampling`], which tables with the same source share.
    sampling: usize,
    written: u64,
    /// The `lost` of the table's last record, if it has one.
    lost: Option<u64>,
    /// Whether it began before the first record that was read.
    is_late: bool,
}

#[derive(Default)]
pub struct Streams {
    /// Whether there is a program to give stacks a meaning.
    pub keeps_stacks: bool,
    /// Present if only some frames' samples are wanted.
    pub picker: Option<Picker>,
    /// For a viewer, the latest samples with the indices of their samplings. Those then have no hits.
    pub recent: Option<Recent<(usize, Sample, Option<Stack>)>>,
    pub samplings: IndexMap<Source, Sampling>,
    /// The tables, keyed by the sequence numbers of their opening records.
    open: HashMap<u64, Stream>,
    /// The `lost` of the latest record, and its sampling.
    latest: Option<(u64, usize)>,
}

impl Streams {
    /// Opens table `number`, unless its record is a repeat and it is open.
    pub fn open(&mut self, number: u64, source: Source, is_late: bool) -> Result<()> {
        if let Some(known) = self.open.get(&number) {
            let is_same = self.samplings.get_index_of(&source) == Some(known.sampling);
            ensure!(is_same, Clash("its table was described otherwise"));
            return Ok(());
        }
        let entry = self.samplings.entry(source);
        let stream = Stream {
            sampling: entry.index(),
            written: 0,
            lost: None,
            is_late,
        };
        entry.or_default();
        self.open.insert(number, stream);
        Ok(())
    }

    /// How many tables and samplings it holds.
    pub fn size(&self) -> usize {
        self.open.len() + self.samplings.len()
    }

    /// The samplings, with only their recent samples.
    pub fn recent(&self) -> IndexMap<Source, Sampling> {
        let losses = self.samplings.iter().map(|(source, sampling)| {
            let mut copy = Sampling::default();
            copy.lose(sampling.lost_on_device, sampling.lost_in_log);
            copy.possibly_lost = sampling.possibly_lost;
            (source.clone(), copy)
        });
        let mut samplings = IndexMap::from_iter(losses);
        for (sampling, sample, stack) in self.recent.iter().flat_map(Recent::iter) {
            samplings[*sampling].add(*sample, stack.clone());
        }
        samplings.retain(|_, sampling| sampling.total > 0);
        samplings
    }

    pub fn is_open(&self, number: u64) -> bool {
        self.open.contains_key(&number)
    }

    /// Tells any picker how far the frames have come.
    pub fn reach(&mut self, latest_frame: impl FnOnce() -> Option<u64>) {
        if let Some(picker) = &mut self.picker {
            picker.reach(latest_frame(), &mut self.samplings);
        }
    }

    pub fn add(&mut self, number: u64, record: &Record<'_>, threads: &Threads) -> Result<()> {
        let stream = self
            .open
            .get_mut(&number)
            .filter(|_| record.kind == "samples");
        let stream = stream.context(Clash("its table is of another type"))?;
        let (before, lost) = (record.number("before")?, record.number("lost")?);
        let mut samples = sampled::samples(record, threads)?;
        if stream.is_late && stream.lost.is_none() {
            (stream.written, stream.lost) = (before, Some(lost));
        }
        ensure!(before >= stream.written, Clash("`before` has fallen"));
        let (source, _) = self
            .samplings
            .get_index(stream.sampling)
            .context("it has no table")?;

        // `lost` is the sampler's total, so a new table may repeat the losses of the one before.
        // Another event or period takes a new start, and a total that fell shows one.
        let is_timer = matches!(source, Source::Timer { .. });
        let carried = self
            .latest
            .filter(|(_, sampling)| is_timer || *sampling == stream.sampling);
        let counted = stream.lost.or(carried.map(|(lost, _)| lost));
        let counted = counted.filter(|counted| *counted <= lost).unwrap_or(0);
        if !self.keeps_stacks {
            samples.iter_mut().for_each(|(_, stack)| *stack = None);
        }
        let mut batch = Batch {
            sampling: stream.sampling,
            samples,
            lost_on_device: lost - counted,
            lost_in_log: before - stream.written,
            possibly_lost: if stream.lost.is_none() { counted } else { 0 },
        };
        stream.written = before.saturating_add(batch.samples.len() as u64);
        if let Some(recent) = &mut self.recent {
            for (sample, stack) in batch.samples.drain(..) {
                let words = stack.as_ref().map_or(0, |stack| stack.words.len());
                recent.push((batch.sampling, sample, stack), words);
            }
        }
        match &mut self.picker {
            Some(picker) => picker.add(batch, &mut self.samplings),
            None => batch.add_to(&mut self.samplings),
        }
        (stream.lost, self.latest) = (Some(lost), Some((lost, stream.sampling)));
        Ok(())
    }
}
