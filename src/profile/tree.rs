//! The call tree's shape: new paths, dropped calls and calls that end out of order.

use core::cell::Cell;

use super::{Name, Node, RegionId};
use crate::{Core, Error};

/// The calls that a profile lacks, or has wrong. What a dropped call cost stays in its parent.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Drops {
    /// Calls dropped for want of a node, and the calls within them.
    pub table_full: u64,
    /// Calls dropped at the depth limit, and the calls within them.
    pub too_deep: u64,
    /// Calls dropped because a system call failed to read the counters.
    pub unread: u64,
    /// Calls that an enclosing region ended, since their own guard was leaked or outlived it.
    pub misnested: u64,
}

/// Why a call is dropped.
#[derive(Clone, Copy, Debug)]
pub(super) enum Refusal {
    TableFull,
    TooDeep,
    Unread,
}

/// The nodes of a profiler, and who has which.
pub(super) struct Tree<'a, C: Core, const GROUPS: usize> {
    /// The whole run, which is always open.
    pub(super) root: &'a Node<'a, C, GROUPS>,
    /// The innermost node while calls are dropped. It has no children, so probes miss and take
    /// their slow paths without a test of their own.
    pub(super) sink: &'a Node<'a, C, GROUPS>,
    table: &'a [Node<'a, C, GROUPS>],
    used: usize,
    max_depth: usize,
    /// How many dropped calls are open, and why the outermost was dropped.
    sunk: (u32, Refusal),
    pub(super) drops: Drops,
}

impl<'a, C: Core, const GROUPS: usize> Tree<'a, C, GROUPS> {
    /// A tree of nodes that are all empty.
    pub(super) fn new(
        [root, sink]: &'a [Node<'a, C, GROUPS>; 2],
        table: &'a [Node<'a, C, GROUPS>],
        max_depth: usize,
    ) -> Self {
        Self {
            root,
            sink,
            table,
            used: 0,
            max_depth,
            sunk: (0, Refusal::TableFull),
            drops: Drops::default(),
        }
    }

    /// The root and every path so far.
    pub(super) fn nodes(&self) -> impl Iterator<Item = &'a Node<'a, C, GROUPS>> {
        [self.root]
            .into_iter()
            .chain(self.table.iter().take(self.used))
    }

    /// The node that the very first path will get.
    pub(super) fn first_unused(&self) -> Result<&'a Node<'a, C, GROUPS>, Error> {
        match (self.used, self.table.first()) {
            (0, Some(node)) => Ok(node),
            (0, None) => Err(Error::StorageTooSmall(3)),
            _ => Err(Error::OutOfOrder),
        }
    }

    /// Frees every path's node.
    pub(super) fn forget_paths(&mut self) {
        for node in self.nodes() {
            node.zero();
            node.first_child.set(None);
            node.next_sibling.set(None);
        }
        self.used = 0;
    }

    /// The open paths, from `innermost` out to the root.
    pub(super) fn open(
        &self,
        innermost: &'a Node<'a, C, GROUPS>,
    ) -> impl Iterator<Item = &'a Node<'a, C, GROUPS>> + Clone + use<'a, C, GROUPS> {
        innermost.lineage().skip(innermost.is(self.sink).into())
    }

    /// The child of `parent` with this name, which is made if there is none.
    pub(super) fn child(
        &mut self,
        parent: &'a Node<'a, C, GROUPS>,
        name: Name,
    ) -> Result<&'a Node<'a, C, GROUPS>, Refusal> {
        if parent.is(self.sink) {
            return Err(self.sunk.1);
        }
        let mut link: &Cell<Option<&Node<'a, C, GROUPS>>> = &parent.first_child;
        while let Some(child) = link.get() {
            if child.name.get() == name {
                return Ok(child);
            }
            link = &child.next_sibling;
        }
        if parent.lineage().count() > self.max_depth {
            return Err(Refusal::TooDeep);
        }
        let child: &Node<'a, C, GROUPS> = self.table.get(self.used).ok_or(Refusal::TableFull)?;
        self.used += 1;
        child.id.set(RegionId(self.used as u32));
        child.name.set(name);
        child.parent.set(Some(parent));
        link.set(Some(child));
        Ok(child)
    }

    /// Opens a dropped call within `innermost`, and returns the new innermost node.
    pub(super) fn drop_call(
        &mut self,
        innermost: &'a Node<'a, C, GROUPS>,
        why: Refusal,
    ) -> &'a Node<'a, C, GROUPS> {
        if !innermost.is(self.sink) {
            self.sink.parent.set(Some(innermost));
            // Samples go to the nearest region that has a node.
            self.sink.id.set(innermost.id.get());
            self.sunk = (0, why);
        }
        self.sunk.0 = self.sunk.0.saturating_add(1);
        self.count(why);
        self.sink
    }

    /// Ends a dropped call, and returns the new innermost node.
    pub(super) fn end_dropped_call(&mut self) -> &'a Node<'a, C, GROUPS> {
        self.sunk.0 = self.sunk.0.saturating_sub(1);
        match self.sink.parent.get() {
            Some(parent) if self.sunk.0 == 0 => parent,
            _ => self.sink,
        }
    }

    pub(super) fn count(&mut self, why: Refusal) {
        let tally: &mut u64 = match why {
            Refusal::TableFull => &mut self.drops.table_full,
            Refusal::TooDeep => &mut self.drops.too_deep,
            Refusal::Unread => &mut self.drops.unread,
        };
        *tally = tally.saturating_add(1);
    }
}
