//! All that a profiler owns, and what it does when counting pauses and resumes.

use core::mem;

use super::Node;
use super::bank::{Bank, Wraps};
use super::calibrate::Trials;
use super::node::History;
use super::tree::{Refusal, Tree};
use crate::driver::WordsOf;
use crate::{Error, Pmu};

pub(super) type NodeOf<'a, P, const GROUPS: usize> = Node<'a, <P as Pmu>::Core, GROUPS>;

#[repr(C)]
pub(super) struct State<'a, P: Pmu, const GROUPS: usize> {
    pub(super) bank: Bank<P, GROUPS>,
    pub(super) tree: Tree<'a, P::Core, GROUPS>,
    pub(super) trials: [Trials<P::Core>; GROUPS],
    /// The latest failure of a probe's system call.
    pub(super) failure: Option<Error>,
    /// Whether the counters may not be the group's: at first, when lent, or after a failure.
    pub(super) spoiled: bool,
}

impl<'a, P: Pmu, const GROUPS: usize> State<'a, P, GROUPS> {
    pub(super) fn new(
        bank: Bank<P, GROUPS>,
        tree: Tree<'a, P::Core, GROUPS>,
        trials: [Trials<P::Core>; GROUPS],
    ) -> Self {
        Self {
            bank,
            tree,
            trials,
            failure: None,
            spoiled: true,
        }
    }

    #[inline(always)]
    pub(super) fn end_call(&mut self, node: &NodeOf<'a, P, GROUPS>) {
        match self.bank.read() {
            Ok(now) => node.end_call(self.bank.group(), &now),
            Err(error) => {
                self.failure = Some(error);
                self.tree.count(Refusal::Unread);
            }
        }
    }

    /// Charges the open regions up to now, and marks all that ran with what may have wrapped.
    pub(super) fn pause(
        &self,
        innermost: &'a NodeOf<'a, P, GROUPS>,
        ends_frame: bool,
    ) -> Result<(), Error> {
        let now: WordsOf<P> = self.bank.read()?;
        let wraps: Wraps = self.bank.wraps(&now)?;
        let group: usize = self.bank.group();
        let note_run = |node: &NodeOf<'a, P, GROUPS>, cuts: u64| {
            let mut history: History = node.history(group);
            history.calls = history
                .calls
                .saturating_add(node.recent_calls.take().into());
            history.cuts = history.cuts.saturating_add(cuts);
            history.wrapped |= wraps.possible;
            history.unchecked |= wraps.unchecked;
            history.spoiled |= self.spoiled;
            history.ran = true;
            node.set_history(group, history);
        };
        for node in self.tree.open(innermost) {
            node.charge(group, &now);
            note_run(node, ends_frame.into());
        }
        let ended = self.tree.nodes().filter(|node| node.recent_calls.get() > 0);
        ended.for_each(|node| note_run(node, 0));
        Ok(())
    }

    /// Counts on from zero with this group, or the first after the last, in the open regions too.
    pub(super) fn resume(
        &mut self,
        innermost: &'a NodeOf<'a, P, GROUPS>,
        group: usize,
    ) -> Result<(), Error> {
        let group: usize = if group < self.bank.schedule.groups().len() {
            group
        } else {
            0
        };
        if mem::replace(&mut self.spoiled, true) || group != self.bank.group() {
            self.bank.select(group)?;
        }
        self.bank.zero()?;
        let now: WordsOf<P> = self.bank.read()?;
        self.tree
            .open(innermost)
            .for_each(|node| node.start.set(now));
        self.spoiled = false;
        Ok(())
    }
}
