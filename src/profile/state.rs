//! All that a profiler owns, and what it does when counting pauses and resumes.

use super::node::{Fate, Run, Sum};
use super::path::Path;
use super::rota::{Outcome, Rota};
use super::stopwatch::Stopwatch;
use super::tree::{Refusal, Tree};
use crate::driver::{BASE, Judgement, Words, WordsOf};
use crate::{Counters, Error, Pmu};

pub(super) type PathOf<'a, P> = Path<'a, <P as Pmu>::Core>;

#[repr(C)]
pub(super) struct State<'a, P: Pmu, const GROUPS: usize> {
    pub(super) tree: Tree<'a, P::Core>,
    pub(super) rota: Rota<P, GROUPS>,
    /// The latest failure of a probe's system call.
    pub(super) failure: Option<Error>,
    /// What one step of the cycle counter stood for when the probes were measured.
    pub(super) calibrated_step: u64,
    /// Whether they were measured through the caller's wrappers.
    pub(super) has_wrappers: bool,
    /// Whether that measurement has had to be thrown away.
    pub(super) lost_wrappers: bool,
    /// The thread whose profile this is, if it is one of several.
    pub(super) thread: Option<u32>,
    /// Whether the open calls were charged in full at this pause, and so must start again.
    is_cut: bool,
    /// Present once a history of frames has begun.
    pub(super) stopwatch: Option<Stopwatch<P>>,
}

impl<'a, P: Pmu, const GROUPS: usize> State<'a, P, GROUPS> {
    #[inline(always)]
    pub(super) const fn new(pmu: P, tree: Tree<'a, P::Core>) -> Self {
        Self {
            tree,
            rota: Rota::new(pmu),
            failure: None,
            calibrated_step: 1,
            has_wrappers: false,
            lost_wrappers: false,
            thread: None,
            is_cut: true,
            stopwatch: None,
        }
    }

    /// Notes that a probe could not read the counters for a call of `path`.
    #[cold]
    pub(super) fn note_unread(&mut self, path: &PathOf<'a, P>, error: Error) {
        // That the counters were not ours matters more than a passing fault.
        if self.failure != Some(Error::Disturbed) {
            self.failure = Some(error);
        }
        path.is_inexact.set(true);
    }

    /// Begins a call of `path` now.
    #[inline(always)]
    pub(super) fn begin_call(&self, counters: Counters, path: &PathOf<'a, P>) -> Result<(), Error> {
        self.rota
            .pmu
            .peek(counters)
            .map(|now| path.begin(counters, &now))
    }

