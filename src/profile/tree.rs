//! The call tree: finding and making paths, and listing those that have run in this frame.
//!
//! Threads that nothing tells apart can meet in here. Every link that is followed in a loop leads to
//! higher numbers only, or to lower ones only, so that none of them can hang.

use core::cell::Cell;
use core::{iter, mem, ptr};

use super::node::{Nodes, RESERVED};
use super::path::{Link, Path, Via};
use super::{Name, RegionId, Ticket};
use crate::driver::Words;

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

/// Why a call is dropped, or ended early.
#[derive(Clone, Copy, Debug)]
pub(super) enum Fault {
    TableFull,
    TooDeep,
    Unread,
    Misnested,
}

/// 2³² over the golden ratio, whose multiples spread evenly.
pub(super) const SPREAD: u32 = 0x9E37_79B9;

/// The paths of a profiler.
///
/// A probe finds a path by its parent and its name's address, in a hash table, so every call costs
/// about the same. A second table goes by the name's text, for a new path or a new address.
#[repr(C)]
pub(super) struct Tree<'a, W> {
    pub(super) nodes: Nodes<'a, W>,
    /// The head of the list of paths that have run in this frame. The root ends it.
    latest_run: Cell<&'a Path<'a, W>>,
    /// The innermost path while calls are dropped. It has no children, so probes miss and take
    /// their slow branch without a test of their own.
    pub(super) sink: &'a Path<'a, W>,
    /// The highest number that a path has.
    pub(super) newest: Cell<usize>,
    max_depth: usize,
    /// Whether the sink is lent to calibration, as one more path.
    pub(super) is_scratch: Cell<bool>,
    /// Why the outermost open dropped call was dropped.
    dropping: Cell<Fault>,
    faults: [Cell<u64>; 4],
}

impl<'a, W: Words> Tree<'a, W> {
    /// A tree that has yet to be [cleared](Self::clear).
    #[inline(always)]
    pub(super) fn new(nodes: Nodes<'a, W>, max_depth: usize) -> Self {
        Self {
            nodes,
            latest_run: Cell::new(nodes.root()),
            sink: nodes.last(),
            newest: Cell::new(0),
            max_depth,
            is_scratch: Cell::new(false),
            dropping: Cell::new(Fault::TableFull),
            faults: Default::default(),
        }
    }

    /// Frees every path's node, and gives the root this id.
    pub(super) fn clear(&self, root: RegionId<'_>) {
        self.nodes.clear_buckets();
        for path in [0, self.nodes.len() - 1].map(|index| self.nodes.clear(index)) {
            path.inspect(|path| path.id.set(root.word));
        }
        self.sink.ticket.set(Ticket::FIRST);
        self.newest.set(0);
        self.list_only_root();
    }

    /// The whole run, which is always open. Its calls are the frames.
    #[inline(always)]
    pub(super) fn root(&self) -> &'a Path<'a, W> {
        self.nodes.root()
    }

    /// How many paths there is room for.
    #[inline(always)]
    pub(super) fn room(&self) -> usize {
        self.nodes.len() - RESERVED
    }

    /// The root, or the path with this number.
    #[inline(always)]
    pub(super) fn get(&self, number: usize) -> Option<&'a Path<'a, W>> {
        (self.nodes.get(number)).filter(|_| number <= self.newest.get())
    }

    /// The root and every path so far.
    pub(super) fn paths(&self) -> impl Iterator<Item = &'a Path<'a, W>> {
        (0..).map_while(|number| self.get(number))
    }

