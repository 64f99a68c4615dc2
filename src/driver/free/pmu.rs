//! `Pmu` for counters that run free.

use super::{Copied, FreeRunning, FreeToken, Owed, Unit, UnitWords};
use crate::driver::{
    BASE, Caveats, Driver, Look, Overflow, PerCounter, Reading, Selection, Site, Words,
    counter_handle, for_each_counter,
};
use crate::{Core, CounterId, Counters, Error, Feature, InterruptMask, Pmu};

/// A [`FreeRunning`] monitor as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FreeState<C: Core> {
    is_stopped: bool,
    is_interrupting: bool,
    kept: Copied<C>,
    owed: Owed,
    /// Saved even by a stopped monitor, since a switch hook's saves what another one counts.
    hardware: Copied<C>,
}

impl<U: Unit> FreeRunning<U> {
    fn copy_hardware(&self) -> Copied<U::Core> {
        let mut copy = Copied::<U::Core>::NONE;
        for id in self.present().ids() {
            copy.values.set_wide(id, self.unit.read(id));
            copy.codes.set_wide(id, self.unit.selector(id));
        }
        copy.enabled = self.unit.enabled(self.present());
        copy
    }

    /// Fails if any of these counters would wrap before it is polled.
    #[inline(always)]
    fn require_long(counters: Counters) -> Result<(), Error> {
        let are_long =
            !Self::is_short(CounterId::new(0)) || (counters - Counters::CYCLES).is_empty();
        Error::Lacks(Feature::LongCounter).unless(are_long)
    }

    /// Whether a counter of 32 bits, with no clock to judge it by, was zeroed since it was last seen.
    /// A wrap looks the same only if half a lap has passed unpolled.
    #[inline(always)]
    fn was_zeroed(&self, id: CounterId, now: u64) -> bool {
        let before = self.kept.values.wide_of(id);
        now < before && before - now <= 1 << 31
    }

    /// Sets all the bits that a counter has.
    #[inline(always)]
    pub(super) fn put(&mut self, id: CounterId, value: u64) {
        self.kept.values.set_wide(id, value);
        if !self.is_stopped {
            self.unit.write(id, value);
        }
    }
}

impl<U: Unit> Pmu for FreeRunning<U> {
    type Core = U::Core;
    type State = FreeState<U::Core>;

    counter_handle!();

    #[inline(always)]
    fn counters(&self) -> Counters {
        self.present()
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats
    }

    fn resume(&mut self) -> Result<(), Error> {
        if core::mem::take(&mut self.is_stopped) {
            self.load(self.kept.enabled, &self.kept.codes, &self.kept.values);
        }
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Error> {
        if !self.is_stopped {
            (self.kept, self.is_stopped) = (self.copy_hardware(), true);
            self.unit.rest(self.present());
        }
        Ok(())
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::empty())
    }

    fn save(&mut self) -> Result<Self::State, Error> {
        let state = FreeState {
            is_stopped: self.is_stopped,
            is_interrupting: !self.unit.interrupting().is_empty(),
            kept: self.kept,
            owed: self.owed,
            hardware: self.copy_hardware(),
        };
        if !self.is_stopped {
            (self.kept, self.is_stopped) = (state.hardware, true);
        }
        self.unit.rest(self.present());
        Ok(state)
    }

    fn restore(&mut self, state: &Self::State) -> Result<(), Error> {
        let Copied {
            enabled,
            codes,
            values,
        } = &state.hardware;
        (self.is_stopped, self.kept, self.owed) = (state.is_stopped, state.kept, state.owed);
        self.unit.rest(self.present());
        self.load(*enabled & self.present(), codes, values);
        self.unit.set_interrupt(state.is_interrupting);
        Ok(())
    }
}

impl<U: Unit> Driver<U::Core> for FreeRunning<U> {
    type Token = FreeToken<U>;

    const OVERFLOW: Overflow = Overflow::Unknown;

