//! One call path, and what has been counted in it.

use core::cell::Cell;
use core::{fmt, iter, ptr};

use super::Name;
use super::cells::Volatile;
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
    pub(super) groups: [Cell<Sums<C>>; GROUPS],
}

/// What a path counted while one group of events had the counters.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub(super) struct Sums<C: Core> {
    pub(super) total: <C::Words as Words>::Wide,
    pub(super) worst: C::Words,
    /// The counters that may have wrapped in a frame in which the path ran.
    pub(super) wrapped: Counters,
    pub(super) calls: u64,
    /// The frames that ended while the path was open.
    pub(super) cuts: u64,
    pub(super) ran: bool,
    /// Whether it ran while a failed system call had left the counters in doubt.
    pub(super) spoiled: bool,
}

impl<C: Core> Sums<C> {
    pub(super) const ZERO: Self = Self {
        total: C::Words::WIDE_ZERO,
        worst: C::Words::ZERO,
        wrapped: Counters::empty(),
        calls: 0,
        cuts: 0,
        ran: false,
        spoiled: false,
    };

    pub(super) fn total_of(&self, id: CounterId) -> u64 {
        let totals: &[u64] = self.total.as_ref();
        totals.get(C::Words::index(id)).copied().unwrap_or(0)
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
        groups: [const { Cell::new(Sums::ZERO) }; GROUPS],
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
    pub(super) fn lineage(&'a self) -> impl Iterator<Item = &'a Self> {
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

    pub(super) fn sums(&self, group: usize) -> Sums<C> {
        self.groups.get(group).map_or(Sums::ZERO, Cell::get)
    }

    #[inline(always)]
    pub(super) fn update(&self, group: usize, change: impl FnOnce(&mut Sums<C>)) {
        if let Some(cell) = self.groups.get(group) {
            let mut sums: Sums<C> = cell.get();
            change(&mut sums);
            cell.set(sums);
        }
    }

    /// Adds what the counters took from the start of the open call until `now`.
    #[inline(always)]
    pub(super) fn charge(&self, group: usize, now: &C::Words) {
        let Some(cell) = self.groups.get(group) else {
            return;
        };
        let start: C::Words = self.start.get();
        let mut sums: Sums<C> = cell.get();
        for_each_counter!(id in C::LAYOUT.counters => {
            let taken: u32 = now.of(id).wrapping_sub(start.of(id));
            if let Some(total) = sums.total.as_mut().get_mut(C::Words::index(id)) {
                *total = total.wrapping_add(taken.into());
            }
            if taken > sums.worst.of(id) {
                sums.worst.set(id, taken);
            }
        });
        cell.set(sums);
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
        self.groups.iter().for_each(|sums| sums.set(Sums::ZERO));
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
