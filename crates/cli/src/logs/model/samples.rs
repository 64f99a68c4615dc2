//! Samples, counted by address, region, thread and stack.

use std::collections::HashMap;
use std::fmt;
use std::hash::{Hash, Hasher};

use super::{Stack, Thread, present};
use crate::logs::text::{Text, counted, grouped};

#[derive(Debug, PartialEq, Eq)]
pub struct Sample {
    pub address: u64,
    pub region: u64,
    pub thread: Thread,
    /// With the thread, whose id `region` is.
    pub tree: u64,
    pub stack: Option<Box<Stack>>,
}

/// Hashing is much of the time that a long log takes, so a plain sample takes one write.
impl Hash for Sample {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u128(u128::from(self.address) << 64 | u128::from(self.region));
        if self.thread.number != 0 || self.tree != 0 || self.stack.is_some() {
            (self.thread, self.tree, &self.stack).hash(state);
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
    pub hits: HashMap<Sample, u64>,
    /// The sum of the hits.
    pub total: u64,
    pub lost_on_device: u64,
    pub lost_in_log: u64,
    /// Losses taken for an earlier table's, which are new if sampling started again in between.
    pub possibly_lost: u64,
}

impl Sampling {
    pub fn add(&mut self, samples: Vec<Sample>) {
        self.total += samples.len() as u64;
        for sample in samples {
            *self.hits.entry(sample).or_default() += 1;
        }
    }

    pub fn has_threads(&self) -> bool {
        self.hits.keys().any(|sample| sample.thread.number != 0)
    }

    pub fn has_stacks(&self) -> bool {
        self.hits.keys().any(|sample| sample.stack.is_some())
    }

    pub fn lose(&mut self, on_device: u64, in_log: u64) {
        self.lost_on_device = self.lost_on_device.saturating_add(on_device);
        self.lost_in_log = self.lost_in_log.saturating_add(in_log);
    }

    pub fn caveats(&self) -> Vec<String> {
        let lost = |samples: u64, place: &str| (samples > 0, counted(samples, "sample") + place);
        present([
            lost(self.lost_on_device, " lost on the device"),
            lost(self.lost_in_log, " lost with their records"),
        ])
        .chain(self.doubt())
        .collect()
    }

    /// The caveat that `lost_on_device` may be too low.
    pub fn doubt(&self) -> Option<String> {
        let more = counted(self.possibly_lost, "more sample");
        (self.possibly_lost > 0).then(|| format!("up to {more} lost if sampling was started again"))
    }
}
