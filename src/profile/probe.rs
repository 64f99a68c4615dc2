//! The probes, which run as a region opens and ends.

#![allow(unsafe_code)]

use super::access::{Access, Phase};
use super::path::{Flags, Via};
use super::profiler::PathOf;
use super::roster_entry::Probes;
use super::tree::Fault;
use super::{Name, Profiler, Route, Ticket};
use crate::counter::for_each_counter;
use crate::driver::{Words, present};
use crate::sync::{caller, fence, set_word, word_of};
use crate::{Core, CounterId, Counters, Error, Pmu};

impl<P: Pmu, const GROUPS: usize> Route for Profiler<'_, P, GROUPS> {
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        Profiler::enter(self, Name::new(name))
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        Profiler::exit(self, ticket);
    }
}

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// The probes for a roster, which has checked the caller. Each takes the address of the
    /// profiler's `Access`, which is the profiler's own.
    pub(super) const PROBES: Probes = Probes {
        enter: |access: *const Access, name, via| {
            // SAFETY: a roster gives these probes only to the profiler that they came from.
            unsafe { &*access.cast::<Self>() }.enter_for_anyone(name, via)
        },
        // SAFETY: a roster gives this probe only the profiler that it came from.
        exit: |access: *const Access, ticket| unsafe { &*access.cast::<Self>() }.exit(ticket),
    };

    /// Opens a region that is not tied to a scope. It lasts until the ticket is given to
    /// [`exit`](Self::exit).
    ///
    /// ```
    /// use tickmark::powerpc::{Gekko, Monitor};
    /// use tickmark::profile::{Name, Node, Profiler};
    /// use tickmark::{Event, mock::Cpu};
    ///
    /// let cpu = Cpu::<Gekko>::new();
    /// let pmu = Monitor::<Gekko, _>::new(&cpu)?;
    /// let mut nodes = Node::array::<8>();
    /// let profiler = Profiler::new(pmu, &mut nodes, &[Event::CYCLES])?;
    ///
    /// let loading = profiler.enter(Name::new("loading"));
    /// cpu.emit(Event::CYCLES, 500);
    /// profiler.exit(loading);
    ///
    /// let cost = profiler.profile()?.find(&["loading"]).unwrap().cost(Event::CYCLES);
    /// assert_eq!(cost.total.exact(), Some(500));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    #[inline(always)]
    pub fn enter(&self, name: Name) -> Ticket {
        // Out of line, so that every region costs what calibration saw, and takes little I-cache.
        #[inline(never)]
        fn probe<P: Pmu, const GROUPS: usize>(
            profiler: &Profiler<'_, P, GROUPS>,
            name: Name,
        ) -> Ticket {
            profiler.enter_inline(name)
        }
        if P::IS_ON {
            probe(self, name)
        } else {
            Ticket::IGNORED
        }
    }

    /// Ends the ticket's region, on the thread that opened it. A ticket that is spent does nothing.
    ///
    /// Any regions that are still open within it end too, and are marked approximate.
    #[inline(always)]
    pub fn exit(&self, ticket: Ticket) {
        // The ticket comes first, since that is where `enter` leaves it.
        #[inline(never)]
        fn probe<P: Pmu, const GROUPS: usize>(ticket: Ticket, profiler: &Profiler<'_, P, GROUPS>) {
            profiler.exit_inline(ticket);
        }
        if P::IS_ON {
            probe(ticket, self);
        }
    }

    /// Opens a region as [`enter`](Self::enter) does, but inlined, for a wrapper of yours that is
    /// out of line itself. Measure that wrapper with
    /// [`calibrate_wrappers`](Self::calibrate_wrappers).
    #[inline(always)]
    pub fn enter_inline(&self, name: Name) -> Ticket {
        let key = self.access.key.get();
        match key == caller::key_like(key) {
            true => self.open(key, name, Via::Direct),
            false => self.access.enter_elsewhere(name),
        }
    }

    /// Ends a region as [`exit`](Self::exit) does, but inlined, for a wrapper of yours that is out
    /// of line itself.
    #[inline(always)]
    pub fn exit_inline(&self, ticket: Ticket) {
        let key = self.access.key.get();
        if ticket.0 & Ticket::FIRST == 0 || key == 0 {
            return self.exit_slowly(ticket);
        }
        // SAFETY: there is a key, so the profiler has started, and an odd ticket is its owner's.
        let path = unsafe { self.innermost() };
        if path.ticket.get() != ticket.0 {
            return self.exit_slowly(ticket);
        }
        self.access.key.set(0);
        fence();
        self.close(path, key);
    }

    /// Ends a call that was really left earlier, as by a `longjmp`. It is counted as misnested, and
    /// its region is marked approximate.
    pub fn abandon(&self, ticket: Ticket) {
        self.end_calls(Ticket(ticket.0 | Ticket::FIRST), true);
    }

    /// Opens a region without asking who is calling.
    #[inline(always)]
    pub(super) fn enter_for_anyone(&self, name: Name, via: Via) -> Ticket {
        match self.access.key.get() {
            0 => Ticket::IGNORED,
            key => self.open(key, name, via),
        }
    }

    /// Opens a region for the holder of `key`, which is the profiler's now.
    #[inline(always)]
    fn open(&self, key: usize, name: Name, via: Via) -> Ticket {
        self.access.key.set(0);
        fence();
        // SAFETY: there was a key, so the profiler has started, and we have shut it.
        let (tree, parent) = unsafe { (self.tree(), self.innermost()) };
        match tree.find(parent, name) {
            Some(path) => self.begin(path, key),
            None => {
                self.access.open(key);
                self.open_slowly(name, via)
            }
        }
    }

    /// Opens a region that the table by address lacks: a new path, a dropped call, or a known name
    /// at another address.
    #[cold]
    #[inline(never)]
    fn open_slowly(&self, name: Name, via: Via) -> Ticket {
        let Some(Ok(key)) = (!name.is_null()).then(|| self.access.shut()) else {
            return Ticket::IGNORED;
        };
        // SAFETY: `shut` succeeded, so the profiler has started and nothing else is using it.
        let (tree, parent) = unsafe { (self.tree(), self.innermost()) };
        match tree.find_or_make(parent, name, via) {
            Ok(path) => self.begin(path, key),
            Err(why) => self.drop_call(why, key),
        }
    }

    /// Begins a call. This and the next three take the profiler shut, and open it with `key`.
    #[inline(always)]
    fn begin(&self, path: &'a PathOf<'a, P>, key: usize) -> Ticket {
        // SAFETY: the caller has shut the profiler, which shows that it has started.
        unsafe { self.tree() }.note_run(path);
        self.access.innermost.point_at(Some(path));
        let read = self.read_each(
            #[inline(always)]
            |id, now| set_word(&path.start, id, now),
        );
        if let Err(error) = read {
            self.access.innermost.point_at(path.parent.get());
            self.note_unread(path, error);
            return self.drop_call(Fault::Unread, key);
        }
        let ticket = Ticket(path.ticket.get());
        self.access.open(key);
        ticket
    }

    #[cold]
    fn drop_call(&self, why: Fault, key: usize) -> Ticket {
        self.dropped.set(self.dropped.get().wrapping_add(1));
        // SAFETY: the caller has shut the profiler, which shows that it has started.
        let sink = unsafe { self.tree().drop_call(self.innermost(), why) };
        sink.inspect(|sink| self.access.innermost.point_at(Some(*sink)));
        self.access.open(key);
        sink.map_or(Ticket::IGNORED, |sink| {
            Ticket(sink.ticket.get() | Ticket::DROPPED)
        })
    }

    /// Ends the open call of `path`, which is the innermost.
    #[inline(always)]
    fn close(&self, path: &PathOf<'a, P>, key: usize) {
        // Each arm has its own copy, so that an untraced call tests nothing more.
        let read = match self.trace.slot_for(path) {
            Some(slot) => self.add_call(path, |id, now| {
                slot.record(id, word_of(&path.start, id), now)
            }),
            None => self.add_call(path, |_, _| ()),
        };
        match read {
            Ok(()) => path.count_call(),
            Err(error) => self.lose_call(path, error),
        }
        self.access.innermost.point_at(path.parent.get());
        self.access.open(key);
    }

    /// Adds the open call's steps to its path, and gives `ended` each counter's value.
    #[inline(always)]
    fn add_call(&self, path: &PathOf<'a, P>, ended: impl Fn(CounterId, u64)) -> Result<(), Error> {
        self.read_each(
            #[inline(always)]
            |id, now| {
                let steps = path.steps_until(id, now);
                ended(id, now);
                path.add(id, steps);
                path.note_worst(id, steps);
            },
        )
    }

    /// Gives `take` the value of each counter in use. The profiler must be shut.
    #[inline(always)]
    fn read_each(&self, mut take: impl FnMut(CounterId, u64)) -> Result<(), Error> {
        // SAFETY: it is shut, so nothing else has the monitor.
        let (pmu, used) = (unsafe { &self.counting().pmu }, self.used());
        let first = if P::READS_BY_CALL {
            used
        } else {
            always_read::<P>()
        };
        let now = pmu.peek_launched(first)?;
        for_each_counter!(id in first & P::Core::LAYOUT.counters => take(id, now.wide_of(id)));
        let rest = used - first;
        if !rest.is_empty() {
            for_each_counter!(id in rest => take(id, pmu.peek_launched(Counters::only(id))?.wide_of(id)));
        }
        Ok(())
    }

    /// Notes that a probe could not read the counters for a call of `path`.
    #[cold]
    fn note_unread(&self, path: &PathOf<'a, P>, error: Error) {
        // That the counters were not ours matters more than a passing fault.
        if self.failure.get() != Some(Error::Disturbed) {
            self.failure.set(Some(error));
        }
        path.add_flags(Flags::INEXACT);
    }

    #[cold]
    fn lose_call(&self, path: &PathOf<'a, P>, error: Error) {
        self.note_unread(path, error);
        // SAFETY: only a probe that has shut the profiler comes here.
        unsafe { self.tree() }.count(Fault::Unread);
        self.dropped.set(self.dropped.get().wrapping_add(1));
        path.abandon_call();
        self.trace.take_back();
    }

    /// Ends a call that is another thread's, was dropped, is not the innermost, or ends in a pause.
    #[cold]
    #[inline(never)]
    fn exit_slowly(&self, ticket: Ticket) {
        match ticket.0 & Ticket::FIRST {
            0 => self.access.exit_elsewhere(ticket),
            _ => self.end_calls(ticket, false),
        }
    }

    /// Ends the ticket's call if it is open, and those within it.
    fn end_calls(&self, ticket: Ticket, is_late: bool) {
        let is_paused = self.access.is_in(Phase::Paused) && self.access.is_owner();
        let key = match self.access.shut() {
            Ok(key) => key,
            Err(_) if is_paused => 0,
            Err(_) => return,
        };
        // SAFETY: we have shut it, or it is paused and lends only its monitor.
        let (tree, innermost) = unsafe { (self.tree(), self.innermost()) };
        let is_its = |path: &&PathOf<'a, P>| path.ticket.get() == ticket.0 & !Ticket::DROPPED;
        let outside = (innermost.lineage().find(is_its)).and_then(|path| path.parent.get());
        let ending =
            outside.map(|outside| innermost.lineage().take_while(|path| !path.is(outside)));
        for path in ending.into_iter().flatten() {
            if path.is(tree.sink) && !tree.is_scratch.get() {
                path.count_call();
                self.access.innermost.point_at(path.parent.get());
                continue;
            }
            if is_late || !is_its(&path) {
                path.add_flags(Flags::INEXACT);
                tree.count(Fault::Misnested);
            }
            if is_paused {
                // The pause has added the call to the sums already.
                self.end_piece(path);
                path.count_call();
                self.access.innermost.point_at(path.parent.get());
            } else {
                self.close(path, 0);
            }
        }
        self.access.open(key);
    }
}

