//! The calls that a frame has in the trace.

use super::frame::Frame;
use crate::Core;
use crate::driver::BASE;
use crate::profile::RegionId;
use crate::profile::cost::events;
use crate::profile::trace::CallSlot;
use crate::sync::word_of;

impl<'a, C: Core> Frame<'_, 'a, C> {
    /// Those of the frame's last `most` calls that the trace still has, in the order that they
    /// ended. `None` if the profiler does not trace.
    pub(crate) fn calls(
        &self,
        most: u32,
    ) -> Option<impl ExactSizeIterator<Item = Option<TracedCall<'_, 'a, C>>>> {
        let trace = Some(self.context.trace).filter(|trace| trace.is_on())?;
        let skipped = self.header.traced.saturating_sub(most);
        let first = self.header.first_call.wrapping_add(skipped);
        let slots = trace.calls(first, self.header.traced - skipped);
        Some(slots.map(move |slot| slot.map(|slot| TracedCall { frame: self, slot })))
    }

    /// How many calls it had, or parts of calls, whether or not the trace still has them.
    pub(crate) fn all_calls(&self) -> u64 {
        let regions = self.heads().filter(|head| head.number() != 0);
        let ended = regions.map(|head| u64::from(head.calls()));
        ended.fold(self.header.open.into(), u64::wrapping_add)
    }
}

/// One call, or the part of it that lies in the frame.
pub(crate) struct TracedCall<'f, 'a, C: Core> {
    frame: &'f Frame<'f, 'a, C>,
    slot: &'f CallSlot<C>,
}

impl<C: Core> TracedCall<'_, '_, C> {
    pub(crate) fn region(&self) -> RegionId<'static> {
        RegionId::from_word(self.slot.id.get())
    }

    /// The event's count from the frame's start to the call's entry, and to its exit, including the
    /// probes' cost.
    #[inline(always)]
    pub(crate) fn extent(&self, position: usize) -> Option<(u64, u64)> {
        let (_, column) = self.frame.columns.of(position)?;
        let shift = self.frame.shift(column);
        let id = column.id.get();
        let [entry, exit] = [word_of(&self.slot.entry, id), word_of(&self.slot.exit, id)];
        let (entry, exit) = (steps_from_base(entry), steps_from_base(exit));
        Some((events(entry, shift), events(exit, shift)))
    }
}

/// The steps from where a frame begins to this reading. A narrow counter may have wrapped on the way.
#[inline(always)]
fn steps_from_base(reading: u64) -> u64 {
    match reading >> u32::BITS != 0 {
        true => reading - u64::from(BASE),
        false => (reading as u32).wrapping_sub(BASE).into(),
    }
}
