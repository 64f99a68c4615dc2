//! A roster's entries, and the calls between a roster and its profilers.

#![allow(unsafe_code)]

use super::access::Access;
use super::path::Via;
use super::{Name, Ticket};
use crate::sync::{Word, caller};

/// A profiler's probes, without its type. Each takes the address of the profiler's `Access`.
pub(super) struct Probes {
    pub(super) enter: unsafe fn(*const Access, Name, Via) -> Ticket,
    pub(super) exit: unsafe fn(*const Access, Ticket),
}

/// What a profiler asks of its roster, of whatever size.
pub(super) trait AnyRoster {
    /// Opens a region that named a profiler, in the caller's own.
    fn redirect(&self, name: Name) -> Ticket;

    fn exit(&self, ticket: Ticket);

    /// The calls that were left out, and whether there is any sign of a second thread.
    fn others(&self) -> (usize, bool);

    /// Frees the entry that has this profiler.
    fn remove(&self, access: &Access);
}

/// One thread's entry in a roster.
pub(super) struct RosterEntry {
    /// The thread's [key](caller), or 0 while the entry is free.
    pub(super) key: Word,
    /// The address of its profiler, once that has started.
    pub(super) profiler: Word,
    /// A number that identifies its core. 0 if that is unknown, or its monitor does not count a
    /// whole core.
    pub(super) core: Word,
}

impl RosterEntry {
    pub(super) fn has(&self, access: &Access) -> bool {
        core::ptr::eq(self.profiler.pointer(), access)
    }

    pub(super) fn free(&self) {
        self.profiler.set(0);
        self.key.set(0);
    }

    #[inline(always)]
    pub(super) fn access(&self) -> Option<&Access> {
        // SAFETY: a profiler begins with its `Access`, and joins for as long as it stays where it
        // is.
        unsafe { self.profiler.pointer::<Access>().as_ref() }
    }
}

impl Access {
    pub(super) fn leave_roster(&self) {
        if let Some(roster) = self.roster.get() {
            self.stand_alone();
            roster.remove(self);
        }
    }

    /// Takes regions directly again.
    pub(super) fn stand_alone(&self) {
        self.roster.set(None);
        if self.key.get() == caller::NOBODY {
            self.key.set(self.owner.get());
        }
    }

    /// Notes that a switch hook says who is running, and keeps the others out of the counts.
    pub(super) fn follow_switches(&self) {
        self.is_numbered.set(1);
        self.is_switched.set(1);
    }

    /// The calls that were left out as other threads', and the profiler's own thread if it is one of
    /// several.
    #[inline(always)]
    pub(super) fn others(&self) -> (u64, Option<u32>) {
        let (more, is_one_of_several) = self.roster.get().map_or((0, false), AnyRoster::others);
        let thread = self.root().thread();
        (
            self.foreign.get() as u64 + more as u64,
            is_one_of_several.then_some(thread),
        )
    }
}
