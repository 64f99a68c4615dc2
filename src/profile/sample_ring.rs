//! Samples that take several slots of a sampler's ring.
//!
//! The first slot has the address, and a tag that counts the words in the slots after it. Those are
//! the region, the thread and the stack, two to a slot. Their tags may be 0, but a handler comes to
//! the first slot before them, and that one is freed last.

use core::{iter, slice};

use super::sampler::RingEnd;
use super::walk::Ending;
use super::{RegionId, Sample, Slot, Walk};

/// Set in the tag of a sample that takes several slots. No region's id has it.
const LONG: usize = 1 << (usize::BITS - 1);
/// Set too if the sample is of 64-bit code.
const WIDE: usize = 1 << 28;
const WALK_SHIFT: u32 = 24;
const ENDING_SHIFT: u32 = 20;
const WORDS_MASK: usize = (1 << ENDING_SHIFT) - 1;
/// The words for the region and the thread.
const WORDS_BEFORE_STACK: usize = 2;

/// The index of the slot that is `steps` on, which is at most one lap.
#[inline(always)]
fn after(slots: &[Slot], index: usize, steps: usize) -> usize {
    let index = index + steps;
    index.checked_sub(slots.len()).unwrap_or(index)
}

/// Writes one sample, in a handler.
pub(super) struct SampleWriter<'r> {
    slots: &'r [Slot],
    first: &'r Slot,
    /// The slots after the last one taken, as far as the ring's end.
    rest: slice::Iter<'r, Slot>,
    /// The last slot taken, if it has room for another word.
    half: Option<&'r Slot>,
}

impl<'r> SampleWriter<'r> {
    #[inline(always)]
    pub(super) fn new(slots: &'r [Slot], head: &RingEnd, address: usize) -> Option<Self> {
        let mut rest = slots.get(head.index(slots)..)?.iter();
        let first = rest.next().filter(|slot| slot.tag.get() == 0)?;
        first.address.set(address);
        // Taken now, so that a sample which is longer than the ring stops here.
        first.tag.set(LONG);
        Some(Self {
            slots,
            first,
            rest,
            half: None,
        })
    }

    /// Adds a word, unless the ring is full.
    #[inline(always)]
    pub(super) fn put(&mut self, word: usize) -> Option<()> {
        if let Some(slot) = self.half.take() {
            slot.tag.set(word);
            return Some(());
        }
        let slot = self.take()?;
        slot.address.set(word);
        self.half = Some(slot);
        Some(())
    }

    #[inline(always)]
    fn take(&mut self) -> Option<&'r Slot> {
        if self.rest.len() == 0 {
            self.rest = self.slots.iter();
        }
        let slot = self.rest.next()?;
        if slot.tag.get() != 0 {
            return None;
        }
        Some(slot)
    }

    /// The index after the last slot that it came to, and how many of those follow the first.
    #[inline(always)]
    fn reach(&self, head: &RingEnd) -> (usize, usize) {
        let (first, end) = (head.index(self.slots), self.slots.len() - self.rest.len());
        let lap = if end > first { 0 } else { self.slots.len() };
        (end, end + lap - first - 1)
    }

    #[inline(always)]
    pub(super) fn finish(self, head: &RingEnd, is_wide: bool, walked: Option<(Walk, Ending)>) {
        let how = walked.map_or(0, |(walk, ending)| {
            (walk as usize + 1) << WALK_SHIFT | (ending as usize) << ENDING_SHIFT
        });
        let (end, taken) = self.reach(head);
        let words = 2 * taken - usize::from(self.half.is_some());
        let kind = if is_wide { LONG | WIDE } else { LONG };
        self.first.tag.set(kind | how | words);
        head.pass(end);
    }

    /// Frees the slots that it took, after it came to one that is in use.
    #[inline(always)]
    pub(super) fn abandon(self, head: &RingEnd) {
        // If it has taken every slot, the one in use is its own first.
        let taken = match self.reach(head).1 {
            0 => self.slots.len(),
            taken => taken,
        };
        let last = after(self.slots, head.index(self.slots), taken - 1);
        clear(self.slots, last, taken);
    }
}

