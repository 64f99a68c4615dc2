//! The caller's storage. Each node is a call path and its totals, and two hash tables follow them.

#![allow(unsafe_code)]

use core::cell::{Cell, UnsafeCell};
use core::marker::PhantomData;
use core::mem::MaybeUninit;
use core::ptr::NonNull;
use core::{fmt, slice};

use super::path::{Flags, Link, Path};
use crate::Core;
use crate::driver::Words;
use crate::event::Width;

/// The root comes before the paths, and the sink after them.
pub(super) const RESERVED: usize = 2;

/// The buckets that each node adds to the table by address. Few paths then share one.
const BUCKETS_BY_ADDRESS: usize = 3;
/// All the buckets of a node: those, and one in the table by text.
const BUCKETS: usize = BUCKETS_BY_ADDRESS + 1;

/// Storage for one call path, under up to `GROUPS` groups of events.
#[repr(C)]
pub struct Node<'a, C: Core, const GROUPS: usize = 1> {
    body: UnsafeCell<MaybeUninit<Body<'a, C::Words, GROUPS>>>,
    buckets: UnsafeCell<MaybeUninit<[usize; BUCKETS]>>,
}

/// The most that a node holds. Only its size matters.
#[repr(C)]
struct Body<'a, W: Words, const GROUPS: usize>(Path<'a, W>, [Calls; GROUPS], [W::Sums; GROUPS]);

impl<C: Core, const GROUPS: usize> Node<'_, C, GROUPS> {
    /// An unused node, to fill an array with.
    #[allow(clippy::declare_interior_mutable_const)]
    pub const EMPTY: Self = Self {
        body: UnsafeCell::new(MaybeUninit::uninit()),
        buckets: UnsafeCell::new(MaybeUninit::uninit()),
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
        f.debug_struct("Node").finish_non_exhaustive()
    }
}

/// A path's calls in all the frames of one group of events.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Calls {
    pub(super) ended: u64,
    /// The frames that ended while the path was open.
    pub(super) cut: u64,
    pub(super) flags: Flags,
}

/// The steps that one counter took in a path, in all the frames of its group.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(super) struct Total<W: Width> {
    pub(super) sum: u64,
    /// The most in one call.
    pub(super) worst: W::Steps,
}

/// The offset of one total within each node. It is valid only for the nodes that it was laid out
/// for.
pub(super) struct Place<T>(usize, PhantomData<T>);

impl<T> Clone for Place<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Place<T> {}

impl<T> Place<T> {
    /// A place that has yet to be laid out.
    pub(super) const NONE: Self = Self(0, PhantomData);

    /// Allocates a place at offset `end`, and moves `end` past it.
    pub(super) const fn take(end: &mut usize) -> Self {
        let place = Self(*end, PhantomData);
        *end += size_of::<T>();
        place
    }

    /// The place that follows this one, which must be that of a `U`.
    #[inline(always)]
    pub(super) const fn next<U>(self) -> Place<U> {
        Place(self.0 + size_of::<T>(), PhantomData)
    }

    /// Gives this place, and moves on to the next.
    #[inline(always)]
    pub(super) const fn take_next(&mut self) -> Self {
        core::mem::replace(self, self.next())
    }

    /// # Safety
    /// The path must be of nodes that had room for this place when it was taken.
    #[inline(always)]
    pub(super) unsafe fn of<'n, W>(self, path: &'n Path<'_, W>) -> &'n Cell<T> {
        // A reference to a path reaches no further than the path, but all the storage is exposed.
        let address = core::ptr::from_ref(path).addr() + self.0;
        // SAFETY: the caller guarantees that the node has this place. A node begins as zeroes,
        // which are valid totals.
        unsafe { &*core::ptr::with_exposed_provenance(address) }
    }
}

/// A profiler's storage, laid out for some events.
#[derive(Clone, Copy)]
#[repr(C)]
pub(super) struct Nodes<'a, W> {
    by_address: &'a [Link<'a, W>],
    by_text: &'a [Link<'a, W>],
    first: NonNull<u8>,
    /// The bytes from one node to the next.
    stride: usize,
}

