//! The latest calls, in a ring that the exit probe fills.

use core::cell::Cell;
use core::fmt;

use crate::counter::for_each_counter;
use crate::driver::Words;
use crate::profile::RegionId;
use crate::profile::path::Path;
use crate::sync::set_word;
use crate::{Core, Counters};

/// Storage for one call: its region, and the counters at its entry and at its exit.
///
/// One record holds both ends, so a loss takes whole calls and the rest still nest.
pub struct CallSlot<C: Core> {
    pub(in crate::profile) region: Cell<RegionId>,
    pub(in crate::profile) entry: Cell<C::Words>,
    pub(in crate::profile) exit: Cell<C::Words>,
}

impl<C: Core> CallSlot<C> {
    /// An unused slot, to fill an array with.
    #[allow(clippy::declare_interior_mutable_const)]
    pub const EMPTY: Self = Self {
        region: Cell::new(RegionId::NONE),
        entry: Cell::new(Words::ZERO),
        exit: Cell::new(Words::ZERO),
    };
}

impl<C: Core> fmt::Debug for CallSlot<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallSlot")
            .field("region", &self.region.get())
            .finish_non_exhaustive()
    }
}

/// Where the next call goes. It is all zeroes at first.
#[derive(Debug)]
pub(super) struct Cursor {
    /// An index, at which the ring's length stands for 0.
    next: Cell<usize>,
    /// The calls so far, modulo 2³².
    written: Cell<u32>,
    /// 1, or 0 to keep the calls that are there. The probe then writes one slot over and over, and
    /// so still costs what was calibrated.
    step: Cell<u32>,
}

impl Cursor {
    pub(super) const fn new() -> Self {
        Self {
            next: Cell::new(0),
            written: Cell::new(0),
            step: Cell::new(0),
        }
    }
}

/// Each call takes the place of the oldest.
#[derive(Clone, Copy)]
pub(in crate::profile) struct CallRing<'c, C: Core> {
    pub(super) cursor: &'c Cursor,
    pub(super) slots: &'c [CallSlot<C>],
}

impl<'c, C: Core> CallRing<'c, C> {
    /// Records the open call of `path`, which ends with these counters at `now`.
    #[inline(always)]
    pub(in crate::profile) fn push(self, path: &Path<'_, C>, counters: Counters, now: &C::Words) {
        let Cursor {
            next,
            written,
            step,
        } = self.cursor;
        let (index, step) = (next.get(), step.get());
        let index = if index < self.slots.len() { index } else { 0 };
        let Some(slot) = self.slots.get(index) else {
            return;
        };
        next.set(index + step as usize);
        written.set(written.get().wrapping_add(step));
        slot.region.set(path.id.get());
        for_each_counter!(id in counters & C::LAYOUT.counters => {
            set_word(&slot.entry, id, path.start.get().wide_of(id));
            set_word(&slot.exit, id, now.wide_of(id));
        });
    }

    /// [`push`](Self::push), for a probe to call.
    #[inline(always)]
    pub(super) fn note(self) -> impl FnOnce(&Path<'_, C>, Counters, &C::Words) {
        #[inline(always)]
        move |path, counters, now| self.push(path, counters, now)
    }

    pub(in crate::profile) fn set_recording(self, is_recording: bool) {
        self.cursor.step.set(is_recording.into());
    }

    /// The number that the next call will have.
    pub(in crate::profile) fn written(self) -> u32 {
        self.cursor.written.get()
    }

    /// How many calls it holds: one slot is for those that are not recorded.
    pub(in crate::profile) fn room(self) -> usize {
        self.slots.len().saturating_sub(1)
    }

    /// Those of the `count` calls from number `first` on that have not been overwritten.
    pub(in crate::profile) fn calls(
        self,
        first: u32,
        count: u32,
    ) -> impl ExactSizeIterator<Item = Option<&'c CallSlot<C>>> {
        let oldest = self.written().wrapping_sub(first) as usize;
        let newer = oldest.saturating_sub(count as usize);
        (newer..oldest.min(self.room())).rev().map(move |newer| {
            let next = self.cursor.next.get();
            let wrapped = || (next + self.slots.len()).wrapping_sub(newer + 1);
            self.slots
                .get(next.checked_sub(newer + 1).unwrap_or_else(wrapped))
        })
    }
}
