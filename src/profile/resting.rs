//! Regions that end out of order, or while the profiler is paused.

use super::path::Path;
use super::{Profiler, Ticket};
use crate::{Core, Pmu};

/// The open calls while the profiler rests, which exits may shorten without holding it.
pub(super) struct Resting<'a, C: Core> {
    pub(super) innermost: &'a Path<'a, C>,
    pub(super) sink: &'a Path<'a, C>,
    pub(super) misnested: u64,
}

impl<C: Core> Clone for Resting<'_, C> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<C: Core> Copy for Resting<'_, C> {}

impl<'a, C: Core> Resting<'a, C> {
    /// Takes the ticket's call off the open ones, with any that are still open within it.
    pub(super) fn end(&mut self, ticket: Ticket) {
        let is_its = |path: &&'a Path<'a, C>| path.has_ticket(ticket.0);
        let open = self.innermost.lineage();
        let Some(outside) = open.clone().find(is_its).and_then(|it| it.parent.get()) else {
            return;
        };
        for within in open
            .take_while(|it| !is_its(it))
            .filter(|it| !it.is(self.sink))
        {
            within.is_inexact.set(true);
            self.misnested = self.misnested.saturating_add(1);
        }
        self.innermost = outside;
    }
}

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// [`exit`](Self::exit) for a call that really ended earlier, as by a `longjmp`. It is counted as
    /// misnested, and its region is marked approximate.
    pub fn abandon(&self, ticket: Ticket) {
        if let Some(mut hold) = self.gate.hold() {
            let open = hold.tree.open(hold.key).find(|it| it.has_ticket(ticket.0));
            if let Some(path) = open {
                path.is_inexact.set(true);
                hold.tree.drops.misnested = hold.tree.drops.misnested.saturating_add(1);
            }
        }
        self.exit(ticket);
    }
}
