//! One call path: its place in the tree, and its raw counts in this frame.

use core::cell::Cell;
use core::{iter, ptr};

use super::id::MOST_PATHS;
use super::{Name, RegionId, Ticket};
use crate::counter::for_each_counter;
use crate::driver::Words;
use crate::event::has_high_half;
use crate::sync::{Word, set_word, word_of};
use crate::{CounterId, Counters};

bitflags::bitflags! {
    /// What happened to the counters while a path ran. The low byte has a bit for each counter that
    /// may have wrapped.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
    pub(super) struct Flags: u32 {
        const WRAPPED = 0xFF;
        /// Some of it was counted soundly.
        const COUNTED = 1 << 8;
        /// Some was left out, since other code touched the counters.
        const DISTURBED = 1 << 9;
        /// Some was while the events could not be selected.
        const UNSELECTED = 1 << 10;
        /// A call grew too long for a counter, so its worst case is that of a part.
        const SPLIT = 1 << 11;
        // These two lie above any path's number, and share a word with it in a frame's row.
        /// A call did not end where it should have, or could not be read.
        const INEXACT = 1 << 30;
        /// Another thread or a handler ran while it was the innermost.
        const PREEMPTED = 1 << 31;
    }
}

impl Flags {
    #[inline(always)]
    pub(super) const fn wrapped(id: CounterId) -> Self {
        Self::from_bits_retain(1 << id.index())
    }

    pub(super) fn all_wrapped(counters: Counters) -> Self {
        counters.ids().map(Self::wrapped).collect()
    }
}

/// The route by which a region reaches the probes. Each has its own cost.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Via {
    /// The region names its profiler.
    Direct,
    /// It names a roster, which chooses the profiler.
    Roster,
    /// It names a profiler, which hands it to its roster.
    Redirect,
    /// It is a function, which the compiler's hooks open and end.
    Hooks,
}

impl Via {
    pub(super) const COUNT: usize = 4;
}

pub(super) type Link<'a, W> = Cell<Option<&'a Path<'a, W>>>;

/// The first part of a node. Its counts are in each counter's steps, and include the probes' cost.
#[repr(C, align(8))]
pub(super) struct Path<'a, W> {
    /// First, so that a handler can read it without knowing the core.
    pub(super) id: Word,
    pub(super) name: Cell<Name>,
    pub(super) parent: Link<'a, W>,
    /// The next of the paths that have run in this frame, or `None` if this one has not.
    pub(super) next_run: Link<'a, W>,
    /// The ticket of the open call, or of the next. It rises as each call ends, so it counts them too.
    pub(super) ticket: Cell<usize>,
    /// The counters when the open call began. A path is open at most once, so this is the stack.
    pub(super) start: Cell<W>,
    pub(super) sum: Cell<W>,
    /// The most in one call.
    pub(super) worst: Cell<W>,
    /// The ticket when the frame began.
    pub(super) first_ticket: Cell<usize>,
    pub(super) flags: Cell<Flags>,
    pub(super) via: Cell<Via>,
    /// How many paths a probe passes before it finds this one.
    pub(super) collisions: Cell<u8>,
    /// Where its row is in one frame of a history. The root has that frame's number instead.
    pub(super) row: Cell<u32>,
    /// The hash that its name's text had at its first call.
    pub(super) hash: Cell<u32>,
    pub(super) first_child: Link<'a, W>,
    pub(super) last_child: Link<'a, W>,
    pub(super) next_sibling: Link<'a, W>,
    /// The next in its lists of the tree's two hash tables.
    pub(super) next_by_address: Link<'a, W>,
    pub(super) next_by_text: Link<'a, W>,
}

