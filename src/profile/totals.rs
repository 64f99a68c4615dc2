//! Reads a path's totals: adds the frame so far, joins the groups, and scales for their turns.

use super::Cost;
use super::columns::{Column, Columns};
use super::cost::{Net, Raw, events};
use super::hold::Hold;
use super::path::Flags;
use super::profiler::PathOf;
use crate::driver::{Words, WordsOf};
use crate::event::Width;
use crate::measure::turns::Turns;
use crate::sync::word_of;
use crate::{Count, Marks, Pmu, Preset};

/// One group's part of a path's cost.
struct GroupCost {
    net: Net,
    /// The most in one call, with the probes of an average call and without.
    worst: (u64, u64),
}

impl GroupCost {
    #[inline(always)]
    fn cost(&self, [total, own]: [Count; 2]) -> Cost {
        let mut marks = total.marks();
        if self.net.flags.contains(Flags::SPLIT) {
            marks |= Marks::POSSIBLY_WRAPPED;
        }
        let worst = Count::from_parts(self.worst.1, self.worst.0, marks, total.coverage());
        Cost { total, own, worst }
    }
}

/// These take an event by its position in the profiler's list. If the path has run in this frame, the
/// profiler must be paused.
impl<'a, P: Pmu, const GROUPS: usize> Hold<'_, 'a, P, GROUPS> {
    /// `None` if no group counts the event.
    #[inline(always)]
    pub(super) fn cost(&self, path: &'a PathOf<'a, P>, position: usize) -> Option<Cost> {
        match self.is_rotated() {
            true => self.rotated_cost(path, position, self.turns(path, position)),
            false => self.single_cost(path, position),
        }
    }

    /// [`cost`](Self::cost) with its work out of line, since a report has little stack to spare.
    #[inline(always)]
    pub(super) fn cost_apart(&self, path: &'a PathOf<'a, P>, position: usize) -> Option<Cost> {
        match self.is_rotated() {
            true => self.rotated_cost(path, position, self.turns(path, position)),
            false => self.single_cost_apart(path, position),
        }
    }

    #[inline(always)]
    fn is_rotated(&self) -> bool {
        GROUPS > 1 && self.schedule.groups().len() > 1
    }

    #[inline(never)]
    fn single_cost_apart(&self, path: &'a PathOf<'a, P>, position: usize) -> Option<Cost> {
        self.single_cost(path, position)
    }

    #[inline(always)]
    fn single_cost(&self, path: &'a PathOf<'a, P>, position: usize) -> Option<Cost> {
        let group_cost = self.group_cost(path, 0, position)?;
        Some(group_cost.cost(self.counts(&group_cost, path)))
    }

    #[inline(always)]
    fn counts(&self, group_cost: &GroupCost, path: &PathOf<'a, P>) -> [Count; 2] {
        let [total, own] = group_cost.net.counts(path.is_renamed());
        match WordsOf::<P>::IS_WIDE {
            true => [
                self.pmu.coverage().mark(total),
                self.pmu.coverage().mark(own),
            ],
            false => [total, own],
        }
    }

    /// The calls that have ended.
    #[inline(always)]
    pub(super) fn calls_of(&self, path: &'a PathOf<'a, P>) -> u64 {
        let ended =
            (self.all_columns().iter()).map(|columns| self.calls(columns, path).get().ended);
        ended.fold(path.calls() as u64, u64::wrapping_add)
    }

    /// A path's totals under one group, with the frame so far if that is the group's.
    #[inline(always)]
    fn raw(
        &self,
        path: &PathOf<'a, P>,
        (columns, column): (&Columns<WordsOf<P>>, &Column<WordsOf<P>>),
        has_turn: bool,
    ) -> Raw {
        let calls = self.calls(columns, path).get();
        let mut raw = Raw {
            calls: calls.ended,
            steps: self.total(column, path).get().sum,
            flags: calls.flags,
        };
        if has_turn && path.has_run() {
            raw.calls = raw.calls.wrapping_add(path.calls() as u64);
            raw.steps = raw.steps.wrapping_add(word_of(&path.sum, column.id.get()));
            raw.flags |= path.flags.get() | self.pending();
        }
        raw
    }

    /// The flags of what has run since the last fold. A pause has folded anything but sound counts.
    #[inline(always)]
    fn pending(&self) -> Flags {
        match self.is_selected {
            true => Flags::COUNTED,
            false => Flags::empty(),
        }
    }

    #[inline(never)]
    fn group_cost_apart(
        &self,
        path: &'a PathOf<'a, P>,
        turn: usize,
        position: usize,
    ) -> Option<GroupCost> {
        self.group_cost(path, turn, position)
    }

    #[inline(always)]
    fn group_cost(
        &self,
        path: &'a PathOf<'a, P>,
        turn: usize,
        position: usize,
    ) -> Option<GroupCost> {
        let columns = self.profiler.columns.get(turn)?;
        let (_, column) = columns.of(position)?;
        let (id, has_turn) = (column.id.get(), turn == self.turn && path.has_run());
        let shift = self.caveats.shift(id);
        let raw_of = |path: &PathOf<'a, P>| self.raw(path, (columns, column), has_turn);
        // A region's zero is sound if the event moved anywhere in the run.
        let has_moved = || self.has_moved(position);
        let mut net = Net::of::<true, _>(path, column, shift, has_moved, raw_of);
        if self.profiler.lacks_calibration.get() {
            net.flags |= Flags::INEXACT;
        }

        let mut worst: u64 = { self.total(column, path).get().worst }.into();
        if has_turn {
            worst = worst.max(self.worst_in_frame(path, column));
        }
        let pieces = raw_of(path)
            .calls
            .wrapping_add(self.calls(columns, path).get().cut);
        let worst = events(worst, shift);
        let worst = (worst, worst.saturating_sub(average(net.probes, pieces)));
        Some(GroupCost { net, worst })
    }

    #[inline(never)]
    fn worst_in_frame(&self, path: &'a PathOf<'a, P>, column: &Column<WordsOf<P>>) -> u64 {
        let id = column.id.get();
        let is_open = self.innermost().lineage().any(|open| open.is(path));
        let open = path.steps_until(id, self.profiler.paused_at.get().wide_of(id));
        word_of(&path.worst, id).max(if is_open { open } else { 0 })
    }

    #[inline(never)]
    fn has_moved(&self, position: usize) -> bool {
        let mut turns = self.all_columns().iter().enumerate();
        turns.any(|(turn, columns)| {
            columns.of(position).is_some_and(|(_, column)| {
                self.raw(self.tree().root(), (columns, column), turn == self.turn)
                    .steps
                    != 0
            })
        })
    }

    #[inline(never)]
    fn rotated_cost(
        &self,
        path: &'a PathOf<'a, P>,
        position: usize,
        turns: Option<Turns>,
    ) -> Option<Cost> {
        let group_costs = (0..self.schedule.groups().len())
            .filter_map(|turn| self.group_cost_apart(path, turn, position));
        let group_cost = group_costs.reduce(|mut sum, group_cost| {
            sum.net.add(&group_cost.net);
            if group_cost.worst.1 > sum.worst.1 {
                sum.worst = group_cost.worst;
            }
            sum
        })?;
        let mut counts = self.counts(&group_cost, path);
        if let Some(turns) = turns {
            for count in &mut counts {
                *count = turns.scale(*count);
            }
        }
        Some(group_cost.cost(counts))
    }

    /// `None` unless the path ran under a group in which the event had no counter.
    #[inline(never)]
    fn turns(&self, path: &'a PathOf<'a, P>, position: usize) -> Option<Turns> {
        let (mut covered, mut whole, mut has_missed) = (0_u64, 0_u64, false);
        for (columns, weight) in self.all_columns().iter().zip(self.weights(path)) {
            let (is_counted, weight) = (columns.of(position).is_some(), weight.unwrap_or(0));
            covered = covered.wrapping_add(if is_counted { weight } else { 0 });
            whole = whole.wrapping_add(weight);
            has_missed |= !is_counted && self.has_run_under(columns, path);
        }
        has_missed.then_some(Turns { covered, whole })
    }

    fn has_run_under(&self, columns: &Columns<WordsOf<P>>, path: &PathOf<'a, P>) -> bool {
        let has_turn = self
            .columns()
            .is_some_and(|own| core::ptr::eq(own, columns));
        (has_turn && path.has_run()) || !{ self.calls(columns, path).get().flags }.is_empty()
    }

    /// How much of the path's running fell to each group: its cycles if every group counted them
    /// soundly, or else its calls and frames.
    #[inline(always)]
    fn weights(&self, path: &'a PathOf<'a, P>) -> [Option<u64>; GROUPS] {
        let mut events = self.schedule.events.as_slice().iter();
        let cycles = events.position(|event| event.is(Preset::Cycles));
        let mut weights = [None; GROUPS];
        let mut is_sound = true;
        for ((turn, columns), weight) in self.all_columns().iter().enumerate().zip(&mut weights) {
            let net = cycles.and_then(|position| {
                let (net, (_, column)) = (
                    self.group_cost_apart(path, turn, position)?.net,
                    columns.of(position)?,
                );
                (!net.flags.contains(Flags::wrapped(column.id.get()))).then_some(net.total())
            });
            *weight = net.filter(|net| *net > 0);
            is_sound &= weight.is_some() || !self.has_run_under(columns, path);
        }
        if !is_sound {
            for ((turn, columns), weight) in self.all_columns().iter().enumerate().zip(&mut weights)
            {
                let calls = self.calls(columns, path).get();
                let lately = if turn == self.turn {
                    path.calls() as u64
                } else {
                    0
                };
                *weight = Some(calls.ended.wrapping_add(calls.cut).wrapping_add(lately));
            }
        }
        weights
    }
}

#[inline(always)]
fn average(probes: u64, pieces: u64) -> u64 {
    // No 32-bit target here divides 64 bits in hardware.
    match (u32::try_from(probes), u32::try_from(pieces)) {
        (Ok(probes), Ok(pieces)) => probes.checked_div(pieces).unwrap_or(0).into(),
        _ => probes.checked_div(pieces).unwrap_or(0),
    }
}
