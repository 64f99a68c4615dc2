//! The Cortex monitor's windows, for `measure` and `start`.

use super::Monitor;
use super::access::{Common, Reaches, read_counter, write_counter};
use super::regs::{self, ENABLE, ZERO_COUNTERS, ZERO_EVENT_COUNTERS};
use crate::driver::{CANARY, Reading, Selection, Words, for_each_counter};
use crate::{Core, CounterId, Counters, Error};

/// Word by word, since on AArch64 a block of zeroes that may be unaligned is filled and copied by calls.
#[inline(always)]
pub(super) fn zeroes<C: Core>() -> C::Words {
    let mut words = C::Words::ZERO;
    for_each_counter!(id in C::LAYOUT.counters => words.set(id, 0));
    words
}

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> Monitor<C, A, TUNABLE> {
    /// Selects, enables and clears the flags, which zeroing the counters does not.
    #[inline(always)]
    fn program(&self, selection: &Selection<C>) {
        let running = selection.running();
        // Events mostly share a filter. With that in a register, each word is one addition.
        let first = match running.contains(Counters::C0) {
            true => CounterId::new(0),
            false => CounterId::CYCLES,
        };
        let filter = u64::from(regs::event_type(
            0,
            selection.modes(first),
            self.has_filters(),
        ));
        let held = self.access.hold(filter);
        for_each_counter!(id in running => {
            let beyond = u64::from(self.type_word(id, selection)).wrapping_sub(filter);
            self.write_type(id, held.wrapping_add(beyond));
        });
        self.write_set(Common::Pmcntenset, running);
        self.write_set(Common::Pmovsclr, running);
    }

    #[inline(always)]
    pub(super) fn open_window(&self, selection: &Selection<C>) -> Result<A::Word, Error> {
        self.require_access_if_hosted()?;
        self.check(selection)?;
        self.program(selection);
        let stop = self.stop_word();
        Ok((self.access).open((stop | ZERO_COUNTERS | ENABLE).into(), stop.into()))
    }

    #[inline(always)]
    pub(super) fn run_window<R>(
        &self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, A::Word), Error> {
        self.require_access_if_hosted()?;
        self.check(selection)?;
        let (access, stop) = (self.access, self.stop_word());
        let mut start = stop | ZERO_COUNTERS | ENABLE;
        let spare = selection.spare(self.present());
        if let Some(id) = spare {
            // The start would zero the canary, so the event counters are zeroed before it is set.
            start &= !ZERO_EVENT_COUNTERS;
            self.switch(ZERO_EVENT_COUNTERS);
            self.write_set(Common::Pmcntenclr, Counters::only(id));
            write_counter(access, id, CANARY.into());
        }
        self.program(selection);
        let (result, pmcr) = access.enclose(start, stop, work);
        let canary = spare.map_or(CANARY, |id| read_counter(access, id) as u32);
        let changed = ((pmcr ^ start) & A::COUNTING) | (canary ^ CANARY);
        Ok((result, A::word((stop ^ changed).into())))
    }

    #[inline(always)]
    pub(super) fn read_window(
        &self,
        selection: &Selection<C>,
        token: A::Word,
    ) -> Result<Reading<C>, Error> {
        let running = selection.running();
        self.present().require_all(running)?;
        let (mut words, mut types, mut any) = (zeroes::<C>(), 0, 0);
        let narrow = running - self.wide();
        for_each_counter!(id in running => {
            if self.has_type(id) {
                self.access.point_at(id);
                types |= self.type_difference(id, self.type_word(id, selection));
            }
            words.set_wide(id, self.value(id));
            any |= if narrow.has(id) { words.of(id) } else { 0 };
        });
        let mut changed = (types & A::TYPE) | self.disabled(running);
        changed |= token.into() as u32 ^ self.stop_word();
        // A sampler keeps its counter in the upper half. In a wide one, the judge sees that.
        if any >= 1 << 31 && self.is_privileged() {
            let mut upper = 0;
            for_each_counter!(id in narrow => upper |= words.of(id) >> 31 << id.number());
            changed |= upper & self.access.read(Common::Pmintenset);
        }
        // The flags come last, so that they cover a wrap up to the moment of each read.
        Ok(Reading::new(words, self.read_set(Common::Pmovsclr)).changed_by(changed))
    }
}
