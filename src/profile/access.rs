//! Who may use a profiler, and all that other threads and handlers may touch of it.

#![allow(unsafe_code)]

use super::id::IN_LOG;
use super::roster_entry::{AnyRoster, Probes};
use super::{RegionId, Ticket};
use crate::Error;
use crate::driver::Site;
use crate::sync::{Published, Volatile, Word, caller, fence};

/// The most preempted paths that are noted between two readings of the counters. With more, every
/// path that ran is marked.
const MOST_PREEMPTED: usize = 8;

/// What a profiler is doing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    /// It has no monitor.
    Idle,
    Counting,
    /// It is ending a frame, or pausing or resuming. Nothing that runs meanwhile is counted.
    Settling,
    /// The program's code runs uncounted, and may end regions.
    Paused,
}

/// The first field of a profiler, which other threads and handlers may use. All zeroes means idle.
#[repr(C)]
pub(super) struct Access {
    /// The [key](caller) of whoever may open a region now, or 0 while the profiler is in use or idle.
    /// So one test in a probe refuses another thread and re-entry alike.
    pub(super) key: Word,
    /// The address of the innermost open path, which begins with its id.
    pub(super) innermost: Word,
    /// The key of the thread that started the profiler.
    pub(super) owner: Word,
    /// The id for samples while `key` is 0: the root's, with or without [`IN_LOG`].
    pub(super) root_id: Word,
    phase: Word,
    /// Whether the program says who is calling, so that the owner's key need not match.
    pub(super) is_numbered: Word,
    /// Whether a switch hook keeps other threads out of the counts.
    pub(super) is_switched: Word,
    /// Whether that hook has said that the owner is not running.
    pub(super) is_away: Word,
    /// Whether that hook failed to restore the counters.
    pub(super) lost_counts: Word,
    pub(super) site: Published<Site>,
    pub(super) roster: Published<&'static dyn AnyRoster>,
    /// How a roster, which knows no profiler's type, reaches this one's probes.
    pub(super) probes: Volatile<Option<&'static Probes>>,
    /// How many calls of other threads and handlers were left out.
    pub(super) foreign: Word,
    /// Each path that they interrupted: its number shifted left by one, with bit 0 set if a probe
    /// was running.
    preempted: [Word; MOST_PREEMPTED],
    preemptions: Word,
}

// SAFETY: each field is read whole or not at all, and only the owner writes those that are no `Word`.
unsafe impl Sync for Access {}

impl Access {
    pub(super) const fn new() -> Self {
        Self {
            key: Word::new(),
            innermost: Word::new(),
            owner: Word::new(),
            root_id: Word::new(),
            phase: Word::new(),
            is_numbered: Word::new(),
            is_switched: Word::new(),
            is_away: Word::new(),
            lost_counts: Word::new(),
            site: Published::none(),
            roster: Published::none(),
            probes: Volatile::new(None),
            foreign: Word::new(),
            preempted: [const { Word::new() }; MOST_PREEMPTED],
            preemptions: Word::new(),
        }
    }

    #[inline(always)]
    pub(super) fn is_in(&self, phase: Phase) -> bool {
        self.phase.get() == phase as usize
    }

    #[inline(always)]
    pub(super) fn set_phase(&self, phase: Phase) {
        fence();
        self.phase.set(phase as usize);
        fence();
    }

    /// Makes the caller the owner, and gives its key.
    pub(super) fn adopt(&self, site: Site) -> usize {
        let key = key_at(site);
        self.site.set(Some(site));
        self.owner.set(key);
        let flags = [&self.is_numbered, &self.is_switched, &self.is_away];
        let counts = [&self.lost_counts, &self.foreign, &self.preemptions];
        flags.into_iter().chain(counts).for_each(|word| word.set(0));
        key
    }

    /// Whether the caller is the owner, as far as anyone can tell.
    #[inline(always)]
    pub(super) fn is_owner(&self) -> bool {
        let owner = self.owner.get();
        !self.is_away.is_set() && (self.is_numbered.is_set() || owner == caller::key_like(owner))
    }

    /// Takes exclusive access, and returns the key that [`open`](Self::open) needs to give it back.
    #[inline(always)]
    pub(super) fn shut(&self) -> Result<usize, Error> {
        let key = self.key.get();
        if key == 0 || !self.is_owner() {
            return Err(self.refusal());
        }
        self.key.set(0);
        fence();
        Ok(key)
    }

