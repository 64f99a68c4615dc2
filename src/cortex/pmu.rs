//! `Pmu` and `Driver` for the Cortex monitor.

use super::access::{Common, Reaches, write_counter};
use super::regs::{DIVIDER, ENABLE, EVENT, ZERO_COUNTERS};
use super::window::zeroes;
use super::{Monitor, State};
use crate::driver::{
    Caveats, CounterHandle, Driver, Look, Overflow, PerCounter, Reading, Selection, Site, Words,
    for_each_counter,
};
use crate::{Core, CounterId, Counters, Error, Event, Pmu};

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> Monitor<C, A, TUNABLE> {
    /// Stops, zeroes and disables every counter, with its interrupt and its flag. That includes those
    /// beyond our six.
    #[inline(always)]
    pub(super) fn clear_all(&self) {
        self.switch(ZERO_COUNTERS);
        if self.is_privileged() {
            self.access.write(Common::Pmintenclr, u32::MAX);
        }
        self.access.write(Common::Pmcntenclr, u32::MAX);
        self.access.write(Common::Pmovsclr, u32::MAX);
    }

    /// Calls `visit` with each counter, while it is pointed at.
    #[inline(always)]
    fn point_at_each(&self, counters: Counters, mut visit: impl FnMut(CounterId)) {
        if A::IS_64_BIT {
            // A counter's number is part of the instruction.
            return for_each_counter!(id in counters => visit(id));
        }
        // For a set that is known only at run time, a loop is less code and less time than a test for
        // each counter.
        let mut left = (counters & C::LAYOUT.event_counters()).bits();
        let mut number = 0;
        while left != 0 && number < C::Words::LEN as u8 - 1 {
            if left & 1 != 0 {
                self.access.point_at(CounterId::new(number));
                visit(CounterId::new(number));
            }
            (left, number) = (left >> 1, number + 1);
        }
        if counters.has(CounterId::CYCLES) {
            if self.has_filters() {
                self.access.point_at(CounterId::CYCLES);
            }
            visit(CounterId::CYCLES);
        }
    }

    /// The controls that a tunable monitor had as it prepared these words.
    #[inline(always)]
    fn controls_in(types: &C::Words) -> u32 {
        if TUNABLE {
            types.of(CounterId::CYCLES) & EVENT
        } else {
            0
        }
    }
}

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> Pmu for Monitor<C, A, TUNABLE> {
    type Core = C;
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State<A::Values>;

    #[inline]
    fn counter(&mut self, id: CounterId) -> Result<Self::Counter<'_>, Error> {
        self.require_access_if_hosted()?;
        CounterHandle::new(self, id)
    }

    #[inline(always)]
    fn counters(&self) -> Counters {
        self.present()
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        let caveats = self.caveats.with_divider(self.controls() & DIVIDER != 0);
        caveats.with_wide(self.wide())
    }

    /// The generic AArch64 core answers from PMCEID, for the common events that it lists.
    #[inline(always)]
    fn has_event(&self, event: Event<C>) -> Option<bool> {
        let is_listed = self
            .found
            .lists(event.code())
            .filter(|_| A::IS_64_BIT && self.facts().is_generic)?;
        // The cycle counter needs no event.
        Some((is_listed || event.counters().contains(Counters::CYCLES)) && event.is_supported())
    }

    #[inline]
    fn resume(&mut self) -> Result<(), Error> {
        self.require_access().map(|()| self.switch(ENABLE))
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        self.require_access().map(|()| self.switch(0))
    }

    #[inline(always)]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(self.read_set(Common::Pmovsclr) & self.counters())
    }

    fn save(&mut self) -> Result<Self::State, Error> {
        State::of(self)
    }

    fn restore(&mut self, state: &Self::State) -> Result<(), Error> {
        state.put_into(self)
    }
}

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> Driver<C> for Monitor<C, A, TUNABLE> {
    /// PMCR's value for the stop. `enclose` flips the bits that other code changed in any register.
    type Token = A::Word;

    const OVERFLOW: Overflow = Overflow::Flag;

    /// Each counter's type word. The cycle counter's has the controls in place of an event.
    fn prepare(&self, selection: &Selection<C>) -> Result<C::Words, Error> {
        self.require_access()?;
        self.check(selection)?;
        let mut types = C::Words::ZERO;
        for id in selection.running().ids() {
            types.set(id, self.type_word(id, selection));
        }
        types.set(
            CounterId::CYCLES,
            types.of(CounterId::CYCLES) | self.controls(),
        );
        Ok(types)
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<C>,
        types: &mut C::Words,
        start: Option<u32>,
    ) -> Result<(), Error> {
        match TUNABLE {
            true => *types = self.prepare(selection)?,
            false => self.require_access()?,
        }
        let (access, counters) = (self.access, selection.running());
        self.clear_all();
        self.point_at_each(
            counters,
            #[inline(always)]
            |id| {
                if self.has_type(id) {
                    let controls = if id.is_cycles() { self.controls() } else { 0 };
                    access.write_type(id, (types.of(id) ^ controls).into());
                }
                if let Some(value) = start {
                    access.write_value(id, value.into());
                }
            },
        );
        self.write_set(Common::Pmcntenset, counters);
        if start.is_some() {
            self.switch(ENABLE);
        }
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        types: &C::Words,
        interrupting: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let ours = self.stop_word() & !self.controls() | Self::controls_in(types) | ENABLE;
        let is_enabled = (self.access.read(Common::Pmcr) ^ ours) & A::COUNTING == 0;
        Error::Disturbed.unless(is_enabled || counters.is_empty())?;
        // The types are slow to read, so they wait until nothing counts.
        if look == Look::Stop {
            self.switch(0);
        }
        let mut difference = 0;
        self.point_at_each(
            counters,
            #[inline(always)]
            |id| {
                if self.has_type(id) {
                    difference |= self.type_difference(id, types.of(id));
                }
                take(id, self.value(id));
            },
        );
        let mut changed = (difference & A::TYPE) | self.disabled(counters);
        if self.is_privileged() {
            changed |= ((self.read_set(Common::Pmintenset) ^ interrupting) & counters).bits();
        }
        if changed != 0 && look == Look::Stop {
            self.switch(ENABLE);
        }
        Ok(changed == 0)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        self.peek_launched(counters)
    }

    #[inline(always)]
    fn peek_launched(&self, counters: Counters) -> Result<C::Words, Error> {
        let mut words = zeroes::<C>();
        for_each_counter!(id in counters => {
            if !id.is_cycles() {
                self.access.point_at(id);
            }
            words.set_wide(id, self.value(id));
        });
        Ok(words)
    }

    #[inline]
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)?;
        self.write_set(Common::Pmovsclr, counters);
        Ok(())
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.access.spin(turns);
    }

    #[inline]
    fn interrupting(&self) -> Counters {
        match self.is_privileged() {
            true => self.read_set(Common::Pmintenset) & self.counters(),
            false => Counters::empty(),
        }
    }

    #[inline(always)]
    fn miscounts(&self, event: Event<C>) -> bool {
        self.facts().is_generic && A::miscounts(self.found.id, event.code())
    }

    #[inline(always)]
    fn member(&self) -> u8 {
        self.found.member
    }

    fn site(&self) -> Site {
        Site::Core {
            // Only 32-bit code can ask the processor.
            is_privileged: match A::IS_64_BIT {
                true => self.is_privileged(),
                false => self.access.is_privileged(),
            },
            identity: self.access.model(),
        }
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<A::Word, Error> {
        self.open_window(selection)
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, stop: &mut A::Word) {
        self.access.switch((*stop).into());
    }

    #[inline(always)]
    fn reopen(&mut self, _: &Selection<C>, stop: &mut A::Word) {
        let word: u64 = (*stop).into();
        *stop = self.access.open(word | u64::from(ENABLE), word);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &A::Word) -> Result<Reading<C>, Error> {
        self.read_window(selection, *token)
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, A::Word), Error> {
        self.run_window(selection, work)
    }
}

impl<C: Core, A: Reaches<C>, const TUNABLE: bool> PerCounter for Monitor<C, A, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        self.check(selection)?;
        self.write_type(id, self.type_word(id, selection).into());
        self.access.settle();
        self.write_set(Common::Pmcntenset, Counters::only(id));
        self.access.barrier();
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.write_wide(id, value.into())
    }

    #[inline]
    fn write_wide(&mut self, id: CounterId, value: u64) -> Result<(), Error> {
        Error::ValueTooWide(32).unless(value >> 32 == 0 || self.wide().has(id))?;
        write_counter(self.access, id, value);
        Ok(())
    }
}
