//! Finds what one frame cost, as the rise in the profiler's running totals.
//!
//! A pause within a frame moves counts into those totals too, so nothing else has all of the frame.
//! The totals are taken modulo 2⁶⁴, which is far cheaper than to saturate, and gives the same rise.

use core::cell::Cell;
use core::{iter, mem};

use super::layout::{Columns, Header, Scale, count_word, frame_words, row_head};
use crate::counter::MOST_COUNTERS;
use crate::driver::{Words, WordsOf};
use crate::event::{Facts, has_high_half};
use crate::profile::node::{Fate, Run, Sum};
use crate::profile::schedule::Group;
use crate::profile::state::State;
use crate::{Core, Count, CounterId, Marks, Pmu};

/// The totals as the last frame ended.
pub(super) struct Ledger<'h> {
    /// A row for the root's raw counts, and one for each path: its calls, then each of its sums
    /// less the probes.
    words: &'h mut [u64],
    sums: usize,
    /// The frames that the profiler had ended.
    pub(super) frames: u64,
}

/// How to read one counter of one group from any node.
#[derive(Clone, Copy)]
struct Meter {
    id: CounterId,
    sum: usize,
    step: u32,
    /// What a path's own probes add, and each kind of probe below it, in events.
    inside: u32,
    below: [u32; 3],
}

/// One counter of the frame's group.
#[derive(Clone, Copy)]
struct Column {
    meter: Meter,
    /// Where its event is in the list.
    position: u8,
    /// The marks of a path to which the same happened as to the root, as it nearly always does.
    usual_marks: Marks,
}

/// What `Ledger::settle` found, besides the rows.
pub(super) struct Settled {
    pub(super) words: usize,
    pub(super) columns: Columns,
    pub(super) pieces: u64,
    /// Whether the counters ran through the frame without a jump, so that calls can be placed.
    pub(super) is_smooth: bool,
}

impl<'h> Ledger<'h> {
    pub(super) const fn words(paths: usize, sums: usize) -> usize {
        (paths.saturating_add(2)).saturating_mul(sums.saturating_add(1))
    }

    pub(super) const fn new(words: &'h mut [u64], sums: usize) -> Self {
        Self {
            words,
            sums,
            frames: 0,
        }
    }

    /// Follows a profiler that has forgotten its counts.
    pub(super) fn clear(&mut self) {
        self.words.fill(0);
        self.frames = 0;
    }

    /// Takes a paused profiler's totals for the start of a frame.
    #[inline(never)]
    pub(super) fn restart<P: Pmu, const GROUPS: usize>(&mut self, state: &State<'_, P, GROUPS>) {
        self.clear();
        self.frames = frames_of(state);
        for (row, path) in (1..).zip(state.tree.paths()) {
            let (runs, sums) = state.tree.nodes.history(path);
            rise(self.row(row), 0, calls_of(runs));
            for (turn, (group, run)) in iter::zip(state.rota.schedule.groups(), runs).enumerate() {
                run.set(run.get().without_echoes());
                for id in group.selection.counters().ids() {
                    let meter = Meter::new(state, group, id);
                    let open = path.open_steps(id, state.rota.values());
                    let raw = meter.raw(sums, if turn == state.rota.turn { open } else { 0 });
                    rise(self.row(row), 1 + meter.sum, meter.net(raw, &run.get()));
                    if row == 1 {
                        rise(self.row(0), 1 + meter.sum, raw);
                    }
                }
            }
        }
    }

    /// Writes the scales and rows of the frame that a paused profiler has just ended.
    #[inline(never)]
    pub(super) fn settle<P: Pmu, const GROUPS: usize>(
        &mut self,
        state: &State<'_, P, GROUPS>,
        frame: &mut [u64],
    ) -> Settled {
        let (turn, (runs, sums)) = (state.rota.turn, state.tree.nodes.history(state.tree.root));
        let usual = runs.get(turn).map_or(Run::NONE, |run| run.get().lately());
        let (mut list, mut columns) = ([None; MOST_COUNTERS], Columns::default());
        for (place, id) in iter::zip(&mut list, state.rota.used.ids()) {
            *place = Column::new(state, id, &usual, &mut columns);
        }
        let list = list.get(..columns.len).unwrap_or_default();

        let mut out = frame
            .get_mut(Header::WORDS..)
            .unwrap_or_default()
            .iter_mut();
        let jumped = Fate::DISTURBED | Fate::UNSELECTED | Fate::SPLIT;
        let mut is_smooth = !usual.fate.intersects(jumped);
        for Column { meter, .. } in list.iter().flatten() {
            let raw = rise(self.row(0), 1 + meter.sum, meter.raw(sums, 0));
            for word in meter.scale::<P>(state.rota.values(), raw).to_words() {
                write(&mut out, word);
            }
            is_smooth &= !usual.wrapped.has(meter.id);
            // A scale holds 32 bits of the origin, which is small but where a history began late.
            if has_high_half::<WordsOf<P>>(meter.id) {
                is_smooth &= state.rota.values().wide_of(meter.id).saturating_sub(raw) >> 32 == 0;
            }
        }

        let (mut rows, mut pieces) = (0, 0_u64);
        for (row, path) in (1..).zip(state.tree.paths()) {
            let (runs, sums) = state.tree.nodes.history(path);
            let Some(cell) = runs.get(turn) else { continue };
            let run = cell.get().lately();
            if !run.fate.contains(Fate::RAN) {
                continue;
            }
            cell.set(cell.get().without_echoes());
            let (is_root, totals) = (row == 1, self.row(row));
            let calls = rise(totals, 0, calls_of(runs));
            write(
                &mut out,
                row_head(path.id.get(), if is_root { 1 } else { calls }),
            );
            pieces = pieces.wrapping_add(calls + u64::from(path.is_open.get() && !is_root));
            let is_usual = run.has_flags_of(&usual);
            for column in list {
                let Some(column @ Column { meter, .. }) = column else {
                    continue;
                };
                let value = rise(totals, 1 + meter.sum, meter.net(meter.raw(sums, 0), &run));
                let marks = if is_usual {
                    column.usual_marks
                } else {
                    column.marks_of(state, &run)
                };
                write(&mut out, count_word(value, marks));
            }
            rows += 1;
        }
        Settled {
            words: frame_words(rows, columns.len),
            columns,
            pieces,
            is_smooth,
        }
    }

