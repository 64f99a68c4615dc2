//! Picks the samples of some frames. Samples have no time, so the order of the records must tell.
//!
//! A program drains its frames and its samples in turn. Whichever it wrote first is taken to come
//! first in every turn, and a turn's samples belong to all its frames.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use crate::logs::model::{FrameRange, Sample, Sampling, Source, Spool, Stack};

type Samplings = IndexMap<Source, Sampling>;

/// What one record adds to a sampling.
#[derive(Serialize, Deserialize)]
pub struct Batch {
    /// The index of its [`Sampling`].
    pub sampling: usize,
    pub samples: Vec<(Sample, Option<Stack>)>,
    pub lost_on_device: u64,
    pub lost_in_log: u64,
    pub possibly_lost: u64,
}

impl Batch {
    pub fn add_to(self, samplings: &mut Samplings) {
        let sampling = &mut samplings[self.sampling];
        sampling.possibly_lost = sampling.possibly_lost.saturating_add(self.possibly_lost);
        sampling.lose(self.lost_on_device, self.lost_in_log);
        for (sample, stack) in self.samples {
            sampling.add(sample, stack);
        }
    }
}

enum Order {
    Unknown,
    /// With the frames of the current turn.
    FramesFirst(FrameRange),
    /// With the batches whose frames are yet to come.
    SamplesFirst(Spool<Batch>),
}

pub struct Picker {
    chosen: FrameRange,
    order: Order,
    /// The latest frame as of the last batch.
    latest: Option<u64>,
    /// The batches that could not be read back from their temporary file.
    pub lost_records: u64,
}

impl Picker {
    pub fn new(chosen: FrameRange) -> Self {
        Self {
            chosen,
            order: Order::Unknown,
            latest: None,
            lost_records: 0,
        }
    }

    /// Notes how far the frames have come. Call it before each batch, and at the end.
    pub fn reach(&mut self, frame: Option<u64>, samplings: &mut Samplings) {
        let Some(last) = frame.filter(|_| frame != self.latest) else {
            return;
        };
        // Numbers begin again in a new tree.
        let before = self.latest.replace(last).filter(|before| *before < last);
        let turn = FrameRange::new(before.map_or(0, |before| before + 1), last);
        let Order::SamplesFirst(waiting) = &mut self.order else {
            self.order = Order::FramesFirst(turn);
            return;
        };
        let waiting = std::mem::replace(waiting, Spool::new());
        if turn.within(self.chosen).is_some() {
            for batch in waiting.iter() {
                match batch {
                    Ok(batch) => self.take(batch, turn, samplings),
                    Err(_) => self.lost_records += 1,
                }
            }
        }
    }

    pub fn add(&mut self, batch: Batch, samplings: &mut Samplings) {
        if matches!(self.order, Order::Unknown) {
            self.order = Order::SamplesFirst(Spool::new());
        }
        match self.order {
            Order::SamplesFirst(ref mut waiting) => waiting.push(&batch),
            Order::FramesFirst(turn) if turn.within(self.chosen).is_some() => {
                self.take(batch, turn, samplings);
            }
            _ => {}
        }
    }

    fn take(&self, batch: Batch, turn: FrameRange, samplings: &mut Samplings) {
        let sampling = &mut samplings[batch.sampling];
        sampling.frames = Some(sampling.frames.map_or(turn, |frames| frames.with(turn)));
        sampling.has_other_frames |= !self.chosen.holds(turn);
        batch.add_to(samplings);
    }
}
