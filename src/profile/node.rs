//! The caller's storage: each node is a call path, followed by its history.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::{fmt, slice};

use super::path::Path;
use crate::driver::Words;
use crate::event::Width;
use crate::{Core, CounterId, Counters};

/// Storage for one call path, under up to `GROUPS` groups of events.
#[repr(C)]
pub struct Node<'a, C: Core, const GROUPS: usize = 1> {
    path: Path<'a, C>,
    runs: [Cell<Run>; GROUPS],
    /// Room for a [`Sum`] for each counter of each group.
    sums: [Cell<<C::Words as Width>::Sums>; GROUPS],
}

impl<'a, C: Core, const GROUPS: usize> Node<'a, C, GROUPS> {
    /// An unused node, to fill an array with.
    #[allow(clippy::declare_interior_mutable_const)]
    pub const EMPTY: Self = Self {
        path: Path::new(),
        runs: [const { Cell::new(Run::NONE) }; GROUPS],
        sums: [const { Cell::new(C::Words::NO_SUMS) }; GROUPS],
    };
}

impl<C: Core> Node<'_, C> {
    /// `N` unused nodes for one group of events. With these,
    /// [`Profiler::new`](super::Profiler::new) needs no type annotation.
    pub const fn array<const N: usize>() -> [Self; N] {
        [Self::EMPTY; N]
    }
}

impl<C: Core, const GROUPS: usize> fmt::Debug for Node<'_, C, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("id", &self.path.id)
            .field("name", &self.path.name.get())
            .finish_non_exhaustive()
    }
}

/// `PATHS + 2` nodes, which an array's length cannot say.
#[repr(C)]
pub(super) struct Row<C: Core, const PATHS: usize, const GROUPS: usize> {
    reserved: [Node<'static, C, GROUPS>; 2],
    paths: [Node<'static, C, GROUPS>; PATHS],
}

impl<C: Core, const PATHS: usize, const GROUPS: usize> Row<C, PATHS, GROUPS> {
    pub(super) const fn empty() -> Self {
        Self {
            reserved: [Node::EMPTY; 2],
            paths: [Node::EMPTY; PATHS],
        }
    }

    pub(super) fn as_slice(&self) -> &[Node<'static, C, GROUPS>] {
        // SAFETY: in C's layout, two arrays of one type follow each other without a gap.
        unsafe { slice::from_raw_parts(core::ptr::from_ref(self).cast(), PATHS + 2) }
    }
}

bitflags::bitflags! {
    /// What happened to a path under one group of events. The bit above each flag is its echo.
    #[derive(Clone, Copy, Debug)]
    pub(super) struct Fate: u16 {
        const RAN = 1 << 0;
        /// Some of its running was counted soundly.
        const COUNTED = 1 << 2;
        /// Some was left out, since other code touched the counters.
        const DISTURBED = 1 << 4;
        /// Some was while the group's events could not be selected.
        const UNSELECTED = 1 << 6;
        /// A call did not end where it should have, or could not be read.
        const INEXACT = 1 << 8;
        /// A call grew too long for a counter, so its worst case is that of a part.
        const SPLIT = 1 << 10;
    }
}

impl Fate {
    /// Sets these flags and their echoes.
    #[inline(always)]
    pub(super) fn add(&mut self, flags: Self) {
        *self |= Self::from_bits_retain(flags.bits() * 0b11);
    }
}

/// A set of counters in the low byte, and their echoes in the high one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Few(u16);

impl Few {
    pub(super) fn add(&mut self, counters: Counters) {
        counters.ids().for_each(|id| self.0 |= 0x101 << id.index());
    }

    pub(super) const fn has(self, id: CounterId) -> bool {
        self.0 >> id.index() & 1 == 1
    }
}

/// How a path ran while one group of events had the counters.
///
/// Each flag has an echo, which the same instruction sets. A history of frames clears the echoes as
/// each frame ends, and so learns that frame's own flags at no cost to a profiler without one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Run {
    pub(super) calls: u64,
    /// The frames that ended while the path was open.
    pub(super) cuts: u64,
    /// The calls of all paths below it, those of younger children among them, and the other paths
    /// that their probes passed in the index. Each has its own cost.
    pub(super) below: [u64; 3],
    /// The counters that may have wrapped while the path ran.
    pub(super) wrapped: Few,
    /// Those that had no way to show a wrap.
    pub(super) unchecked: Few,
    pub(super) fate: Fate,
}

impl Run {
    pub(super) const NONE: Self = Self {
        calls: 0,
        cuts: 0,
        below: [0; 3],
        wrapped: Few(0),
        unchecked: Few(0),
        fate: Fate::empty(),
    };

