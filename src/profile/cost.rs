//! Turns a path's raw sums into costs: subtracts the probes, scales rotated events, derives self.

use super::node::{Fate, Run};
use super::schedule::Overhead;
use super::state::{PathOf, State};
use crate::driver::Words;
use crate::event::{Facts, steps_between};
use crate::{Core, Count, CounterId, Event, Marks, Pmu, Preset};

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

/// The most that one call took, under any group.
#[derive(Default)]
struct Worst {
    net: u64,
    raw: u64,
    marks: Marks,
}

impl Worst {
    #[inline(always)]
    fn consider(&mut self, share: &Share) {
        let net = (share.worst).saturating_sub(average(share.probes, share.run.pieces()));
        (self.net, self.raw) = (self.net, self.raw).max((net, share.worst));
        if share.run.fate.contains(Fate::SPLIT) {
            self.marks |= Marks::POSSIBLY_WRAPPED;
        }
    }
}

#[inline(never)]
pub(super) fn average(probes: u64, pieces: u64) -> u64 {
    // No target here divides 64 bits in hardware.
    match (u32::try_from(probes), u32::try_from(pieces)) {
        (Ok(probes), Ok(pieces)) => probes.checked_div(pieces).unwrap_or(0).into(),
        _ => probes.checked_div(pieces).unwrap_or(0),
    }
}

/// What the probes of the paths below added to a counter, in its steps.
#[inline(never)]
pub(super) fn below<C: Core>(overhead: &Overhead<C>, calls: &[u64; 3], id: CounterId) -> u64 {
    let kinds = overhead.below.iter().zip(calls);
    sum(kinds.map(|(each, times)| product(each.of(id), *times)))
}

/// A saturating product, which is one instruction while `times` fits 32 bits.
#[inline(always)]
fn product(each: u32, times: u64) -> u64 {
    #[cold]
    #[inline(never)]
    fn wide(each: u32, times: u64) -> u64 {
        times.saturating_mul(each.into())
    }
    match u32::try_from(times) {
        Ok(times) => u64::from(each) * u64::from(times),
        Err(_) => wide(each, times),
    }
}

fn sum(terms: impl Iterator<Item = u64>) -> u64 {
    terms.fold(0, u64::saturating_add)
}

/// These take an event by its position in the profiler's list, and need the profiler to be paused.
impl<'a, P: Pmu, const GROUPS: usize> State<'a, P, GROUPS> {
    pub(super) fn cost(&self, path: &'a PathOf<'a, P>, event: Event<P::Core>) -> Cost {
        // No group counts a position beyond the list.
        let position = event.position_in(self.rota.schedule.events());
        self.cost_at(path, event, position.unwrap_or(usize::MAX))
    }

    pub(super) fn cost_at(
        &self,
        path: &'a PathOf<'a, P>,
        event: Event<P::Core>,
        position: usize,
    ) -> Cost {
        let (mut worst, whole_run) = (Worst::default(), self.in_whole_run(position));
        let Some(total) = self.total(path, event, position, whole_run, Some(&mut worst)) else {
            let absent = Count::absent(event);
            return Cost {
                total: absent,
                own: absent,
                worst: absent,
            };
        };
        let mut own = total;
        for child in path
            .children()
            .filter_map(|it| self.total(it, event, position, whole_run, None))
        {
            own = (own.less(child.value().unwrap_or(0))).marked(child.marks() & Marks::APPROXIMATE);
        }
        let marks = total.marks() | worst.marks;
        let worst = Count::from_parts(worst.net, worst.raw, marks, total.coverage());
        Cost { total, own, worst }
    }

    /// In the first group that counts the event.
    pub(super) fn probe_cost(&self, event: Event<P::Core>) -> Option<ProbeCost> {
        let position = event.position_in(self.rota.schedule.events())?;
        let mut groups = self.rota.schedule.groups().iter();
        let (group, id) = groups.find_map(|group| Some((group, group.counter(position)?)))?;
        let events = |words: &<P::Core as Core>::Words| self.calibrated(words.of(id), id);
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
        let now = self.rota.values();
        let open = match turn == self.rota.turn {
            // The root is open even while the profiler is not paused.
            true if path.is(self.tree.root) => steps_between(&path.start.get(), now, id),
            true => path.open_steps(id, now),
            false => 0,
        };
        let mut probes = product(group.overhead.inside.of(id), run.calls);
        // Most paths are leaves.
        if run.below[0] != 0 {
            probes = probes.saturating_add(below(&group.overhead, &run.below, id));
        }
        let mut share = Share {
            id,
            run,
            raw: steps.total.saturating_add(open),
            probes,
            worst: open.max(steps.worst()),
        };
        let step = self.rota.pmu.caveats().step(id);
        if id.is_cycles() && step | self.calibrated_step != 1 {
            share.raw = product(step as u32, share.raw);
            share.worst *= step;
            share.probes = product(self.calibrated_step as u32, probes);
        }
        Some(share)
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
    fn total(
        &self,
        path: &PathOf<'a, P>,
        event: Event<P::Core>,
        position: usize,
        whole_run: u64,
        worst: Option<&mut Worst>,
    ) -> Option<Count> {
        let count = self.unscaled(path, event, position, whole_run, worst)?;
        Some(match self.rota.schedule.groups().len() {
            1 => count,
            _ => self.scaled(count, path, position),
        })
    }

    /// Out of line, so that it has left the stack before scaling.
    #[inline(never)]
    fn unscaled(
        &self,
        path: &PathOf<'a, P>,
        event: Event<P::Core>,
        position: usize,
        whole_run: u64,
        mut worst: Option<&mut Worst>,
    ) -> Option<Count> {
        let (mut value, mut raw, mut marks) = (0u64, 0u64, Marks::empty());
        let (mut fate, mut is_counted) = (Fate::empty(), false);
        let (groups, mut disclosed) = (self.rota.schedule.groups().len(), None);
        for turn in 0..groups {
            let Some(share) = self.share(path, turn, position) else {
                continue;
            };
            let Share { id, run, .. } = share;
            // A region's zero is sound if the event moved anywhere in the run.
            let disclosure = self.rota.disclosure(turn);
            let seen =
                share.raw | whole_run | u64::from(disclosure.is_some_and(|it| it.vouches_for(id)));
            disclosed = disclosure.map(|it| (it, id));
            let caveats = (self.rota.pmu.caveats()).with_unknown_wraps(run.unchecked.has(id));
            let core = Facts::of::<P::Core>();
            marks |= caveats.marks(core, &event.cast(), id, seen, run.wrapped.has(id));
            value = value.saturating_add(share.net());
            raw = raw.saturating_add(share.raw);
            (fate, is_counted) = (fate | run.fate, true);
            if let Some(worst) = &mut worst {
                worst.consider(&share);
            }
        }
        let count = Count::from_parts(value, raw, self.marks(marks, fate), Count::FULL_COVERAGE);
        is_counted.then_some(disclosed.map_or(count, |(it, id)| it.amend(id, count)))
    }

    #[inline(never)]
    fn in_whole_run(&self, position: usize) -> u64 {
        let turns = 0..self.rota.schedule.groups().len();
        let shares = turns.filter_map(|turn| self.share(self.tree.root, turn, position));
        sum(shares.map(|share| share.raw))
    }

    /// The counters' own marks, with those of the path.
    pub(super) fn marks(&self, mut marks: Marks, fate: Fate) -> Marks {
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
    #[inline(never)]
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
