//! Chooses the calling thread's profiler from several.

#![allow(unsafe_code)]

use core::fmt;

use super::access::{Access, Phase, core_at, key_at};
use super::id::MOST_THREADS;
use super::path::Via;
use super::roster_entry::{AnyRoster, Probes, RosterEntry};
use super::{Name, Profiler, RegionId, Route, Ticket};
use crate::driver::Site;
use crate::sync::{Volatile, Word, caller};
use crate::{Error, Pmu};

/// A list of the profilers of up to `THREADS` threads or cores, which sends each region to the
/// caller's own.
///
/// [`Threads`](super::Threads) is this with the profilers in it. Use it alone where they live
/// elsewhere. All zeroes is an empty one.
///
/// Threads are told apart by what the platform offers, and numbered as they join, unless the
/// program numbers them with [`identify_by_c`](Self::identify_by_c) or
/// [`switch_to`](Self::switch_to).
#[repr(C)]
pub struct Roster<const THREADS: usize> {
    /// Whether the program gives the numbers.
    is_numbered: Word,
    identify: Volatile<Option<fn() -> u32>>,
    identify_from_c: Volatile<Option<extern "C" fn() -> u32>>,
    /// Whether there is a switch hook, and the thread that it last named.
    is_switched: Word,
    running: Word,
    /// The key of the latest thread to join, or 0 until one has.
    latest_key: Word,
    /// If threads with clocks of their own take turns on one core: the last to open or end a region,
    /// plus one.
    latest_turn: Word,
    pub(super) has_others: Word,
    foreign: Word,
    entries: [RosterEntry; THREADS],
}

// SAFETY: it is all words, but for the two functions, which are set before any other thread uses it.
unsafe impl<const THREADS: usize> Sync for Roster<THREADS> {}

impl<const THREADS: usize> Roster<THREADS> {
    /// A roster that no thread has joined.
    pub const fn new() -> Self {
        const {
            assert!(
                THREADS <= MOST_THREADS,
                "a 32-bit target takes 64 threads at most"
            )
        };
        Self {
            is_numbered: Word::new(),
            identify: Volatile::new(None),
            identify_from_c: Volatile::new(None),
            is_switched: Word::new(),
            running: Word::new(),
            latest_key: Word::new(),
            latest_turn: Word::new(),
            has_others: Word::new(),
            foreign: Word::new(),
            entries: [const {
                RosterEntry {
                    key: Word::new(),
                    profiler: Word::new(),
                    core: Word::new(),
                }
            }; THREADS],
        }
    }

    /// [`identify_by_c`](Self::identify_by_c) for a Rust function.
    ///
    /// # Errors
    /// [`Error::OutOfOrder`] while any thread has joined.
    ///
    /// # Safety
    /// No other core may be using this. `current` must open no region, and never give one number below
    /// `THREADS` to two threads. A handler that returns before its thread goes on may share its number.
    pub(super) unsafe fn identify_by(&self, current: fn() -> u32) -> Result<(), Error> {
        self.number_threads()
            .map(|()| self.identify.set(Some(current)))
    }

    /// Has every probe ask the C function `current` for the caller's number. It should be quick.
    ///
    /// # Errors
    /// [`Error::OutOfOrder`] while any thread has joined.
    ///
    /// # Safety
    /// No other core may be using this. `current` must open no region, and never give one number
    /// below `THREADS` to two threads. A handler that returns before its thread goes on may share
    /// its number.
    pub unsafe fn identify_by_c(&self, current: extern "C" fn() -> u32) -> Result<(), Error> {
        self.number_threads()
            .map(|()| self.identify_from_c.set(Some(current)))
    }

    fn number_threads(&self) -> Result<(), Error> {
        Error::OutOfOrder.unless(self.members().next().is_none())?;
        self.is_numbered.set(1);
        self.has_others.set(1);
        Ok(())
    }

    /// Notes that `thread` runs next, and returns the one that ran.
    ///
    /// A scheduler's switch hook calls this. If the two differ, it must then call
    /// [`Profiler::thread_leaves`] for the one that ran, and [`Profiler::thread_returns`] for
    /// `thread`.
    ///
    /// # Safety
    /// It must hear of every switch from now on, and without [`identify_by_c`](Self::identify_by_c)
    /// no other core may use this.
    pub unsafe fn switch_to(&self, thread: u32) -> u32 {
        if !self.is_switched.is_set() {
            self.is_switched.set(1);
            self.is_numbered.set(1);
            self.members().for_each(Access::follow_switches);
        }
        let outgoing = self.running.get() as u32;
        self.running.set(thread as usize);
        outgoing
    }

    /// The calling thread's number. If the program gives none, that of a thread that has not joined
    /// is `THREADS`.
    #[inline(always)]
    pub fn thread(&self) -> u32 {
        if !self.is_numbered.is_set() {
            return self.entry_of(caller::key_like(self.latest_key.get())) as u32;
        }
        match (self.identify.get(), self.identify_from_c.get()) {
            (Some(current), _) => current(),
            (_, Some(current)) => current(),
            _ => self.running.get() as u32,
        }
    }