    /// Whether all of it was counted, with nothing known against any counter.
    #[inline(always)]
    pub(super) fn is_plain(self) -> bool {
        let faults = self
            .fate
            .intersection(Fate::all() - Fate::RAN - Fate::COUNTED);
        faults.is_empty() && self.wrapped.0 | self.unchecked.0 == 0
    }

    /// The run with only the flags that were set since [`without_echoes`](Self::without_echoes).
    #[inline(always)]
    pub(super) const fn lately(self) -> Self {
        Self {
            wrapped: Few(self.wrapped.0 >> 8),
            unchecked: Few(self.unchecked.0 >> 8),
            fate: Fate::from_bits_truncate(self.fate.bits() >> 1),
            ..self
        }
    }

    #[inline(always)]
    pub(super) const fn has_flags_of(&self, other: &Self) -> bool {
        self.fate.bits() == other.fate.bits()
            && self.wrapped.0 == other.wrapped.0
            && self.unchecked.0 == other.unchecked.0
    }

    #[inline(always)]
    pub(super) const fn without_echoes(self) -> Self {
        Self {
            wrapped: Few(self.wrapped.0 & 0xFF),
            unchecked: Few(self.unchecked.0 & 0xFF),
            fate: Fate::from_bits_truncate(self.fate.bits()),
            ..self
        }
    }

    /// The stretches for which the path was open: a frame's end cuts a call in two.
    pub(super) fn pieces(self) -> u64 {
        self.calls.saturating_add(self.cuts)
    }
}

/// The steps that one counter took in a path under one group.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Sum<C: Core> {
    pub(super) total: u64,
    /// The most in one call.
    pub(super) worst: <C::Words as Width>::Steps,
}

impl<C: Core> Sum<C> {
    /// `worst` must be no more than one call can take.
    #[inline(always)]
    pub(super) fn new(total: u64, worst: u64) -> Self {
        let worst = C::Words::steps(worst);
        Self { total, worst }
    }

    #[inline(always)]
    pub(super) fn worst(self) -> u64 {
        { self.worst }.into()
    }

    /// The worst case without `probes`, worked out in no more bits than it has.
    #[inline(always)]
    pub(super) fn worst_less(self, probes: u32) -> u64 {
        match C::Words::IS_WIDE {
            true => self.worst().saturating_sub(probes.into()),
            false => (self.worst() as u32).saturating_sub(probes).into(),
        }
    }
}

/// A row of nodes, whose size is known only at run time.
#[derive(Clone, Copy)]
pub(super) struct Nodes<'a, C: Core> {
    first: NonNull<u8>,
    len: usize,
    /// The bytes from one node to the next.
    stride: usize,
    /// The runs and the sums in each node.
    groups: usize,
    sums: usize,
    storage: PhantomData<&'a [Path<'a, C>]>,
}

