//! What a profiler has counted.

use core::fmt;

use super::profiler::Hold;
use super::state::{PathOf, State};
use super::{Cost, Drops, Name, ProbeCost, Profiler, RegionId};
use crate::{Event, Pmu};

/// What a profiler has counted so far. It prints as a table for each event.
///
/// The profiler is paused until this is dropped.
pub struct Profile<'p, 'a, P: Pmu, const GROUPS: usize = 1> {
    /// `None` if the profiler is switched off.
    hold: Option<Hold<'p, 'a, P, GROUPS>>,
    profiler: Option<&'p Profiler<'a, P, GROUPS>>,
}

impl<'p, 'a, P: Pmu, const GROUPS: usize> Profile<'p, 'a, P, GROUPS> {
    #[inline(always)]
    pub(super) fn new(
        resting: Option<(&'p Profiler<'a, P, GROUPS>, Hold<'p, 'a, P, GROUPS>)>,
    ) -> Self {
        let (profiler, hold) = resting.unzip();
        Self { hold, profiler }
    }

    /// The events, in the order given.
    pub fn events(&self) -> &[Event<P::Core>] {
        self.root().map_or(&[], |root| root.events())
    }

    /// The whole run, whose calls are the frames: `None` if the profiler is switched off.
    #[inline(always)]
    pub fn root(&self) -> Option<CallPath<'_, 'a, P, GROUPS>> {
        self.hold.as_deref().map(|state| CallPath {
            state,
            node: state.tree.root,
        })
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
        names.iter().try_fold(self.root()?, |path, name| {
            path.children()
                .find(|child| child.name().as_bytes() == name.as_bytes())
        })
    }

    /// The number of its thread, if it comes from [`Threads`](super::Threads).
    pub fn thread(&self) -> Option<u32> {
        self.hold.as_deref()?.thread
    }

    /// How many frames have ended.
    pub fn frames(&self) -> u64 {
        self.root().map_or(0, |root| root.calls())
    }

    /// The calls that were dropped, or that ended out of order.
    pub fn drops(&self) -> Drops {
        self.hold
            .as_deref()
            .map(|state| state.tree.drops)
            .unwrap_or_default()
    }

    /// What has been taken out for each call: `None` for an event without a counter.
    pub fn probe_cost(&self, event: Event<P::Core>) -> Option<ProbeCost> {
        self.hold.as_deref()?.probe_cost(event)
    }
}

impl<P: Pmu, const GROUPS: usize> Drop for Profile<'_, '_, P, GROUPS> {
    #[inline]
    fn drop(&mut self) {
        if let Some((profiler, hold)) = self.profiler.zip(self.hold.take()) {
            // A failure marks the counts of this frame.
            let _ = profiler.wake(hold);
        }
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for Profile<'_, '_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// One node of a [`Profile`]: a region, as reached through the regions around it.
pub struct CallPath<'r, 'a, P: Pmu, const GROUPS: usize = 1> {
    state: &'r State<'a, P, GROUPS>,
    node: &'a PathOf<'a, P>,
}

impl<'r, 'a, P: Pmu, const GROUPS: usize> CallPath<'r, 'a, P, GROUPS> {
    pub(super) const fn new(state: &'r State<'a, P, GROUPS>, node: &'a PathOf<'a, P>) -> Self {
        Self { state, node }
    }

    /// Its number in samples and logs.
    pub fn id(&self) -> RegionId {
        self.node.id.get()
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
    pub fn calls(&self) -> u64 {
        let is_root = self.node.is(self.state.tree.root);
        let (runs, _) = self.state.tree.nodes.history(self.node);
        let calls = runs.iter().map(|run| {
            if is_root {
                run.get().cuts
            } else {
                run.get().calls
            }
        });
        calls.fold(0, u64::wrapping_add)
    }

    /// Its counts of `event`: marked not scheduled if that was never counted while it ran.
    pub fn cost(&self, event: Event<P::Core>) -> Cost {
        self.state.cost(self.node, event)
    }

    /// The same for the event at this position of [`events`](Self::events), which is quicker.
    pub fn cost_at(&self, position: usize) -> Option<Cost> {
        let event = *self.events().get(position)?;
        match self.state.plain_cost::<false>(self.node, position) {
            Some((cost, _)) => Some(cost),
            None => Some(self.state.cost_at(self.node, event, position)),
        }
    }

    /// The profiler's events, in the order given.
    pub fn events(&self) -> &'r [Event<P::Core>] {
        self.state.rota.schedule.events()
    }

    /// The calls that the whole profile dropped, or ended out of order.
    pub fn drops(&self) -> Drops {
        self.state.tree.drops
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
