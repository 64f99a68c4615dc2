//! Notices runs that are interleaved although their records have the same origin.
//!
//! A run that breaks off was either reset or interrupted by another writer. If a later record
//! does not follow the one before it, but could follow where that run broke off, it is the second.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

#[derive(Default)]
pub struct Interleaving {
    /// The boots that broke off, by the sequence number that would have come next.
    broken_off: BTreeMap<u64, u64>,
    /// The numbers of the boots that are mixed, in rising order.
    mixed: Vec<RangeInclusive<u64>>,
}

impl Interleaving {
    pub fn break_off(&mut self, boot: u64, next_sequence: u64) {
        self.broken_off.insert(next_sequence, boot);
    }

    /// Takes in a jump to `sequence` in `boot`, where at most `expected` should have come. If that
    /// shows a new case of mixing, gives the earlier boot that the record may continue.
    pub fn jump(&mut self, boot: u64, expected: u64, sequence: u64) -> Option<u64> {
        let nearest = self.broken_off.range(..=sequence).next_back();
        let (_, &earlier) = nearest.filter(|(next, _)| **next > expected)?;
        let (mut first, mut is_new) = (earlier, true);
        while let Some(known) = self.mixed.pop_if(|known| *known.end() >= first) {
            (first, is_new) = (first.min(*known.start()), false);
        }
        self.mixed.push(first..=boot);
        is_new.then_some(earlier)
    }

    /// Forgets the boots before this one.
    pub fn forget_before(&mut self, oldest: u64) {
        self.broken_off.retain(|_, boot| *boot >= oldest);
        self.mixed.retain(|range| *range.end() >= oldest);
    }

    pub fn includes(&self, boot: u64) -> bool {
        let at = self.mixed.partition_point(|range| *range.end() < boot);
        self.mixed
            .get(at)
            .is_some_and(|range| range.contains(&boot))
    }
}
