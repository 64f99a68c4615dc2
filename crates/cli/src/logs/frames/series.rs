//! One measure's values in all the frames that have one.

use std::collections::BTreeMap;

use crate::logs::model::{Amount, Frame};
use crate::text::counted;

/// The percentiles that are shown, each with its heading.
pub const PERCENTILES: [(u8, &str); 4] =
    [(50, "median"), (95, "95th"), (99, "99th"), (100, "worst")];

/// A frame that came in a sum counts as that sum's mean. The whole ones alone would lean to the
/// slowest.
#[derive(Default)]
pub struct Series {
    /// The values of the whole frames, in rising order once sorted.
    pub whole: Vec<u64>,
    /// Each sum's mean and its frames. Once sorted, those include the frames of all before it.
    means: Vec<(u64, u64)>,
    /// How many frames have each set of marks, with a value or without.
    marked: BTreeMap<(u16, bool), u64>,
}

impl Series {
    pub fn add(&mut self, frame: &Frame, Amount { value, marks }: Amount) {
        match frame.several {
            None => self.whole.extend(value),
            Some(_) => (self.means).extend(value.map(|sum| (frame.mean(sum), frame.count()))),
        }
        if marks != 0 {
            *self.marked.entry((marks, value.is_some())).or_default() += frame.count();
        }
    }

    /// Call it once, after the last frame.
    pub fn sort(&mut self) {
        self.whole.sort_unstable();
        self.means.sort_unstable();
        let mut so_far = 0;
        for (_, frames) in &mut self.means {
            so_far += *frames;
            *frames = so_far;
        }
    }

    /// How many frames have a value.
    pub fn frames(&self) -> u64 {
        self.frames_up_to(u64::MAX)
    }

    fn frames_up_to(&self, most: u64) -> u64 {
        let means = &self.means[..self.means.partition_point(|(mean, _)| *mean <= most)];
        let whole = self.whole.partition_point(|value| *value <= most);
        whole as u64 + means.last().map_or(0, |(_, frames)| *frames)
    }

    /// The least value that this share of the frames do not exceed.
    pub fn percentile(&self, percent: u8) -> Option<u64> {
        let rank = (u128::from(self.frames()) * u128::from(percent)).div_ceil(100);
        let (mut low, mut high) = (0, u64::MAX);
        while low < high {
            let middle = low.midpoint(high);
            match u128::from(self.frames_up_to(middle)) < rank {
                true => low = middle + 1,
                false => high = middle,
            }
        }
        (rank > 0).then_some(low)
    }

    /// Such as `(approximate) in 3 frames`.
    pub fn notes(&self) -> Vec<String> {
        let note = |(&(marks, has_value), frames): (_, &u64)| {
            let value = bool::then_some(has_value, 0);
            let words = Amount { value, marks }.notes();
            format!("{words} in {}", counted(*frames, "frame"))
        };
        self.marked.iter().map(note).collect()
    }
}