impl<'a, W: Words> Nodes<'a, W> {
    /// The bytes before a node's totals.
    pub(super) const HEAD: usize = size_of::<Path<'a, W>>();

    /// The bytes that a node takes with its buckets, if it has this many groups and totals.
    pub(super) const fn bytes_each(groups: usize, totals: usize) -> usize {
        let body = Self::HEAD + groups * size_of::<Calls>() + totals * size_of::<Total<W>>();
        body.next_multiple_of(align_of::<Path<'a, W>>()) + BUCKETS * size_of::<usize>()
    }

    /// Lays out `len` nodes of [so many bytes](Self::bytes_each), from `first` on.
    ///
    /// # Safety
    /// That memory must be aligned for a path, and nothing else may use it for `'a`. `len` must be
    /// at least [`RESERVED`].
    pub(super) unsafe fn new(first: NonNull<u8>, len: usize, bytes_each: usize) -> Self {
        let stride = bytes_each - BUCKETS * size_of::<usize>();
        first.as_ptr().expose_provenance();
        // SAFETY: the caller guarantees that the memory is aligned and ours alone. Zeroes are a
        // path without links, its totals, and empty buckets.
        unsafe {
            first.write_bytes(0, len * bytes_each);
            let buckets = first.add(len * stride).cast().as_ptr();
            Self {
                by_address: slice::from_raw_parts(buckets, len * BUCKETS_BY_ADDRESS),
                by_text: slice::from_raw_parts(buckets.add(len * BUCKETS_BY_ADDRESS), len),
                first,
                stride,
            }
        }
    }

    #[inline(always)]
    pub(super) const fn len(&self) -> usize {
        self.by_text.len()
    }

    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Option<&'a Path<'a, W>> {
        // SAFETY: the node is within the storage, and begins with its path.
        (index < self.len()).then(|| unsafe { self.first.add(index * self.stride).cast().as_ref() })
    }

    #[inline(always)]
    pub(super) fn root(&self) -> &'a Path<'a, W> {
        // SAFETY: there are two nodes at least.
        unsafe { self.first.cast().as_ref() }
    }

    pub(super) fn last(&self) -> &'a Path<'a, W> {
        self.get(self.len() - 1).unwrap_or(self.root())
    }

    /// Zeroes a node, and gives its path.
    pub(super) fn clear(&self, index: usize) -> Option<&'a Path<'a, W>> {
        let path = self.get(index)?;
        // A handler may be reading the id.
        let (id, start) = (size_of_val(&path.id), index * self.stride);
        // SAFETY: it is within the storage, all of which is cells that zeroes are valid for.
        unsafe { (self.first.add(start + id)).write_bytes(0, self.stride - id) };
        Some(path)
    }

    /// Empties the tables. The root stands in each bucket by address, which saves a probe a test.
    pub(super) fn clear_buckets(&self) {
        (self.by_address.iter()).for_each(|bucket| bucket.set(Some(self.root())));
        self.by_text.iter().for_each(|bucket| bucket.set(None));
    }

    /// The bucket for this hash of a name's address.
    #[inline(always)]
    pub(super) fn by_address(&self, hash: u32) -> &'a Link<'a, W> {
        bucket_in(self.by_address, hash)
    }

    /// The first path in that bucket, or the root.
    #[inline(always)]
    pub(super) fn first_by_address(&self, hash: u32) -> &'a Path<'a, W> {
        // SAFETY: a tree fills these buckets before it is used, and never empties one.
        unsafe { self.by_address(hash).get().unwrap_unchecked() }
    }

    /// The bucket for this hash of a name's text.
    pub(super) fn by_text(&self, hash: u32) -> &'a Link<'a, W> {
        bucket_in(self.by_text, hash)
    }
}

/// The bucket for a hash, which is scaled to the table's length so that no division is needed.
#[inline(always)]
fn bucket_in<T>(table: &[T], hash: u32) -> &T {
    let index = (u64::from(hash) * u64::from(table.len() as u32)) >> 32;
    // SAFETY: a fraction of the length is below it, and neither table is empty.
    unsafe { table.get_unchecked(index as usize) }
}
