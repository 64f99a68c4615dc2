//! Ends frames and pauses within them.
//!
//! A frame's end judges the counters once, and folds the row of each path that ran into its totals.
//! A pause only judges them, and sets them back when it is over. It folds too if the counts are in
//! doubt or would outgrow 32 bits, since a program need never end a frame.

#![allow(unsafe_code)]

use super::access::Phase;
use super::hold::Hold;
use super::node::{Calls, Place, Total};
use super::path::Flags;
use super::probe::always_read;
use super::profiler::PathOf;
use super::{Profiler, RegionId};
use crate::counter::for_each_counter;
use crate::driver::{BASE, Words, WordsOf};
use crate::event::Width;
use crate::measure::turns::next_turn;
use crate::sync::{set_word, word_of};
use crate::{Core, CounterId, Counters, Error, Pmu};

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// Ends an open call's part of the frame, at the counters' latest reading. Its steps are in the
    /// sums already.
    #[inline(always)]
    pub(super) fn end_piece(&self, path: &PathOf<'a, P>) {
        let slot = path.parent.get().and_then(|_| self.trace.slot_for(path));
        for_each_counter!(id in self.used() => {
            let now = word_of(&self.paused_at, id);
            path.note_worst(id, path.steps_until(id, now));
            slot.inspect(|slot| slot.record(id, word_of(&path.start, id), now));
        });
    }
}

