//! Turns a path's raw sums into costs: subtracts the probes, scales rotated events, derives self.

use super::node::{Fate, Run};
use super::state::{PathOf, State};
use crate::driver::Words;
use crate::{Count, CounterId, Event, Marks, Pmu, Preset, Tally};

/// One call path's counts of one event, with the probes' cost subtracted.
///
/// All three have the total's marks. `own` adds those of the children, and `worst` is possibly
/// wrapped if a call grew too long for a counter.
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
    /// What a child with an older sibling adds to `whole`.
    pub sibling: u64,
}

/// What one counter took in a path under one group, in events.
struct Share {
    id: CounterId,
    run: Run,
    raw: u64,
    probes: u64,
    worst: u64,
}

impl Share {
    const fn net(&self) -> u64 {
        self.raw.saturating_sub(self.probes)
    }
}

fn sum(terms: impl Iterator<Item = u64>) -> u64 {
    terms.fold(0, u64::saturating_add)
}

/// These take an event by its position in the profiler's list, and need the profiler to be paused.
impl<'a, P: Pmu, const GROUPS: usize> State<'a, P, GROUPS> {
    pub(super) fn cost(&self, path: &'a PathOf<'a, P>, event: Event<P::Core>) -> Cost {
        let position = event.position_in(self.rota.schedule.events());
        let total = position.and_then(|position| self.total(path, event, position));
        let (Some(position), Some(total)) = (position, total) else {
            let absent = Tally::<P::Core, 0>::absent(event);
            return Cost {
                total: absent,
                own: absent,
                worst: absent,
            };
        };
        let mut own = total;
        for child in path
            .children()
            .filter_map(|it| self.total(it, event, position))
        {
            own = (own.less(child.value().unwrap_or(0))).marked(child.marks() & Marks::APPROXIMATE);
        }
        let (mut worst, mut marks) = ((0, 0), total.marks());
        for share in self.shares(path, position) {
            let probes = share.probes.checked_div(share.run.pieces()).unwrap_or(0);
            worst = worst.max((share.worst.saturating_sub(probes), share.worst));
            if share.run.fate.contains(Fate::SPLIT) {
                marks |= Marks::POSSIBLY_WRAPPED;
            }
        }
        let worst = Count::from_parts(worst.0, worst.1, marks, total.coverage());
        Cost { total, own, worst }
    }

    /// In the first group that counts the event.
    pub(super) fn probe_cost(&self, event: Event<P::Core>) -> Option<ProbeCost> {
        let position = event.position_in(self.rota.schedule.events())?;
        let mut groups = self.rota.schedule.groups().iter();
        let (group, id) = groups.find_map(|group| Some((group, group.counter(position)?)))?;
        let events = |words: &<P::Core as crate::Core>::Words| self.calibrated(words.of(id), id);
        let [whole, sibling, _] = group.overhead.below.each_ref().map(events);
        Some(ProbeCost {
            inside: events(&group.overhead.inside),
            whole,
            sibling,
        })
    }

    /// A path's run under each group.
    pub(super) fn runs(&self, path: &PathOf<'a, P>) -> impl Iterator<Item = Run> + Clone {
        let (runs, _) = self.tree.nodes.history(path);
        let groups = self.rota.schedule.groups().len();
        runs.iter().take(groups).map(|run| run.get())
    }

    fn share(&self, path: &PathOf<'a, P>, turn: usize, position: usize) -> Option<Share> {
        let group = self.rota.schedule.groups().get(turn)?;
        let id = group.counter(position)?;
        let (runs, sums) = self.tree.nodes.history(path);
        let (run, steps) = (runs.get(turn)?.get(), sums.get(group.sum(id))?.get());
        let open = match turn == self.rota.turn {
            true => path.open_steps(id, self.rota.values()),
            false => 0,
        };
        let step = self.rota.pmu.caveats().step(id);
        let mut probes = self
            .calibrated(group.overhead.inside.of(id), id)
            .saturating_mul(run.calls);
        for (each, times) in group.overhead.below.iter().zip(run.below) {
            probes = probes.saturating_add(self.calibrated(each.of(id), id).saturating_mul(times));
        }
        Some(Share {
            id,
            run,
            raw: steps.total.saturating_add(open.into()).saturating_mul(step),
            probes,
            worst: u64::from(open.max(steps.worst)) * step,
        })
    }

