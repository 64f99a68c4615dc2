//! A profiler that threads take turns with, under a lock of the program's.

#![allow(unsafe_code)]

use super::access::Access;
use super::id::MOST_THREADS;
use super::path::Via;
use super::roster_entry::AnyRoster;
use super::{Name, Profiler, RegionId, Ticket};
use crate::{Error, Pmu};

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// Lets any thread end this profiler's frames and read it, and sets its thread's number in the
    /// log. Open its regions with [`enter_shared`](Self::enter_shared).
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for a number above 65,535, or 63 on a 32-bit target.
    /// [`Error::OutOfOrder`] once it has had a region or joined a roster, and otherwise as for
    /// [`frame`](Self::frame).
    ///
    /// # Safety
    /// A lock must keep all but one thread at a time away from the profiler and any history of it, and
    /// its monitor must be sound to use from any thread.
    pub unsafe fn share(&self, thread: u32) -> Result<(), Error> {
        Error::OutOfRange.unless((thread as usize) < MOST_THREADS)?;
        let mut hold = self.hold()?;
        Error::OutOfOrder.unless(hold.tree().newest.get() == 0 && !self.has_joined())?;
        hold.forget_paths(RegionId::root(thread, self.access.root().tree()));
        self.access.roster.set(Some(&Locked));
        self.access.is_numbered.set(1);
        Ok(())
    }

    /// Opens a region in a [shared](Self::share) profiler, without checking which thread calls. It
    /// is always inlined, as [`enter_inline`](Self::enter_inline) is.
    ///
    /// # Safety
    /// No other thread may be using the profiler.
    #[inline(always)]
    pub unsafe fn enter_shared(&self, name: Name) -> Ticket {
        self.enter_for_anyone(name, Via::Direct)
    }

    /// Forgets what was counted since the latest frame or [`uncounted`](Self::uncounted), as for a time
    /// in which no thread had the profiler. Any region that has run since is then miscounted.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn rewind(&self) -> Result<(), Error> {
        self.hold()?.load(self.paused_at.get())
    }

    /// [Abandons](Self::abandon) every open call, as when the thread that opened them has ended.
    pub fn abandon_all(&self) {
        let outermost = self.hold().ok().and_then(|hold| {
            let calls = (hold.innermost().lineage()).filter(|path| path.parent.get().is_some());
            calls.last().map(|path| Ticket(path.ticket.get()))
        });
        outermost.inspect(|ticket| self.abandon(*ticket));
    }
}

/// Stands in for a roster. The program finds each thread's profiler by itself.
struct Locked;

impl AnyRoster for Locked {
    fn redirect(&self, _: Name) -> Ticket {
        Ticket::IGNORED
    }

    fn exit(&self, _: Ticket) {}

    fn others(&self) -> (usize, bool) {
        (0, true)
    }

    fn remove(&self, _: &Access) {}
}