impl<'a, C: Core> Nodes<'a, C> {
    /// `None` if there are fewer than two.
    pub(super) fn new<const GROUPS: usize>(nodes: &'a [Node<'a, C, GROUPS>]) -> Option<Self> {
        (nodes.len() >= 2).then(|| Self {
            first: NonNull::from(nodes).cast(),
            len: nodes.len(),
            stride: size_of::<Node<'a, C, GROUPS>>(),
            groups: GROUPS,
            sums: GROUPS * C::Words::LEN,
            storage: PhantomData,
        })
    }

    /// The bytes in a node with this many runs and sums.
    pub(super) const fn stride(groups: usize, sums: usize) -> usize {
        let history = groups * size_of::<Run>() + sums * size_of::<Sum<C>>();
        (size_of::<Path<'a, C>>() + history).next_multiple_of(align_of::<Path<'a, C>>())
    }

    /// As many empty nodes of that size as `storage` holds: `None` if that is fewer than two.
    pub(super) fn within(
        storage: &'a mut [MaybeUninit<u64>],
        groups: usize,
        sums: usize,
    ) -> Option<Self> {
        let (stride, bytes) = (Self::stride(groups, sums), size_of_val(storage));
        let start = NonNull::from(storage).cast::<u8>();
        // Some targets align a `u64` to four bytes.
        let padding = start.addr().get().wrapping_neg() % align_of::<Path<'a, C>>();
        let len = bytes.saturating_sub(padding).checked_div(stride)?;
        if len < 2 {
            return None;
        }
        // SAFETY: every node lies within the storage, aligned. Zeroes are a valid run and sum.
        let first = unsafe {
            let first = start.add(padding);
            first.write_bytes(0, len * stride);
            (0..len).for_each(|index| first.add(index * stride).cast().write(Path::<C>::new()));
            first
        };
        Some(Self {
            first,
            len,
            stride,
            groups,
            sums,
            storage: PhantomData,
        })
    }

    pub(super) const fn len(&self) -> usize {
        self.len
    }

    /// # Safety
    /// `index` must be below `len`.
    #[inline(always)]
    unsafe fn at(&self, index: usize) -> &'a Path<'a, C> {
        // SAFETY: the caller's promise, and each node begins with its path.
        unsafe { self.first.add(index * self.stride).cast().as_ref() }
    }

    pub(super) fn get(&self, index: usize) -> Option<&'a Path<'a, C>> {
        // SAFETY: checked here.
        (index < self.len).then(|| unsafe { self.at(index) })
    }

    /// The two nodes that every row has.
    pub(super) fn first_two(&self) -> [&'a Path<'a, C>; 2] {
        // SAFETY: `new` refuses a shorter row.
        unsafe { [self.at(0), self.at(1)] }
    }

    /// The node that stands `share` / 2³² of the way along.
    #[inline(always)]
    pub(super) fn along(&self, share: u32) -> &'a Path<'a, C> {
        let index = (u64::from(share) * u64::from(self.len as u32)) >> 32;
        // SAFETY: a fraction of `len` is below it, or 0, and the row is not empty.
        unsafe { self.at(index as usize) }
    }

    /// Changes one of a path's runs where it lies, since copying it costs more than most changes.
    /// `change` must not look at the path's history.
    #[inline(always)]
    pub(super) fn amend(&self, path: &Path<'a, C>, turn: usize, change: impl FnOnce(&mut Run)) {
        if let Some(run) = self.history(path).0.get(turn) {
            // SAFETY: a cell lends no reference, so this is the only one.
            change(unsafe { &mut *run.as_ptr() });
        }
    }

    /// A node's run under each group, and its sums: none for a path of another row.
    #[inline(always)]
    pub(super) fn history(&self, path: &Path<'a, C>) -> (&'a [Cell<Run>], &'a [Cell<Sum<C>>]) {
        let offset = NonNull::from(path).addr().get();
        let offset = offset.wrapping_sub(self.first.addr().get());
        if offset >= self.len * self.stride {
            return (&[], &[]);
        }
        // SAFETY: a path within the row begins a node, which is laid out as `Node` is. The
        // pointer comes from the row's, so it may reach beyond the path.
        unsafe {
            let runs = self.first.add(offset + size_of::<Path<'a, C>>()).cast();
            let runs: *const Cell<Run> = runs.as_ptr();
            (
                slice::from_raw_parts(runs, self.groups),
                slice::from_raw_parts(runs.add(self.groups).cast(), self.sums),
            )
        }
    }
}