    /// Each counter's code.
    fn prepare(&self, selection: &Selection<U::Core>) -> Result<UnitWords<U>, Error> {
        self.codes(selection)
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<U::Core>,
        codes: &mut UnitWords<U>,
        start: Option<u32>,
    ) -> Result<(), Error> {
        let enabled = selection.running();
        if start.is_some() {
            Self::require_long(enabled)?;
        }
        self.unit.set_interrupt(false);
        self.is_stopped = start.is_none();
        self.kept = Copied {
            enabled,
            codes: *codes,
            values: Words::splat(start.unwrap_or(0)),
        };
        match start {
            Some(start) => {
                self.unit.take_over();
                // What a handler counted between the read and the write would never be given back.
                self.owed = self.unit.mask().masked(|| {
                    let owed = self.borrow(enabled, start);
                    self.load(enabled, codes, &Words::splat(start));
                    owed
                });
            }
            None => self.unit.rest(self.present()),
        }
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        codes: &UnitWords<U>,
        interrupting: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let counters = counters & U::Core::LAYOUT.counters;
        let (mut values, mut is_ours) = (UnitWords::<U>::ZERO, !self.is_stopped);
        if look != Look::Check {
            Self::require_long(counters)?;
            for_each_counter!(id in counters => values.set_wide(id, self.live(id)));
            for_each_counter!(id in counters => is_ours &= !self.was_zeroed(id, values.wide_of(id)));
        }
        let is_sampled = (self.unit.interrupting() - interrupting).intersects(counters);
        Error::Disturbed.unless(is_ours && !is_sampled && self.are_selected(counters, codes))?;
        if look != Look::Check {
            for_each_counter!(id in counters => {
                self.kept.values.set_wide(id, values.wide_of(id));
                take(id, values.wide_of(id));
            });
        }
        if look == Look::Stop {
            self.is_stopped = true;
            self.unit.rest(counters);
            self.repay(self.owed, counters);
        }
        Ok(true)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<UnitWords<U>, Error> {
        self.present().require_all(counters)?;
        if !self.is_stopped {
            return self.peek_launched(counters);
        }
        let mut words = UnitWords::<U>::ZERO;
        for_each_counter!(id in counters & U::Core::LAYOUT.counters => {
            words.set_wide(id, self.trusted(id, self.kept.values.wide_of(id)));
        });
        Ok(words)
    }

    #[inline(always)]
    fn peek_launched(&self, counters: Counters) -> Result<UnitWords<U>, Error> {
        let mut words = UnitWords::<U>::ZERO;
        for_each_counter!(id in counters & U::Core::LAYOUT.counters => {
            words.set_wide(id, self.live(id));
        });
        Ok(words)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.present().require_all(counters)?;
        if self.unit.interrupting().intersects(counters) {
            self.unit.acknowledge();
        }
        Ok(())
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.unit.spin(turns);
    }

    fn interrupting(&self) -> Counters {
        self.unit.interrupting()
    }

    #[inline(always)]
    fn member(&self) -> u8 {
        self.unit.member()
    }

    fn site(&self) -> Site {
        self.unit.site()
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<U::Core>) -> Result<Self::Token, Error> {
        FreeToken::open(self, selection)
    }

    #[inline(always)]
    fn close(&mut self, selection: &Selection<U::Core>, token: &mut Self::Token) {
        token.close(selection);
    }

    #[inline(always)]
    fn reopen(&mut self, selection: &Selection<U::Core>, token: &mut Self::Token) {
        token.reopen(self, selection);
    }

    #[inline(always)]
    fn collect(
        &mut self,
        selection: &Selection<U::Core>,
        token: &Self::Token,
    ) -> Result<Reading<U::Core>, Error> {
        Ok(token.collect(self, selection))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<U::Core>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Self::Token), Error> {
        FreeToken::enclose(self, selection, work)
    }
}

impl<U: Unit> PerCounter for FreeRunning<U> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<U::Core>) -> Result<(), Error> {
        let (codes, counter) = (self.codes(selection)?, Counters::only(id));
        self.kept.enabled |= counter;
        self.kept.codes.set_wide(id, codes.wide_of(id));
        if !self.is_stopped {
            let mut values = UnitWords::<U>::ZERO;
            values.set_wide(id, self.unit.read(id));
            self.unit.rest(counter);
            self.load(counter, &codes, &values);
        }
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.write_wide(id, value.into())
    }

    #[inline(always)]
    fn write_wide(&mut self, id: CounterId, mut value: u64) -> Result<(), Error> {
        if !self.caveats.wide_on::<U::Core>().has(id) {
            let bits = U::Core::LAYOUT.bits_of(id);
            // Only the profiler writes so much to a short counter, to count on from there.
            Self::require_long(Counters::only(id))
                .or_else(|refusal| refusal.unless(value < BASE.into()))?;
            Error::ValueTooWide(bits).unless(value >> bits == 0)?;
            // It must come round with its low half, whatever other bits it has.
            if self.unit.interrupting().has(id) {
                value |= u64::MAX << 32;
            }
        }
        self.put(id, value);
        Ok(())
    }
}
