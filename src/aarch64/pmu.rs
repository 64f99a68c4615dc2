//! `Pmu` for the AArch64 monitor.

use super::regs::{self, COUNTING, ENABLE, ZERO_COUNTERS, ZERO_EVENT_COUNTERS};
use super::{Aarch64Core, Coprocessor, Monitor, Register};
use crate::arm::regs::ARMV8_CODE_BITS;
use crate::driver::{
    CANARY, Caveats, CounterHandle, MOST_COUNTERS, Overflow, PerCounter, Reading, Selection, Site,
    WideWords, Words, for_each_counter, present,
};
use crate::{CounterId, Counters, Error, Event, Pmu};

/// Every counter that the architecture allows, those beyond our six included.
const EVERY: Counters = Counters::from_bits_retain(u32::MAX);

/// An AArch64 monitor as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    was_running: bool,
    enabled: Counters,
    /// `None` if saved from EL0, which cannot read them.
    interrupts: Option<Counters>,
    flags: Counters,
    types: [u32; MOST_COUNTERS],
    values: WideWords<MOST_COUNTERS>,
}

/// Word by word, since a block of zeroes that may be unaligned is filled and copied by calls.
#[inline(always)]
fn zeroes<C: Aarch64Core>() -> C::Words {
    let mut words = C::Words::ZERO;
    for_each_counter!(id in C::LAYOUT.counters => words.set(id, 0));
    words
}

#[inline(always)]
fn type_word<C: Aarch64Core>(id: CounterId, selection: &Selection<C>) -> u32 {
    let code = selection.code(id).filter(|_| !id.is_cycles()).unwrap_or(0);
    regs::event_type(code, selection.modes(id))
}

impl<C: Aarch64Core, B: Coprocessor> Monitor<C, B> {
    #[inline(always)]
    fn read_type(&self, id: CounterId) -> u32 {
        self.cpu.read(Register::type_of(id)) as u32
    }

    #[inline(always)]
    fn write_type(&self, id: CounterId, word: u32) {
        self.cpu.write(Register::type_of(id), word.into());
    }

    /// A hypervisor may show an older monitor than it has, whose counters carry past 32 bits.
    #[inline(always)]
    fn read_value(&self, id: CounterId) -> u64 {
        let value = self.cpu.read(Register::value_of(id));
        match self.wide().has(id) {
            true => value,
            false => (value as u32).into(),
        }
    }

    /// Those of these counters that are not enabled.
    #[inline(always)]
    fn disabled(&self, counters: Counters) -> u32 {
        counters.bits() & !self.read_set(Register::Pmcntenset).bits()
    }

    /// The bits of PMCR that keep it from counting as this monitor does.
    #[inline(always)]
    fn control_difference(&self, pmcr: u64) -> u32 {
        ((pmcr ^ (self.stop_word() | ENABLE)) & COUNTING) as u32
    }

    #[inline(always)]
    fn check(&self, selection: &Selection<C>) -> Result<(), Error> {
        self.counters().require_all(selection.counters())?;
        selection.require_bits(|_| match C::IDS.is_empty() {
            true => self.code_bits.max(ARMV8_CODE_BITS),
            false => 16,
        })
    }

    /// Selects, enables and clears the flags, which zeroing the counters does not.
    #[inline(always)]
    fn program(&self, selection: &Selection<C>) {
        let counters = selection.counters();
        // Events mostly share a filter. With that in a register, each word is one addition.
        let first = match counters.contains(Counters::C0) {
            true => CounterId::new(0),
            false => CounterId::CYCLES,
        };
        let filter = u64::from(regs::event_type(0, selection.modes(first)));
        let held = self.cpu.hold(filter);
        for_each_counter!(id in counters => {
            let beyond = u64::from(type_word(id, selection)).wrapping_sub(filter);
            self.cpu.write(Register::type_of(id), held.wrapping_add(beyond));
        });
        self.write_set(Register::Pmcntenset, counters);
        self.write_set(Register::Pmovsclr, counters);
    }

    /// Stops, zeroes and disables every counter, with its interrupt and its flag.
    #[inline(always)]
    fn clear_all(&self) {
        self.cpu.switch(self.stop_word() | ZERO_COUNTERS);
        if self.is_privileged() {
            self.write_set(Register::Pmintenclr, EVERY);
        }
        self.write_set(Register::Pmcntenclr, EVERY);
        self.write_set(Register::Pmovsclr, EVERY);
    }
}

impl<C: Aarch64Core, B: Coprocessor> Pmu for Monitor<C, B> {
    type Core = C;
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State;
    /// PMCR's value for the stop. `enclose` flips the bits that other code changed in any register.
    type Token = u64;

    const OVERFLOW: Overflow = Overflow::Flag;

