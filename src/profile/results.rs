//! What a profiler has counted.

use core::fmt;

use super::hold::Hold;
use super::profiler::PathOf;
use super::{Cost, Drops, Name, ProbeCost, RegionId};
use crate::{Event, Pmu};

/// What a profiler has counted so far. It prints as a table for each event.
///
/// The profiler is paused until this is dropped.
pub struct Profile<'p, 'a, P: Pmu, const GROUPS: usize = 1> {
    /// `None` if the profiler is switched off.
    hold: Option<Hold<'p, 'a, P, GROUPS>>,
}

impl<'p, 'a, P: Pmu, const GROUPS: usize> Profile<'p, 'a, P, GROUPS> {
    #[inline(always)]
    pub(super) const fn new(hold: Option<Hold<'p, 'a, P, GROUPS>>) -> Self {
        Self { hold }
    }

    /// The events, in the order given.
    pub fn events(&self) -> &[Event<P::Core>] {
        self.root().map_or(&[], |root| root.events())
    }

    /// The whole run, whose calls are the frames: `None` if the profiler is switched off.
    #[inline(always)]
    pub fn root(&self) -> Option<CallPath<'_, 'a, P, GROUPS>> {
        (self.hold.as_ref()).map(|hold| CallPath::new(hold, hold.tree().root()))
    }

    /// The root and then every region, depth first, with siblings in the order of their first
    /// calls.
    pub fn paths(&self) -> impl Iterator<Item = CallPath<'_, 'a, P, GROUPS>> {
        let root = self.root();
        root.into_iter()
            .flat_map(|root| root.node.subtree().map(move |node| root.at(node)))
    }

    /// The region that these names lead to, outermost first.
    pub fn find(&self, names: &[&str]) -> Option<CallPath<'_, 'a, P, GROUPS>> {
        let root = self.root()?;
        root.node.find(names).map(|node| root.at(node))
    }

    /// The number of its thread, if its profiler is one of several.
    pub fn thread(&self) -> Option<u32> {
        self.hold.as_ref()?.profiler.thread()
    }

    /// How many frames have ended.
    pub fn frames(&self) -> u64 {
        self.root().map_or(0, |root| root.calls())
    }

    /// The calls that were dropped, or that ended out of order.
    pub fn drops(&self) -> Drops {
        self.root().map(|root| root.drops()).unwrap_or_default()
    }

    /// The probes' cost, which has been subtracted for each call: `None` for an event without a
    /// counter.
    ///
    /// Each route to the probes has its own cost. This is that of the first region's route.
    pub fn probe_cost(&self, event: Event<P::Core>) -> Option<ProbeCost> {
        let (hold, position) = (self.hold.as_ref()?, event.position_in(self.events())?);
        let via =
            (hold.tree().get(1)).map_or(hold.profiler.latest_via.get(), |path| path.via.get());
        let (_, column) = hold
            .all_columns()
            .iter()
            .find_map(|columns| columns.of(position))?;
        Some(column.probes[via as usize].get())
    }

    /// Runs `logging`, and leaves out the samples that the profiler's thread draws meanwhile.
    pub(crate) fn without_samples<R>(&self, logging: impl FnOnce() -> R) -> Option<R> {
        Some(self.hold.as_ref()?.profiler.access.without_samples(logging))
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for Profile<'_, '_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// One node of a [`Profile`]: a region, as reached through the regions around it.
pub struct CallPath<'r, 'a, P: Pmu, const GROUPS: usize = 1> {
    hold: &'r Hold<'r, 'a, P, GROUPS>,
    node: &'a PathOf<'a, P>,
}

impl<'r, 'a, P: Pmu, const GROUPS: usize> CallPath<'r, 'a, P, GROUPS> {
    pub(super) const fn new(hold: &'r Hold<'r, 'a, P, GROUPS>, node: &'a PathOf<'a, P>) -> Self {
        Self { hold, node }
    }

    /// The path's id, by which samples and logs refer to it.
    pub fn id(&self) -> RegionId<'static> {
        self.node.id()
    }

    /// The region's name: empty for the root.
    pub fn name(&self) -> Name {
        self.node.name.get()
    }

    /// The path that encloses it: `None` for the root.
    pub fn parent(&self) -> Option<Self> {
        self.node.parent.get().map(|node| self.at(node))
    }

    /// The regions directly within it.
    pub fn children(&self) -> impl Iterator<Item = Self> + use<'r, 'a, P, GROUPS> {
        let path = *self;
        self.node.children().map(move |node| path.at(node))
    }

    /// How many regions are open when it is: 0 for the root.
    pub fn depth(&self) -> usize {
        self.node.lineage().skip(1).count()
    }

    /// How many calls have ended; for the root, how many frames.
    #[inline]
    pub fn calls(&self) -> u64 {
        self.hold.calls_of(self.node)
    }

    /// Its counts of `event`: marked not scheduled if that was never counted while it ran.
    #[inline(never)]
    pub fn cost(&self, event: Event<P::Core>) -> Cost {
        let position = event.position_in(self.events());
        (position.and_then(|position| self.hold.cost_apart(self.node, position)))
            .unwrap_or(Cost::absent(event))
    }

    /// The path's counts of the event at this position of [`events`](Self::events), if there is
    /// one. This is quicker than [`cost`](Self::cost).
    #[inline(always)]
    pub fn cost_at(&self, position: usize) -> Option<Cost> {
        // A closure here might not be inlined, and the whole result would then be copied.
        match self.hold.cost(self.node, position) {
            None => Some(Cost::absent(*self.events().get(position)?)),
            cost => cost,
        }
    }

    /// The profiler's events, in the order given.
    pub fn events(&self) -> &'r [Event<P::Core>] {
        self.hold.schedule.events.as_slice()
    }

    /// The calls that the whole profile dropped, or ended out of order.
    pub fn drops(&self) -> Drops {
        self.hold.tree().drops(self.hold.profiler.access.others().0)
    }

    fn at(&self, node: &'a PathOf<'a, P>) -> Self {
        Self { node, ..*self }
    }
}

impl<P: Pmu, const GROUPS: usize> Clone for CallPath<'_, '_, P, GROUPS> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pmu, const GROUPS: usize> Copy for CallPath<'_, '_, P, GROUPS> {}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for CallPath<'_, '_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallPath")
            .field("id", &self.id())
            .field("name", &self.name())
            .field("calls", &self.calls())
            .finish_non_exhaustive()
    }
}
