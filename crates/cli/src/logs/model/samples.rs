//! Samples, counted by address, region and thread. Their stacks wait in a [`Spool`], since few
//! are alike until a program has turned them into callers.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use anyhow::{Context, Result};
use indexmap::IndexMap;
use itertools::chain;
use serde::{Deserialize, Serialize};

use super::frame_range::FrameRange;
use super::spool::Spool;
use super::stack::Stack;
use super::threads::Thread;
use crate::text::{Text, applicable, counted, grouped};

/// How many words of stacks to count in memory before they go to the spool.
const MOST_RECENT_WORDS: usize = 1 << 18;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sample {
    pub address: u64,
    pub region: u64,
    pub thread: Thread,
    /// With the thread, whose id `region` is.
    pub tree: u64,
    pub has_stack: bool,
}

/// Hashing is much of the time that a long log takes, so a plain sample takes one write.
impl Hash for Sample {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.address) << 64 | u128::from(self.region));
        if self.thread.number != 0 || self.tree != 0 || self.has_stack {
            (self.thread, self.tree).hash(state);
        }
    }
}

/// What triggers the samples: a counter's overflow, or a timer.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Overflow { event: Text, period: u64 },
    Timer { hz: u64 },
}

impl Source {
    /// The event's name, or `timer`.
    pub fn name(&self) -> Text {
        match self {
            Self::Overflow { event, .. } => event.clone(),
            Self::Timer { .. } => "timer".into(),
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Overflow { event, period } => write!(f, "every {} {event}", grouped(*period)),
            Self::Timer { hz } => write!(f, "from a timer at {} Hz", grouped(*hz)),
        }
    }
}

#[derive(Debug, Default)]
pub struct Sampling {
    pub hits: IndexMap<Sample, u64>,
    /// The latest stacks, each with its sample's place in `hits`, and about how many words they take.
    recent: HashMap<(usize, Stack), u64>,
    recent_words: usize,
    earlier: Option<Spool<((usize, Stack), u64)>>,
    /// The sum of the hits.
    pub total: u64,
    pub lost_on_device: u64,
    pub lost_in_log: u64,
    /// Losses taken for an earlier table's, which are new if sampling started again in between.
    pub possibly_lost: u64,
    /// If the user chose frames, those that the samples came with, and whether some were not chosen.
    pub frames: Option<FrameRange>,
    pub has_other_frames: bool,
    /// Whether the user chose frames, and the link held samples and frames back by turns.
    pub is_displaced: bool,
}

impl Sampling {
    /// A command that needs no callers may leave the stack out.
    pub fn add(&mut self, sample: Sample, stack: Option<Stack>) {
        self.total += 1;
        let entry = self.hits.entry(sample);
        let place = entry.index();
        *entry.or_default() += 1;
        let Some(stack) = stack else { return };
        let words = stack.words.capacity() + size_of::<Stack>() / 8;
        *self.recent.entry((place, stack)).or_insert_with(|| {
            self.recent_words += words;
            0
        }) += 1;
        if self.recent_words > MOST_RECENT_WORDS {
            let earlier = self.earlier.get_or_insert_with(Spool::new);
            self.recent.drain().for_each(|item| earlier.push(&item));
            self.recent_words = 0;
        }
    }

    /// Every sample with its stack, and how often it came. The same pair may come several times.
    pub fn with_stacks(&self) -> impl Iterator<Item = Result<(&Sample, Option<Stack>, u64)>> {
        let plain = self.hits.iter().filter(|(sample, _)| !sample.has_stack);
        let recent = (self.recent.iter()).map(|(key, hits)| Ok((key.clone(), *hits)));
        let stacks = chain!(self.earlier.iter().flat_map(Spool::iter), recent).map(|item| {
            let ((place, stack), hits) = item?;
            Ok((
                self.hits
                    .get_index(place)
                    .context("a stack has no sample")?
                    .0,
                Some(stack),
                hits,
            ))
        });
        chain!(
            plain.map(|(sample, hits)| Ok((sample, None, *hits))),
            stacks
        )
    }

    pub fn has_threads(&self) -> bool {
        self.hits.keys().any(|sample| sample.thread.number != 0)
    }

    pub fn has_stacks(&self) -> bool {
        self.hits.keys().any(|sample| sample.has_stack)
    }

    pub fn lose(&mut self, on_device: u64, in_log: u64) {
        self.lost_on_device = self.lost_on_device.saturating_add(on_device);
        self.lost_in_log = self.lost_in_log.saturating_add(in_log);
    }

    pub fn caveats(&self) -> Vec<String> {
        let lost = |samples: u64, place: &str| (samples > 0, counted(samples, "sample") + place);
        applicable([
            lost(self.lost_on_device, " lost on the device"),
            lost(self.lost_in_log, " lost with their records"),
        ])
        .chain(self.doubt())
        .chain(self.excess())
        .collect()
    }

    /// The caveat that it has the samples of other frames than were chosen.
    pub fn excess(&self) -> Option<String> {
        if self.is_displaced {
            let caveat = "the samples may be of other frames: the link was slow, so they were not \
                          sent beside their own";
            return Some(caveat.into());
        }
        let frames = self.frames.filter(|_| self.has_other_frames)?;
        Some(format!(
            "the samples are those of {frames}: the log does not part them more finely"
        ))
    }

    /// The caveat that `lost_on_device` may be too low.
    pub fn doubt(&self) -> Option<String> {
        let more = counted(self.possibly_lost, "more sample");
        (self.possibly_lost > 0).then(|| format!("up to {more} lost if sampling was started again"))
    }
}