    #[inline(always)]
    fn entry_of(&self, key: usize) -> usize {
        // Where threads look alike, a hook of the profiler's own may know better.
        let is_away =
            |entry: &RosterEntry| entry.access().is_some_and(|access| access.is_away.is_set());
        let mut entries = self.entries.iter();
        let found = entries.position(|entry| entry.key.get() == key && !is_away(entry));
        found.unwrap_or(THREADS)
    }

    /// Gives the calling thread a number and a profiler, in place of any that it had.
    ///
    /// `profiler` is told the number, and gives one that this thread has started, that has had no
    /// region, and whose monitor counts at `site`. `calibrate` must
    /// [measure](Profiler::calibrate_wrappers) its probes twice: through regions that name it, which
    /// come by way of the roster meanwhile, and through those that name the roster.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if there is no room for the thread. [`Error::CoreInUse`] if another
    /// thread's profiler has the same counters, and there is no switch hook. [`Error::OutOfOrder`] if
    /// the profiler is another thread's or has had a region, and any error of the closures'.
    ///
    /// # Safety
    /// The profiler must stay where it is, and on bare metal two cores whose numbers are equal modulo
    /// `THREADS` may not join at once.
    pub unsafe fn join<P: Pmu + 'static, const GROUPS: usize>(
        &'static self,
        site: Site,
        profiler: impl FnOnce(u32) -> Result<&'static Profiler<'static, P, GROUPS>, Error>,
        calibrate: impl FnOnce(&Profiler<'static, P, GROUPS>) -> Result<(), Error>,
    ) -> Result<u32, Error> {
        let (thread, entry) = self.claim_entry(site)?;
        let joined = profiler(thread).and_then(|profiler| {
            let mut hold = profiler.hold()?;
            let (access, root) = (&profiler.access, hold.tree().root().id());
            let is_own = entry.has(access);
            let is_free = is_own || access.roster.get().is_none();
            Error::OutOfOrder.unless(is_free && hold.tree().newest.get() == 0)?;
            entry
                .access()
                .filter(|_| !is_own)
                .inspect(|access| access.stand_alone());
            hold.forget_paths(RegionId::root(thread, root.tree()));
            access
                .probes
                .set(Some(const { &Profiler::<P, GROUPS>::PROBES }));
            access.roster.set(Some(self));
            access
                .is_numbered
                .set(access.is_numbered.get() | self.is_numbered.get());
            access
                .is_switched
                .set(access.is_switched.get() | self.is_switched.get());
            entry.profiler.point_at(Some(profiler));
            // With no key, a region that names the profiler comes through here too.
            hold.key = caller::NOBODY;
            Ok(profiler)
        });
        if joined.is_err()
            && entry
                .access()
                .is_none_or(|access| access.is_in(Phase::Idle))
        {
            entry.access().inspect(|access| access.stand_alone());
            entry.free();
        }
        let profiler = joined?;
        let outcome = calibrate(profiler);
        if self.identify.get().is_none() && self.identify_from_c.get().is_none() {
            profiler.hold()?.key = profiler.access.owner.get();
        }
        outcome.map(|()| thread)
    }

    #[inline(never)]
    fn claim_entry(&self, site: Site) -> Result<(u32, &RosterEntry), Error> {
        let key = key_at(site);
        let core = core_at(site).unwrap_or(0);
        let number = match self.is_numbered.is_set() {
            true => self.thread() as usize,
            false => self.entry_of(key),
        };
        Error::OutOfRange.unless(number < THREADS || !self.is_numbered.is_set())?;
        let others = || {
            let entries = self
                .entries
                .iter()
                .enumerate()
                .filter(|(at, _)| *at != number);
            entries.filter_map(|(_, entry)| {
                Some((
                    entry,
                    entry.access().filter(|access| !access.is_in(Phase::Idle))?,
                ))
            })
        };
        let mut unswitched = others().filter(|(_, access)| !access.is_switched.is_set());
        Error::CoreInUse.unless(
            core == 0
                || !unswitched
                    .clone()
                    .any(|(entry, _)| entry.core.get() == core),
        )?;

        // On bare metal two cores could claim one entry at once, so each starts its search at its
        // own number.
        let first = caller::core(key).filter(|_| cfg!(target_os = "none"));
        let mut numbers = (0..THREADS).map(|step| (first.unwrap_or(0) % THREADS + step) % THREADS);
        let number = match number {
            _ if self.is_numbered.is_set() || number < THREADS => Some(number),
            _ => numbers.find(|at| {
                self.entries
                    .get(*at)
                    .is_some_and(|entry| entry.key.replace(0, key))
            }),
        };
        let number = number.ok_or(Error::OutOfRange)?;
        let entry = self.entries.get(number).ok_or(Error::OutOfRange)?;
        entry.key.set(key);
        entry.core.set(core);
        self.latest_key.set(key);
        if number != 0 {
            self.has_others.set(1);
        }
        if site == Site::Clock
            && unswitched.any(|(entry, _)| caller::shares_core_with(entry.key.get()) == Some(true))
        {
            self.latest_turn.set(number + 1);
        }
        Ok((number as u32, entry))
    }

