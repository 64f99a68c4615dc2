//! A queue of frames of any length, each in one piece.
//!
//! Room for the largest frame is always spare. A frame is written there, and is queued only if
//! another such room can be found, so none is ever copied.

pub(super) struct Ring<'h> {
    words: &'h mut [u64],
    /// The words of the largest frame, with the one before it that gives its length.
    most: usize,
    /// Where the oldest frame is, the spare room, and the frame that was written last.
    head: usize,
    tail: usize,
    latest: Option<usize>,
    /// Where the older frames end, once the newer have gone back to the start.
    bend: Option<usize>,
    pub(super) len: usize,
}

impl<'h> Ring<'h> {
    /// The words that hold `frames` frames of up to `largest` words.
    pub(super) const fn words_for(frames: usize, largest: usize) -> usize {
        // One more is spare, and one makes up for the gap where the ring turns.
        (largest.saturating_add(1)).saturating_mul(frames.saturating_add(2))
    }

    /// An empty ring. `words` must have [room](Self::words_for) for one frame at least.
    pub(super) const fn new(words: &'h mut [u64], largest: usize) -> Self {
        Self {
            words,
            most: largest + 1,
            head: 0,
            tail: 0,
            latest: None,
            bend: None,
            len: 0,
        }
    }

    /// Has `fill` write a frame in the spare room, and give its length.
    #[inline(always)]
    pub(super) fn write(&mut self, fill: impl FnOnce(&mut [u64]) -> usize) {
        if let Some([length, room @ ..]) = self.words.get_mut(self.tail..self.tail + self.most) {
            *length = fill(room) as u64;
            self.latest = Some(self.tail);
        }
    }

    /// Queues the frame that was just written, in the place of any older ones that `may_go` allows.
    /// Returns false if that is not enough.
    #[inline(always)]
    pub(super) fn push(&mut self, mut may_go: impl FnMut(&[u64]) -> bool) -> bool {
        let end = self.tail + 1 + self.latest().map_or(0, <[u64]>::len);
        self.tail = loop {
            if end + self.most <= self.bend.map_or(self.words.len(), |_| self.head) {
                break end;
            }
            if self.bend.is_none() && self.most <= self.head {
                self.bend = Some(end);
                break 0;
            }
            if !self.oldest().is_some_and(&mut may_go) {
                return false;
            }
            self.pop();
        };
        self.len += 1;
        true
    }

    /// The frame that was written last, queued or not.
    #[inline(always)]
    pub(super) fn latest(&self) -> Option<&[u64]> {
        self.at(self.latest?)
    }

    #[inline(always)]
    pub(super) fn latest_mut(&mut self) -> Option<&mut [u64]> {
        self.words.get_mut(self.latest? + 1..)
    }

    /// Takes the oldest frame out. Its words stay until the next `write`.
    #[inline(always)]
    pub(super) fn pop(&mut self) -> Option<&[u64]> {
        let oldest = self.head;
        (self.head, self.len) = (oldest + 1 + self.oldest()?.len(), self.len - 1);
        if self.bend == Some(self.head) {
            (self.head, self.bend) = (0, None);
        }
        self.at(oldest)
    }

    #[inline(always)]
    pub(super) fn oldest(&self) -> Option<&[u64]> {
        self.at(self.head).filter(|_| self.len > 0)
    }

    #[inline(always)]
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
    fn the_latest_frames_come_out_whole_and_in_order() {
        for room in [1, 2, 5] {
            let mut words = vec![0; Ring::words_for(room, 22)];
            let (mut ring, mut model) = (Ring::new(&mut words, 22), VecDeque::new());
            for number in 0..2000_u64 {
                let frame = vec![number; (number * number / 7 % 22) as usize + 1];
                ring.write(|spare| {
                    spare[..frame.len()].copy_from_slice(&frame);
                    frame.len()
                });
                let before = model.len();
                assert!(ring.push(|oldest| {
                    model
                        .pop_front()
                        .is_some_and(|kept: vec::Vec<u64>| kept == oldest)
                }));
                assert_eq!(ring.latest(), Some(&frame[..]));
                model.push_back(frame);
                assert!(model.len() >= room.min(before + 1));
                if number % 5 == 0 {
                    assert_eq!(ring.pop(), model.pop_front().as_deref());
                }
                assert_eq!(ring.len, model.len());
            }
        }
    }
}
