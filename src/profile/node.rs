//! One call path, and what has been counted in it.

use core::cell::Cell;
use core::{fmt, iter, ptr};

use super::Name;
use super::cells::{Volatile, each_word};
use crate::counter::for_each_counter;
use crate::driver::Words;
use crate::{Core, CounterId, Counters};

/// The number of a call path, by which a sample or a log refers to it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct RegionId(pub(super) u32);

impl RegionId {
    /// Outside every region. In a profile, this is the whole run.
    pub const NONE: Self = Self(0);

    /// The number: regions count from 1, in the order of their first calls.
    pub const fn number(self) -> u32 {
        self.0
    }
}

/// Storage for one call path, under up to `GROUPS` groups of events.
#[repr(C)]
pub struct Node<'a, C: Core, const GROUPS: usize = 1> {
    /// The counters when the open call began. A path is open at most once, so this is the stack.
    pub(super) start: Cell<C::Words>,
    pub(super) name: Cell<Name>,
    pub(super) parent: Cell<Option<&'a Self>>,
    pub(super) first_child: Cell<Option<&'a Self>>,
    pub(super) next_sibling: Cell<Option<&'a Self>>,
    pub(super) id: Volatile<RegionId>,
    /// The calls that ended in this frame, which have yet to be added to a group's.
    pub(super) recent_calls: Cell<u32>,
    groups: [Sums<C>; GROUPS],
}

/// What a path counted while one group of events had the counters.
#[repr(C)]
struct Sums<C: Core> {
    /// The totals' low and high halves, apart so that a probe need only touch the low.
    low: Cell<C::Words>,
    worst: Cell<C::Words>,
    high: Cell<C::Words>,
    history: Cell<History>,
}

impl<C: Core> Sums<C> {
    const fn new() -> Self {
        Self {
            low: Cell::new(Words::ZERO),
            worst: Cell::new(Words::ZERO),
            high: Cell::new(Words::ZERO),
            history: Cell::new(History::NONE),
        }
    }

    #[inline(always)]
    fn add(&self, index: usize, taken: u32) -> Option<()> {
        let low: &Cell<u32> = each_word(&self.low).get(index)?;
        let (sum, carried): (u32, bool) = low.get().overflowing_add(taken);
        low.set(sum);
        if carried {
            rarely();
            let high: &Cell<u32> = each_word(&self.high).get(index)?;
            high.set(high.get().wrapping_add(1));
        }
        let worst: &Cell<u32> = each_word(&self.worst).get(index)?;
        (taken > worst.get()).then(|| worst.set(taken))
    }
}

/// Keeps the branch that calls it out of the straight path.
#[cold]
#[inline(always)]
fn rarely() {
    // Without this, ARM would predicate the branch and execute it every time.
    core::hint::black_box(());
}

/// How a path ran under one group of events, as of the last frame's end.
#[derive(Clone, Copy, Debug)]
pub(super) struct History {
    pub(super) calls: u64,
    /// The frames that ended while the path was open.
    pub(super) cuts: u64,
    /// The counters that may have wrapped in a frame in which the path ran.
    pub(super) wrapped: Counters,
    /// Those that had no way to show a wrap in such a frame.
    pub(super) unchecked: Counters,
    pub(super) ran: bool,
    /// Whether it ran while a failed system call had left the counters in doubt.
    pub(super) spoiled: bool,
}

impl History {
    const NONE: Self = Self {
        calls: 0,
        cuts: 0,
        wrapped: Counters::empty(),
        unchecked: Counters::empty(),
        ran: false,
        spoiled: false,
    };

    /// The stretches for which the path was open: a frame's end cuts a call in two.
    pub(super) fn spans(self) -> u64 {
        self.calls.saturating_add(self.cuts)
    }
}

impl<'a, C: Core, const GROUPS: usize> Node<'a, C, GROUPS> {
    /// An unused node, to fill an array with.
    #[allow(clippy::declare_interior_mutable_const)]
    pub const EMPTY: Self = Self {
        start: Cell::new(C::Words::ZERO),
        name: Cell::new(Name::EMPTY),
        parent: Cell::new(None),
        first_child: Cell::new(None),
        next_sibling: Cell::new(None),
        id: Volatile::new(RegionId::NONE),
        recent_calls: Cell::new(0),
        groups: [const { Sums::new() }; GROUPS],
    };

    #[inline(always)]
    pub(super) fn is(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }

    /// Its children, oldest first.
    pub(super) fn children(&self) -> impl Iterator<Item = &'a Self> + use<'a, C, GROUPS> {
        iter::successors(self.first_child.get(), |child| child.next_sibling.get())
    }

    /// Itself, then each node that encloses it.
    pub(super) fn lineage(&'a self) -> impl Iterator<Item = &'a Self> + Clone {
        iter::successors(Some(self), |node| node.parent.get())
    }

    /// Itself, then all below it, depth first.
    pub(super) fn subtree(&'a self) -> impl Iterator<Item = &'a Self> {
        iter::successors(Some(self), move |node| {
            node.first_child.get().or_else(|| {
                node.lineage()
                    .take_while(|above| !above.is(self))
                    .find_map(|above| above.next_sibling.get())
            })
        })
    }

    /// The steps that a counter took in all calls under this group.
    pub(super) fn total(&self, group: usize, id: CounterId) -> u64 {
        self.groups.get(group).map_or(0, |sums| {
            u64::from(sums.high.get().of(id)) << 32 | u64::from(sums.low.get().of(id))
        })
    }

    /// The most steps that each counter took in one call under this group.
    pub(super) fn worst(&self, group: usize) -> C::Words {
        self.groups
            .get(group)
            .map_or(Words::ZERO, |sums| sums.worst.get())
    }

    pub(super) fn history(&self, group: usize) -> History {
        self.groups
            .get(group)
            .map_or(History::NONE, |sums| sums.history.get())
    }

    pub(super) fn set_history(&self, group: usize, history: History) {
        if let Some(sums) = self.groups.get(group) {
            sums.history.set(history);
        }
    }

    /// Adds what the counters took from the start of the open call until `now`.
    #[inline(always)]
    pub(super) fn charge(&self, group: usize, now: &C::Words) {
        let Some(sums) = self.groups.get(group) else {
            return;
        };
        for_each_counter!(id in C::LAYOUT.counters => {
            let index: usize = C::Words::index(id);
            if let Some(start) = each_word(&self.start).get(index) {
                sums.add(index, now.of(id).wrapping_sub(start.get()));
            }
        });
    }

    /// Ends the open call at `now`.
    #[inline(always)]
    pub(super) fn end_call(&self, group: usize, now: &C::Words) {
        self.charge(group, now);
        self.recent_calls
            .set(self.recent_calls.get().wrapping_add(1));
    }

    /// Forgets all that was counted.
    pub(super) fn zero(&self) {
        self.recent_calls.set(0);
        for sums in &self.groups {
            [&sums.low, &sums.worst, &sums.high]
                .iter()
                .for_each(|words| words.set(Words::ZERO));
            sums.history.set(History::NONE);
        }
    }
}

impl<C: Core, const GROUPS: usize> fmt::Debug for Node<'_, C, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Node")
            .field("id", &self.id)
            .field("name", &self.name.get())
            .finish_non_exhaustive()
    }
}