impl<'a, P: Pmu, const GROUPS: usize> Hold<'_, 'a, P, GROUPS> {
    /// Ends a frame, and begins the next. `fold` must [fold](Self::fold_each) with the flags that it
    /// is given.
    #[inline(always)]
    pub(super) fn end_frame(&mut self, fold: impl FnOnce(&Self, Flags)) -> Result<(), Error> {
        self.close_frame(fold)?;
        self.begin_next_frame()
    }

    /// Ends a frame. Nothing is counted until [`begin_next_frame`](Self::begin_next_frame).
    #[inline(always)]
    pub(super) fn close_frame(&mut self, fold: impl FnOnce(&Self, Flags)) -> Result<(), Error> {
        let flags = self.halt()?;
        self.tree().root().count_call();
        self.cut(true);
        fold(self, flags);
        let frames = &self.profiler.frames;
        frames.set(frames.get().wrapping_add(1));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn begin_next_frame(&mut self) -> Result<(), Error> {
        self.begin_frame(next_turn(self.turn, self.schedule.groups().len()))
    }

    /// Starts a frame under this group. No path may have counts of its own.
    #[inline(always)]
    pub(super) fn begin_frame(&mut self, turn: usize) -> Result<(), Error> {
        self.lacking = Flags::empty();
        self.profiler.trace.begin_frame();
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.begin_frame();
        }
        if turn != self.turn {
            self.give_turn(turn);
        }
        self.count_on()
    }

    /// Makes it this group's turn. Its events have yet to be selected.
    #[inline(always)]
    pub(super) fn give_turn(&mut self, turn: usize) {
        (self.turn, self.is_selected) = (turn, false);
        let used = self.group().map(|group| group.selection.counters());
        self.profiler.used.set(used.unwrap_or_default());
    }

    /// Pauses within a frame, until [`resume`](Self::resume). The sums then have the open calls too.
    #[inline(never)]
    pub(super) fn pause(&mut self) -> Result<(), Error> {
        let flags = self.halt()?;
        if flags != Flags::COUNTED {
            self.split(flags);
        }
        self.profiler.access.set_phase(Phase::Paused);
        Ok(())
    }

    /// Counts on from where the pause found the counters.
    #[inline(never)]
    pub(super) fn resume(&mut self) -> Result<(), Error> {
        self.profiler.access.set_phase(Phase::Settling);
        if self.profiler.paused_at.get() != Words::splat(BASE) && self.is_far_from_base() {
            self.split(Flags::COUNTED);
        }
        self.add_open_calls(u64::wrapping_neg);
        self.is_selected &= self.check().is_ok();
        self.count_on()
    }

    /// Starts the frame again from here, within a pause. What came before stays in the totals, but is
    /// no frame's.
    pub(super) fn restart_frame(&mut self) -> Result<(), Error> {
        self.profiler.access.set_phase(Phase::Settling);
        self.cut(true);
        let root = self.tree().root();
        for_each_counter!(id in self.profiler.used() => set_word(&root.worst, id, 0));
        self.fold(Flags::COUNTED);
        self.begin_frame(self.turn)
    }

    /// Forgets all counts and drops, and starts the frame again.
    pub(super) fn reset(&mut self) -> Result<(), Error> {
        let (profiler, tree) = (self.profiler, self.tree());
        profiler.access.set_phase(Phase::Settling);
        self.time(false);
        self.fold(Flags::empty());
        for path in tree.paths() {
            path.clear(P::Core::LAYOUT.counters);
            for columns in self.all_columns() {
                self.calls(columns, path).set(Calls {
                    ended: 0,
                    cut: 0,
                    flags: Flags::empty(),
                });
                let zero = Total {
                    sum: 0,
                    worst: Default::default(),
                };
                (columns.all().iter()).for_each(|column| self.total(column, path).set(zero));
            }
        }
        tree.forget_drops(self.innermost());
        profiler.access.take_preempted();
        profiler.failure.set(None);
        self.is_selected &= self.check().is_ok();
        self.begin_frame(0)
    }

    /// Frees every path, so that their numbers start again. [`reset`](Self::reset) must follow.
    pub(super) fn forget_paths(&mut self, root: RegionId<'_>) {
        let (access, tree) = (&self.profiler.access, self.tree());
        access.innermost.point_at(Some(tree.root()));
        access.root_id.set(root.word);
        tree.clear(root);
    }

    /// Reads and judges the counters, and adds the open calls to the sums. Gives the flags of all that
    /// has run since the last fold. After an error, it is still counting.
    #[inline(always)]
    fn halt(&mut self) -> Result<Flags, Error> {
        let Self { profiler, .. } = *self;
        self.time(false);
        let flags = self.look().inspect_err(|_| self.time(true))?;
        profiler.access.set_phase(Phase::Settling);
        // Word by word, since a copy of them all may become a call.
        for_each_counter!(id in P::Core::LAYOUT.counters => {
            set_word(&profiler.paused_at, id, self.values().wide_of(id));
        });
        self.add_open_calls(|steps| steps);
        if profiler.access.was_preempted() {
            self.mark_preempted();
        }
        let was_not_ours = profiler.failure.take() == Some(Error::Disturbed)
            || profiler.access.lost_counts.is_set()
            || (self.has_rival() && !profiler.access.is_switched.is_set());
        if flags.contains(Flags::COUNTED) && !was_not_ours && !self.has_jumped(flags) {
            return Ok(flags);
        }
        profiler.access.lost_counts.set(0);
        self.is_selected = false;
        Ok(if flags == Flags::UNSELECTED {
            flags
        } else {
            Flags::DISTURBED
        })
    }

    /// Selects the events if need be, and sets the counters to where they were paused.
    #[inline(always)]
    fn count_on(&mut self) -> Result<(), Error> {
        let selected = if self.is_selected {
            Ok(())
        } else {
            self.reselect()
        };
        self.profiler.access.set_phase(Phase::Counting);
        self.time(true);
        let values = self.profiler.paused_at.get();
        selected.and_then(|()| self.load(values))
    }

    /// Gives the counters to the group whose turn it is.
    #[inline(never)]
    pub(super) fn reselect(&mut self) -> Result<(), Error> {
        self.select()?;
        match self.pmu.caveats() == self.caveats {
            true => Ok(()),
            false => self
                .mark_columns()
                .inspect_err(|_| self.is_selected = false),
        }
    }

    /// Follows the monitor's caveats.
    pub(super) fn mark_columns(&mut self) -> Result<(), Error> {
        let events = self.schedule.events.as_slice();
        for (columns, group) in self.all_columns().iter().zip(self.schedule.groups()) {
            columns.mark(&self.pmu, group, self.running_for(group), events)?;
        }
        self.caveats = self.pmu.caveats();
        Ok(())
    }

    #[inline(always)]
    fn open_paths(&self) -> impl Iterator<Item = &'a PathOf<'a, P>> + use<'a, P, GROUPS> {
        self.tree().open(self.innermost())
    }

    /// Adds the steps of each open call to its path's sums, as `signed` gives them.
    #[inline(always)]
    fn add_open_calls(&self, signed: impl Fn(u64) -> u64) {
        for path in self.open_paths() {
            for_each_counter!(id in self.profiler.used() => {
                let now = word_of(&self.profiler.paused_at, id);
                path.add(id, signed(path.steps_until(id, now)));
            });
        }
    }

    /// Ends the current piece of each open call: at the end of a frame, or when it has grown too
    /// long for a counter.
    #[inline(always)]
    fn cut(&self, is_frame: bool) {
        for path in self.open_paths() {
            self.profiler.end_piece(path);
            if let Some(columns) = self
                .columns()
                .filter(|_| is_frame && path.parent.get().is_some())
            {
                let calls = self.calls(columns, path);
                calls.set(Calls {
                    cut: calls.get().cut.wrapping_add(1),
                    ..calls.get()
                });
            }
        }
    }

    /// Folds in the middle of a frame, whose rows will lack this part.
    #[cold]
    fn split(&mut self, flags: Flags) {
        self.cut(false);
        self.lacking |= (flags - Flags::COUNTED) | Flags::SPLIT;
        if flags.contains(Flags::COUNTED) {
            self.open_paths()
                .for_each(|path| path.add_flags(Flags::SPLIT));
            self.lacking |= Flags::WRAPPED;
        }
        self.fold(flags);
    }

    #[inline(never)]
    pub(super) fn fold(&self, flags: Flags) {
        self.fold_each(flags, |_, _, _| ());
    }

    /// Moves the counts of each path that ran into its totals, or leaves them out unless they were
    /// counted soundly. `look` is given each path first, with its calls and its flags. The open
    /// calls start again, from the counters' base.
    #[inline(always)]
    pub(super) fn fold_each(
        &self,
        flags: Flags,
        mut look: impl FnMut(&'a PathOf<'a, P>, usize, Flags),
    ) {
        let Some(place) = self.columns().map(|columns| columns.calls.get()) else {
            return;
        };
        if !flags.contains(Flags::COUNTED) {
            self.leave_out_counts();
        }
        let (tree, used) = (self.tree(), self.profiler.used());
        tree.drain_run(
            #[inline(always)]
            |path| {
                let (calls, own) = (path.take_calls(), path.flags.take());
                look(path, calls, own);
                // SAFETY: these are the places of the group whose counters are in use.
                unsafe { Self::fold_path(path, place, used, calls, flags | own) };
            },
        );
        self.profiler.paused_at.set(Words::splat(BASE));
        for path in self.open_paths() {
            tree.note_run(path);
            for_each_counter!(id in P::Core::LAYOUT.counters => set_word(&path.start, id, BASE.into()));
        }
    }

    /// # Safety
    /// The path's node must have its calls at `place`, and after them a total for each of `used`.
    #[inline(always)]
    unsafe fn fold_path(
        path: &PathOf<'a, P>,
        place: Place<Calls>,
        used: Counters,
        more: usize,
        flags: Flags,
    ) {
        // SAFETY: the caller guarantees that the node has its calls at `place`.
        let (calls, mut next) = (unsafe { place.of(path) }, place.next::<Total<WordsOf<P>>>());
        let Calls {
            ended,
            cut,
            flags: earlier,
        } = calls.get();
        let (ended, flags) = (ended.wrapping_add(more as u64), earlier | flags);
        calls.set(Calls { ended, cut, flags });
        for_each_counter!(id in used => {
            // SAFETY: the caller guarantees that a total follows for each of `used`.
            let total = unsafe { next.take_next().of(path) };
            let (sum, worst) = (word_of(&path.sum, id), WordsOf::<P>::steps(word_of(&path.worst, id)));
            total.set(Total { sum: total.get().sum.wrapping_add(sum), ..total.get() });
            if worst > { total.get().worst } {
                total.set(Total { worst, ..total.get() });
            }
            path.clear(Counters::only(id) - always_read::<P>());
        });
        path.clear(always_read::<P>());
    }

    #[cold]
    fn leave_out_counts(&self) {
        let tree = self.tree();
        (tree.run().chain([tree.root()])).for_each(|path| path.clear(P::Core::LAYOUT.counters));
    }

    /// Whether a counter jumped, and so took more in a path than in the one around it.
    #[inline(always)]
    fn has_jumped(&self, flags: Flags) -> bool {
        let rest = self.profiler.used() - always_read::<P>();
        for path in self.tree().run() {
            let parent = path.parent.get().unwrap_or(path);
            for_each_counter!(id in always_read::<P>() | rest => {
                if word_of(&path.sum, id) > word_of(&parent.sum, id) && self.is_sound(parent, id, flags) {
                    return true;
                }
            });
        }
        false
    }

    /// Whether a path's sum has all that this counter took within it.
    #[cold]
    #[inline(never)]
    fn is_sound(&self, path: &PathOf<'a, P>, id: CounterId, flags: Flags) -> bool {
        // A call that could not be read is missing from it.
        (self.profiler.used() - self.caveats.dead()).has(id)
            && !flags.contains(Flags::wrapped(id))
            && !path.flags.get().contains(Flags::INEXACT)
    }

    #[cold]
    fn mark_preempted(&self) {
        let tree = self.tree();
        let Some(preempted) = self.profiler.access.take_preempted() else {
            return (tree.run().chain([tree.root()]))
                .for_each(|path| path.add_flags(Flags::PREEMPTED));
        };
        for (number, is_in_probe) in preempted {
            // Part of a probe counts for the region, and the rest for its parent.
            let paths = tree.get(number).into_iter().flat_map(|path| path.lineage());
            let paths = paths
                .take(1 + usize::from(is_in_probe))
                .filter(|path| path.has_run());
            paths.for_each(|path| path.add_flags(Flags::PREEMPTED));
        }
    }
}