    /// Ends the open call of `path` now, and gives `note` the counters if they could be read.
    #[inline(always)]
    pub(super) fn end_call(
        &mut self,
        path: &PathOf<'a, P>,
        note: impl FnOnce(&PathOf<'a, P>, Counters, &WordsOf<P>),
    ) {
        match self.rota.pmu.peek(self.rota.used) {
            Ok(now) => {
                path.count_call(path.ticket.get());
                path.charge(self.rota.used, &now);
                note(path, self.rota.used, &now);
            }
            Err(error) => {
                self.note_unread(path, error);
                self.tree.count(Refusal::Unread);
                path.abandon_call();
            }
        }
    }

    /// Judges what was counted since the last pause, and moves it into the paths' histories.
    ///
    /// Open calls run on, unless a frame ends or the counts are in doubt.
    pub(super) fn pause(
        &mut self,
        innermost: &'a PathOf<'a, P>,
        ends_frame: bool,
    ) -> Result<(), Error> {
        let mut outcome = self.rota.look()?;
        self.tree
            .open(innermost)
            .for_each(|path| path.is_open.set(true));
        if !ends_frame {
            self.tree.mark_renamed();
        }
        let was_not_ours = self.failure.take() == Some(Error::Disturbed);
        if let Outcome::Counted(found) = outcome {
            if was_not_ours || self.has_child_beyond_parent(self.rota.used - found.wrapped) {
                outcome = Outcome::Disturbed;
            }
        }
        let is_sound = matches!(outcome, Outcome::Counted(found) if found.wrapped.is_empty());
        if ends_frame || !is_sound {
            self.cut(innermost);
        }
        self.fold(outcome, ends_frame);
        if !ends_frame && !is_sound && matches!(outcome, Outcome::Counted(_)) {
            self.mark_split(innermost);
        }
        Ok(())
    }

    /// Counts on from where `pause` found the counters, or from their base with another group.
    pub(super) fn resume(
        &mut self,
        innermost: &'a PathOf<'a, P>,
        turn: usize,
    ) -> Result<(), Error> {
        if !self.is_cut && self.rota.is_far_from_base() {
            self.split_open_calls(innermost);
        }
        let values = match self.is_cut {
            true => Words::splat(BASE),
            false => *self.rota.values(),
        };
        for path in self.tree.open(innermost) {
            path.is_open.set(false);
            if self.is_cut {
                path.start.set(values);
            }
        }
        self.is_cut = false;
        self.rota.select(turn)?;
        self.rota.load(values)
    }

    /// Forgets all counts and drops. `resume` must follow.
    pub(super) fn forget(&mut self) {
        for path in self.tree.paths() {
            let (runs, sums) = self.tree.nodes.history(path);
            runs.iter().for_each(|run| run.set(Run::NONE));
            sums.iter().for_each(|sum| sum.set(Sum::new(0, 0)));
            path.clear();
        }
        (self.failure, self.is_cut) = (None, true);
        if let Some(stopwatch) = &mut self.stopwatch {
            stopwatch.was_reset = true;
        }
    }

    /// Stops or starts the timing of the frame, if a history wants that.
    #[inline(always)]
    pub(super) fn time(&mut self, runs: bool) {
        if let Some(stopwatch) = &mut self.stopwatch {
            (stopwatch.switch)(stopwatch, &self.rota.pmu, runs);
        }
    }

    /// Charges the open calls up to the last check.
    fn cut(&mut self, innermost: &'a PathOf<'a, P>) {
        let now = *self.rota.values();
        for path in self.tree.open(innermost) {
            path.charge(self.rota.used, &now);
            path.start.set(now);
        }
        self.is_cut = true;
    }

    /// Keeps a program that ends no frame from outgrowing 32 bits.
    fn split_open_calls(&mut self, innermost: &'a PathOf<'a, P>) {
        self.cut(innermost);
        self.fold(Outcome::Counted(Judgement::default()), false);
        self.mark_split(innermost);
    }

    /// A call that was cut within a frame has the worst case of a part, on every counter.
    #[cold]
    fn mark_split(&self, innermost: &'a PathOf<'a, P>) {
        for path in self.tree.open(innermost) {
            self.amend(path, |run| run.fate.add(Fate::SPLIT));
        }
    }

    /// Whether any of these counters took more in a path than in the one around it.
    fn has_child_beyond_parent(&self, counters: Counters) -> bool {
        let counters = counters - self.rota.pmu.caveats().dead();
        let now = self.rota.values();
        let steps = |path: &PathOf<'a, P>, id| path.sum(id) + path.open_steps(id, now);
        self.tree.paths().filter(|path| path.has_run()).any(|path| {
            // A call that could not be read is missing from its path's sums.
            let parent = path.parent.get().filter(|it| !it.is_inexact.get());
            parent
                .is_some_and(|parent| counters.ids().any(|id| steps(path, id) > steps(parent, id)))
        })
    }

    fn fold(&self, outcome: Outcome, ends_frame: bool) {
        for path in self.tree.paths().filter(|path| path.has_run()) {
            let calls = path.calls();
            self.amend(path, |run| {
                run.calls = run.calls.saturating_add(calls);
                run.cuts = (run.cuts).saturating_add((ends_frame && path.is_open.get()).into());
                run.fate.add(Fate::RAN);
                if path.is_inexact.get() {
                    run.fate.add(Fate::INEXACT);
                }
                match outcome {
                    Outcome::Counted(found) => {
                        run.fate.add(Fate::COUNTED);
                        run.wrapped.add(found.wrapped);
                        run.unchecked.add(found.unchecked);
                    }
                    Outcome::Disturbed => run.fate.add(Fate::DISTURBED),
                    Outcome::Unselected => run.fate.add(Fate::UNSELECTED),
                }
            });
            if let Outcome::Counted(_) = outcome {
                self.add_sums(path);
                self.add_probes(path, calls);
            }
            path.clear();
        }
    }

    fn add_sums(&self, path: &PathOf<'a, P>) {
        let (_, sums) = self.tree.nodes.history(path);
        for id in self.rota.used.ids() {
            if let Some(sum) = self.rota.group().and_then(|group| sums.get(group.sum(id))) {
                let total = sum.get().total.saturating_add(path.sum(id));
                let worst = sum.get().worst().max(path.worst().wide_of(id));
                sum.set(Sum::new(total, worst));
            }
        }
    }

    /// Tells the paths around `path` of the probes that its calls ran.
    fn add_probes(&self, path: &'a PathOf<'a, P>, calls: u64) {
        // No call count comes near 2⁵⁶.
        let each = [1, path.is_younger().into(), path.collisions.get()];
        let each = each.map(|times| calls.wrapping_mul(times.into()));
        for above in path.lineage().skip(1) {
            self.amend(above, |run| {
                for (below, each) in run.below.iter_mut().zip(each) {
                    *below = below.wrapping_add(each);
                }
            });
        }
    }

    /// Changes a path's run under the group whose turn it is.
    #[inline(always)]
    fn amend(&self, path: &PathOf<'a, P>, change: impl FnOnce(&mut Run)) {
        self.tree.nodes.amend(path, self.rota.turn, change);
    }
}
