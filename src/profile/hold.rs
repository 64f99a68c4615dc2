//! Exclusive access to a profiler, for all but its probes.

#![allow(unsafe_code)]

use core::cell::Cell;
use core::mem;
use core::ops::{Deref, DerefMut};

use super::Profiler;
use super::access::Phase;
use super::columns::{Column, Columns};
use super::counting::Counting;
use super::node::{Calls, Total};
use super::profiler::PathOf;
use super::tree::Tree;
use crate::Pmu;
use crate::driver::WordsOf;

/// Exclusive access to a profiler. Dropping it ends any pause.
pub(super) struct Hold<'p, 'a, P: Pmu, const GROUPS: usize> {
    pub(super) profiler: &'p Profiler<'a, P, GROUPS>,
    /// What the profiler is opened with afterwards.
    pub(super) key: usize,
}

impl<'p, 'a, P: Pmu, const GROUPS: usize> Hold<'p, 'a, P, GROUPS> {
    #[inline(always)]
    pub(super) fn tree(&self) -> &'p Tree<'a, WordsOf<P>> {
        // SAFETY: a profiler that is held has started, and no caller keeps this beyond the hold.
        unsafe { self.profiler.tree() }
    }

    #[inline(always)]
    pub(super) fn innermost(&self) -> &'a PathOf<'a, P> {
        // SAFETY: a profiler that is held has started.
        unsafe { self.profiler.innermost() }
    }

    #[inline(always)]
    pub(super) fn all_columns(&self) -> &'p [Columns<WordsOf<P>>] {
        let all = &self.profiler.columns;
        all.get(..self.schedule.groups().len()).unwrap_or(all)
    }

    /// The columns of the group whose turn it is.
    #[inline(always)]
    pub(super) fn columns(&self) -> Option<&'p Columns<WordsOf<P>>> {
        self.profiler.columns.get(self.turn)
    }

    /// A path's calls under one group. Both must be this profiler's.
    #[inline(always)]
    pub(super) fn calls<'n>(
        &self,
        columns: &Columns<WordsOf<P>>,
        path: &'n PathOf<'a, P>,
    ) -> &'n Cell<Calls> {
        // SAFETY: the nodes were laid out for these columns.
        unsafe { columns.calls.get().of(path) }
    }

    /// A path's total in one column. Both must be this profiler's.
    #[inline(always)]
    pub(super) fn total<'n>(
        &self,
        column: &Column<WordsOf<P>>,
        path: &'n PathOf<'a, P>,
    ) -> &'n Cell<Total<WordsOf<P>>> {
        // SAFETY: the nodes were laid out for this column.
        unsafe { column.total.get().of(path) }
    }

    /// [Stops](Self::stop), and gives up any place in a roster.
    pub(super) fn finish(self) {
        self.profiler.access.leave_roster();
        self.stop();
    }

    /// Leaves the profiler idle, and only then drops the monitor, whose `Drop` may panic.
    pub(super) fn stop(self) {
        let Self { profiler, .. } = self;
        mem::forget(self);
        // SAFETY: a held profiler has a monitor, and an idle one does not use or drop it again.
        let pmu = unsafe {
            (&raw const (*profiler.counting.get().cast::<Counting<P, GROUPS>>()).pmu).read()
        };
        profiler.access.innermost.set(0);
        profiler.access.is_away.set(0);
        profiler.access.set_phase(Phase::Idle);
        drop(pmu);
    }
}

impl<P: Pmu, const GROUPS: usize> Deref for Hold<'_, '_, P, GROUPS> {
    type Target = Counting<P, GROUPS>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: a hold has shut the profiler.
        unsafe { self.profiler.counting() }
    }
}

impl<P: Pmu, const GROUPS: usize> DerefMut for Hold<'_, '_, P, GROUPS> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: a hold has shut the profiler, so this is the only reference.
        unsafe { (*self.profiler.counting.get()).assume_init_mut() }
    }
}

impl<P: Pmu, const GROUPS: usize> Drop for Hold<'_, '_, P, GROUPS> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.profiler.access.is_in(Phase::Paused) {
            // A failure marks the counts of this frame.
            let _ = self.resume();
        }
        self.profiler.access.open(self.key);
    }
}
