//! What a use of the counters leaves for another monitor's, within which it may have run.
//!
//! Elsewhere the inner use stops the counters, and the outer sees that. Here nothing stops.

use super::{FreeRunning, Unit};
use crate::driver::for_each_counter;
use crate::{Core, CounterId, Counters, InterruptMask};

/// What has been taken off the cycle counter, and off counter 0 if it has only one event.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Owed([u64; 2]);

impl Owed {
    pub(super) const NOTHING: Self = Self([0; 2]);

    #[inline(always)]
    fn of(&mut self, id: CounterId) -> &mut u64 {
        &mut self.0[usize::from(id.is_cycles())]
    }
}

impl<U: Unit> FreeRunning<U> {
    /// The counters that count the same event for everyone, and are long enough to be worth it.
    pub(super) const FIXED: Counters = {
        let (layout, first) = (U::Core::LAYOUT, CounterId::new(0));
        let counters = match layout.code_bits_of(first) == 0 && !Self::is_short(first) {
            true => Counters::CYCLES.union(Counters::C0),
            false => Counters::CYCLES,
        };
        counters.intersection(layout.counters)
    };

    /// What it will take off these counters to set them to `origin`.
    #[inline(always)]
    pub(super) fn borrow(&self, counters: Counters, origin: u32) -> Owed {
        let mut owed = Owed::NOTHING;
        for_each_counter!(id in counters & Self::FIXED => {
            *owed.of(id) = self.live(id).wrapping_sub(origin.into());
        });
        owed
    }

    /// Gives that back to the fixed ones among these counters. The others may have counted another
    /// event, so they are zeroed, which their outer user sees.
    #[inline(always)]
    pub(super) fn repay(&self, mut owed: Owed, counters: Counters) {
        self.unit.mask().masked(
            #[inline(always)]
            || {
                for_each_counter!(id in counters & U::Core::LAYOUT.counters => {
                    if Self::FIXED.has(id) {
                        let whole = self.live(id).wrapping_add(*owed.of(id));
                        self.unit.write(id, self.trusted(id, whole));
                    } else {
                        self.unit.zero(id);
                    }
                });
            },
        );
    }
}