/// The two counters that plans take first. Reading one that is not in use costs less than a test.
#[inline(always)]
pub(super) fn always_read<P: Pmu>() -> Counters {
    let first = match P::Core::LAYOUT.counters.contains(Counters::CYCLES) {
        true => Counters::CYCLES.union(Counters::C0),
        false => Counters::first(2),
    };
    match P::READS_BY_CALL {
        true => Counters::empty(),
        false => first & present::<P::Core>(Counters::empty()),
    }
}

impl Access {
    /// Opens a region for a caller that is not the owner, or that finds the profiler in use or
    /// idle.
    #[cold]
    #[inline(never)]
    fn enter_elsewhere(&self, name: Name) -> Ticket {
        if let Some(roster) = self.roster.get() {
            // An even ticket comes back through the roster.
            return Ticket(roster.redirect(name).0 & !Ticket::FIRST);
        }
        match self.is_in(Phase::Idle) || self.is_owner() {
            true => Ticket::IGNORED,
            false => self.leave_out(),
        }
    }

    fn exit_elsewhere(&self, ticket: Ticket) {
        match self.roster.get() {
            _ if ticket == Ticket::IGNORED => {}
            Some(roster) => roster.exit(Ticket(ticket.0 | Ticket::FIRST)),
            None if ticket == Ticket::FOREIGN => self.note_other_caller(),
            None => {}
        }
    }
}