    fn shares(&self, path: &PathOf<'a, P>, position: usize) -> impl Iterator<Item = Share> {
        let turns = 0..self.rota.schedule.groups().len();
        turns.filter_map(move |turn| self.share(path, turn, position))
    }

    /// The events in some steps that calibration counted.
    fn calibrated(&self, steps: u32, id: CounterId) -> u64 {
        let step = if id.is_cycles() {
            self.calibrated_step
        } else {
            1
        };
        u64::from(steps) * step
    }

    /// `None` if no group counts the event.
    fn total(&self, path: &PathOf<'a, P>, event: Event<P::Core>, position: usize) -> Option<Count> {
        // A region's zero is sound if the event moved anywhere in the run.
        let in_whole_run = sum(self.shares(self.tree.root, position).map(|share| share.raw));
        let (mut count, mut fate) = (None, Fate::empty());
        for share in self.shares(path, position) {
            let Share { id, run, raw, .. } = share;
            let caveats = (self.rota.pmu.caveats()).with_unknown_wraps(run.unchecked.has(id));
            let marks = caveats
                .judge_total(event, id, in_whole_run, run.wrapped.has(id))
                .marks();
            let (value, raw, marks) =
                count.map_or((share.net(), raw, marks), |(v, r, m): (u64, u64, Marks)| {
                    (
                        v.saturating_add(share.net()),
                        r.saturating_add(raw),
                        m | marks,
                    )
                });
            count = Some((value, raw, marks));
            fate |= run.fate;
        }
        let (value, raw, marks) = count?;
        let count = Count::from_parts(value, raw, self.marks(marks, fate), Count::FULL_COVERAGE);
        Some(self.scaled(count, path, position))
    }

    /// The counters' own marks, with those of the path.
    fn marks(&self, mut marks: Marks, fate: Fate) -> Marks {
        if fate.contains(Fate::UNSELECTED) {
            return Marks::NOT_COUNTING;
        }
        if fate.contains(Fate::INEXACT) || self.lost_wrappers {
            marks |= Marks::APPROXIMATE;
        }
        if fate.contains(Fate::DISTURBED) {
            marks |= Marks::DISTURBED;
            if !fate.contains(Fate::COUNTED) {
                marks |= Marks::NOT_COUNTING;
            }
        }
        marks
    }

    /// Scales up for the groups under which the path ran and the event had no counter.
    fn scaled(&self, count: Count, path: &PathOf<'a, P>, position: usize) -> Count {
        let groups = self.rota.schedule.groups().iter();
        let counted = groups.map(|group| group.counter(position).is_some());
        let mut runs = self.runs(path).zip(counted.clone());
        if !runs.any(|(run, counted)| !counted && run.fate.contains(Fate::RAN)) {
            return count;
        }
        let weights = self.weights(path);
        let covered = sum(counted
            .zip(weights)
            .map(|(counted, it)| u64::from(counted) * it));
        let (raw, marks) = (count.raw(), count.marks());
        match (covered, sum(weights.into_iter())) {
            (0, _) => Count::from_parts(0, raw, marks | Marks::NOT_SCHEDULED, 0),
            (_, whole) if whole > covered => count.scaled(covered, whole),
            // What was missed weighs nothing, and still the count is not exact.
            _ => {
                let value = count.value().unwrap_or(0);
                Count::from_parts(value, raw, marks | Marks::SCALED, Count::FULL_COVERAGE - 1)
            }
        }
    }

    /// How much of the path's running fell to each group: its cycles if every group counted them
    /// soundly, or else its calls and frames.
    fn weights(&self, path: &PathOf<'a, P>) -> [u64; GROUPS] {
        let mut events = self.rota.schedule.events().iter();
        let cycles = events.position(|event| event.is(Preset::Cycles));
        let by_cycles = core::array::from_fn(|turn| {
            let share = cycles.and_then(|position| self.share(path, turn, position));
            (share.filter(|it| !it.run.wrapped.has(it.id))).map_or(0, |share| share.net())
        });
        let mut runs = self.runs(path).zip(&by_cycles);
        if runs.all(|(run, weight)| *weight > 0 || !run.fate.contains(Fate::RAN)) {
            return by_cycles;
        }
        core::array::from_fn(|turn| self.runs(path).nth(turn).map_or(0, Run::pieces))
    }
}
