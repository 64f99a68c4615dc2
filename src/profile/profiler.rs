//! The probes, and the ends of frames.

use core::cell::Cell;
use core::fmt;

use super::bank::Bank;
use super::calibrate::{Trials, calibrate};
use super::cells::{Gate, Held};
use super::setup::Schedule;
use super::state::{NodeOf, State};
use super::tree::{Drops, Refusal, Tree};
use super::{Name, Node, Profile, Region, RegionId, Setup, Ticket};
use crate::{CounterId, Error, Pmu};

/// Counts events by call path, in nodes that the caller owns.
///
/// Events that do not fit the counters together are split into groups, up to `GROUPS`, which take
/// turns from one [`frame`](Self::frame) to the next. The [module](super) has an example, and
/// [`StaticProfiler`](super::StaticProfiler) is the form for a `static`.
#[repr(C)]
pub struct Profiler<'a, P: Pmu, const GROUPS: usize = 1> {
    /// The key is the innermost open node.
    gate: Gate<'a, NodeOf<'a, P, GROUPS>, State<'a, P, GROUPS>>,
    late: Cell<LateExits>,
}

/// The calls that ended while the profiler was held, and are still open in the tree.
#[derive(Clone, Copy)]
struct LateExits {
    dropped: u32,
    /// The last to end, which encloses the others.
    outermost: Option<Ticket>,
}

impl LateExits {
    const NONE: Self = Self {
        dropped: 0,
        outermost: None,
    };
}

