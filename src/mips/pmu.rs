//! `Pmu` for the MIPS counters.

use super::monitor::{ShadowPairs, measures_event_field, update};
use super::pairs::{for_each_pair, may_have_threads, with_known};
use super::regs::{self, INTERRUPT, MODES, READ_ONLY, THREAD_FILTER};
use super::{Coprocessor, MipsCore, Monitor, Register, Span};
use crate::driver::regs::with_bits;
use crate::driver::{
    CANARY, Caveats, Driver, Look, Overflow, PerCounter, Reading, Selection, Site, Stamp, TickRate,
    Words, clear_top_bits, counter_handle, for_each_counter, present, top_bits,
};
use crate::event::Facts;
use crate::{CounterId, Counters, Error, Pmu};

/// Count ticks every other cycle on the supported cores, and no slower on any that is known.
const CYCLES_PER_COUNT: u32 = 2;

/// The MIPS counters as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    shadow: ShadowPairs,
    /// As they were before the stop.
    controls: [u32; 4],
    words: [u32; 4],
}

/// What the MIPS monitor keeps of an open window.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    opened: u32,
    /// The window closed by reading the counts, so the driver has them and the registers do not.
    taken: bool,
    /// The bits in which `enclose` found a register changed.
    changed: u32,
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    #[inline(always)]
    fn control_word(&self, id: CounterId, selection: &Selection<C>) -> u32 {
        match selection.code(id) {
            Some(code) => regs::control_word(code, selection.modes(id)) | self.controls(),
            None => self.controls(),
        }
    }

    /// Only a generic core can lack a counter, or have a shorter event field than its plans.
    #[inline(always)]
    fn check(&self, selection: &Selection<C>) -> Result<(), Error> {
        self.counters().require_all(selection.counters())?;
        match measures_event_field::<C>() {
            true => selection.require_bits(|_| self.found.code_bits),
            false => Ok(()),
        }
    }

    /// The bits in which the selection's control words are not as `enable` wrote them.
    #[inline(always)]
    fn difference(&self, selection: &Selection<C>) -> u32 {
        let mut difference = 0;
        for_each_counter!(id in selection.counters() => {
            difference |= self.cp0.read(self.control(id)) ^ self.control_word(id, selection);
        });
        difference & regs::COUNTING
    }

    /// Sets the counters going. Zeroing them afterwards is the true start, which needs no register
    /// and holds for events that ignore the mode bits.
    #[inline(always)]
    fn enable(&self, selection: &Selection<C>) {
        for_each_counter!(id in selection.counters() => {
            self.cp0.write(self.control(id), self.control_word(id, selection));
        });
        self.cp0.barrier();
    }

    #[inline(always)]
    fn disable(&self, selection: &Selection<C>) {
        for_each_counter!(id in selection.counters() => self.cp0.clear(self.control(id)));
        self.cp0.barrier();
    }

    #[inline(always)]
    fn begin_window(&self, selection: &Selection<C>) -> Result<Token, Error> {
        self.check(selection)?;
        let opened = self.cp0.read(Register::Count);
        self.enable(selection);
        Ok(Token {
            opened,
            taken: false,
            changed: 0,
        })
    }

    #[inline(always)]
    fn span(&self, counters: Counters) -> Span {
        match counters.bits() {
            _ if self.is_upper() => Span::Upper,
            0..=1 => Span::First,
            2..=3 => Span::Lower,
            4..=7 => Span::Three,
            _ => Span::All,
        }
    }

    #[inline(always)]
    pub(super) fn has_modes(&self, id: CounterId) -> bool {
        self.cp0.read(self.control(id)) & MODES != 0
    }

    #[inline(always)]
    fn value(&self, id: CounterId) -> u32 {
        if C::MAY_IGNORE_MODES && !self.has_modes(id) {
            self.shadow.values.of(id)
        } else {
            self.cp0.read(self.count(id))
        }
    }

    /// Lets one counter run in its modes, from the value that it had when it stopped.
    fn resume_one(&self, id: CounterId) {
        if C::MAY_IGNORE_MODES && !self.has_modes(id) {
            self.cp0.write(self.count(id), self.shadow.values.of(id));
        }
        update(self.cp0, self.pair(id), |control| {
            control | self.shadow.modes.of(id)
        });
    }

    fn stop_one(&mut self, id: CounterId) {
        // `start` sets a counter going without telling the driver its modes.
        let modes = self.cp0.read(self.control(id)) & MODES;
        if modes != 0 {
            self.shadow.modes.set(id, modes);
            update(self.cp0, self.pair(id), |control| control & !MODES);
            self.shadow.values.set(id, self.cp0.read(self.count(id)));
        }
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Pmu for Monitor<C, B, TUNABLE> {
    type Core = C;
    type State = State;

    counter_handle!();

    #[inline(always)]
    fn counters(&self) -> Counters {
        present::<C>(self.found.counters)
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats
    }

    fn resume(&mut self) -> Result<(), Error> {
        self.shadow.running = true;
        self.counters().ids().for_each(|id| self.resume_one(id));
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Error> {
        self.shadow.running = false;
        self.counters().ids().for_each(|id| self.stop_one(id));
        Ok(())
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        top_bits(self, self.counters())
    }

    fn save(&mut self) -> Result<State, Error> {
        let mut state = State {
            shadow: self.shadow,
            controls: Words::ZERO,
            words: Words::ZERO,
        };
        self.shadow.running = false;
        for id in self.counters().ids() {
            state
                .controls
                .set(id, self.cp0.read(self.control(id)) & !READ_ONLY);
            self.stop_one(id);
            state.words.set(id, self.value(id));
        }
        state.shadow.modes = self.shadow.modes;
        Ok(state)
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        if !TUNABLE && state.shadow.controls != self.shadow.controls {
            return Err(Error::ConflictingControls);
        }
        self.shadow = state.shadow;
        for id in self.counters().ids() {
            let control = state.controls.of(id);
            self.cp0
                .write(self.control(id), control & !(MODES | INTERRUPT));
            self.cp0.barrier();
            self.write_one(id, state.words.of(id))?;
            self.cp0.write(self.control(id), control);
            self.cp0.barrier();
        }
        Ok(())
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> Driver<C> for Monitor<C, B, TUNABLE> {
    type Token = Token;

    const OVERFLOW: Overflow = Overflow::TopBit;

    /// Each counter's control word.
    fn prepare(&self, selection: &Selection<C>) -> Result<C::Words, Error> {
        self.check(selection)?;
        let mut controls = C::Words::ZERO;
        for id in self.counters().ids() {
            controls.set(id, self.control_word(id, selection));
        }
        Ok(controls)
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<C>,
        controls: &mut C::Words,
        start: Option<u32>,
    ) -> Result<(), Error> {
        if TUNABLE {
            *controls = self.prepare(selection)?;
        }
        let runs = start.is_some();
        self.shadow.running = runs;
        let cp0 = self.cp0;
        with_known(
            self.pairs(self.counters()),
            #[inline(always)]
            |pairs| {
                for_each_pair!((id, pair) in pairs => {
                    let word = controls.of(id);
                    // The stop of a span clears the whole word, so that is what `resume` must put back.
                    self.shadow.modes.set(id, if TUNABLE || !runs { word & MODES } else { word });
                    cp0.write(Register::PerfCtl(pair), if runs { word } else { word & !MODES });
                });
                cp0.barrier();
                for_each_pair!((_id, pair) in pairs => cp0.write(Register::PerfCnt(pair), start.unwrap_or(0)));
            },
        );
        if !runs {
            self.shadow.values = [0; 4];
        }
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        controls: &C::Words,
        interrupting: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let mut difference = 0;
        for_each_pair!((id, pair) in self.pairs(counters) => {
            let value = self.cp0.read(Register::PerfCnt(pair));
            let ours = controls.of(id) | with_bits(0, INTERRUPT, interrupting.has(id));
            difference |= self.cp0.read(Register::PerfCtl(pair)) ^ ours;
            if C::MAY_IGNORE_MODES {
                self.shadow.values.set(id, value);
            }
            take(id, value.into());
        });
        if difference & with_bits(regs::COUNTING, THREAD_FILTER, may_have_threads::<C>()) != 0 {
            return Ok(false);
        }
        if look == Look::Stop {
            with_known(
                self.pairs(self.counters()),
                #[inline(always)]
                |pairs| {
                    for_each_pair!((id, pair) in pairs => match TUNABLE {
                        true => self.cp0.write(Register::PerfCtl(pair), controls.of(id) & !MODES),
                        false => self.cp0.clear(Register::PerfCtl(pair)),
                    });
                },
            );
            self.cp0.barrier();
            self.shadow.running = false;
        }
        Ok(true)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<C::Words, Error> {
        self.counters().require_all(counters)?;
        let mut words = C::Words::ZERO;
        for_each_counter!(id in counters & C::LAYOUT.counters => words.set(id, self.value(id)));
        Ok(words)
    }

    #[inline(always)]
    fn peek_launched(&self, counters: Counters) -> Result<C::Words, Error> {
        let mut words = C::Words::ZERO;
        for_each_counter!(id in counters & C::LAYOUT.counters => {
            words.set(id, self.cp0.read(self.count(id)));
        });
        Ok(words)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        clear_top_bits(self, counters)
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.cp0.spin(turns);
    }

    #[inline(always)]
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        let count = self.cp0.read(Register::Count);
        Ok(Some(Stamp::new(count.into(), 32, CYCLES_PER_COUNT)))
    }

    /// On an unknown core, Count may tick with every cycle.
    fn tick_rate(&self) -> Option<TickRate> {
        let is_known = !Facts::of_member::<C>(self.member()).is_generic;
        is_known.then_some(TickRate::Cycles(CYCLES_PER_COUNT))
    }

    fn interrupting(&self) -> Counters {
        self.counters()
            .filter(|id| self.cp0.read(self.control(id)) & INTERRUPT != 0)
    }

    #[inline(always)]
    fn member(&self) -> u8 {
        self.found.member
    }

    fn site(&self) -> Site {
        Site::Core {
            is_privileged: true,
            identity: self.cp0.model(),
        }
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<Token, Error> {
        let token = self.begin_window(selection)?;
        for_each_counter!(id in selection.counters() => self.cp0.clear(self.count(id)));
        Ok(token)
    }

    #[inline(always)]
    fn close(&mut self, selection: &Selection<C>, token: &mut Token) {
        if C::MAY_IGNORE_MODES {
            let mut values = [0; 4];
            for_each_counter!(id in selection.counters() => {
                values.set(id, self.cp0.read(self.count(id)));
            });
            self.shadow.values = values;
            token.taken = true;
        }
        self.disable(selection);
    }

    #[inline(always)]
    fn reopen(&mut self, selection: &Selection<C>, token: &mut Token) {
        let values = self.shadow.values;
        self.enable(selection);
        if core::mem::take(&mut token.taken) {
            for_each_counter!(id in selection.counters() => {
                self.cp0.write(self.count(id), values.of(id));
            });
        }
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &Token) -> Result<Reading<C>, Error> {
        let mut words = C::Words::ZERO;
        for_each_counter!(id in selection.counters() => {
            let taken = token.taken.then(|| self.shadow.values.of(id));
            words.set(id, taken.unwrap_or_else(|| self.cp0.read(self.count(id))));
        });
        let ticks = self.cp0.read(Register::Count).wrapping_sub(token.opened);
        let reading =
            Reading::new(words, Counters::empty()).lasting(ticks.into(), CYCLES_PER_COUNT);
        Ok(reading.changed_by(token.changed))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Token), Error> {
        let mut token = self.begin_window(selection)?;
        let span = self.span(selection.counters());
        // The window zeroes every pair of its span.
        let spare = selection.spare(self.counters());
        let spare = spare.filter(|id| !span.has(self.pair(*id)));
        if let Some(id) = spare {
            self.cp0.write(self.control(id), regs::IDLE);
            self.cp0.barrier();
            self.cp0.write(self.count(id), CANARY);
        }
        let (result, by_pair) = self.cp0.enclose(span, work);
        let canary = spare.map_or(CANARY, |id| self.cp0.read(self.count(id)));
        token.changed = self.difference(selection) | (canary ^ CANARY);
        self.disable(selection);
        for_each_counter!(id in selection.counters() => {
            self.shadow.values.set(id, by_pair[self.pair(id) as usize]);
        });
        token.taken = true;
        Ok((result, token))
    }
}

impl<C: MipsCore, B: Coprocessor, const TUNABLE: bool> PerCounter for Monitor<C, B, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        self.check(selection)?;
        self.stop_one(id);
        let word = self.control_word(id, selection);
        self.shadow.modes.set(id, word & MODES);
        update(self.cp0, self.pair(id), |control| {
            control & INTERRUPT | word & !MODES
        });
        if self.shadow.running {
            self.resume_one(id);
        }
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.shadow.values.set(id, value);
        self.cp0.write(self.count(id), value);
        Ok(())
    }
}
