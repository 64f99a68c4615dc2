//! `Pmu` for the ARMv7 monitor.

use super::monitor::{point_at, read_counter, write_counter};
use super::regs::{self, DIVIDER, ENABLE, START_WORD, ZERO_COUNTERS};
use super::{Armv7Core, Coprocessor, Monitor, Register};
use crate::counter::{MOST_COUNTERS, for_each_counter};
use crate::driver::{
    Caveats, CounterHandle, Overflow, PerCounter, Reading, Selection, Words, present, raise_flags,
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
    fn write_type(&self, id: CounterId, selection: &Selection<C>) {
        if self.has_type(id) {
            let code: u16 = selection.code(id).filter(|_| !id.is_cycles()).unwrap_or(0);
            let word: u32 = regs::event_type(code, selection.modes(id), self.has_filters());
            point_at(self.bus, id);
            self.bus.write(Register::Pmxevtyper, word);
        }
    }

    /// Selects, enables and clears the flags, which zeroing the counters does not.
    #[inline(always)]
    fn program(&self, selection: &Selection<C>) -> Result<(), Error> {
        let running: Counters = selection.running();
        self.counters().require_all(running)?;
        for_each_counter!(id in running => self.write_type(id, selection));
        self.bus.write(Register::Pmcntenset, running.bits());
        self.bus.write(Register::Pmovsr, running.bits());
        Ok(())
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> Pmu for Monitor<C, B, TUNABLE> {
    type Core = C;
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State;
    type Token = u32;

    const OVERFLOW: Overflow = Overflow::Flag;

    #[inline(always)]
    fn counters(&self) -> Counters {
        present::<C>(self.counters)
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats.with_divider(self.controls() & DIVIDER != 0)
    }

    #[inline]
    fn counter(&mut self, id: CounterId) -> Result<Self::Counter<'_>, Error> {
        CounterHandle::new(self, id)
    }

    fn select(&mut self, selection: &Selection<C>) -> Result<(), Error> {
        self.counters().require_all(selection.counters())?;
        self.bus.switch(self.controls() | ZERO_COUNTERS);
        if self.bus.is_privileged() {
            self.bus.write(Register::Pmintenclr, u32::MAX);
        }
        self.bus.write(Register::Pmcntenclr, u32::MAX);
        self.bus.write(Register::Pmovsr, u32::MAX);
        self.program(selection)
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        self.bus.switch(self.controls() | ENABLE);
        Ok(())
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        self.bus.switch(self.controls());
        Ok(())
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        let mut words: C::Words = Words::ZERO;
        for_each_counter!(id in counters => words.set(id, read_counter(self.bus, id)));
        Ok(words)
    }

    #[inline(always)]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::from_bits_retain(self.bus.read(Register::Pmovsr)) & self.counters())
    }

    #[inline]
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        self.bus.write(Register::Pmovsr, counters.bits());
        Ok(())
    }

    fn interrupting(&self) -> Counters {
        if !self.bus.is_privileged() {
            return Counters::empty();
        }
        Counters::from_bits_retain(self.bus.read(Register::Pmintenset)) & self.counters()
    }

    fn is_running(&self, _: Counters) -> bool {
        self.bus.read(Register::Pmcr) & ENABLE != 0
    }

    fn save(&mut self) -> Result<State, Error> {
        let bus: B = self.bus;
        let settings: u32 = self.controls() | bus.read(Register::Pmcr) & ENABLE;
        self.stop()?;
        let mut state: State = State {
            settings,
            enabled: bus.read(Register::Pmcntenset),
            interrupts: bus.is_privileged().then(|| bus.read(Register::Pmintenset)),
            flags: self.overflowed()?,
            selected: bus.read(Register::Pmselr),
            types: Words::ZERO,
            values: Words::ZERO,
        };
        for id in self.counters().ids() {
            state.values.set(id, read_counter(bus, id));
            if self.has_type(id) {
                point_at(bus, id);
                state.types.set(id, bus.read(Register::Pmxevtyper));
            }
        }
        Ok(state)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        let bus: B = self.bus;
        if !TUNABLE && state.settings & !ENABLE != 0 {
            return Err(Error::ConflictingControls);
        }
        raise_flags(self, state.flags)?;
        self.controls = state.settings & !ENABLE;
        for id in self.counters().ids() {
            write_counter(bus, id, state.values.of(id));
            if self.has_type(id) {
                point_at(bus, id);
                bus.write(Register::Pmxevtyper, state.types.of(id));
            }
        }
        bus.write(Register::Pmselr, state.selected);
        bus.write(Register::Pmcntenclr, !state.enabled);
        bus.write(Register::Pmcntenset, state.enabled);
        if let Some(interrupts) = state.interrupts.filter(|_| bus.is_privileged()) {
            bus.write(Register::Pmintenset, interrupts);
        }
        bus.switch(state.settings);
        Ok(())
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.bus.spin(turns);
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<u32, Error> {
        self.program(selection)?;
        let stop: u32 = self.controls();
        Ok(self.bus.open(stop | START_WORD, stop))
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, stop: &mut u32) {
        self.bus.switch(*stop);
    }

    #[inline(always)]
    fn reopen(&mut self, _: &Selection<C>, stop: &mut u32) {
        *stop = self.bus.open(*stop | ENABLE, *stop);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, _: &u32) -> Result<Reading<C>, Error> {
        // The flags come last, so that they cover a wrap up to the moment of each read.
        let words: C::Words = self.peek(selection.running())?;
        let mut wrapped: Counters = self.overflowed()?;
        if C::LAYOUT.loses_flags {
            let cycles: u64 = if wrapped.contains(Counters::CYCLES) {
                u64::MAX
            } else {
                u64::from(words.of(CounterId::CYCLES)) * self.caveats().step(CounterId::CYCLES)
            };
            wrapped |= selection.could_have_wrapped(&words, cycles) - Counters::CYCLES;
        }
        Ok(Reading::new(words, wrapped))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, u32), Error> {
        self.program(selection)?;
        let stop: u32 = self.controls();
        Ok((self.bus.enclose(stop | START_WORD, stop, work), stop))
    }
}

impl<C: Armv7Core, B: Coprocessor, const TUNABLE: bool> PerCounter for Monitor<C, B, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        self.write_type(id, selection);
        self.bus
            .write(Register::Pmcntenset, Counters::only(id).bits());
        self.bus.barrier();
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        write_counter(self.bus, id, value);
        Ok(())
    }
}
