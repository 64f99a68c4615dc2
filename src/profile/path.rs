//! One call path: its place in the tree, and what the probes have counted in it lately.

use core::cell::Cell;
use core::{iter, ptr};

use super::Name;
use crate::counter::{MOST_COUNTERS, for_each_counter};
use crate::driver::Words;
use crate::event::{has_high_half, steps_between};
use crate::sync::{Volatile, each_word, set_word};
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

/// The lowest ticket of a path, and the step from one to the next. Those below stand for no call.
pub(super) const FIRST_TICKET: u32 = 2;

/// Set in a ticket that the quick probe must not take. A path's own ticket is even.
pub(super) const NOT_QUICK: u32 = 1;

const LOW_HALF: u64 = u32::MAX as u64;

pub(super) type Link<'a, C> = Cell<Option<&'a Path<'a, C>>>;

/// The part of a node that the probes use. Its sums are in steps of each counter, and are moved
/// into the node's history whenever the profiler pauses.
#[repr(C, align(8))]
pub(super) struct Path<'a, C: Core> {
    /// The counters when the open call began. A path is open at most once, so this is the stack.
    pub(super) start: Cell<C::Words>,
    pub(super) name: Cell<Name>,
    pub(super) parent: Link<'a, C>,
    pub(super) first_child: Link<'a, C>,
    /// The first child if the tree [is quick](super::tree::Tree), and otherwise `None`.
    pub(super) quick_child: Link<'a, C>,
    /// The ticket of the open call, or of the next. It rises as each call ends, so it counts them
    /// too.
    pub(super) ticket: Cell<u32>,
    /// The complements of the sums' low words: PowerPC tests a borrow more quickly than a carry.
    /// Wide words hold the high halves too, as they are.
    low: Cell<C::Words>,
    worst: Cell<C::Words>,
    pub(super) next_sibling: Link<'a, C>,
    /// The head of one list of the tree's index, which has nothing to do with this path.
    pub(super) bucket: Link<'a, C>,
    pub(super) next_in_bucket: Link<'a, C>,
    /// The same two for the index by text.
    pub(super) text_bucket: Link<'a, C>,
    pub(super) next_in_text_bucket: Link<'a, C>,
    pub(super) last_child: Link<'a, C>,
    pub(super) id: Volatile<RegionId>,
    /// The ticket when the sums were last cleared.
    cleared_at: Cell<u32>,
    /// How often the sums and the ticket have wrapped.
    carries: [Cell<u8>; MOST_COUNTERS],
    ticket_carries: Cell<u8>,
    /// How many paths stand before it in its bucket.
    pub(super) collisions: Cell<u8>,
    /// Kept only while the profiler pauses.
    pub(super) is_open: Cell<bool>,
    /// Whether a call did not end where it should have, or could not be read.
    pub(super) is_inexact: Cell<bool>,
}

/// A path's identity, to put back after it has served as scratch.
#[derive(Clone, Copy)]
pub(super) struct Place<'a, C: Core> {
    name: Name,
    links: [Option<&'a Path<'a, C>>; 3],
    ticket: u32,
}

/// Keeps the branch that calls it out of the straight path.
#[cold]
#[inline(always)]
fn rarely() {
    // Without this, ARM would predicate the branch and execute it every time.
    core::hint::black_box(());
}

impl<'a, C: Core> Path<'a, C> {
    pub(super) const fn new() -> Self {
        Self {
            start: Cell::new(Words::ZERO),
            name: Cell::new(Name::EMPTY),
            parent: Cell::new(None),
            first_child: Cell::new(None),
            quick_child: Cell::new(None),
            ticket: Cell::new(0),
            low: Cell::new(Words::ZERO),
            worst: Cell::new(Words::ZERO),
            next_sibling: Cell::new(None),
            bucket: Cell::new(None),
            next_in_bucket: Cell::new(None),
            text_bucket: Cell::new(None),
            next_in_text_bucket: Cell::new(None),
            last_child: Cell::new(None),
            id: Volatile::new(RegionId::NONE),
            cleared_at: Cell::new(0),
            carries: [const { Cell::new(0) }; MOST_COUNTERS],
            ticket_carries: Cell::new(0),
            collisions: Cell::new(0),
            is_open: Cell::new(false),
            is_inexact: Cell::new(false),
        }
    }

