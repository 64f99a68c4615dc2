//! The number of a call path.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};

use super::access::Access;

// An id is one word, so that a sample can hold it. From the low end: the path's number, the thread
// of its profiler, which of the program's trees of paths it is from, and two flags.
const NUMBER_BITS: u32 = if usize::BITS > 32 { 24 } else { 17 };
const THREAD_BITS: u32 = if usize::BITS > 32 { 16 } else { 6 };
const TREE_SHIFT: u32 = NUMBER_BITS + THREAD_BITS;
const TREE_MASK: usize = usize::MAX >> (TREE_SHIFT + 2);

/// The most call paths that a profiler holds.
pub(super) const MOST_PATHS: usize = (1 << NUMBER_BITS) - 2;
/// The most threads that can have profilers.
pub(super) const MOST_THREADS: usize = 1 << THREAD_BITS;

/// Set while the profiler's own thread writes the log, which is no part of the program to sample.
pub(super) const IN_LOG: usize = 1 << (usize::BITS - 2);

/// Identifies a call path in samples and logs. Ids compare by their numbers.
///
/// One from [`Profiler::current`](super::Profiler::current) borrows its profiler, so that a sample
/// of another thread can tell it that it was preempted.
#[derive(Clone, Copy, Default)]
pub struct RegionId<'p> {
    pub(super) word: usize,
    pub(super) profiler: Option<&'p Access>,
}

impl RegionId<'_> {
    /// The id of code that is outside every region. In a profile, this is the whole run.
    pub const NONE: RegionId<'static> = Self::from_word(0);

    #[inline(always)]
    pub(super) const fn from_word(word: usize) -> RegionId<'static> {
        let profiler = None;
        RegionId { word, profiler }
    }

    /// The id of the root of this thread's tree.
    pub(super) const fn root(thread: u32, tree: usize) -> RegionId<'static> {
        Self::from_word((tree & TREE_MASK) << TREE_SHIFT | (thread as usize) << NUMBER_BITS)
    }

    /// The path's number. Paths count from 1, in the order of their first calls.
    #[inline(always)]
    pub const fn number(self) -> u32 {
        (self.word & ((1 << NUMBER_BITS) - 1)) as u32
    }

    /// Marks the region preempted, when a sample finds another thread running, unless a switch hook
    /// keeps that thread out of the counts. Returns [`NONE`](Self::NONE), as the region of that
    /// sample.
    #[inline(always)]
    pub fn preempted(self) -> RegionId<'static> {
        self.profiler
            .inspect(|profiler| profiler.note_other_caller());
        RegionId::NONE
    }

    /// The number of the thread whose profiler has the region: 0 outside a [`Roster`](super::Roster).
    #[inline(always)]
    pub const fn thread(self) -> u32 {
        (self.word >> NUMBER_BITS & (MOST_THREADS - 1)) as u32
    }

    /// Tells the paths of one start of a profiler from those of the next. It is 0 for
    /// [`NONE`](Self::NONE).
    #[inline(always)]
    pub(crate) const fn tree(self) -> usize {
        self.word >> TREE_SHIFT & TREE_MASK
    }

    /// The number of the tree after `tree`. It is never 0.
    pub(super) const fn tree_after(tree: usize) -> usize {
        tree % TREE_MASK + 1
    }

    /// Whether both are paths of one tree.
    #[inline(always)]
    pub(crate) const fn is_beside(self, other: RegionId<'_>) -> bool {
        (self.word ^ other.word) >> NUMBER_BITS == 0
    }

    /// How many trees came between `first` and its own.
    pub(crate) const fn trees_since(self, first: usize) -> usize {
        self.tree().wrapping_sub(first) & TREE_MASK
    }
}

impl PartialEq<RegionId<'_>> for RegionId<'_> {
    fn eq(&self, other: &RegionId<'_>) -> bool {
        self.number() == other.number()
    }
}

impl Eq for RegionId<'_> {}

impl PartialOrd for RegionId<'_> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for RegionId<'_> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.number().cmp(&other.number())
    }
}

impl Hash for RegionId<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.number().hash(state);
    }
}

impl fmt::Debug for RegionId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("RegionId").field(&self.number()).finish()
    }
}
