//! A queue of frames of any length. Each lies in one piece, behind a word that gives its length.

use core::iter;

pub(super) struct Ring<'h> {
    words: &'h mut [u64],
    /// Where the oldest frame is, and where the next goes.
    head: usize,
    tail: usize,
    /// Where the older frames end, once the newer have gone back to the start.
    bend: Option<usize>,
    pub(super) len: usize,
}

impl<'h> Ring<'h> {
    pub(super) const fn new(words: &'h mut [u64]) -> Self {
        Self {
            words,
            head: 0,
            tail: 0,
            bend: None,
            len: 0,
        }
    }

    /// Adds a frame, or returns false if there is no room.
    pub(super) fn push(&mut self, frame: &[u64]) -> bool {
        if self.len == 0 {
            (self.head, self.tail, self.bend) = (0, 0, None);
        }
        let needed = frame.len() + 1;
        let end = self.bend.map_or(self.words.len(), |_| self.head);
        if self.tail + needed > end {
            if self.bend.is_some() || needed > self.head {
                return false;
            }
            (self.bend, self.tail) = (Some(self.tail), 0);
        }
        if let Some([length, place @ ..]) = self.words.get_mut(self.tail..) {
            *length = frame.len() as u64;
            iter::zip(place, frame).for_each(|(place, word)| *place = *word);
        }
        (self.tail, self.len) = (self.tail + needed, self.len + 1);
        true
    }

    pub(super) fn oldest(&self) -> Option<&[u64]> {
        self.at(self.head).filter(|_| self.len > 0)
    }

    /// Takes the oldest frame out. Its words stay until the next `push`.
    pub(super) fn pop(&mut self) -> Option<&[u64]> {
        let oldest = self.head;
        (self.head, self.len) = (oldest + 1 + self.oldest()?.len(), self.len - 1);
        if self.bend == Some(self.head) {
            (self.head, self.bend) = (0, None);
        }
        self.at(oldest)
    }

    fn at(&self, index: usize) -> Option<&[u64]> {
        let (length, rest) = self.words.get(index..)?.split_first()?;
        rest.get(..*length as usize)
    }
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::collections::VecDeque;
    use std::vec;

    use super::*;

    #[test]
    fn frames_come_out_whole_and_in_order() {
        let mut words = [0; 23];
        let (mut ring, mut model) = (Ring::new(&mut words), VecDeque::new());
        for number in 0..2000_u64 {
            let frame = vec![number; (number * number / 7 % 22) as usize + 1];
            while !ring.push(&frame) {
                let oldest: vec::Vec<u64> = model.pop_front().expect("it fits an empty ring");
                assert_eq!(ring.pop(), Some(&oldest[..]));
            }
            model.push_back(frame);
            if number % 5 == 0 {
                assert_eq!(ring.pop(), model.pop_front().as_deref());
            }
            assert_eq!(ring.len, model.len());
        }
    }
}
