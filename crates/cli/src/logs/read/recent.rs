//! The latest items of a stream that may never end.

use std::collections::VecDeque;

use crate::logs::model::Frame;

/// The most tables of each kind to keep for a boot. Those that have been silent longest go.
pub const MOST_TABLES: usize = 256;

/// The most costs, or words of stacks, to keep. With large items, this comes before their number.
const MOST_WEIGHT: usize = 1 << 18;

#[derive(Default)]
pub struct Recent<T> {
    most: usize,
    /// The oldest first, each with its weight.
    items: VecDeque<(T, usize)>,
    weight: usize,
}

impl<T> Recent<T> {
    pub fn new(most: usize) -> Self {
        Self {
            most,
            items: VecDeque::new(),
            weight: 0,
        }
    }

    pub fn push(&mut self, item: T, weight: usize) {
        self.items.push_back((item, weight));
        self.weight += weight;
        while self.items.len() > self.most || (self.weight > MOST_WEIGHT && self.items.len() > 1) {
            self.weight -= self.items.pop_front().map_or(0, |(_, weight)| weight);
        }
    }

    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &T> {
        self.items.iter().map(|(item, _)| item)
    }
}

impl Recent<Frame> {
    /// Keeps the frame without its traced calls, which a viewer does not show.
    pub fn push_frame(&mut self, mut frame: Frame) {
        if self.most > 0 {
            (frame.calls, frame.extents) = Default::default();
            let weight = frame.regions.len() + frame.own.len();
            self.push(frame, weight);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_oldest_go_when_there_are_too_many_or_they_weigh_too_much() {
        let mut recent = Recent::new(3);
        (0..5).for_each(|item| recent.push(item, 1));
        assert_eq!(Vec::from_iter(recent.iter().copied()), [2, 3, 4]);
        recent.push(5, MOST_WEIGHT - 1);
        assert_eq!(Vec::from_iter(recent.iter().copied()), [4, 5]);
        recent.push(6, 2 * MOST_WEIGHT);
        assert_eq!(Vec::from_iter(recent.iter().copied()), [6]);
    }
}
