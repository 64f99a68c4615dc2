//! The probes, which run as a region opens and ends.

use core::num::NonZeroU32;
use core::ptr;

use super::path::NOT_QUICK;
use super::profiler::Hold;
use super::resting::Resting;
use super::rota::Rota;
use super::state::PathOf;
use super::tree::Refusal;
use super::{Name, Profiler, Ticket};
use crate::driver::WordsOf;
use crate::{Counters, Pmu};

/// Is told of a call that has ended: its path, the counters that were read, and their values.
pub(super) trait Note<'a, P: Pmu>: FnOnce(&PathOf<'a, P>, Counters, &WordsOf<P>) {}

impl<'a, P: Pmu, F: FnOnce(&PathOf<'a, P>, Counters, &WordsOf<P>)> Note<'a, P> for F {}

/// Without them, a probe that calls its rarer cases would need a frame, so its caller does that.
pub(super) const HAS_TAIL_CALLS: bool = !cfg!(target_arch = "powerpc");

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// Opens a region that is no scope. It lasts until the ticket is given to [`exit`](Self::exit).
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
    // The probes are out of line, so that every region costs what calibration saw, and takes little
    // I-cache. Each rarer case is a function of its own, so that the common one saves no registers.
    #[inline(always)]
    pub fn enter(&self, name: Name) -> Ticket {
        if !P::IS_ON {
            return Ticket::IGNORED;
        }
        if HAS_TAIL_CALLS {
            return self.enter_probe(name);
        }
        match self.enter_leaf(name).into_ticket() {
            Ok(ticket) => Ticket(ticket),
            Err(name) => self.enter_generally(name),
        }
    }

    /// Ends the ticket's region. A ticket that is spent does nothing.
    ///
    /// Any regions that are still open within it end too, and are marked approximate.
    #[inline(always)]
    pub fn exit(&self, ticket: Ticket) {
        if !P::IS_ON {
            return;
        }
        if HAS_TAIL_CALLS {
            Self::exit_probe(ticket, self);
        } else if let Some(ticket) = self.exit_leaf(ticket) {
            Self::exit_generally(Ticket(ticket.get()), self);
        }
    }

    #[inline(never)]
    fn enter_probe(&self, name: Name) -> Ticket {
        match self.enter_quickly::<false>(name) {
            Some(ticket) => Ticket(ticket),
            None => self.enter_generally(name),
        }
    }

    /// The ticket comes first, since that is where `enter` leaves it.
    #[inline(never)]
    fn exit_probe(ticket: Ticket, profiler: &Self) {
        if profiler.exit_quickly(ticket, |_, _, _| ()).is_none() {
            Self::exit_generally(ticket, profiler);
        }
    }

    /// These two hand their argument back if they did nothing, so that the caller need not keep it.
    #[inline(never)]
    fn enter_leaf(&self, name: Name) -> Name {
        (self.enter_quickly::<false>(name)).map_or(name, Name::holding_ticket)
    }

    #[inline(never)]
    fn exit_leaf(&self, ticket: Ticket) -> Option<NonZeroU32> {
        NonZeroU32::new(
            self.exit_quickly(ticket, |_, _, _| ())
                .map_or(ticket.0, |()| 0),
        )
    }

    /// The usual case of [`enter_from_c`](Self::enter_from_c), which calls nothing. `None` means
    /// that nothing was done.
    #[doc(hidden)]
    #[inline(always)]
    pub fn try_enter_from_c(&self, name: Name) -> Option<*const ()> {
        (self.enter_quickly::<true>(name)).map(|ticket| ptr::without_provenance(ticket as usize))
    }

    /// The same for [`exit_from_c`](Self::exit_from_c).
    #[doc(hidden)]
    #[inline(always)]
    pub fn try_exit_from_c(&self, ticket: *const ()) -> Option<()> {
        let ticket = u32::try_from(ticket.addr()).ok().filter(|it| *it != 0)?;
        self.exit_quickly(Ticket(ticket), |_, _, _| ())
    }

    /// [`enter`](Self::enter) for the C library, where every name is [from C](Name::from_c). The
    /// ticket's number is the address of the result, which is null if nothing was opened.
    #[doc(hidden)]
    #[inline(always)]
    pub fn enter_from_c(&self, name: Name) -> *const () {
        match (name.address() != 0).then(|| self.enter_generally(name)) {
            None | Some(Ticket::IGNORED) => ptr::null(),
            Some(ticket) => ptr::without_provenance(ticket.to_raw()),
        }
    }

    /// [`exit`](Self::exit), likewise.
    #[doc(hidden)]
    #[inline(always)]
    pub fn exit_from_c(&self, ticket: *const ()) {
        Self::exit_generally(Ticket::from_raw(ticket.addr()), self);
    }

    /// Opens a known path of a quick tree. `None` means that nothing was done.
    #[inline(always)]
    fn enter_quickly<const FROM_C: bool>(&self, name: Name) -> Option<u32> {
        // The index takes registers that ARM would have to save for every call.
        let uses_index = FROM_C || !cfg!(target_arch = "arm");
        let is_it = |path: &PathOf<'a, P>| path.name.get().is::<FROM_C>(name);
        let (hold, mut path) = (self.gate)
            .hold_with(|key| key.quick_child.get().filter(|it| uses_index || is_it(it)))?;
        if uses_index && !is_it(path) {
            path = hold.tree.find_younger::<FROM_C>(hold.key, name)?;
        }
        let few = Rota::<P, GROUPS>::FEW;
        path.begin(few, &hold.rota.pmu.peek(few).ok()?);
        hold.release(Some(path));
        Some(path.ticket.get())
    }

    /// Ends the innermost call of a quick tree. `None` means that nothing was done.
    #[inline(always)]
    pub(super) fn exit_quickly(&self, ticket: Ticket, note: impl Note<'a, P>) -> Option<()> {
        let hold = self.gate.hold_if(|path| path.ticket.get() == ticket.0)?;
        let (path, few) = (hold.key, Rota::<P, GROUPS>::FEW);
        let now = hold.rota.pmu.peek(few).ok()?;
        path.count_call(ticket.0);
        path.charge(few, &now);
        note(path, few, &now);
        hold.release(path.parent.get());
        Some(())
    }

    #[inline(never)]
    fn enter_generally(&self, name: Name) -> Ticket {
        let Some(hold) = self.gate.hold() else {
            return Ticket::IGNORED;
        };
        let eldest = hold
            .key
            .first_child
            .get()
            .filter(|it| it.name.get().is::<false>(name));
        match eldest.or_else(|| hold.tree.find_younger::<false>(hold.key, name)) {
            Some(path) => Self::begin_call(hold, path),
            None => {
                drop(hold);
                self.enter_slowly(name)
            }
        }
    }

    #[inline(never)]
    fn exit_generally(ticket: Ticket, profiler: &Self) {
        Self::exit_noting(ticket, profiler, |_, _, _| ());
    }

    /// Ends any call. Only one that ends in order, and is counted, reaches `note`.
    #[inline(always)]
    pub(super) fn exit_noting(ticket: Ticket, profiler: &Self, note: impl Note<'a, P>) {
        match profiler.gate.hold_if(|path| path.has_ticket(ticket.0)) {
            Some(mut hold) if !hold.tree.is_dropping() => {
                let path = hold.key;
                hold.end_call(path, note);
                hold.release(path.parent.get());
            }
            other => {
                drop(other);
                Self::exit_slowly(ticket, profiler);
            }
        }
    }

    #[inline(always)]
    fn begin_call(mut hold: Hold<'_, 'a, P, GROUPS>, path: &'a PathOf<'a, P>) -> Ticket {
        let read = if hold.tree.is_quick {
            hold.begin_call(Rota::<P, GROUPS>::FEW, path).map(|()| 0)
        } else {
            hold.begin_call(hold.rota.used, path).map(|()| NOT_QUICK)
        };
        match read {
            Ok(kind) => {
                hold.key = path;
                Ticket(path.ticket.get() | kind)
            }
            Err(error) => {
                hold.note_unread(path, error);
                Self::drop_call(&mut hold, Refusal::Unread)
            }
        }
    }

    #[inline(always)]
    fn drop_call(hold: &mut Hold<'_, 'a, P, GROUPS>, why: Refusal) -> Ticket {
        let innermost = hold.key;
        let Some(ticket) = hold.tree.drop_call(innermost, why) else {
            return Ticket::IGNORED;
        };
        hold.key = hold.tree.sink;
        Ticket(ticket)
    }

    /// For a new path, a dropped call, or a known name at another address.
    #[cold]
    #[inline(never)]
    fn enter_slowly(&self, name: Name) -> Ticket {
        let Some(mut hold) = self.gate.hold() else {
            return Ticket::IGNORED;
        };
        let parent = hold.key;
        match hold.tree.child(parent, name) {
            Ok(path) => Self::begin_call(hold, path),
            Err(why) => Self::drop_call(&mut hold, why),
        }
    }

    /// For a dropped call, one that is not the innermost, or one that ends during a rest.
    #[cold]
    #[inline(never)]
    fn exit_slowly(ticket: Ticket, profiler: &Self) {
        if ticket == Ticket::IGNORED {
            return;
        }
        if let Some(mut resting) = profiler.resting.get() {
            resting.end(ticket);
            profiler.resting.set(Some(resting));
        } else if let Some(mut hold) = profiler.gate.hold() {
            let mut open = Self::open_calls(&hold);
            open.end(ticket);
            Self::end_calls(&mut hold, open, |hold, path| {
                hold.end_call(path, |_, _, _| ())
            });
        }
    }

    pub(super) fn open_calls(hold: &Hold<'_, 'a, P, GROUPS>) -> Resting<'a, P::Core> {
        Resting {
            innermost: hold.key,
            sink: hold.tree.sink,
            misnested: 0,
        }
    }

    /// Ends, through `end`, the calls that are no longer among the `open` ones.
    pub(super) fn end_calls(
        hold: &mut Hold<'_, 'a, P, GROUPS>,
        open: Resting<'a, P::Core>,
        end: impl Fn(&mut Hold<'_, 'a, P, GROUPS>, &'a PathOf<'a, P>),
    ) {
        let misnested = &mut hold.tree.drops.misnested;
        *misnested = misnested.saturating_add(open.misnested);
        for path in hold.key.lineage().take_while(|it| !it.is(open.innermost)) {
            if path.is(open.sink) {
                hold.tree.stop_dropping();
            } else {
                end(hold, path);
            }
        }
        hold.key = open.innermost;
    }
}