    #[inline(always)]
    fn row(&mut self, index: usize) -> &mut [u64] {
        self.words
            .get_mut(index * (self.sums + 1)..)
            .unwrap_or_default()
    }
}

/// Records a total, and tells how far it has risen. One that had too much taken out has not.
#[inline(always)]
fn rise(row: &mut [u64], column: usize, total: u64) -> u64 {
    let Some(before) = row.get_mut(column) else {
        return 0;
    };
    (total.wrapping_sub(mem::replace(before, total)) as i64).max(0) as u64
}

#[inline(always)]
fn write(out: &mut core::slice::IterMut<'_, u64>, word: u64) {
    if let Some(place) = out.next() {
        *place = word;
    }
}

impl Meter {
    fn new<P: Pmu, const GROUPS: usize>(
        state: &State<'_, P, GROUPS>,
        group: &Group<P::Core>,
        id: CounterId,
    ) -> Self {
        let calibrated_step = if id.is_cycles() {
            state.calibrated_step
        } else {
            1
        };
        let events = |steps: &WordsOf<P>| steps.of(id).wrapping_mul(calibrated_step as u32);
        let [first, younger, colliding] = &group.overhead.below;
        Self {
            id,
            sum: group.sum(id),
            step: state.rota.pmu.caveats().step(id) as u32,
            inside: events(&group.overhead.inside),
            below: [events(first), events(younger), events(colliding)],
        }
    }

    /// A path's events with the probes', and with these steps of an open call.
    #[inline(always)]
    fn raw<C: Core>(&self, sums: &[Cell<Sum<C>>], open: u64) -> u64 {
        let steps = sums.get(self.sum).map_or(0, |sum| sum.get().total);
        steps.wrapping_add(open).wrapping_mul(self.step.into())
    }

    #[inline(always)]
    fn net(&self, raw: u64, run: &Run) -> u64 {
        let less =
            |sum: u64, each: u32, times: u64| sum.wrapping_sub(times.wrapping_mul(each.into()));
        let mut net = less(raw, self.inside, run.calls);
        // Most paths are leaves.
        if run.below[0] != 0 {
            net = less(net, self.below[0], run.below[0]);
            net = less(net, self.below[1], run.below[1]);
            net = less(net, self.below[2], run.below[2]);
        }
        net
    }

    /// For a frame of `raw` events, which ended with the counters at `now`.
    fn scale<P: Pmu>(&self, now: &WordsOf<P>, raw: u64) -> Scale {
        let steps = raw >> (self.step.trailing_zeros() % 64);
        Scale {
            raw,
            origin: now.of(self.id).wrapping_sub(steps as u32),
            step: self.step as u16,
            index: WordsOf::<P>::index(self.id) as u16,
        }
    }
}

impl Column {
    /// Adds the counter to `columns`, if it has an event. The run is the root's.
    #[inline(never)]
    fn new<P: Pmu, const GROUPS: usize>(
        state: &State<'_, P, GROUPS>,
        id: CounterId,
        run: &Run,
        columns: &mut Columns,
    ) -> Option<Self> {
        let (group, events) = (state.rota.group()?, state.rota.schedule.events());
        let positions = (0..events.len()).filter(|it| group.counter(*it) == Some(id));
        let mut column = Self {
            meter: Meter::new(state, group, id),
            position: positions.clone().next()? as u8,
            usual_marks: Marks::empty(),
        };
        columns.push(positions);
        column.usual_marks = column.marks_of(state, run);
        Some(column)
    }

    #[inline(never)]
    fn marks_of<P: Pmu, const GROUPS: usize>(
        &self,
        state: &State<'_, P, GROUPS>,
        run: &Run,
    ) -> Marks {
        let Some(event) = state.rota.schedule.events().get(usize::from(self.position)) else {
            return Marks::NOT_SCHEDULED;
        };
        let (id, core) = (self.meter.id, Facts::of::<P::Core>());
        let caveats = state
            .rota
            .pmu
            .caveats()
            .with_unknown_wraps(run.unchecked.has(id));
        // A region's zero is sound if the event moved anywhere in the run.
        let seen = self
            .meter
            .raw(state.tree.nodes.history(state.tree.root).1, 0);
        let disclosure = state.rota.disclosure(state.rota.turn);
        let seen = seen | u64::from(disclosure.is_some_and(|it| it.vouches_for(id)));
        let marks = caveats.marks(core, &event.cast(), id, seen, run.wrapped.has(id));
        let marks = state.marks(marks, run.fate);
        disclosure.map_or(marks, |it| {
            it.amend(id, Count::new(0).marked(marks)).marks()
        })
    }
}

/// The frames that a profiler has ended since it last forgot its counts.
pub(super) fn frames_of<P: Pmu, const GROUPS: usize>(state: &State<'_, P, GROUPS>) -> u64 {
    let cuts = state.runs(state.tree.root).map(|run| run.cuts);
    cuts.fold(0, u64::wrapping_add)
}

#[inline(always)]
fn calls_of(runs: &[Cell<Run>]) -> u64 {
    let mut calls = 0_u64;
    for run in runs {
        calls = calls.wrapping_add(run.get().calls);
    }
    calls
}