    #[inline]
    fn counter(&mut self, id: CounterId) -> Result<Self::Counter<'_>, Error> {
        self.require_access_if_hosted()?;
        CounterHandle::new(self, id)
    }

    #[inline(always)]
    fn counters(&self) -> Counters {
        present::<C>(self.counters)
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats.with_wide(self.wide())
    }

    /// A generic core answers from PMCEID, for the common events that it lists.
    #[inline(always)]
    fn has_event(&self, event: Event<C>) -> Option<bool> {
        const EXTENDED: u16 = 0x4000;
        let code = event.code();
        if !C::IDS.is_empty() || code & !EXTENDED >= 0x40 {
            return None;
        }
        let list = self.common_events[usize::from(code & 0x20 != 0)];
        let bit = code % 32 + if code & EXTENDED == 0 { 0 } else { 32 };
        // The cycle counter needs no event.
        let has_it = event.counters().contains(Counters::CYCLES) || list >> bit & 1 == 1;
        Some(has_it && event.is_supported())
    }

    #[inline(always)]
    fn miscounts(&self, event: Event<C>) -> bool {
        C::IDS.is_empty() && super::Aarch64::miscounts(self.id, event.code())
    }

    fn select(&mut self, selection: &Selection<C>) -> Result<(), Error> {
        self.require_access()?;
        self.check(selection)?;
        self.clear_all();
        self.program(selection);
        Ok(())
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        self.require_access()?;
        self.cpu.switch(self.stop_word() | ENABLE);
        Ok(())
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        self.require_access()?;
        self.cpu.switch(self.stop_word());
        Ok(())
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        let mut words = zeroes::<C>();
        for_each_counter!(id in counters => words.set_wide(id, self.read_value(id)));
        Ok(words)
    }

    #[inline(always)]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(self.read_set(Register::Pmovsclr) & self.counters())
    }

    #[inline]
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        self.write_set(Register::Pmovsclr, counters);
        Ok(())
    }

    #[inline]
    fn interrupting(&self) -> Counters {
        match self.is_privileged() {
            true => self.read_set(Register::Pmintenset) & self.counters(),
            false => Counters::empty(),
        }
    }

    fn is_running(&self, _: Counters) -> bool {
        self.cpu.read(Register::Pmcr) & ENABLE != 0
    }

    fn settings(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        let pmcr = (self.cpu.read(Register::Pmcr) & COUNTING) as u32;
        let (disabled, interrupting) = (self.disabled(counters), self.interrupting().bits());
        let mut words = C::Words::ZERO;
        for id in counters.ids() {
            let own = |set: u32| set >> id.number() & 1;
            // These go between the event and the filters.
            let enables = (own(disabled) << 1 | own(interrupting)) << 24 | pmcr << 16;
            words.set(
                id,
                enables | self.read_type(id) & (regs::TYPE | regs::AT_EL2),
            );
        }
        Ok(words)
    }

    fn is_counting(&self, selection: &Selection<C>) -> bool {
        let counters = selection.counters() & self.counters();
        let is_ours = |id| (self.read_type(id) ^ type_word(id, selection)) & regs::TYPE == 0;
        self.control_difference(self.cpu.read(Register::Pmcr)) == 0
            && self.disabled(counters) == 0
            && counters.ids().all(is_ours)
    }

    fn site(&self) -> Site {
        Site::Core {
            is_privileged: self.is_privileged(),
            identity: self.cpu.model(),
        }
    }

    fn save(&mut self) -> Result<State, Error> {
        self.require_access()?;
        let was_running = self.is_running(EVERY);
        self.stop()?;
        let mut state = State {
            was_running,
            enabled: self.read_set(Register::Pmcntenset),
            interrupts: (self.is_privileged()).then(|| self.read_set(Register::Pmintenset)),
            flags: self.read_set(Register::Pmovsclr),
            types: Words::ZERO,
            values: Words::ZERO,
        };
        for id in self.counters().ids() {
            state.types.set(id, self.read_type(id));
            state.values.set_wide(id, self.read_value(id));
        }
        Ok(state)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.require_access()?;
        self.clear_all();
        for id in self.counters().ids() {
            self.write_type(id, state.types.of(id));
            (self.cpu).write(Register::value_of(id), state.values.wide_of(id));
        }
        self.write_set(Register::Pmovsset, state.flags);
        self.write_set(Register::Pmcntenset, state.enabled);
        if let Some(interrupts) = state.interrupts.filter(|_| self.is_privileged()) {
            self.write_set(Register::Pmintenset, interrupts);
        }
        match state.was_running {
            true => self.resume(),
            false => Ok(()),
        }
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.cpu.spin(turns);
    }

    /// Each counter's type word.
    fn prepare(&self, selection: &Selection<C>) -> Result<C::Words, Error> {
        self.require_access()?;
        self.check(selection)?;
        let mut types = C::Words::ZERO;
        (selection.counters().ids()).for_each(|id| types.set(id, type_word(id, selection)));
        Ok(types)
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<C>,
        types: &mut C::Words,
        value: u32,
    ) -> Result<(), Error> {
        self.require_access()?;
        let counters = selection.counters();
        self.clear_all();
        for_each_counter!(id in counters => {
            self.write_type(id, types.of(id));
            self.cpu.write(Register::value_of(id), value.into());
        });
        self.write_set(Register::Pmcntenset, counters);
        self.cpu.switch(self.stop_word() | ENABLE);
        Ok(())
    }

    #[inline(always)]
    fn read_launched(
        &mut self,
        counters: Counters,
        types: &C::Words,
        then_stops: bool,
        mut take: impl FnMut(CounterId, u32),
    ) -> Result<bool, Error> {
        let is_enabled = self.control_difference(self.cpu.read(Register::Pmcr)) == 0;
        Error::Disturbed.unless(is_enabled || counters.is_empty())?;
        if then_stops {
            self.cpu.switch(self.stop_word());
        }
        let mut difference = 0;
        for_each_counter!(id in counters => {
            difference |= self.read_type(id) ^ types.of(id);
            take(id, self.cpu.read(Register::value_of(id)) as u32);
        });
        let mut changed = (difference & regs::TYPE) | self.disabled(counters);
        if self.is_privileged() {
            changed |= (self.read_set(Register::Pmintenset) & counters).bits();
        }
        if changed != 0 && then_stops {
            self.cpu.switch(self.stop_word() | ENABLE);
        }
        Ok(changed == 0)
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<u64, Error> {
        self.require_access_if_hosted()?;
        self.check(selection)?;
        self.program(selection);
        let stop = self.stop_word();
        Ok(self.cpu.open(stop | ZERO_COUNTERS | ENABLE, stop))
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, stop: &mut u64) {
        self.cpu.switch(*stop);
    }

    #[inline(always)]
    fn reopen(&mut self, _: &Selection<C>, stop: &mut u64) {
        *stop = self.cpu.open(*stop | ENABLE, *stop);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &u64) -> Result<Reading<C>, Error> {
        let counters = selection.counters();
        self.counters().require_all(counters)?;
        let (mut words, mut types, mut any) = (zeroes::<C>(), 0, 0);
        let narrow = counters - self.wide();
        for_each_counter!(id in counters => {
            types |= self.read_type(id) ^ type_word(id, selection);
            words.set_wide(id, self.read_value(id));
            any |= if narrow.has(id) { words.of(id) } else { 0 };
        });
        let mut changed = (types & regs::TYPE) | self.disabled(counters);
        changed |= (token ^ self.stop_word()) as u32;
        // A sampler keeps its counter in the upper half. In a wide one, the judge sees that.
        if any >= 1 << 31 && self.is_privileged() {
            let mut upper = 0;
            for_each_counter!(id in narrow => upper |= words.of(id) >> 31 << id.number());
            changed |= upper & self.read_set(Register::Pmintenset).bits();
        }
        // The flags come last, so that they cover a wrap up to the moment of each read.
        Ok(Reading::new(words, self.read_set(Register::Pmovsclr)).changed_by(changed))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, u64), Error> {
        self.require_access_if_hosted()?;
        self.check(selection)?;
        let (cpu, stop) = (self.cpu, self.stop_word());
        let mut start = stop | ZERO_COUNTERS | ENABLE;
        let spare = selection.spare(self.counters());
        if let Some(id) = spare {
            // The start would zero the canary, so the event counters are zeroed before it is set.
            start &= !ZERO_EVENT_COUNTERS;
            cpu.switch(stop | ZERO_EVENT_COUNTERS);
            self.write_set(Register::Pmcntenclr, Counters::only(id));
            cpu.write(Register::value_of(id), CANARY.into());
        }
        self.program(selection);
        let (result, pmcr) = cpu.enclose(start, stop, work);
        let canary = spare.map_or(CANARY, |id| cpu.read(Register::value_of(id)) as u32);
        let changed = self.control_difference(pmcr) | (canary ^ CANARY);
        Ok((result, stop ^ u64::from(changed)))
    }
}

impl<C: Aarch64Core, B: Coprocessor> PerCounter for Monitor<C, B> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        self.check(selection)?;
        self.write_type(id, type_word(id, selection));
        self.cpu.barrier();
        self.write_set(Register::Pmcntenset, Counters::only(id));
        self.cpu.barrier();
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.write_wide(id, value.into())
    }

    #[inline]
    fn write_wide(&mut self, id: CounterId, value: u64) -> Result<(), Error> {
        Error::ValueTooWide(32).unless(value >> 32 == 0 || self.wide().has(id))?;
        self.cpu.write(Register::value_of(id), value);
        Ok(())
    }
}
