//! `Pmu` for the ARMv7 monitor.

use super::monitor::{point_at, read_counter, write_counter};
use super::regs::{self, DIVIDER, ENABLE, START_WORD, ZERO_COUNTERS, ZERO_EVENT_COUNTERS};
use super::{Armv7Core, Coprocessor, Monitor, Register};
use crate::driver::{
    CANARY, Caveats, CounterHandle, MOST_COUNTERS, Overflow, PerCounter, Reading, Selection, Site,
    Words, for_each_counter, present, raise_flags,
};
use crate::{CounterId, Counters, Error, Pmu};

/// An ARMv7 monitor as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    /// PMCR's enable and controls.
    settings: u32,
    enabled: u32,
    /// `None` if saved from user mode, which cannot read them.
    interrupts: Option<u32>,
    flags: Counters,
    selected: u32,
    types: [u32; MOST_COUNTERS],
    values: [u32; MOST_COUNTERS],
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Before PMUv2 the cycle counter has no type register, and selecting it is unpredictable.
    #[inline(always)]
    fn has_type(&self, id: CounterId) -> bool {
        !id.is_cycles() || self.has_filters()
    }

    #[inline(always)]
    fn type_word(&self, id: CounterId, selection: &Selection<C>) -> u32 {
        let code = selection.code(id).filter(|_| !id.is_cycles()).unwrap_or(0);
        regs::event_type(code, selection.modes(id), self.has_filters())
    }

    #[inline(always)]
    fn write_type(&self, id: CounterId, selection: &Selection<C>) {
        if self.has_type(id) {
            point_at(self.cp15, id);
            self.cp15
                .write(Register::Pmxevtyper, self.type_word(id, selection));
        }
    }

    /// The bits of a counter's type that `selection` does not explain, and maybe others outside
    /// [`regs::TYPE`]. It leaves an event counter behind PMXEVCNTR.
    #[inline(always)]
    fn type_difference(&self, id: CounterId, selection: &Selection<C>) -> u32 {
        if !self.has_type(id) {
            return 0;
        }
        point_at(self.cp15, id);
        let difference = self.cp15.read(Register::Pmxevtyper) ^ self.type_word(id, selection);
        // The cycle counter's filter has no event field.
        if id.is_cycles() {
            difference & !regs::LONG_EVENT
        } else {
            difference
        }
    }

    /// Those of these counters that are not enabled.
    #[inline(always)]
    fn disabled(&self, counters: Counters) -> u32 {
        counters.bits() & !self.cp15.read(Register::Pmcntenset)
    }

    #[inline(always)]
    fn check(&self, selection: &Selection<C>) -> Result<(), Error> {
        self.counters().require_all(selection.running())?;
        selection.require_bits(|_| self.code_bits.max(8))
    }

    /// Selects, enables and clears the flags, which zeroing the counters does not.
    #[inline(always)]
    fn program(&self, selection: &Selection<C>) {
        let running = selection.running();
        for_each_counter!(id in running => self.write_type(id, selection));
        self.cp15.write(Register::Pmcntenset, running.bits());
        self.cp15.write(Register::Pmovsr, running.bits());
    }

    /// Stops, zeroes and disables every counter, with its interrupt and its flag.
    #[inline(always)]
    fn clear_all(&self) {
        self.cp15.switch(self.controls() | ZERO_COUNTERS);
        if self.is_privileged() {
            self.cp15.write(Register::Pmintenclr, u32::MAX);
        }
        self.cp15.write(Register::Pmcntenclr, u32::MAX);
        self.cp15.write(Register::Pmovsr, u32::MAX);
    }

    /// Whether PMCR lets the counters run, with this monitor's controls.
    #[inline(always)]
    fn is_enabled(&self) -> bool {
        (self.cp15.read(Register::Pmcr) ^ (self.controls() | ENABLE)) & regs::COUNTING == 0
    }

    /// Calls `visit` with each counter and the register of its value, while its type is behind
    /// PMXEVTYPER. For a set that is known only at run time, this loop is less code and less time
    /// than a test for each counter.
    #[inline(always)]
    fn point_at_each(&self, counters: Counters, mut visit: impl FnMut(CounterId, Register)) {
        let mut left = (counters & C::LAYOUT.event_counters()).bits();
        let mut number = 0;
        while left != 0 && number < C::Words::LEN as u8 - 1 {
            if left & 1 != 0 {
                point_at(self.cp15, CounterId::new(number));
                visit(CounterId::new(number), Register::Pmxevcntr);
            }
            (left, number) = (left >> 1, number + 1);
        }
        if counters.has(CounterId::CYCLES) {
            if self.has_filters() {
                point_at(self.cp15, CounterId::CYCLES);
            }
            visit(CounterId::CYCLES, Register::Pmccntr);
        }
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Pmu for Monitor<C, B, TUNABLE> {
    type Core = C;
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State;
    /// PMCR's value for the stop. `enclose` flips the bits that other code changed in any register.
    type Token = u32;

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
        self.caveats.with_divider(self.controls() & DIVIDER != 0)
    }

    fn select(&mut self, selection: &Selection<C>) -> Result<(), Error> {
        self.require_access()?;
        self.check(selection)?;
        self.clear_all();
        self.point_at_each(selection.running(), |id, _| {
            if self.has_type(id) {
                self.cp15
                    .write(Register::Pmxevtyper, self.type_word(id, selection));
            }
        });
        self.cp15
            .write(Register::Pmcntenset, selection.running().bits());
        Ok(())
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        self.require_access()?;
        self.cp15.switch(self.controls() | ENABLE);
        Ok(())
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        self.require_access()?;
        self.cp15.switch(self.controls());
        Ok(())
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        let mut words = C::Words::ZERO;
        for_each_counter!(id in counters => words.set(id, read_counter(self.cp15, id)));
        Ok(words)
    }

    #[inline(always)]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::from_bits_retain(self.cp15.read(Register::Pmovsr)) & self.counters())
    }

    #[inline]
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        self.cp15.write(Register::Pmovsr, counters.bits());
        Ok(())
    }

    #[inline]
    fn interrupting(&self) -> Counters {
        if !self.is_privileged() {
            return Counters::empty();
        }
        Counters::from_bits_retain(self.cp15.read(Register::Pmintenset)) & self.counters()
    }

    fn is_running(&self, _: Counters) -> bool {
        self.cp15.read(Register::Pmcr) & ENABLE != 0
    }

    fn settings(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        let pmcr = self.cp15.read(Register::Pmcr) & regs::COUNTING;
        let (disabled, interrupting) = (self.disabled(counters), self.interrupting().bits());
        let mut words = C::Words::ZERO;
        for id in counters.ids() {
            let own = |set: u32| set >> id.number() & 1;
            // These go between the event and the filters.
            let enables = (own(disabled) << 1 | own(interrupting)) << 24 | pmcr << 16;
            let kind = self.type_difference(id, &Selection::EMPTY) & regs::TYPE;
            words.set(id, enables | kind);
        }
        Ok(words)
    }

    fn is_counting(&self, selection: &Selection<C>) -> bool {
        let counters = selection.counters() & self.counters();
        self.is_enabled()
            && self.disabled(counters) == 0
            && (counters.ids()).all(|id| self.type_difference(id, selection) & regs::TYPE == 0)
    }

    fn site(&self) -> Site {
        Site::Core {
            is_privileged: self.cp15.is_privileged(),
            identity: self.cp15.model(),
        }
    }

    fn save(&mut self) -> Result<State, Error> {
        self.require_access()?;
        let cp15 = self.cp15;
        let settings = self.controls() | cp15.read(Register::Pmcr) & ENABLE;
        self.stop()?;
        let mut state = State {
            settings,
            enabled: cp15.read(Register::Pmcntenset),
            interrupts: self
                .is_privileged()
                .then(|| cp15.read(Register::Pmintenset)),
            flags: self.overflowed()?,
            selected: cp15.read(Register::Pmselr),
            types: Words::ZERO,
            values: Words::ZERO,
        };
        for id in self.counters().ids() {
            state.values.set(id, read_counter(cp15, id));
            if self.has_type(id) {
                point_at(cp15, id);
                state.types.set(id, cp15.read(Register::Pmxevtyper));
            }
        }
        Ok(state)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.require_access()?;
        let cp15 = self.cp15;
        if !TUNABLE && state.settings & !ENABLE != 0 {
            return Err(Error::ConflictingControls);
        }
        raise_flags(self, state.flags)?;
        self.controls = state.settings & !ENABLE;
        for id in self.counters().ids() {
            write_counter::<C>(cp15, id, state.values.of(id));
            if self.has_type(id) {
                point_at(cp15, id);
                cp15.write(Register::Pmxevtyper, state.types.of(id));
            }
        }
        cp15.write(Register::Pmselr, state.selected);
        cp15.write(Register::Pmcntenclr, !state.enabled);
        cp15.write(Register::Pmcntenset, state.enabled);
        if let Some(interrupts) = state.interrupts.filter(|_| self.is_privileged()) {
            cp15.write(Register::Pmintenset, interrupts);
        }
        cp15.switch(state.settings);
        Ok(())
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.cp15.spin(turns);
    }

    /// Each counter's type word.
    fn prepare(&self, selection: &Selection<C>) -> Result<C::Words, Error> {
        self.require_access()?;
        self.check(selection)?;
        let mut types = C::Words::ZERO;
        for id in selection.running().ids() {
            types.set(id, self.type_word(id, selection));
        }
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
        let (cp15, counters) = (self.cp15, selection.running());
        self.clear_all();
        self.point_at_each(
            counters,
            #[inline(always)]
            |id, register| {
                if self.has_type(id) {
                    cp15.write(Register::Pmxevtyper, types.of(id));
                }
                cp15.write(register, value);
            },
        );
        cp15.write(Register::Pmcntenset, counters.bits());
        cp15.switch(self.controls() | ENABLE);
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
        let cp15 = self.cp15;
        Error::Disturbed.unless(self.is_enabled() || counters.is_empty())?;
        // The types are slow to read, so they wait until nothing counts.
        if then_stops {
            cp15.switch(self.controls());
        }
        let mut difference = 0;
        self.point_at_each(
            counters,
            #[inline(always)]
            |id, register| {
                if self.has_type(id) {
                    let event = if id.is_cycles() { regs::LONG_EVENT } else { 0 };
                    difference |= (cp15.read(Register::Pmxevtyper) ^ types.of(id)) & !event;
                }
                take(id, cp15.read(register));
            },
        );
        let mut changed = (difference & regs::TYPE) | self.disabled(counters);
        if self.is_privileged() {
            changed |= cp15.read(Register::Pmintenset) & counters.bits();
        }
        if changed != 0 && then_stops {
            cp15.switch(self.controls() | ENABLE);
        }
        Ok(changed == 0)
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<u32, Error> {
        self.require_access_if_hosted()?;
        self.check(selection)?;
        self.program(selection);
        let stop = self.controls();
        Ok(self.cp15.open(stop | START_WORD, stop))
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, stop: &mut u32) {
        self.cp15.switch(*stop);
    }

    #[inline(always)]
    fn reopen(&mut self, _: &Selection<C>, stop: &mut u32) {
        *stop = self.cp15.open(*stop | ENABLE, *stop);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &u32) -> Result<Reading<C>, Error> {
        let running = selection.running();
        self.counters().require_all(running)?;
        let (mut words, mut types, mut any) = (C::Words::ZERO, 0, 0);
        for_each_counter!(id in running => {
            types |= self.type_difference(id, selection);
            let register = if id.is_cycles() { Register::Pmccntr } else { Register::Pmxevcntr };
            words.set(id, self.cp15.read(register));
            any |= words.of(id);
        });
        let mut changed = (types & regs::TYPE) | self.disabled(running) | (token ^ self.controls());
        // A sampler keeps its counter in the upper half.
        if any >= 1 << 31 && self.is_privileged() {
            let interrupting = self.cp15.read(Register::Pmintenset);
            let mut upper = 0;
            for_each_counter!(id in running => upper |= words.of(id) >> 31 << id.number());
            changed |= upper & interrupting;
        }
        // The flags come last, so that they cover a wrap up to the moment of each read.
        let flags = Counters::from_bits_retain(self.cp15.read(Register::Pmovsr));
        Ok(Reading::new(words, flags).changed_by(changed))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, u32), Error> {
        self.require_access_if_hosted()?;
        self.check(selection)?;
        let (cp15, stop) = (self.cp15, self.controls());
        let mut start = stop | START_WORD;
        let spare = selection.spare(self.counters());
        if let Some(id) = spare {
            // The start would zero the canary, so the event counters are zeroed before it is set.
            start &= !ZERO_EVENT_COUNTERS;
            cp15.switch(stop | ZERO_EVENT_COUNTERS);
            cp15.write(Register::Pmcntenclr, Counters::only(id).bits());
            write_counter::<C>(cp15, id, CANARY);
        }
        self.program(selection);
        let (result, pmcr) = cp15.enclose_and_read(start, stop, work);
        let canary = spare.map_or(CANARY, |id| read_counter(cp15, id));
        let changed = ((pmcr ^ start) & regs::COUNTING) | (canary ^ CANARY);
        Ok((result, stop ^ changed))
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> PerCounter for Monitor<C, B, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        self.check(selection)?;
        self.write_type(id, selection);
        self.cp15
            .write(Register::Pmcntenset, Counters::only(id).bits());
        self.cp15.barrier();
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        write_counter::<C>(self.cp15, id, value);
        Ok(())
    }
}
