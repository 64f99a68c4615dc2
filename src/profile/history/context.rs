//! What a frame's rows refer to.

use crate::Core;
use crate::profile::RegionId;
use crate::profile::access::Access;
use crate::profile::columns::{Column, Columns};
use crate::profile::node::Nodes;
use crate::profile::path::Path;
use crate::profile::schedule::Events;
use crate::profile::trace::Trace;

pub(super) type PathOn<'a, C> = Path<'a, <C as Core>::Words>;

/// The paths, events and columns that a frame's rows refer to. They can be read while the profiler
/// runs.
pub(super) struct FrameContext<'h, 'a, C: Core> {
    pub(super) nodes: Nodes<'a, C::Words>,
    pub(super) root: RegionId<'static>,
    /// The highest number of a path when the last frame ended.
    pub(super) newest: usize,
    pub(super) columns: &'h [Columns<C::Words>],
    pub(super) access: &'h Access,
    pub(super) trace: &'h Trace<'a, C>,
    pub(super) events: Events<C>,
}

impl<'a, C: Core> FrameContext<'_, 'a, C> {
    /// Whether the profiler still has the paths that the frames refer to.
    #[inline(always)]
    pub(super) fn is_current(&self) -> bool {
        self.access.root().tree() == self.root.tree()
    }

    /// Whether a column's event has moved in any frame so far.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(super) fn has_moved(&self, column: &Column<C::Words>) -> bool {
        // SAFETY: while the paths are the same, so are the places in their nodes.
        self.is_current()
            && unsafe { column.total.get().of(self.nodes.root()) }
                .get()
                .sum
                != 0
    }

    #[inline(always)]
    pub(super) fn path(&self, number: u32) -> Option<&'a PathOn<'a, C>> {
        (self.nodes.get(number as usize)).filter(|_| number as usize <= self.newest)
    }
}