    /// The open paths, from `innermost` out to the root.
    #[inline(always)]
    pub(super) fn open(
        &self,
        innermost: &'a Path<'a, W>,
    ) -> impl Iterator<Item = &'a Path<'a, W>> + Clone + use<'a, W> {
        let first = match innermost.is(self.sink) {
            true => innermost.parent.get().unwrap_or(self.root()),
            false => innermost,
        };
        first.lineage()
    }

    /// Adds a path to those that have run in this frame, unless it is among them.
    #[inline(always)]
    pub(super) fn note_run(&self, path: &'a Path<'a, W>) {
        if !path.has_run() {
            path.next_run.set(Some(self.latest_run.replace(path)));
        }
    }

    /// The paths that have run in this frame, but for the root.
    #[inline(always)]
    pub(super) fn run(&self) -> impl Iterator<Item = &'a Path<'a, W>> + use<'a, W> {
        let mut path = self.latest_run.get();
        (0..self.newest.get()).map_while(move |_| {
            let next = path.next_run.get().filter(|next| !next.is(path))?;
            Some(mem::replace(&mut path, next))
        })
    }

    /// Gives `each` the paths that have run in this frame, with the root last, and starts a new list.
    #[inline(always)]
    pub(super) fn drain_run(&self, mut each: impl FnMut(&'a Path<'a, W>)) {
        let mut path = self.latest_run.get();
        while let Some(next) = path.next_run.take() {
            each(path);
            path = next;
        }
        self.list_only_root();
    }

    #[inline(always)]
    fn list_only_root(&self) {
        self.latest_run.set(self.root());
        self.root().next_run.set(Some(self.root()));
    }

    /// The child of `parent` that has this very string for its name.
    #[inline(always)]
    pub(super) fn find(&self, parent: &Path<'a, W>, name: Name) -> Option<&'a Path<'a, W>> {
        let mut path = self.nodes.first_by_address(by_address(parent, name));
        while !(path.name.get().is(name) && path.is_child_of(parent)) {
            path = path.next_by_address.get()?;
        }
        Some(path)
    }

    /// The child of `parent` with this text for its name, which is made if there is none.
    pub(super) fn find_or_make(
        &self,
        parent: &'a Path<'a, W>,
        name: Name,
        via: Via,
    ) -> Result<&'a Path<'a, W>, Fault> {
        let is_scratch = self.is_scratch.get();
        if parent.is(self.sink) {
            return Err(self.dropping.get());
        }
        let hash = name.hash();
        let by_text = self.nodes.by_text(mix(parent, hash));
        let mut alike = iter::successors(by_text.get(), |path| path.next_by_text.get());
        if let Some(path) = alike.find(|path| path.is_child_of(parent) && path.name.get() == name) {
            return Ok(path);
        }
        if !is_scratch && parent.lineage().count() > self.max_depth {
            return Err(Fault::TooDeep);
        }
        let number = self.newest.get() + 1;
        let has_room = number <= self.room() + usize::from(is_scratch);
        let is_free = has_room && number > parent.id().number() as usize;
        let path = is_free.then(|| self.nodes.clear(number)).flatten();
        let path = path.ok_or(Fault::TableFull)?;
        self.newest.set(number);

        path.id.set(self.root().id.get() | number);
        path.name.set(name);
        path.hash.set(hash);
        path.parent.set(Some(parent));
        path.via.set(name.as_function().map_or(via, |_| Via::Hooks));
        // Far from that of any other path, so that one path's ticket does not pass for another's.
        let ticket = mix(
            path,
            number as u32 ^ (path.id().tree() as u32).wrapping_mul(SPREAD),
        ) as usize
            / Ticket::STEP
            * Ticket::STEP;
        path.ticket.set(ticket + Ticket::FIRST);
        path.first_ticket.set(ticket + Ticket::FIRST);

        let is_older = |other: &&Path<'a, W>| other.id() < path.id();
        path.next_by_text
            .set(by_text.replace(Some(path)).filter(is_older));
        match parent.last_child.replace(Some(path)) {
            Some(elder) if is_older(&elder) => elder.next_sibling.set(Some(path)),
            Some(_) => {}
            None => parent.first_child.set(Some(path)),
        }
        let mut link = self.bucket_of(parent, name);
        while let Some(other) = link
            .get()
            .filter(|other| !other.is(self.root()) && is_older(other))
        {
            link = &other.next_by_address;
            (path.collisions).set(path.collisions.get().saturating_add(1));
        }
        link.set(Some(path));
        Ok(path)
    }

    pub(super) fn bucket_of(&self, parent: &Path<'a, W>, name: Name) -> &'a Link<'a, W> {
        self.nodes.by_address(by_address(parent, name))
    }

    /// Drops a call within `innermost`. For the outermost of such calls, this gives the sink, opened.
    pub(super) fn drop_call(
        &self,
        innermost: &'a Path<'a, W>,
        why: Fault,
    ) -> Option<&'a Path<'a, W>> {
        self.count(why);
        if innermost.is(self.sink) || self.is_scratch.get() {
            return None;
        }
        self.dropping.set(why);
        self.sink.parent.set(Some(innermost));
        // Samples go to the nearest region that has a node.
        self.sink.id.set(innermost.id.get());
        Some(self.sink)
    }

    pub(super) fn count(&self, fault: Fault) {
        let count = &self.faults[fault as usize];
        count.set(count.get().saturating_add(1));
    }

    /// Forgets the drops, but for a dropped call that is still open.
    pub(super) fn forget_drops(&self, innermost: &Path<'a, W>) {
        self.faults.iter().for_each(|count| count.set(0));
        if innermost.is(self.sink) {
            self.count(self.dropping.get());
        }
    }

    #[inline(always)]
    pub(super) fn drops(&self, foreign: u64) -> Drops {
        let count = |fault: Fault| self.faults[fault as usize].get();
        Drops {
            table_full: count(Fault::TableFull),
            too_deep: count(Fault::TooDeep),
            unread: count(Fault::Unread),
            misnested: count(Fault::Misnested),
            foreign,
        }
    }
}

impl Drops {
    /// The calls that were dropped, whose cost stayed with their callers.
    #[inline(always)]
    pub const fn dropped(&self) -> u64 {
        (self.table_full.wrapping_add(self.too_deep)).wrapping_add(self.unread)
    }
}

#[inline(always)]
fn by_address<W>(parent: &Path<'_, W>, name: Name) -> u32 {
    mix(parent, name.address() as u32)
}

#[inline(always)]
fn mix<W>(path: &Path<'_, W>, key: u32) -> u32 {
    (ptr::from_ref(path).addr() as u32 ^ key).wrapping_mul(SPREAD)
}
