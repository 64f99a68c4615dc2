//! The call tree's shape: finding and making paths, and dropping the calls that get none.

use core::iter;
use core::ptr::NonNull;

use super::node::Nodes;
use super::path::{FIRST_TICKET, Link, NOT_QUICK, Path, Place};
use super::{Name, RegionId};
use crate::Core;

/// How many calls a profile left out, or had to end early. What a dropped call cost stays in its
/// parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Drops {
    /// Calls dropped because no node was free, and the calls within them.
    pub table_full: u64,
    /// Calls dropped at the depth limit, and the calls within them.
    pub too_deep: u64,
    /// Calls dropped because a system call failed to read the counters.
    pub unread: u64,
    /// Calls that an enclosing region ended, since their own guard was leaked or outlived it.
    pub misnested: u64,
    /// Calls left out because a thread or a handler with no profiler opened them. All the profiles of
    /// one [`Threads`](super::Threads) share this figure, and a reset keeps it.
    pub foreign: u64,
}

/// Why a call is dropped.
#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal {
    TableFull,
    TooDeep,
    Unread,
}

/// 2³² over the golden ratio, whose multiples spread evenly.
pub(super) const SPREAD: u32 = 0x9E37_79B9;

/// The root and the sink come before the first path.
pub(super) const RESERVED: usize = 2;

/// The paths of a profiler.
///
/// A probe tries its parent's first child, and then an index: a hash table whose buckets and
/// lists are threaded through the nodes, so that finding a path does not grow with its siblings.
/// That index goes by a name's address. A second goes by its text, for a new path or address.
pub(super) struct Tree<'a, C: Core> {
    pub(super) nodes: Nodes<'a, C>,
    /// The whole run, which is always open.
    pub(super) root: &'a Path<'a, C>,
    /// The innermost path while calls are dropped. It has no children, so probes miss and take
    /// their slow paths without a test of their own.
    pub(super) sink: &'a Path<'a, C>,
    used: usize,
    max_depth: usize,
    /// Why the outermost open dropped call was dropped.
    dropping: Option<Refusal>,
    /// Whether the sink and the first two paths are lent to calibration.
    is_scratch: bool,
    /// Whether every group keeps to the few counters that the quick probes read.
    pub(super) is_quick: bool,
    pub(super) drops: Drops,
}

/// What calibration displaces.
pub(super) struct Displaced<'a, C: Core> {
    places: [Option<Place<'a, C>>; RESERVED + 2],
    used: usize,
    dropping: Option<Refusal>,
}

impl<'a, C: Core> Tree<'a, C> {
    /// A tree with no path yet.
    pub(super) fn new(nodes: Nodes<'a, C>, max_depth: usize) -> Self {
        let [root, sink] = nodes.first_two();
        root.renew(Name::EMPTY, None, 0);
        sink.renew(Name::EMPTY, None, first_ticket(0));
        Self {
            nodes,
            root,
            sink,
            used: 0,
            max_depth,
            dropping: None,
            is_scratch: false,
            is_quick: false,
            drops: Drops::default(),
        }
    }

    /// How many paths there is room for.
    pub(super) fn room(&self) -> usize {
        self.nodes.len() - RESERVED
    }

    /// The highest number that a path has.
    pub(super) const fn newest(&self) -> RegionId {
        RegionId(self.used as u32)
    }

    /// The root, or the path with this number.
    #[inline(always)]
    pub(super) fn get(&self, id: RegionId) -> Option<&'a Path<'a, C>> {
        match id.0 as usize {
            0 => Some(self.root),
            number if number <= self.used => self.nodes.get(number - 1 + RESERVED),
            _ => None,
        }
    }

    /// The root and every path so far.
    pub(super) fn paths(&self) -> impl Iterator<Item = &'a Path<'a, C>> {
        (0..).map_while(|number| self.get(RegionId(number)))
    }

