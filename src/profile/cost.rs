//! Turns raw counts into costs: takes the probes out, derives the self cost, and gives the marks.
//!
//! A frame's rows and a profile's totals are both read here, and nowhere else.

use super::columns::Column;
use super::path::{Flags, Path};
use crate::driver::Words;
use crate::{Count, Event, Marks};

/// One call path's counts of one event, with the probes' cost subtracted.
///
/// `worst` has the total's marks, and is possibly wrapped if a call grew too long for a counter.
/// `own` has them too, and is approximate if a child is. It is preempted only if that happened outside
/// the children.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Cost {
    /// The count over all its calls, including the regions within them.
    pub total: Count,
    /// Its self cost: the total less its children's.
    pub own: Count,
    /// The highest count in one call, with the regions within it, less the probes of an average
    /// call.
    pub worst: Count,
}

impl Cost {
    /// The cost of an event that had no counter.
    #[inline(always)]
    pub(super) const fn absent<C: Copy>(event: Event<C>) -> Self {
        let count = Count::absent(event);
        Self {
            total: count,
            own: count,
            worst: count,
        }
    }
}

/// What the probes counted for one path on one counter.
#[derive(Clone, Copy)]
pub(super) struct Raw {
    pub(super) calls: u64,
    pub(super) steps: u64,
    pub(super) flags: Flags,
}

impl Raw {
    /// The counts of a path that did not run.
    pub(super) const NONE: Self = Self {
        calls: 0,
        steps: 0,
        flags: Flags::empty(),
    };
}

/// One path's events on one counter, or on several that took turns.
#[derive(Clone, Copy, Default)]
pub(super) struct Net {
    pub(super) raw: u64,
    /// What probes added to that, its own and those of the paths below.
    pub(super) probes: u64,
    /// Its children's events, without any probes'.
    children: u64,
    pub(super) flags: Flags,
    /// The flags of its children, and of all that is below it.
    of_children: Flags,
    below: Flags,
    pub(super) marks: Marks,
}

impl Net {
    /// Reads a path from `raw_of`. Each of the counter's steps is 2 to the power `shift` events, and
    /// `has_moved` says whether it has taken any in the whole run.
    ///
    /// Only the total needs what lies below the path's children: in the self cost, that cancels out.
    #[inline(always)]
    pub(super) fn of<'a, const HAS_TOTAL: bool, W: Words>(
        path: &'a Path<'a, W>,
        column: &Column<W>,
        shift: u32,
        has_moved: impl FnOnce() -> bool,
        raw_of: impl Fn(&Path<'a, W>) -> Raw,
    ) -> Self {
        let mut net = Self::default();
        for child in path.children() {
            let Raw {
                calls,
                steps,
                flags,
            } = raw_of(child);
            let (cost, mut within) = (column.probes_of(child), 0_u64);
            if HAS_TOTAL && child.first_child.get().is_some() && !flags.is_empty() {
                for path in child.subtree().skip(1) {
                    let raw = raw_of(path);
                    within = within.wrapping_add(times(raw.calls, column.probes_of(path).whole));
                    net.below |= raw.flags;
                }
            }
            let probes = within.wrapping_add(times(calls, cost.inside));
            net.children = (net.children).wrapping_add(events(steps, shift).saturating_sub(probes));
            net.probes = (net.probes).wrapping_add(within.wrapping_add(times(calls, cost.whole)));
            net.of_children |= flags;
        }
        let Raw {
            calls,
            steps,
            flags,
        } = raw_of(path);
        if path.parent.get().is_some() {
            net.probes = (net.probes).wrapping_add(times(calls, column.probes_of(path).inside));
        }
        (net.raw, net.flags) = (events(steps, shift), flags);
        net.marks = match steps != 0 || has_moved() {
            true => column.marks.get(),
            false => column.marks_if_still.get(),
        };
        if flags.contains(Flags::wrapped(column.id.get())) && net.has_value() {
            net.marks |= Marks::POSSIBLY_WRAPPED;
        }
        net
    }

    /// Adds another group's counts of the same event.
    pub(super) fn add(&mut self, other: &Self) {
        self.raw = self.raw.wrapping_add(other.raw);
        self.probes = self.probes.wrapping_add(other.probes);
        self.children = self.children.wrapping_add(other.children);
        self.flags |= other.flags;
        self.of_children |= other.of_children;
        self.below |= other.below;
        self.marks |= other.marks;
    }

    #[inline(always)]
    pub(super) fn total(&self) -> u64 {
        self.raw.saturating_sub(self.probes)
    }

    #[inline(always)]
    pub(super) fn has_value(&self) -> bool {
        Count::new(0).marked(self.marks).value().is_some()
    }

    /// The path's total and its self cost.
    #[inline(always)]
    pub(super) fn counts(&self, is_renamed: bool) -> [Count; 2] {
        let flags = self.flags | self.of_children | self.below;
        let [of_total, of_own] = match is_renamed || !Flags::COUNTED.contains(flags) {
            true => Self::marks(
                self.marks,
                [self.flags, self.of_children, self.below],
                is_renamed,
            ),
            false => [self.marks; 2],
        };
        let count = |value, marks| Count::from_parts(value, self.raw, marks, Count::FULL_COVERAGE);
        let own = self.total().saturating_sub(self.children);
        [count(self.total(), of_total), count(own, of_own)]
    }

    /// The marks of the total and of the self cost.
    #[cold]
    fn marks(
        mut marks: Marks,
        [flags, of_children, below]: [Flags; 3],
        is_renamed: bool,
    ) -> [Marks; 2] {
        if marks.contains(Marks::UNSUPPORTED) {
            return [marks; 2];
        }
        if flags.contains(Flags::UNSELECTED) {
            return [Marks::NOT_COUNTING; 2];
        }
        let mut mark = |mark: Marks, has_it: bool| marks.set(mark, has_it || marks.contains(mark));
        let is_disturbed = flags.contains(Flags::DISTURBED);
        mark(Marks::DISTURBED, is_disturbed);
        mark(
            Marks::NOT_COUNTING,
            is_disturbed && !flags.contains(Flags::COUNTED),
        );
        mark(
            Marks::APPROXIMATE,
            is_renamed || flags.contains(Flags::INEXACT),
        );
        mark(Marks::PREEMPTED, flags.contains(Flags::PREEMPTED));
        let (mut total, mut own) = (marks, marks);
        if (of_children | below).contains(Flags::PREEMPTED) {
            total |= Marks::PREEMPTED;
        }
        if of_children.contains(Flags::INEXACT) {
            own |= Marks::APPROXIMATE;
        }
        [total, own]
    }
}

/// The events in these steps, each of which is 2 to the power `shift`.
#[inline(always)]
pub(super) fn events(steps: u64, shift: u32) -> u64 {
    // A shift of 64 bits takes a dozen instructions on most cores here.
    #[cold]
    #[inline(never)]
    fn divided(steps: u64, shift: u32) -> u64 {
        steps.wrapping_shl(shift)
    }
    if shift == 0 {
        steps
    } else {
        divided(steps, shift)
    }
}

/// The probes' cost over so many calls. No real count of calls can make it overflow.
#[inline(always)]
fn times(calls: u64, each: u32) -> u64 {
    calls.wrapping_mul(each.into())
}