impl<'a, W: Words> Path<'a, W> {
    #[inline(always)]
    pub(super) fn id(&self) -> RegionId<'static> {
        RegionId::from_word(self.id.get())
    }

    #[inline(always)]
    pub(super) fn is(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }

    #[inline(always)]
    pub(super) fn is_child_of(&self, parent: &Self) -> bool {
        ptr::eq(self.parent.get().map_or(ptr::null(), ptr::from_ref), parent)
    }

    #[inline(always)]
    pub(super) fn has_run(&self) -> bool {
        self.next_run.get().is_some()
    }

    /// Its children, oldest first.
    #[inline(always)]
    pub(super) fn children(&self) -> impl Iterator<Item = &'a Self> + use<'a, W> {
        iter::successors(self.first_child.get(), |child| child.next_sibling.get())
    }

    /// Itself, then each path that encloses it.
    #[inline(always)]
    pub(super) fn lineage(&'a self) -> impl Iterator<Item = &'a Self> + Clone {
        iter::successors(Some(self), |path| path.parent.get())
    }

    /// Itself, then all below it, depth first.
    #[inline(always)]
    pub(super) fn subtree(&'a self) -> impl Iterator<Item = &'a Self> {
        let next = move |path: &&'a Self| {
            path.first_child.get().or_else(|| {
                let mut within = path.lineage().take_while(|above| !above.is(self));
                within.find_map(|above| above.next_sibling.get())
            })
        };
        // Threads that cannot be told apart may have given a path two parents.
        iter::successors(Some(self), next).take(MOST_PATHS + 1)
    }

    /// The path below it that these names lead to.
    pub(super) fn find(&'a self, names: &[&str]) -> Option<&'a Self> {
        names.iter().try_fold(self, |path, name| {
            (path.children()).find(|child| child.name.get().as_bytes() == name.as_bytes())
        })
    }

    /// Whether its name has had other text, as when a buffer was used again. The calls of both names
    /// are then in it.
    #[inline(always)]
    pub(super) fn is_renamed(&self) -> bool {
        let hash = self.name.get().hash_of_c();
        let changed = hash.filter(|hash| *hash != self.hash.get());
        // So that it stays marked even if the first text comes back.
        changed.inspect(|hash| self.hash.set(!hash)).is_some()
    }

    #[inline(always)]
    pub(super) fn add_flags(&self, flags: Flags) {
        self.flags.set(self.flags.get() | flags);
    }

    /// The calls that have ended in this frame.
    #[inline(always)]
    pub(super) fn calls(&self) -> usize {
        self.ticket.get().wrapping_sub(self.first_ticket.get()) / Ticket::STEP
    }

    /// Returns the calls that have ended in this frame, and counts from 0 again.
    #[inline(always)]
    pub(super) fn take_calls(&self) -> usize {
        let calls = self.calls();
        self.first_ticket.set(self.ticket.get());
        calls
    }

    /// Counts the open call as ended, which spends its ticket.
    #[inline(always)]
    pub(super) fn count_call(&self) {
        (self.ticket).set(self.ticket.get().wrapping_add(Ticket::STEP));
    }

    /// Spends the open call's ticket without counting the call.
    pub(super) fn abandon_call(&self) {
        self.count_call();
        (self.first_ticket).set(self.first_ticket.get().wrapping_add(Ticket::STEP));
    }

    /// The steps that a counter has taken in the open call, now that it reads `now`.
    #[inline(always)]
    pub(super) fn steps_until(&self, id: CounterId, now: u64) -> u64 {
        let start = word_of(&self.start, id);
        // A counter of 32 bits may have wrapped, and has no high half even where its word has one.
        match has_high_half::<W>(id) && (start ^ now) >> 32 != 0 {
            true => now.wrapping_sub(start),
            false => (now as u32).wrapping_sub(start as u32).into(),
        }
    }

    /// Adds steps to a counter's sum. A frame in which that overflows is marked as wrapped anyway.
    #[inline(always)]
    pub(super) fn add(&self, id: CounterId, steps: u64) {
        set_word(&self.sum, id, word_of(&self.sum, id).wrapping_add(steps));
    }

    #[inline(always)]
    pub(super) fn note_worst(&self, id: CounterId, steps: u64) {
        if steps > word_of(&self.worst, id) {
            set_word(&self.worst, id, steps);
        }
    }

    /// Forgets what these counters counted.
    #[inline(always)]
    pub(super) fn clear(&self, counters: Counters) {
        for_each_counter!(id in counters => {
            set_word(&self.sum, id, 0);
            set_word(&self.worst, id, 0);
        });
    }
}
