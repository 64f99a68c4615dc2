//! What it takes to read each group's raw counts: where they are, their marks, and the probes' cost.
//!
//! All of it is in cells, so that a history can read its frames without pausing the profiler.

use core::cell::Cell;

use super::node::{Calls, Nodes, Place, Total};
use super::path::{Path, Via};
use super::schedule::{Group, MOST_EVENTS};
use crate::counter::MOST_COUNTERS;
use crate::driver::{Caveats, Evidence, Overflow, Words, WordsOf};
use crate::event::{Support, Width};
use crate::{CounterId, Counters, Error, Event, Marks, Pmu};

/// What the probes of one call add to an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct ProbeCost {
    /// The part that the region itself counts.
    pub inside: u32,
    /// All of it, as an enclosing region counts it.
    pub whole: u32,
}

/// One counter of one group.
pub(super) struct Column<W: Width> {
    pub(super) id: Cell<CounterId>,
    pub(super) total: Cell<Place<Total<W>>>,
    /// The marks of every count, and those if the event has never moved.
    pub(super) marks: Cell<Marks>,
    pub(super) marks_if_still: Cell<Marks>,
    /// By the way that the probes are reached.
    pub(super) probes: [Cell<ProbeCost>; Via::COUNT],
    /// What each path adds that a probe passes in its search.
    pub(super) collision: Cell<u32>,
}

impl<W: Words> Column<W> {
    /// What the probes of one of a path's calls add.
    #[inline(always)]
    pub(super) fn probes_of(&self, path: &Path<'_, W>) -> ProbeCost {
        let ProbeCost { inside, whole } = self.probes[path.via.get() as usize].get();
        let search = (self.collision.get()).wrapping_mul(path.collisions.get().into());
        let whole = whole.wrapping_add(search);
        ProbeCost { inside, whole }
    }
}

/// The columns of one group, in the order of their counters.
pub(super) struct Columns<W: Width> {
    pub(super) calls: Cell<Place<Calls>>,
    len: Cell<u8>,
    /// For each event of the whole list, its column plus one, or 0.
    of_events: [Cell<u8>; MOST_EVENTS],
    list: [Column<W>; MOST_COUNTERS],
}

impl<W: Words> Columns<W> {
    pub(super) const fn new() -> Self {
        Self {
            calls: Cell::new(Place::NONE),
            len: Cell::new(0),
            of_events: [const { Cell::new(0) }; MOST_EVENTS],
            list: [const {
                Column {
                    id: Cell::new(CounterId::new(0)),
                    total: Cell::new(Place::NONE),
                    marks: Cell::new(Marks::empty()),
                    marks_if_still: Cell::new(Marks::empty()),
                    probes: [const {
                        Cell::new(ProbeCost {
                            inside: 0,
                            whole: 0,
                        })
                    }; Via::COUNT],
                    collision: Cell::new(0),
                }
            }; MOST_COUNTERS],
        }
    }

    #[inline(always)]
    pub(super) fn all(&self) -> &[Column<W>] {
        (self.list.get(..self.len.get().into())).unwrap_or(&self.list)
    }

    /// The column of the event at this position of the list, and its index.
    #[inline(always)]
    pub(super) fn of(&self, position: usize) -> Option<(usize, &Column<W>)> {
        let index = usize::from(self.of_events.get(position)?.get()).wrapping_sub(1);
        Some((index, self.list.get(index)?))
    }

    /// Gives each counter of these groups its place in a node. Returns how many there are.
    pub(super) fn lay_out<C: crate::Core<Words = W>>(all: &[Self], groups: &[Group<C>]) -> usize {
        let (mut end, mut totals) = (Nodes::<W>::HEAD, 0);
        for (columns, group) in all.iter().zip(groups) {
            let ids = group.selection.counters().ids();
            columns.calls.set(Place::take(&mut end));
            columns.len.set(ids.clone().count() as u8);
            for (column, id) in columns.list.iter().zip(ids.clone()) {
                column.id.set(id);
                column.total.set(Place::take(&mut end));
                totals += 1;
            }
            for (place, counter) in columns.of_events.iter().zip(group.counters) {
                let index = ids.clone().position(|id| Some(id) == counter);
                place.set(index.map_or(0, |index| index as u8 + 1));
            }
        }
        totals
    }

    /// Works out the marks that the monitor gives any count of the group, of which these counters run.
    #[inline(never)]
    pub(super) fn mark<P: Pmu<Core: crate::Core<Words = W>>>(
        &self,
        pmu: &P,
        group: &Group<P::Core>,
        running: Counters,
        events: &[Event<P::Core>],
    ) -> Result<(), Error> {
        let unchecked = unchecked(pmu, group, running)?;
        let support = match WordsOf::<P>::IS_WIDE {
            true => Support::of(pmu, &group.selection),
            false => Support::NONE,
        };
        for (position, event) in events.iter().enumerate() {
            let Some((_, column)) = self.of(position) else {
                continue;
            };
            let id = column.id.get();
            let caveats: Caveats = pmu.caveats().with_unknown_wraps(unchecked.has(id));
            let marks = |has_moved: bool| match support.lacks(id) {
                true => Marks::UNSUPPORTED,
                false => {
                    caveats.marks(event.facts(), &event.cast(), id, has_moved.into(), false)
                        | support.marks(id)
                }
            };
            column.marks.set(marks(true));
            column.marks_if_still.set(marks(support.vouches_for(id)));
        }
        Ok(())
    }
}

/// The counters that have no way to show a wrap.
fn unchecked<P: Pmu>(
    pmu: &P,
    group: &Group<P::Core>,
    running: Counters,
) -> Result<Counters, Error> {
    let caveats = pmu.caveats();
    let mut nothing = Evidence::from_zero(running, &[0]);
    nothing.flags = (P::OVERFLOW == Overflow::Flag).then_some(Counters::empty());
    nothing.cycles = pmu.stamp()?.map(|_| 0);
    let high = crate::event::HighHalves::of(&WordsOf::<P>::ZERO, &Words::ZERO);
    Ok((nothing.judge_with(high.as_ref(), &group.selection.choices, caveats)).unchecked)
}