    /// Leaves the calling thread without a profiler.
    pub fn leave(&self) {
        if let Some(access) = self
            .entries
            .get(self.thread() as usize)
            .and_then(RosterEntry::access)
        {
            access.leave_roster();
        }
    }

    /// Opens a region in the caller's own profiler. If it has none, the call is counted and left out.
    #[inline(never)]
    pub fn enter(&self, name: Name) -> Ticket {
        self.enter_via(name, Via::Roster)
    }

    #[inline(always)]
    fn enter_via(&self, name: Name, via: Via) -> Ticket {
        match self.own() {
            // SAFETY: these are that profiler's probes, and the caller is its thread.
            Some((access, probes)) => unsafe { (probes.enter)(access, name, via) },
            None => self.leave_out(),
        }
    }

    /// Ends a region that this thread opened with [`enter`](Self::enter).
    #[inline(never)]
    pub fn exit(&self, ticket: Ticket) {
        match self.own() {
            // SAFETY: these are that profiler's probes, and the caller is its thread.
            Some((access, probes)) => unsafe { (probes.exit)(access, ticket) },
            None if ticket == Ticket::IGNORED => {}
            None => self.members().for_each(Access::note_other_caller),
        }
    }

    /// Counts a call as another thread's, and marks the regions that it may be holding up.
    #[cold]
    pub fn leave_out(&self) -> Ticket {
        // Until a thread joins, nothing is profiled, so nothing is left out.
        if !self.latest_key.is_set() {
            return Ticket::IGNORED;
        }
        self.foreign.add_one();
        self.members().for_each(Access::note_other_caller);
        Ticket::FOREIGN
    }

    /// The innermost open region of the thread that a handler has interrupted, for a sample.
    #[inline]
    pub(super) fn interrupted(&self) -> RegionId<'_> {
        let own = self
            .entries
            .get(self.thread() as usize)
            .and_then(RosterEntry::access);
        (own.or_else(|| self.only_one_on_core())).map_or(RegionId::NONE, Access::current)
    }

    /// On bare metal, the only profiler on this core, since a handler's key differs from its
    /// thread's. Elsewhere the keys are equal, so the interrupted thread has no profiler.
    #[inline(never)]
    fn only_one_on_core(&self) -> Option<&Access> {
        if cfg!(target_os = "none") && !self.is_numbered.is_set() {
            let is_here =
                |access: &&Access| caller::shares_core_with(access.owner.get()) == Some(true);
            let mut here = self.members().filter(is_here);
            return here.next().filter(|_| here.next().is_none());
        }
        self.members().for_each(Access::note_other_caller);
        None
    }

    #[inline(always)]
    fn own(&self) -> Option<(*const Access, &'static Probes)> {
        let thread = self.thread() as usize;
        let entry = self.entries.get(thread)?;
        let probes = entry.access()?.probes.get()?;
        if self.latest_turn.is_set() {
            self.take_turn(thread);
        }
        Some((entry.profiler.pointer(), probes))
    }

    /// Tells the other threads' profilers if this one has come between.
    #[cold]
    fn take_turn(&self, thread: usize) {
        if self.latest_turn.get() != thread + 1 {
            self.latest_turn.set(thread + 1);
            let others = self
                .entries
                .iter()
                .enumerate()
                .filter(|(at, _)| *at != thread);
            others
                .filter_map(|(_, entry)| entry.access())
                .for_each(Access::note_other_caller);
        }
    }

    pub(super) fn members(&self) -> impl Iterator<Item = &Access> {
        self.entries.iter().filter_map(RosterEntry::access)
    }
}

impl<const THREADS: usize> AnyRoster for Roster<THREADS> {
    fn redirect(&self, name: Name) -> Ticket {
        self.enter_via(name, Via::Redirect)
    }

    fn exit(&self, ticket: Ticket) {
        Roster::exit(self, ticket);
    }

    fn others(&self) -> (usize, bool) {
        (
            self.foreign.get(),
            self.has_others.is_set() || self.foreign.is_set(),
        )
    }

    fn remove(&self, access: &Access) {
        self.entries
            .iter()
            .filter(|entry| entry.has(access))
            .for_each(RosterEntry::free);
    }
}

impl<const THREADS: usize> Route for Roster<THREADS> {
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        Roster::enter(self, Name::new(name))
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        Roster::exit(self, ticket);
    }
}

impl<const THREADS: usize> Default for Roster<THREADS> {
    fn default() -> Self {
        Self::new()
    }
}

impl<const THREADS: usize> fmt::Debug for Roster<THREADS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Roster")
            .field("foreign", &self.foreign.get())
            .finish_non_exhaustive()
    }
}
