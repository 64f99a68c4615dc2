//! A path's cost in the usual case, in a fraction of the instructions, for an overlay.

use super::Cost;
use super::cost::{average, below};
use super::node::{Run, Sum};
use super::schedule::Group;
use super::state::{PathOf, State};
use crate::driver::Words;
use crate::event::Width;
use crate::{Core, Count, CounterId, Marks, Pmu};

impl<'a, P: Pmu, const GROUPS: usize> State<'a, P, GROUPS> {
    /// The cost and the calls: `None` unless there is one group, and the path and its children are
    /// not open and have nothing known against them. With `ONLY_LEAF`, it calls nothing, and
    /// where registers are scarce, as with 32-bit words, the counts have no mark.
    #[inline(always)]
    pub(super) fn plain_cost<const ONLY_LEAF: bool>(
        &self,
        path: &'a PathOf<'a, P>,
        position: usize,
    ) -> Option<(Cost, u64)> {
        if ONLY_LEAF && path.first_child.get().is_some() {
            return None;
        }
        let (schedule, caveats) = (&self.rota.schedule, self.rota.pmu.caveats());
        let [group] = schedule.groups() else {
            return None;
        };
        let is_usual = !caveats.affects_any() && self.calibrated_step == 1 && !self.lost_wrappers;
        let is_usual = is_usual && self.rota.disclosure(0).is_none_or(|it| it.is_plain());
        if !is_usual || path.is(self.tree.root) {
            return None;
        }
        let (id, event) = (group.counter(position)?, schedule.events().get(position)?);
        let (run, sum, probes) = self.plain_share::<ONLY_LEAF>(path, group, id)?;
        // A zero is sound if the event moved anywhere in the run.
        if sum.total == 0
            && self
                .tree
                .nodes
                .history(self.tree.root)
                .1
                .get(group.sum(id))?
                .get()
                .total
                == 0
        {
            return None;
        }
        let net = sum.total.saturating_sub(probes);
        let (mut own, mut each) = (net, group.overhead.inside.of(id));
        if path.first_child.get().is_some() || run.cuts != 0 {
            if ONLY_LEAF {
                return None;
            }
            each = average(probes, run.pieces()).try_into().ok()?;
            for child in path.children() {
                let (_, sum, probes) = self.plain_share::<false>(child, group, id)?;
                own = own.saturating_sub(sum.total.saturating_sub(probes));
            }
        }
        let marks = match caveats.least_marks(&event.cast()) {
            marks if !ONLY_LEAF || <P::Core as Core>::Words::IS_WIDE => marks,
            marks if marks.is_empty() => Marks::empty(),
            _ => return None,
        };
        let count = |value, raw| Count::from_parts(value, raw, marks, Count::FULL_COVERAGE);
        let cost = Cost {
            total: count(net, sum.total),
            own: count(own, sum.total),
            worst: count(sum.worst_less(each), sum.worst()),
        };
        Some((cost, run.calls))
    }

    /// A path's run, its sum on one counter, and what probes added to that.
    #[inline(always)]
    fn plain_share<const ONLY_LEAF: bool>(
        &self,
        path: &PathOf<'a, P>,
        group: &Group<P::Core>,
        id: CounterId,
    ) -> Option<(Run, Sum<P::Core>, u64)> {
        let (runs, sums) = self.tree.nodes.history(path);
        let (run, sum) = (runs.first()?, sums.get(group.sum(id))?.get());
        let calls = u32::try_from(run.get().calls).ok()?;
        if path.is_open.get() || !run.get().is_plain() {
            return None;
        }
        let mut probes = u64::from(group.overhead.inside.of(id)) * u64::from(calls);
        if !ONLY_LEAF && run.get().below[0] != 0 {
            probes = probes.saturating_add(below(&group.overhead, &run.get().below, id));
        }
        Some((run.get(), sum, probes))
    }
}
