//! A frame as words: a header, then a row for each path that ran, with the root's last.
//!
//! A row is one word that identifies the path, and then the path's raw steps in each column of the
//! frame's group.

#![allow(unsafe_code)]

use crate::profile::RegionId;
use crate::profile::path::Flags;

/// The fields that come before a frame's rows. Any bits are valid, and it has no padding.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Header {
    pub(super) number: u64,
    /// The clock as the frame began, and the ticks that it lasted, or else [`UNTIMED`](Self::UNTIMED).
    pub(super) start: u64,
    pub(super) ticks: u64,
    /// The number of its first call in the trace, and how many are there. A sum of frames has none,
    /// and keeps here how many frames after its first its last came.
    pub(super) first_call: u32,
    pub(super) traced: u32,
    /// How many calls were open as it ended.
    pub(super) open: u32,
    /// The [`Flags`] and the [`Marks`](crate::Marks) of all its rows.
    pub(super) flags: u32,
    pub(super) marks: u16,
    pub(super) turn: u16,
    /// Each step of the cycle counter is 2 to this power of cycles.
    pub(super) shift: u16,
    pub(super) over_budget: u16,
}

impl Header {
    pub(super) const WORDS: usize = size_of::<Self>() / size_of::<u64>();
    pub(super) const UNTIMED: u64 = u64::MAX;

    /// A frame's header and its rows.
    #[inline(always)]
    pub(super) fn split(frame: &[u64]) -> Option<(&Self, &[u64])> {
        let (header, rows) = frame.split_first_chunk::<{ Self::WORDS }>()?;
        // SAFETY: it has the size and the alignment of these words, and any bits are valid.
        Some((unsafe { &*header.as_ptr().cast() }, rows))
    }

    #[inline(always)]
    pub(super) fn split_mut(frame: &mut [u64]) -> Option<(&mut Self, &mut [u64])> {
        let (header, rows) = frame.split_first_chunk_mut::<{ Self::WORDS }>()?;
        // SAFETY: it has the size and the alignment of these words, and neither has invalid bits.
        Some((unsafe { &mut *header.as_mut_ptr().cast() }, rows))
    }
}

/// The first word of a row: the path's number, its flags and its calls.
#[derive(Clone, Copy)]
pub(super) struct RowHead(pub(super) u64);

impl RowHead {
    const FLAGS: Flags = Flags::INEXACT.union(Flags::PREEMPTED);

    /// A path has no other flags than [these](Self::FLAGS) as a frame ends.
    #[inline(always)]
    pub(super) const fn new(id: RegionId<'_>, flags: Flags, calls: usize) -> Self {
        Self((calls as u64) << 32 | (flags.bits() | id.number()) as u64)
    }

    /// The head of the sum of two rows of one path.
    pub(super) const fn plus(self, other: Self) -> Self {
        let (calls, excess) = match self.calls().checked_add(other.calls()) {
            Some(calls) => (calls, 0),
            None => (u32::MAX, Flags::INEXACT.bits()),
        };
        Self((calls as u64) << 32 | (self.0 as u32 | other.0 as u32 | excess) as u64)
    }

    #[inline(always)]
    pub(super) const fn number(self) -> u32 {
        self.0 as u32 & !Self::FLAGS.bits()
    }

    #[inline(always)]
    pub(super) const fn flags(self) -> Flags {
        Flags::from_bits_retain(self.0 as u32).intersection(Self::FLAGS)
    }

    #[inline(always)]
    pub(super) const fn calls(self) -> u32 {
        (self.0 >> 32) as u32
    }
}

/// The words of a frame with so many rows and columns.
pub(super) const fn frame_words(rows: usize, columns: usize) -> usize {
    (rows.saturating_mul(columns.saturating_add(1))).saturating_add(Header::WORDS)
}