    /// The open paths, from `innermost` out to the root.
    pub(super) fn open(
        &self,
        innermost: &'a Path<'a, C>,
    ) -> impl Iterator<Item = &'a Path<'a, C>> + Clone + use<'a, C> {
        innermost.lineage().skip(self.dropping.is_some().into())
    }

    /// The node that holds the bucket for a child of `parent`.
    #[inline(always)]
    fn holder(&self, parent: &Path<'a, C>, key: u32) -> &'a Path<'a, C> {
        let key = NonNull::from(parent).addr().get() as u32 ^ key;
        self.nodes.along(key.wrapping_mul(SPREAD))
    }

    #[inline(always)]
    fn bucket(&self, parent: &Path<'a, C>, name: Name) -> &'a Link<'a, C> {
        &self.holder(parent, name.address() as u32).bucket
    }

    /// The paths that may be the child of `parent` with this text for its name.
    fn candidates(
        &self,
        parent: &Path<'a, C>,
        name: Name,
    ) -> impl Iterator<Item = &'a Path<'a, C>> + use<'a, C> {
        let first = self.holder(parent, name.hash()).text_bucket.get();
        iter::successors(first, |path| path.next_in_text_bucket.get())
    }

    /// Marks each path whose name has other text than it had, as when a buffer was used again.
    pub(super) fn mark_renamed(&self) {
        for path in self.paths() {
            let (name, parent) = (path.name.get(), path.parent.get());
            let parent = parent.filter(|_| name.as_c().is_some());
            if parent.is_some_and(|parent| !self.candidates(parent, name).any(|it| it.is(path))) {
                path.is_inexact.set(true);
            }
        }
    }

    /// The younger child of `parent` that has this very string for its name.
    #[inline(always)]
    pub(super) fn find_younger<const FROM_C: bool>(
        &self,
        parent: &'a Path<'a, C>,
        name: Name,
    ) -> Option<&'a Path<'a, C>> {
        let mut candidate = self.bucket(parent, name).get()?;
        while !(candidate.name.get().is::<FROM_C>(name) && candidate.is_child_of(parent)) {
            candidate = candidate.next_in_bucket.get()?;
        }
        Some(candidate)
    }

    /// The child of `parent` with this text for its name, which is made if there is none.
    pub(super) fn child(
        &mut self,
        parent: &'a Path<'a, C>,
        name: Name,
    ) -> Result<&'a Path<'a, C>, Refusal> {
        if let Some(why) = self.dropping {
            return Err(why);
        }
        let is_it = |it: &&Path<'a, C>| it.is_child_of(parent) && it.name.get() == name;
        if let Some(child) = self.candidates(parent, name).find(is_it) {
            return Ok(child);
        }
        if self.is_scratch && self.used == 2 {
            return Err(Refusal::TableFull);
        }
        if !self.is_scratch && parent.lineage().count() > self.max_depth {
            return Err(Refusal::TooDeep);
        }
        let child = (self.nodes.get(self.used + RESERVED)).ok_or(Refusal::TableFull)?;
        self.used += 1;
        child.id.set(RegionId(self.used as u32));
        child.renew(name, Some(parent), first_ticket(self.used as u32));
        let elder = parent.last_child.get();
        (elder.map_or(&parent.first_child, |it| &it.next_sibling)).set(Some(child));
        self.index(child);
        Ok(child)
    }

    /// Lets the probes find a path: from its parent if it is a first child, else from its bucket.
    fn index(&self, path: &'a Path<'a, C>) {
        let (mut collisions, parent) = (0u8, path.parent.get());
        if let Some(parent) = parent {
            let bucket = &self.holder(parent, path.name.get().hash()).text_bucket;
            path.next_in_text_bucket.set(bucket.replace(Some(path)));
            parent.last_child.set(Some(path));
        }
        if let Some(parent) = parent.filter(|_| self.is_quick) {
            parent.quick_child.set(parent.first_child.get());
        }
        if let Some(parent) = parent.filter(|_| path.is_younger()) {
            let mut link = self.bucket(parent, path.name.get());
            while let Some(other) = link.get() {
                (link, collisions) = (&other.next_in_bucket, collisions.saturating_add(1));
            }
            link.set(Some(path));
        }
        path.next_in_bucket.set(None);
        path.collisions.set(collisions);
    }

    /// Puts the root before the first path of a bucket, for calibration to time a collision.
    pub(super) fn collide(&self, parent: &Path<'a, C>, name: Name) {
        let displaced = self.bucket(parent, name).replace(Some(self.root));
        self.root.next_in_bucket.set(displaced);
    }

    fn reindex(&self) {
        let all = (0..).map_while(|index| self.nodes.get(index));
        for path in all {
            path.bucket.set(None);
            path.text_bucket.set(None);
        }
        self.paths().for_each(|path| self.index(path));
    }

    /// Frees every path's node.
    pub(super) fn forget_paths(&mut self) {
        self.root.renew(Name::EMPTY, None, 0);
        self.used = 0;
        self.reindex();
    }

    /// Sets the tree aside, and leaves only the sink, as a child of the root with this name.
    pub(super) fn set_aside(&mut self, name: Name) -> Displaced<'a, C> {
        let displaced = Displaced {
            places: core::array::from_fn(|index| self.nodes.get(index).map(Path::place)),
            used: self.used,
            dropping: self.dropping.take(),
        };
        self.is_scratch = true;
        self.start_afresh(name);
        displaced
    }

    /// Frees the paths that calibration made.
    pub(super) fn start_afresh(&mut self, name: Name) {
        self.forget_paths();
        self.sink.renew(name, Some(self.root), first_ticket(0));
        self.root.first_child.set(Some(self.sink));
        self.index(self.sink);
    }

    /// Undoes `set_aside`.
    pub(super) fn put_back(&mut self, displaced: &Displaced<'a, C>) {
        let nodes = (0..).map_while(|index| self.nodes.get(index));
        for (place, path) in iter::zip(displaced.places.iter().flatten(), nodes) {
            path.move_to(*place);
        }
        (self.used, self.dropping) = (displaced.used, displaced.dropping);
        self.is_scratch = false;
        self.reindex();
    }

    /// Drops a call within `innermost`. For the outermost of such calls the sink opens, and this
    /// returns the ticket that ends it.
    pub(super) fn drop_call(&mut self, innermost: &'a Path<'a, C>, why: Refusal) -> Option<u32> {
        self.count(why);
        if self.dropping.is_some() || self.is_scratch {
            return None;
        }
        self.dropping = Some(why);
        self.sink.parent.set(Some(innermost));
        // Samples go to the nearest region that has a node.
        self.sink.id.set(innermost.id.get());
        Some(self.sink.ticket.get() | NOT_QUICK)
    }

    #[inline(always)]
    pub(super) fn is_dropping(&self) -> bool {
        self.dropping.is_some()
    }

    /// Ends the dropped calls, if any are open.
    pub(super) fn stop_dropping(&mut self) {
        self.dropping = None;
        self.sink.count_call(self.sink.ticket.get());
    }

    /// Forgets the drops, but for a dropped call that is still open.
    pub(super) fn forget_drops(&mut self) {
        self.drops = Drops::default();
        if let Some(why) = self.dropping {
            self.count(why);
        }
    }

    pub(super) fn count(&mut self, why: Refusal) {
        let tally = match why {
            Refusal::TableFull => &mut self.drops.table_full,
            Refusal::TooDeep => &mut self.drops.too_deep,
            Refusal::Unread => &mut self.drops.unread,
        };
        *tally = tally.saturating_add(1);
    }
}

/// A path's first ticket. It is far from that of any other path, so that one path's ticket does not
/// pass for another's.
const fn first_ticket(number: u32) -> u32 {
    (number.wrapping_add(1).wrapping_mul(SPREAD) >> 2 | 1) * FIRST_TICKET
}
