//! A frame as words: a header, a scale for each counter, and a row for each path that ran.
//!
//! The counters of the frame's group are its columns. Rows are in the order of their paths'
//! numbers, so the root's is first.

use crate::profile::RegionId;
use crate::profile::schedule::MOST_EVENTS;
use crate::{Count, Marks};

/// All that a frame has just once.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Header {
    pub(super) number: u64,
    pub(super) columns: Columns,
    pub(super) is_over_budget: bool,
    /// The clock as the frame began, and the ticks that it lasted.
    pub(super) time: Option<(u64, u64)>,
    /// The number of its first call in the tracer's ring, and how many are there.
    pub(super) first_call: u32,
    pub(super) traced: u32,
    /// How many should be there: the calls that ended, and those that the frame's end cut.
    pub(super) pieces: u64,
}

impl Header {
    pub(super) const WORDS: usize = 7;

    pub(super) fn to_words(self) -> [u64; Self::WORDS] {
        let (start, ticks) = self.time.unwrap_or_default();
        let flags = u32::from(self.is_over_budget) | u32::from(self.time.is_some()) << 1;
        [
            self.number,
            self.columns.of_events,
            join(self.columns.len as u32, flags),
            start,
            ticks,
            join(self.first_call, self.traced),
            self.pieces,
        ]
    }

    #[inline(always)]
    pub(super) fn from_words(words: &[u64; Self::WORDS]) -> Self {
        let [number, of_events, shape, start, ticks, calls, pieces] = *words;
        let ((len, flags), (first_call, traced)) = (split(shape), split(calls));
        let len = len as usize;
        Self {
            number,
            columns: Columns { of_events, len },
            is_over_budget: flags & 1 != 0,
            time: (flags & 2 != 0).then_some((start, ticks)),
            first_call,
            traced,
            pieces,
        }
    }
}

/// Which column each event has.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Columns {
    /// Four bits for each position of the list: the column plus one, or 0.
    of_events: u64,
    pub(super) len: usize,
}

impl Columns {
    /// Adds a column, for the events at these positions.
    pub(super) fn push(&mut self, positions: impl Iterator<Item = usize>) {
        const { assert!(MOST_EVENTS * 4 <= 64) };
        self.len += 1;
        for position in positions {
            self.of_events |= (self.len as u64) << (position % MOST_EVENTS * 4);
        }
    }

    #[inline]
    pub(super) fn of(self, position: usize) -> Option<usize> {
        let bits = (position < MOST_EVENTS).then(|| self.of_events >> (position * 4))?;
        (bits as usize & 0xF).checked_sub(1)
    }
}

/// What places a call's values of one counter within the frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scale {
    /// The events in the whole frame, with the probes'.
    pub(super) raw: u64,
    /// The counter as the frame began.
    pub(super) origin: u32,
    /// The events in each of its steps.
    pub(super) step: u16,
    /// Where it is in a core's words.
    pub(super) index: u16,
}

impl Scale {
    pub(super) const WORDS: usize = 2;

    pub(super) fn to_words(self) -> [u64; Self::WORDS] {
        let counter = u32::from(self.step) << 16 | u32::from(self.index);
        [self.raw, join(self.origin, counter)]
    }

    pub(super) fn from_words(&[raw, rest]: &[u64; Self::WORDS]) -> Self {
        let (origin, counter) = split(rest);
        Self {
            raw,
            origin,
            step: (counter >> 16) as u16,
            index: counter as u16,
        }
    }
}

/// The words of a frame in which this many paths ran, the root among them.
pub(super) const fn frame_words(rows: usize, columns: usize) -> usize {
    let rows = rows.saturating_mul(columns.saturating_add(1));
    (columns.saturating_mul(Scale::WORDS)).saturating_add(rows.saturating_add(Header::WORDS))
}

/// A row's first word.
#[inline(always)]
pub(super) fn row_head(id: RegionId, calls: u64) -> u64 {
    join(id.0, u32::try_from(calls).unwrap_or(u32::MAX))
}

/// The path and its calls.
#[inline(always)]
pub(super) fn from_row_head(word: u64) -> (RegionId, u32) {
    let (id, calls) = split(word);
    (RegionId(id), calls)
}

/// A count has 48 bits, which no frame outgrows, below its marks.
const MOST: u64 = (1 << 48) - 1;

#[inline(always)]
pub(super) fn count_word(value: u64, marks: Marks) -> u64 {
    u64::from(marks.bits()) << 48 | value.min(MOST)
}

#[inline(always)]
pub(super) fn from_count_word(word: u64) -> Count {
    Count::new(word & MOST).marked(Marks::from_bits_retain((word >> 48) as u16))
}

#[inline(always)]
fn join(high: u32, low: u32) -> u64 {
    u64::from(high) << 32 | u64::from(low)
}

#[inline(always)]
fn split(word: u64) -> (u32, u32) {
    ((word >> 32) as u32, word as u32)
}