/// The sole use of a profiler. Its key is the innermost open node.
pub(super) type Hold<'p, 'a, P, const GROUPS: usize> =
    Held<'p, 'a, NodeOf<'a, P, GROUPS>, State<'a, P, GROUPS>>;

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// Measures the probes' own cost, and starts counting.
    ///
    /// The profiler keeps two of `nodes` for itself, and each other one holds a call path. It leaves
    /// alone any counter that interrupts, such as a running sampler's.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] with the number needed, if there are fewer than two nodes or the
    /// events need more than `GROUPS` groups. Otherwise as for
    /// [`Passes::on`](crate::measure::Passes::on), or if a console's system call fails.
    pub fn new<'e>(
        pmu: P,
        nodes: &'a mut [Node<'a, P::Core, GROUPS>],
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<Self, Error> {
        nodes.fill_with(|| Node::EMPTY);
        let (spare, table) = nodes.split_first_chunk().ok_or(Error::StorageTooSmall(2))?;
        let profiler: Self = Self::empty();
        profiler.start(pmu, spare, table, &setup.into())?;
        Ok(profiler)
    }

    /// Opens a region, which lasts until the guard is dropped.
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> Region<'_, 'a, P, GROUPS> {
        Region::enter(self, name)
    }

    /// Opens a region that is no scope. It lasts until the ticket is given to [`exit`](Self::exit).
    ///
    /// ```
    /// use tickmark::powerpc::{Gekko, Monitor};
    /// use tickmark::profile::{Name, Node, Profiler};
    /// use tickmark::{Event, mock::Cpu};
    ///
    /// let cpu = Cpu::<Gekko>::new();
    /// let pmu = Monitor::<Gekko, _>::new(&cpu)?;
    /// let mut nodes = [Node::EMPTY; 8];
    /// let profiler: Profiler<_> = Profiler::new(pmu, &mut nodes, &[Event::CYCLES])?;
    ///
    /// let loading = profiler.enter(Name::new("loading"));
    /// cpu.emit(Event::CYCLES, 500);
    /// profiler.exit(loading);
    ///
    /// let cost = profiler.profile()?.find(&["loading"]).unwrap().cost(Event::CYCLES);
    /// assert_eq!(cost.total.exact(), Some(500));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    // Out of line, so that every region costs what calibration saw, and takes little I-cache.
    #[inline(never)]
    pub fn enter(&self, name: Name) -> Ticket {
        let Some(mut hold) = self.gate.hold() else {
            return Ticket::IGNORED;
        };
        let mut candidate: Option<&NodeOf<'a, P, GROUPS>> = hold.key.first_child.get();
        while let Some(node) = candidate {
            if node.name.get().is(name) {
                return Self::begin_call(&mut hold, node);
            }
            candidate = node.next_sibling.get();
        }
        drop(hold);
        self.enter_slowly(name)
    }

    /// Ends the ticket's region, and any that are still open within it. Give each ticket once: a second
    /// time it ends a later call of the same path if one is open, and otherwise does nothing.
    #[inline(never)]
    pub fn exit(&self, ticket: Ticket) {
        match self.gate.hold_at(ticket.0) {
            Some(mut hold) => {
                let node: &NodeOf<'a, P, GROUPS> = hold.key;
                hold.end_call(node);
                hold.release(node.parent.get());
            }
            None => self.exit_slowly(ticket),
        }
    }

    /// The innermost open region, for a sample. A handler may call this.
    ///
    /// It is [`RegionId::NONE`] while the profiler itself is at work.
    #[inline(always)]
    pub fn current(&self) -> RegionId {
        self.gate.key().map_or(RegionId::NONE, |node| node.id.get())
    }

    /// Ends a frame: looks for wraps, and gives the counters to the next group of events.
    ///
    /// Regions may be open. Their totals run on, and their worst case starts afresh.
    ///
    /// # Errors
    /// [`Error::Busy`] while a [`Profile`] exists, or if a console's system call fails.
    pub fn frame(&self) -> Result<(), Error> {
        let mut hold: Hold<'_, 'a, P, GROUPS> = self.hold()?;
        let innermost: &NodeOf<'a, P, GROUPS> = hold.key;
        hold.pause(innermost, true)?;
        let next: usize = hold.bank.group().wrapping_add(1);
        hold.resume(innermost, next)
    }

    /// What has been counted so far. The profiler rests until the result is dropped, so printing
    /// it costs no region anything; regions opened meanwhile are ignored.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn profile(&self) -> Result<Profile<'_, 'a, P, GROUPS>, Error> {
        let hold: Hold<'_, 'a, P, GROUPS> = self.hold()?;
        let innermost: &NodeOf<'a, P, GROUPS> = hold.key;
        hold.pause(innermost, false)?;
        Ok(Profile::new(Some((self, hold))))
    }

    /// Forgets all counts and drops. Call paths keep their nodes and numbers.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn reset(&self) -> Result<(), Error> {
        let mut hold: Hold<'_, 'a, P, GROUPS> = self.hold()?;
        hold.tree.nodes().for_each(Node::zero);
        hold.tree.drops = Drops::default();
        let innermost: &NodeOf<'a, P, GROUPS> = hold.key;
        hold.resume(innermost, 0)
    }

    /// Lends the monitor, as to start a sampler. The profiler rests meanwhile, and then selects its
    /// events again. Changing the cycle divider forgets all counts, which were in other units.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame), and [`Error::Disturbed`] if `body` made one of the profiler's
    /// counters interrupt: keep one free with [`Setup::without`].
    pub fn with_monitor<R>(&self, body: impl FnOnce(&mut P) -> R) -> Result<R, Error> {
        let mut hold: Hold<'_, 'a, P, GROUPS> = self.hold()?;
        let innermost: &NodeOf<'a, P, GROUPS> = hold.key;
        hold.pause(innermost, false)?;
        hold.spoiled = true;
        let step: u64 = hold.bank.pmu.caveats().step(CounterId::CYCLES);
        let result: R = body(&mut hold.bank.pmu);
        if hold.bank.pmu.caveats().step(CounterId::CYCLES) != step {
            hold.tree.nodes().for_each(Node::zero);
        }
        self.wake(hold).map(|()| result)
    }

    pub(super) const fn empty() -> Self {
        Self {
            gate: Gate::empty(),
            late: Cell::new(LateExits::NONE),
        }
    }

    /// Fills an empty profiler, whose nodes must be empty too.
    pub(super) fn start(
        &self,
        pmu: P,
        spare: &'a [NodeOf<'a, P, GROUPS>; 2],
        table: &'a [NodeOf<'a, P, GROUPS>],
        setup: &Setup<'_, P::Core>,
    ) -> Result<(), Error> {
        if self.gate.is_filled() {
            return Err(Error::AlreadyInstalled);
        }
        let schedule: Schedule<P::Core, GROUPS> =
            Schedule::new(setup, pmu.counters() - pmu.interrupting())?;
        let mut trials: [Trials<P::Core>; GROUPS] = [Trials::ZERO; GROUPS];
        let bank: Bank<P, GROUPS> = calibrate(Bank::new(pmu, schedule)?, &mut trials)?;
        let tree: Tree<'a, P::Core, GROUPS> = Tree::new(spare, table, setup.max_depth);
        let mut state: State<'a, P, GROUPS> = State::new(bank, tree, trials);
        state.resume(state.tree.root, 0)?;
        self.fill(state);
        Ok(())
    }

    pub(super) fn fill(&self, state: State<'a, P, GROUPS>) {
        self.gate.fill(state.tree.root, state);
    }

    pub(super) fn into_state(self) -> Result<State<'a, P, GROUPS>, Error> {
        self.gate.into_inner().ok_or(Error::NotInstalled)
    }

    pub(super) fn hold(&self) -> Result<Hold<'_, 'a, P, GROUPS>, Error> {
        self.gate.hold().ok_or(match self.gate.is_filled() {
            true => Error::Busy,
            false => Error::NotInstalled,
        })
    }

    #[inline(always)]
    fn begin_call(hold: &mut Hold<'_, 'a, P, GROUPS>, node: &'a NodeOf<'a, P, GROUPS>) -> Ticket {
        match hold.bank.read() {
            Ok(now) => {
                node.start.set(now);
                hold.key = node;
                Ticket::of(node)
            }
            Err(error) => {
                hold.failure = Some(error);
                Self::drop_call(hold, Refusal::Unread)
            }
        }
    }

    #[inline(always)]
    fn drop_call(hold: &mut Hold<'_, 'a, P, GROUPS>, why: Refusal) -> Ticket {
        let innermost: &NodeOf<'a, P, GROUPS> = hold.key;
        hold.key = hold.tree.drop_call(innermost, why);
        Ticket::DROPPED
    }

    /// For a new path, a dropped call, or a known name at another address.
    #[cold]
    #[inline(never)]
    fn enter_slowly(&self, name: Name) -> Ticket {
        let Some(mut hold) = self.gate.hold() else {
            return Ticket::IGNORED;
        };
        let parent: &NodeOf<'a, P, GROUPS> = hold.key;
        match hold.tree.child(parent, name) {
            Ok(node) => Self::begin_call(&mut hold, node),
            Err(why) => Self::drop_call(&mut hold, why),
        }
    }

    fn put_off(&self, ticket: Ticket) {
        if ticket == Ticket::IGNORED || !self.gate.is_filled() {
            return;
        }
        let mut late: LateExits = self.late.get();
        if ticket == Ticket::DROPPED {
            late.dropped = late.dropped.saturating_add(1);
        } else {
            late.outermost = Some(ticket);
        }
        self.late.set(late);
    }

    /// Counts on after a rest, and ends the calls that ended during it.
    pub(super) fn wake(&self, mut hold: Hold<'_, 'a, P, GROUPS>) -> Result<(), Error> {
        let (innermost, group) = (hold.key, hold.bank.group());
        let outcome: Result<(), Error> = hold.resume(innermost, group);
        drop(hold);
        let late: LateExits = self.late.replace(LateExits::NONE);
        (0..late.dropped).for_each(|_| self.exit(Ticket::DROPPED));
        late.outermost
            .into_iter()
            .for_each(|ticket| self.exit(ticket));
        outcome
    }

    /// For a dropped call, or one that is not the innermost.
    #[cold]
    #[inline(never)]
    fn exit_slowly(&self, ticket: Ticket) {
        let Some(mut hold) = self.gate.hold() else {
            return self.put_off(ticket);
        };
        if ticket == Ticket::DROPPED && hold.key.is(hold.tree.sink) {
            hold.key = hold.tree.end_dropped_call();
            return;
        }
        let open = hold.tree.open(hold.key);
        let Some(within) = open.clone().position(|node| Ticket::of(node) == ticket) else {
            return;
        };
        let misnested: &mut u64 = &mut hold.tree.drops.misnested;
        *misnested = misnested.saturating_add(within as u64);
        for node in open.take(within.saturating_add(1)) {
            hold.end_call(node);
            hold.key = node.parent.get().unwrap_or(node);
        }
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for Profiler<'_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler")
            .field("current", &self.current())
            .finish_non_exhaustive()
    }
}