/// Frees `count` slots, from the one at `last` backwards.
#[inline(never)]
fn clear(slots: &[Slot], mut last: usize, count: usize) {
    for _ in 0..count {
        if let Some(slot) = slots.get(last) {
            slot.tag.set(0);
        }
        last = last.checked_sub(1).unwrap_or(slots.len().wrapping_sub(1));
    }
}

/// A sample that is still in the ring.
#[derive(Clone, Copy)]
pub(crate) struct Entry<'r> {
    pub(crate) sample: Sample,
    slots: &'r [Slot],
    index: usize,
    /// The first slot's tag, or 0 for a sample of one slot.
    tag: usize,
}

impl<'r> Entry<'r> {
    /// The samples from the tail on, oldest first.
    pub(super) fn all(
        slots: &'r [Slot],
        tail: &RingEnd,
    ) -> impl Iterator<Item = Self> + Clone + 'r {
        let (mut index, mut left) = (tail.index(slots), slots.len());
        iter::from_fn(move || {
            let entry = Self::at(slots, index)?;
            left = left.checked_sub(entry.len())?;
            index = after(slots, index, entry.len());
            Some(entry)
        })
    }

    #[inline(never)]
    fn at(slots: &'r [Slot], index: usize) -> Option<Self> {
        let slot = slots.get(index)?;
        let tag = slot.tag.get();
        let sample = Sample {
            address: slot.address.get(),
            region: RegionId::from_word(tag.checked_sub(1)?),
        };
        let mut entry = Self {
            sample,
            slots,
            index,
            tag: 0,
        };
        if tag & LONG != 0 {
            entry.tag = tag;
            entry.sample.region = RegionId::from_word(entry.word(0));
        }
        Some(entry)
    }

    /// Whether its address and the words of its stack have 64 bits.
    #[inline(always)]
    pub(crate) fn is_wide(&self) -> bool {
        usize::BITS > 32 && self.tag & WIDE != 0
    }

    fn words(&self) -> usize {
        self.tag & WORDS_MASK
    }

    /// The slots that it takes.
    fn len(&self) -> usize {
        1 + self.words().div_ceil(2)
    }

    /// The word at this position, which must be below [`words`](Self::words).
    #[inline(always)]
    fn word(&self, position: usize) -> usize {
        let index = after(self.slots, self.index, 1 + position / 2);
        match self.slots.get(index) {
            Some(slot) if position % 2 == 0 => slot.address.get(),
            Some(slot) => slot.tag.get(),
            None => 0,
        }
    }

    pub(crate) fn thread(&self) -> u32 {
        match self.tag {
            0 => self.sample.region.thread(),
            _ => self.word(1) as u32,
        }
    }

    /// How its stack was found, if it has one.
    pub(crate) fn walked(&self) -> Option<(Walk, Ending)> {
        use Walk::{BackChain, Copy, FramePointers, LinkRegister};
        let field = |shift: u32| self.tag >> shift & 7;
        let mut walks = [LinkRegister, BackChain, FramePointers, Copy].into_iter();
        let mut endings = [Ending::Whole, Ending::Deep, Ending::Broken].into_iter();
        (walks.find(|walk| *walk as usize + 1 == field(WALK_SHIFT)))
            .zip(endings.find(|ending| *ending as usize == field(ENDING_SHIFT)))
    }

    #[inline(always)]
    pub(crate) fn stack(&self) -> impl ExactSizeIterator<Item = usize> + DoubleEndedIterator {
        (WORDS_BEFORE_STACK..self.words()).map(|position| self.word(position))
    }

    /// Frees the oldest sample, which this must be.
    pub(super) fn free(self, tail: &RingEnd) {
        let last = after(self.slots, self.index, self.len() - 1);
        clear(self.slots, last, self.len());
        tail.pass(last + 1);
    }
}