    #[inline(always)]
    pub(super) fn is(&self, other: &Self) -> bool {
        ptr::eq(self, other)
    }

    #[inline(always)]
    pub(super) fn has_ticket(&self, ticket: u32) -> bool {
        ticket >= FIRST_TICKET && self.ticket.get() == ticket & !NOT_QUICK
    }

    #[inline(always)]
    pub(super) fn is_child_of(&self, parent: &Self) -> bool {
        ptr::eq(self.parent.get().map_or(ptr::null(), ptr::from_ref), parent)
    }

    /// Its children, oldest first.
    pub(super) fn children(&self) -> impl Iterator<Item = &'a Self> + use<'a, C> {
        iter::successors(self.first_child.get(), |child| child.next_sibling.get())
    }

    /// Itself, then each path that encloses it.
    pub(super) fn lineage(&'a self) -> impl Iterator<Item = &'a Self> + Clone {
        iter::successors(Some(self), |path| path.parent.get())
    }

    /// Itself, then all below it, depth first.
    pub(super) fn subtree(&'a self) -> impl Iterator<Item = &'a Self> {
        iter::successors(Some(self), move |path| {
            path.first_child.get().or_else(|| {
                path.lineage()
                    .take_while(|above| !above.is(self))
                    .find_map(|above| above.next_sibling.get())
            })
        })
    }

    /// Whether a probe finds it through the index, and not as its parent's first child.
    pub(super) fn is_younger(&self) -> bool {
        let eldest = self.parent.get().and_then(|it| it.first_child.get());
        eldest.is_some_and(|eldest| !eldest.is(self))
    }

    pub(super) fn place(&self) -> Place<'a, C> {
        Place {
            name: self.name.get(),
            links: [&self.parent, &self.first_child, &self.next_sibling].map(Cell::get),
            ticket: self.ticket.get(),
        }
    }

    /// Takes this place, with nothing counted.
    pub(super) fn move_to(&self, place: Place<'a, C>) {
        let [parent, first_child, next_sibling] = place.links;
        self.name.set(place.name);
        self.parent.set(parent);
        self.first_child.set(first_child);
        self.quick_child.set(None);
        self.last_child.set(None);
        self.next_sibling.set(next_sibling);
        self.ticket.set(place.ticket);
        self.clear();
    }

    /// Becomes a leaf of this name under `parent`, with nothing counted.
    pub(super) fn renew(&self, name: Name, parent: Option<&'a Self>, ticket: u32) {
        let links = [parent, None, None];
        self.move_to(Place {
            name,
            links,
            ticket,
        });
    }

    /// The calls that have ended since the sums were cleared.
    pub(super) fn calls(&self) -> u64 {
        let per_carry = (1 << 32) - u64::from(FIRST_TICKET);
        let ticket =
            u64::from(self.ticket_carries.get()) * per_carry + u64::from(self.ticket.get());
        ticket.wrapping_sub(self.cleared_at.get().into()) / u64::from(FIRST_TICKET)
    }

    /// Whether it has been open at any time since the sums were cleared.
    #[inline(always)]
    pub(super) fn has_run(&self) -> bool {
        let has_calls =
            self.ticket.get() != self.cleared_at.get() || self.ticket_carries.get() != 0;
        has_calls || self.is_open.get() || self.is_inexact.get()
    }

    /// Whether its history is all that there is of it, while `innermost` is the innermost open path.
    #[inline(always)]
    pub(super) fn is_settled(&self, innermost: &'a Self) -> bool {
        !self.has_run() && !innermost.lineage().any(|open| open.is(self))
    }

    /// The steps that a counter took in those calls.
    pub(super) fn sum(&self, id: CounterId) -> u64 {
        let carries = self.carries.get(id.index()).map_or(0, Cell::get);
        u64::from(carries) << 32 | (self.low.get().wide_of(id) ^ LOW_HALF)
    }

    /// The most steps that each counter took in one of them.
    pub(super) fn worst(&self) -> C::Words {
        self.worst.get()
    }

    /// The steps that a counter has taken in the open call by `now`, while the profiler pauses.
    pub(super) fn open_steps(&self, id: CounterId, now: &C::Words) -> u64 {
        match self.is_open.get() {
            true => steps_between(&self.start.get(), now, id),
            false => 0,
        }
    }

    /// Begins a call, with these counters at `now`.
    #[inline(always)]
    pub(super) fn begin(&self, counters: Counters, now: &C::Words) {
        for_each_counter!(id in counters & C::LAYOUT.counters => set_word(&self.start, id, now.wide_of(id)));
    }

    /// Adds what these counters took from the start of the open call until `now`.
    #[inline(always)]
    pub(super) fn charge(&self, counters: Counters, now: &C::Words) {
        for_each_counter!(id in counters & C::LAYOUT.counters => {
            if has_high_half::<C::Words>(id) {
                self.charge_wide(id, steps_between(&self.start.get(), now, id));
            } else {
                self.charge_one(id, now.of(id));
            }
        });
    }

    #[inline(always)]
    fn charge_wide(&self, id: CounterId, taken: u64) {
        let sum = (self.low.get().wide_of(id) ^ LOW_HALF).wrapping_add(taken);
        set_word(&self.low, id, sum ^ LOW_HALF);
        if taken > self.worst.get().wide_of(id) {
            set_word(&self.worst, id, taken);
        }
    }

    #[inline(always)]
    fn charge_one(&self, id: CounterId, now: u32) -> Option<()> {
        let index = C::Words::index(id);
        let taken = now.wrapping_sub(each_word(&self.start).get(index)?.get());
        let low = each_word(&self.low).get(index)?;
        let before = low.get();
        low.set(before.wrapping_sub(taken));
        if before < taken {
            rarely();
            let carries = self.carries.get(id.index())?;
            carries.set(carries.get().saturating_add(1));
        }
        let worst = each_word(&self.worst).get(index)?;
        (taken > worst.get()).then(|| worst.set(taken))
    }

    /// Counts the open call as ended, which spends its `ticket`.
    #[inline(always)]
    pub(super) fn count_call(&self, ticket: u32) {
        let next = ticket.wrapping_add(FIRST_TICKET);
        self.ticket.set(next);
        if next == 0 {
            rarely();
            self.ticket.set(FIRST_TICKET);
            self.ticket_carries
                .set(self.ticket_carries.get().saturating_add(1));
        }
    }

    /// Spends the open call's ticket without counting the call.
    pub(super) fn abandon_call(&self) {
        self.count_call(self.ticket.get());
        (self.cleared_at).set(self.cleared_at.get().wrapping_add(FIRST_TICKET));
    }

    /// Forgets the sums and the calls.
    pub(super) fn clear(&self) {
        self.low.set(Words::splat(u32::MAX));
        self.worst.set(Words::ZERO);
        self.carries.iter().for_each(|carries| carries.set(0));
        self.ticket_carries.set(0);
        self.cleared_at.set(self.ticket.get());
        self.is_inexact.set(false);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::armv6::Arm1176;

    #[test]
    fn calls_pass_32_bits() {
        let path = Path::<Arm1176>::new();
        path.renew(Name::EMPTY, None, 1000);
        for _ in 0..3 {
            // As after nearly 2³¹ calls.
            path.ticket.set(u32::MAX - 1);
            (0..500).for_each(|_| path.count_call(path.ticket.get()));
            assert_eq!(path.ticket.get(), 1000);
        }
        assert_eq!(path.calls(), (3 << 31) - 3);
    }
}
