//! Each region's exact median self cost, without the frames in memory.
//!
//! Each pass counts a cost's values into buckets, and narrows its range to the bucket that holds
//! the median. A few passes leave one value. A frame that came in a sum has that sum's mean.

use anyhow::Result;

use super::survey::{Measure, Track};
use crate::logs::model::{Amount, History};

const BUCKET_BITS: u32 = 7;

/// The search for one region's median of one event.
#[derive(Clone)]
struct Search {
    low: u64,
    high: u64,
    /// The values within the range that lie below the median.
    rank: u64,
    /// The frames that have a value, and those that should have but do not.
    present: u64,
    blank: u64,
    buckets: Vec<u64>,
}

impl Search {
    const NEW: Self = Self {
        low: u64::MAX,
        high: 0,
        rank: 0,
        present: 0,
        blank: 0,
        buckets: Vec::new(),
    };

    fn observe(&mut self, value: Option<u64>, frames: u64) {
        match value {
            Some(value) => {
                (self.low, self.high) = (self.low.min(value), self.high.max(value));
                self.present += frames;
            }
            None => self.blank += frames,
        }
    }

    /// Starts the search among `frames`. In those that it did not run in, the region cost nothing.
    fn aim(&mut self, frames: u64) {
        let known = frames - self.blank;
        match (known.saturating_sub(1) / 2).checked_sub(known - self.present) {
            Some(rank) if self.present > 0 => self.rank = rank,
            _ => (self.low, self.high) = (0, 0),
        }
    }

    fn is_over(&self) -> bool {
        self.low == self.high
    }

    fn shift(&self) -> u32 {
        (u64::BITS - (self.high - self.low).leading_zeros()).saturating_sub(BUCKET_BITS)
    }

    fn count(&mut self, value: Option<u64>, frames: u64) {
        let within =
            value.filter(|value| !self.is_over() && (self.low..=self.high).contains(value));
        if let Some(bucket) = within.map(|value| (value - self.low) >> self.shift()) {
            self.buckets.resize(1 << BUCKET_BITS, 0);
            self.buckets[bucket as usize] += frames;
        }
    }

    fn narrow(&mut self) {
        let shift = self.shift();
        for (bucket, values) in (0_u64..).zip(std::mem::take(&mut self.buckets)) {
            if self.rank < values {
                self.low += bucket << shift;
                self.high = self.high.min(self.low.saturating_add((1 << shift) - 1));
                return;
            }
            self.rank -= values;
        }
    }
}

pub struct Medians<'h> {
    history: &'h History,
    /// For each region and event, a search among the costs with no unusual mark, and one among all.
    searches: Vec<[Search; 2]>,
}

impl<'h> Medians<'h> {
    pub fn of(track: &Track<'h>) -> Result<Self> {
        let history = track.history;
        let searches = vec![[Search::NEW; 2]; history.regions.len() * history.width];
        let mut medians = Self { history, searches };
        medians.pass(track, Search::observe)?;
        let events = (0..history.width).cycle();
        for ([sound, all], event) in medians.searches.iter_mut().zip(events) {
            // Only a marked cost asks for the second.
            if all.present == sound.present {
                *all = Search::NEW;
            }
            let frames = track.series(Measure::Event(event)).frames();
            sound.aim(frames);
            all.aim(frames);
        }
        while !medians.searches.iter().flatten().all(Search::is_over) {
            medians.pass(track, Search::count)?;
            medians
                .searches
                .iter_mut()
                .flatten()
                .for_each(Search::narrow);
        }
        Ok(medians)
    }

    /// What to hold a cost against, from the frames that counted the event. Of two middle values,
    /// it is the lower.
    ///
    /// Costs with unusual marks are left out, unless this is one. Otherwise a wait that is always
    /// preempted would seem to have grown in every frame.
    pub fn get(&self, region: usize, event: usize, own: Amount) -> u64 {
        let [sound, all] = &self.searches[region * self.history.width + event];
        match self.history.unusual_marks(event, own) {
            0 => sound.low,
            _ => all.low,
        }
    }

    fn pass(
        &mut self,
        track: &Track<'_>,
        see: impl Fn(&mut Search, Option<u64>, u64),
    ) -> Result<()> {
        let history = self.history;
        track.for_each(|frame| {
            for (column, event) in frame.events().enumerate() {
                for (region, own) in frame.costs(column) {
                    let [sound, all] = &mut self.searches[region * history.width + event];
                    let is_sound = history.unusual_marks(event, own) == 0;
                    let value = own.value.map(|value| frame.mean(value));
                    see(sound, value.filter(|_| is_sound), frame.count());
                    see(all, value, frame.count());
                }
            }
            Ok(())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_search_finds_what_sorting_does() {
        let mut seed = 1_u64;
        for case in 0..400 {
            let mut random = || {
                seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
                seed >> (case % 64)
            };
            let mut values = Vec::from_iter((0..case % 37).map(|_| random()));
            let (mut search, absent) = (Search::NEW, case % 11);
            values
                .iter()
                .for_each(|value| search.observe(Some(*value), 1));
            search.observe(None, 1);
            search.aim(values.len() as u64 + absent + 1);
            while !search.is_over() {
                values
                    .iter()
                    .for_each(|value| search.count(Some(*value), 1));
                search.narrow();
            }
            values.extend((0..absent).map(|_| 0));
            values.sort_unstable();
            let middle = values.get(values.len().saturating_sub(1) / 2);
            assert_eq!(search.low, middle.copied().unwrap_or(0), "case {case}");
        }
    }
}
