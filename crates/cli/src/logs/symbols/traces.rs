//! Samples once their functions and callers are known.

use std::collections::HashMap;

use itertools::Itertools;

use super::frame::Frame;
use super::unwind::Callers;
use crate::logs::model::{Boot, Cut, Sample, Source};

/// What stands for the callers that a stack lacks.
pub const CUT_SHORT: &str = "[cut short]";

/// The functions and callers of some boots' samples.
#[derive(Debug, Default)]
pub struct Symbols<'b> {
    /// By address in the ELF file.
    pub(super) frames: HashMap<u64, Vec<Frame>>,
    /// The hits of each sampling, by its boot's place and its source.
    samples: HashMap<(u64, &'b Source), HashMap<Located<'b>, u64>>,
}

/// A sample, its address in the ELF file, and its callers.
pub(super) type Located<'b> = (&'b Sample, u64, Callers);

/// A sample's stack. Each call has its function, then those inlined into it, outermost first.
pub struct Trace<'s> {
    pub interrupted: &'s [Frame],
    /// Innermost first, with `None` where some are missing.
    pub callers: Vec<Option<&'s [Frame]>>,
    pub cut: Option<Cut>,
}

impl<'b> Symbols<'b> {
    pub(super) fn add(
        &mut self,
        boot: &Boot,
        source: &'b Source,
        mut located: Located<'b>,
        hits: u64,
    ) {
        located.2.calls.shrink_to_fit();
        let samples = self.samples.entry((boot.place, source)).or_default();
        *samples.entry(located).or_default() += hits;
    }

    /// Every address that needs its frames, in order.
    pub(super) fn addresses(&self) -> Vec<u64> {
        let found = self.samples.values().flat_map(HashMap::keys);
        let addresses =
            found.flat_map(|(_, at, callers)| callers.calls.iter().flatten().chain([at]));
        Vec::from_iter(addresses.copied().unique().sorted())
    }

    /// A sampling's samples, each with a stack that it had and how often.
    pub fn traces(
        &self,
        boot: &Boot,
        source: &'b Source,
    ) -> impl Iterator<Item = (&'b Sample, Trace<'_>, u64)> {
        let samples = self.samples.get(&(boot.place, source));
        samples
            .into_iter()
            .flatten()
            .map(|((sample, address, callers), hits)| {
                let frames = |address: u64| self.frames[&address].as_slice();
                let trace = Trace {
                    interrupted: frames(*address),
                    callers: callers.calls.iter().map(|call| call.map(frames)).collect(),
                    cut: callers.cut,
                };
                (*sample, trace, *hits)
            })
    }
}