    #[inline(always)]
    pub(super) fn open(&self, key: usize) {
        fence();
        self.key.set(key);
    }

    #[cold]
    fn refusal(&self) -> Error {
        match self.is_in(Phase::Idle) {
            true => Error::NotInstalled,
            false if self.is_owner() => Error::Busy,
            false => Error::OtherThread,
        }
    }

    /// The innermost open region, or the root while the profiler itself is at work.
    #[inline(always)]
    pub(super) fn current(&self) -> RegionId<'_> {
        let word = match self.key.is_set() {
            true => self.innermost_id(),
            // Whoever runs while the owner is away is not writing its log.
            false if self.is_away.is_set() => self.root().word,
            false => self.root_id.get(),
        };
        let profiler = Some(self);
        RegionId { word, profiler }
    }

    #[inline(always)]
    pub(super) fn root(&self) -> RegionId<'static> {
        RegionId::from_word(self.root_id.get() & !IN_LOG)
    }

    #[inline(always)]
    fn innermost_id(&self) -> usize {
        // SAFETY: a path begins with its id, and stays for as long as the profiler may use it.
        unsafe { self.innermost.pointer::<Word>().as_ref() }.map_or(0, Word::get)
    }

    /// Runs `logging`, and leaves out the samples that the owner draws meanwhile.
    pub(super) fn without_samples<R>(&self, logging: impl FnOnce() -> R) -> R {
        /// Puts the id back, even after a writer's panic.
        struct Undo<'w>(&'w Word, usize);

        impl Drop for Undo<'_> {
            fn drop(&mut self) {
                self.0.set(self.1);
            }
        }

        let undo = Undo(&self.root_id, self.root_id.get());
        self.root_id.set(undo.1 | IN_LOG);
        logging()
    }

    /// Counts a call of another thread or a handler, which is left out.
    pub(super) fn leave_out(&self) -> Ticket {
        self.foreign.add_one();
        self.note_other_caller();
        Ticket::FOREIGN
    }

    /// Notes that the caller, which is not the owner, runs now. If its work can get into the counts,
    /// the open region is marked preempted.
    #[inline(never)]
    pub(super) fn note_other_caller(&self) {
        // A core's counters count any thread of a PC that lands there, unless the program has said
        // which thread is where.
        let is_counted_on_pc = match self.site.get() {
            Some(Site::Core { .. }) => !self.is_numbered.is_set(),
            Some(Site::Clock) => false,
            Some(Site::Thread) | None => return,
        };
        if self.is_switched.is_set()
            || !self.is_in(Phase::Counting)
            || !caller::shares_core_with(self.owner.get()).unwrap_or(is_counted_on_pc)
        {
            return;
        }
        let number = RegionId::from_word(self.innermost_id()).number() as usize;
        let (entry, count) = (
            number << 1 | usize::from(!self.key.is_set()),
            self.preemptions.get(),
        );
        if count <= MOST_PREEMPTED && self.noted(count).all(|noted| noted != entry) {
            self.preempted.get(count).inspect(|place| place.set(entry));
            self.preemptions.set(count + 1);
        }
    }

    fn noted(&self, count: usize) -> impl Iterator<Item = usize> {
        self.preempted.iter().take(count).map(Word::get)
    }

    #[inline(always)]
    pub(super) fn was_preempted(&self) -> bool {
        self.preemptions.is_set()
    }

    /// Takes the number of each preempted path, and whether it was within one of that path's probes.
    /// `None` means that there were too many to keep.
    pub(super) fn take_preempted(&self) -> Option<impl Iterator<Item = (usize, bool)>> {
        let count = self.preemptions.get();
        self.preemptions.set(0);
        (count <= MOST_PREEMPTED)
            .then(|| self.noted(count).map(|entry| (entry >> 1, entry & 1 == 1)))
    }
}

/// A number that identifies the caller's core. `None` if that is unknown, or the monitor does not
/// count a whole core.
pub(super) fn core_at(site: Site) -> Option<usize> {
    match site {
        Site::Core { identity: 0, .. } => caller::core(key_at(site)).map(|number| !number),
        Site::Core { identity, .. } => Some(identity),
        Site::Thread | Site::Clock => None,
    }
}

/// The caller's key, for a profiler whose monitor counts at this site.
pub(super) fn key_at(site: Site) -> usize {
    caller::key(matches!(site, Site::Core { is_privileged, .. } if is_privileged))
}
