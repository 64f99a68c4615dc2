//! From a node's raw sums to figures: probes out, rotation scaled, self cost derived.

use super::node::History;
use super::state::{NodeOf, State};
use crate::driver::{Caveats, Words};
use crate::{Count, CounterId, Event, Marks, Pmu, Preset, Tally};

/// What one call path took of one event, without the probes. The three share their marks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Cost {
    /// All its calls, with the regions within them.
    pub total: Count,
    /// Its self cost: the total less its children's.
    pub own: Count,
    /// The most in one call, with the regions within it, less the probes of an average call.
    pub worst: Count,
}

/// What the probes of one call add to an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ProbeCost {
    /// The part that the region itself counts.
    pub inside: u64,
    /// All of it, as an enclosing region counts it, for a first child.
    pub whole: u64,
    /// What each older sibling adds to `whole`.
    pub sibling: u64,
}

fn sum(terms: impl Iterator<Item = u64>) -> u64 {
    terms.fold(0, u64::saturating_add)
}

impl<'a, P: Pmu, const GROUPS: usize> State<'a, P, GROUPS> {
    pub(super) fn cost(&self, node: &'a NodeOf<'a, P, GROUPS>, event: Event<P::Core>) -> Cost {
        let total: Count = self.total(node, event);
        let children = node
            .children()
            .filter_map(|child| self.total(child, event).value());
        let worst = self.bank.schedule.seats(event).map(|(group, id)| {
            let probes: u64 = self
                .probes(node, group, id)
                .checked_div(node.history(group).spans())
                .unwrap_or(0);
            let raw: u64 = node.worst(group).of(id).into();
            (
                self.events_in(raw.saturating_sub(probes), id),
                self.events_in(raw, id),
            )
        });
        let (worst, raw): (u64, u64) = worst.max().unwrap_or_default();
        Cost {
            total,
            own: total.less(sum(children)),
            worst: Count::from_parts(worst, raw, total.marks(), total.coverage()),
        }
    }

    /// In the first group that counts the event.
    pub(super) fn probe_cost(&self, event: Event<P::Core>) -> Option<ProbeCost> {
        let (group, id): (usize, CounterId) = self.bank.schedule.seats(event).next()?;
        let steps: ProbeCost = self.trials.get(group)?.cost(id);
        Some(ProbeCost {
            inside: self.events_in(steps.inside, id),
            whole: self.events_in(steps.whole, id),
            sibling: self.events_in(steps.sibling, id),
        })
    }

    fn total(&self, node: &'a NodeOf<'a, P, GROUPS>, event: Event<P::Core>) -> Count {
        let seats = || self.bank.schedule.seats(event);
        if seats().next().is_none() {
            return Tally::<P::Core, 0>::absent(event);
        }
        let raw: u64 = sum(seats().map(|(group, id)| self.events_in(node.total(group, id), id)));
        let value: u64 = sum(seats().map(|(group, id)| self.net(node, group, id)));
        let marks: Marks = seats()
            .map(|(group, id)| self.marks(node, event, group, id))
            .collect();
        let count: Count = Count::from_parts(value, raw, marks, Count::FULL_COVERAGE);

        let mut missed = (0..GROUPS).filter(|group| seats().all(|seat| seat.0 != *group));
        if !missed.any(|group| node.history(group).ran) {
            return count;
        }
        let weights: [u64; GROUPS] = self.weights(node);
        let covered: u64 = sum(seats().filter_map(|(group, _)| weights.get(group).copied()));
        match (covered, sum(weights.into_iter())) {
            (0, _) => Count::from_parts(0, raw, marks | Marks::NOT_SCHEDULED, 0),
            (_, whole) if whole > covered => count.scaled(covered, whole),
            // What was missed weighs nothing, and still the count is not exact.
            _ => Count::from_parts(value, raw, marks | Marks::SCALED, Count::FULL_COVERAGE - 1),
        }
    }

    /// How much of the path's running fell to each group: its cycles if every group counted them
    /// soundly, or else its calls and frames.
    fn weights(&self, node: &'a NodeOf<'a, P, GROUPS>) -> [u64; GROUPS] {
        let mut events = self.bank.schedule.events().iter();
        let cycles: Option<&Event<P::Core>> = events.find(|event| event.is(Preset::Cycles));
        let mut weights: [u64; GROUPS] = [0; GROUPS];
        for (group, id) in cycles
            .into_iter()
            .flat_map(|cycles| self.bank.schedule.seats(*cycles))
        {
            if let Some(weight) = weights.get_mut(group) {
                *weight = if node.history(group).wrapped.has(id) {
                    0
                } else {
                    self.net(node, group, id)
                };
            }
        }
        let mut groups = weights.iter().enumerate();
        if groups.all(|(group, weight)| *weight > 0 || !node.history(group).ran) {
            return weights;
        }
        core::array::from_fn(|group| node.history(group).spans())
    }

    fn marks(
        &self,
        node: &NodeOf<'a, P, GROUPS>,
        event: Event<P::Core>,
        group: usize,
        id: CounterId,
    ) -> Marks {
        let history: History = node.history(group);
        let caveats: Caveats = self.bank.pmu.caveats();
        // A region's zero is sound if the event moved anywhere in the run.
        let seats = self.bank.schedule.seats(event);
        let in_whole_run: u64 = sum(seats.map(|(group, id)| self.tree.root.total(group, id)));
        let caveats: Caveats = caveats.with_unknown_wraps(history.unchecked.has(id));
        let marks: Marks = caveats
            .judge(event, id, in_whole_run, history.wrapped.has(id))
            .marks();
        if history.spoiled {
            Marks::NOT_COUNTING
        } else {
            marks
        }
    }

    /// The events that a counter took in a path under one group, without the probes.
    fn net(&self, node: &'a NodeOf<'a, P, GROUPS>, group: usize, id: CounterId) -> u64 {
        let steps: u64 = node.total(group, id);
        self.events_in(steps.saturating_sub(self.probes(node, group, id)), id)
    }

    /// The steps that probes added to a path's total: its own, and all those below it.
    fn probes(&self, node: &'a NodeOf<'a, P, GROUPS>, group: usize, id: CounterId) -> u64 {
        let Some(cost) = self.trials.get(group).map(|trials| trials.cost(id)) else {
            return 0;
        };
        let below = node
            .subtree()
            .flat_map(|parent| parent.children().zip(0u64..));
        let below: u64 = sum(below.map(|(child, older_siblings)| {
            let each: u64 = cost
                .sibling
                .saturating_mul(older_siblings)
                .saturating_add(cost.whole);
            each.saturating_mul(child.history(group).calls)
        }));
        cost.inside
            .saturating_mul(node.history(group).calls)
            .saturating_add(below)
    }

    fn events_in(&self, steps: u64, id: CounterId) -> u64 {
        steps.saturating_mul(self.bank.pmu.caveats().step(id))
    }
}
