//! `Pmu` for the PowerPC monitor.

use super::interrupt::{enable, source_of};
use super::monitor::{ShadowMmcrs, update};
use super::regs::{self, DISABLE, MODE_FILTER, SELECTORS};
use super::{Coprocessor, Mmcrs, Monitor, PowerPcCore, Register};
use crate::driver::{
    CANARY, Caveats, Driver, Look, Overflow, PerCounter, Reading, Selection, Site, Stamp, TickRate,
    Words, clear_top_bits, counter_handle, for_each_counter, top_bits,
};
use crate::{Core, CounterId, Counters, Error, Pmu};

/// A PowerPC monitor as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    running: bool,
    /// As it was once stopped.
    mmcr0: u32,
    sia: u32,
    shadow: ShadowMmcrs,
    words: [u32; 4],
}

/// What the PowerPC monitor keeps of an open window.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    stop: Mmcrs,
    opened: u64,
    /// The bits in which `enclose` found a register changed.
    changed: u32,
}

/// Dolphin ignores DIS, and MMCR0 does not hold the selectors of PMC3 and PMC4: so stopping is
/// DIS and every selector 0.
#[inline(always)]
pub(super) const fn stopped(mmcr0: u32) -> Mmcrs {
    Mmcrs {
        mmcr0: mmcr0 & !SELECTORS | DISABLE,
        mmcr1: 0,
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> Monitor<C, B, TUNABLE> {
    /// Returns MMCR0, and notes the selectors if the monitor runs: `start` sets it going without
    /// telling the driver.
    #[inline]
    fn note_selectors(&mut self) -> u32 {
        let mmcr0 = self.sprs.read(Register::Mmcr0);
        if mmcr0 & DISABLE == 0 {
            self.shadow.selectors = Mmcrs {
                mmcr0: mmcr0 & (SELECTORS | MODE_FILTER),
                mmcr1: self.sprs.read(Register::Mmcr1),
            };
        }
        mmcr0
    }

    /// Runs the remembered selectors, with the rest of MMCR0 as in `mmcr0`.
    fn run_selectors(&self, mmcr0: u32) {
        let mut start = self.shadow.selectors;
        start.mmcr0 |= mmcr0 & !(DISABLE | SELECTORS | MODE_FILTER);
        self.sprs.open(start, Mmcrs::default());
    }

    #[inline(always)]
    fn start_words(&self, selection: &Selection<C>) -> Mmcrs {
        let mut words = regs::start_words(selection);
        words.mmcr0 |= self.controls();
        words
    }

    #[inline(always)]
    fn read_controls(&self) -> Mmcrs {
        Mmcrs {
            mmcr0: self.sprs.read(Register::Mmcr0),
            mmcr1: self.sprs.read(Register::Mmcr1),
        }
    }

    /// Stops the monitor and its interrupts, and keeps these start words for `resume`.
    #[inline(always)]
    fn stop_with(&mut self, words: Mmcrs) {
        self.sprs
            .close(stopped(self.controls() | words.mmcr0 & MODE_FILTER));
        self.shadow.selectors = Mmcrs {
            mmcr0: words.mmcr0 & !self.controls(),
            ..words
        };
        self.shadow.interrupting = Counters::empty();
    }

    /// Stops and zeroes the counters, and notes the time.
    #[inline(always)]
    fn begin_window(&self, selection: &Selection<C>) -> Result<Token, Error> {
        selection.require_bits(regs::selector_bits)?;
        let (sprs, stop) = (self.sprs, stopped(self.controls()));
        sprs.write(Register::Mmcr0, stop.mmcr0);
        sprs.write(Register::Mmcr1, stop.mmcr1);
        for_each_counter!(id in selection.counters() => sprs.write(regs::counter(id), 0));
        // A carry between these two reads only makes the window look longer.
        let high = sprs.read(Register::Tbu);
        let opened = u64::from(high) << 32 | u64::from(sprs.read(Register::Tbl));
        Ok(Token {
            stop,
            opened,
            changed: 0,
        })
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> Pmu for Monitor<C, B, TUNABLE> {
    type Core = C;
    type State = State;

    counter_handle!();

    #[inline(always)]
    fn counters(&self) -> Counters {
        C::LAYOUT.counters
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        self.caveats
    }

    fn resume(&mut self) -> Result<(), Error> {
        let mmcr0 = self.note_selectors();
        self.run_selectors(mmcr0);
        Ok(())
    }

    #[inline]
    fn stop(&mut self) -> Result<(), Error> {
        let mmcr0 = self.note_selectors();
        self.sprs.close(stopped(mmcr0));
        Ok(())
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        top_bits(self, self.counters())
    }

    fn save(&mut self) -> Result<State, Error> {
        let running = self.sprs.read(Register::Mmcr0) & DISABLE == 0;
        self.stop()?;
        Ok(State {
            running,
            mmcr0: self.sprs.read(Register::Mmcr0),
            sia: self.sampled_address(),
            shadow: self.shadow,
            words: self.peek(self.counters())?,
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        if !TUNABLE && state.shadow.controls != 0 {
            return Err(Error::ConflictingControls);
        }
        // With the interrupt off, no half-restored counter can raise it.
        self.sprs.close(stopped(0));
        self.shadow = state.shadow;
        for id in self.counters().ids() {
            self.write_one(id, state.words.of(id))?;
        }
        self.sprs.write(Register::Sia, state.sia);
        update(self.sprs, |_| state.mmcr0);
        // An interrupt that was signalled just before the save cleared ENINT, and its handler has
        // gone to whoever had the monitor next.
        enable(self.sprs, 0);
        if state.running { self.resume() } else { Ok(()) }
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> Driver<C> for Monitor<C, B, TUNABLE> {
    type Token = Token;

    const OVERFLOW: Overflow = Overflow::TopBit;

    /// MMCR0 and MMCR1, and then the bits of each that bear on the counters.
    fn prepare(&self, selection: &Selection<C>) -> Result<[u32; 4], Error> {
        selection.require_bits(regs::selector_bits)?;
        let start = self.start_words(selection);
        let bearing = regs::bearing_on(selection.counters() - self.caveats.dead());
        Ok([start.mmcr0, start.mmcr1, bearing.mmcr0, bearing.mmcr1])
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<C>,
        words: &mut [u32; 4],
        start: Option<u32>,
    ) -> Result<(), Error> {
        if TUNABLE {
            *words = self.prepare(selection)?;
        }
        let (sprs, [mmcr0, mmcr1, ..]) = (self.sprs, *words);
        self.stop_with(Mmcrs { mmcr0, mmcr1 });
        for_each_counter!(id in self.counters() => sprs.write(regs::counter(id), start.unwrap_or(0)));
        match start {
            Some(_) => _ = sprs.open(Mmcrs { mmcr0, mmcr1 }, Mmcrs::default()),
            None => sprs.barrier(),
        }
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        [mmcr0, mmcr1, bearing0, bearing1]: &[u32; 4],
        interrupting: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let (found, mmcr0) = (self.read_controls(), mmcr0 | regs::sources_of(interrupting));
        let difference = (found.mmcr0 ^ mmcr0) & bearing0 | (found.mmcr1 ^ mmcr1) & bearing1;
        Error::Disturbed.unless(difference == 0)?;
        match look {
            Look::Stop => self.sprs.close(stopped(found.mmcr0)),
            _ => self.sprs.barrier(),
        }
        for_each_counter!(id in counters & self.counters() => {
            take(id, self.sprs.read(regs::counter(id)).into());
        });
        Ok(true)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 4], Error> {
        self.counters().require_all(counters)?;
        let mut words = C::Words::ZERO;
        self.sprs.barrier();
        for_each_counter!(id in counters => words.set(id, self.sprs.read(regs::counter(id))));
        Ok(words)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        clear_top_bits(self, counters)
    }

    #[inline]
    fn spin(&self, turns: u32) {
        self.sprs.spin(turns);
    }

    #[inline(always)]
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        Ok(Some(Stamp::new(self.time_base(), 64, self.cycles_per_tick)))
    }

    /// Only a console has a fixed ratio of core to bus. Elsewhere the figure is a mere bound.
    fn tick_rate(&self) -> Option<TickRate> {
        let is_console = C::CYCLES_PER_TICK != super::Ppc750::CYCLES_PER_TICK;
        (is_console && self.cycles_per_tick == C::CYCLES_PER_TICK)
            .then_some(TickRate::Cycles(C::CYCLES_PER_TICK))
    }

    fn clock_hz(&self) -> Option<u64> {
        self.tick_rate().and(C::CLOCK_HZ)
    }

    fn interrupting(&self) -> Counters {
        let mmcr0 = self.sprs.read(Register::Mmcr0);
        self.counters().filter(|id| mmcr0 & source_of(id) != 0)
    }

    fn site(&self) -> Site {
        // Only the Espresso has more than one core.
        let is_alone = C::NAME != super::Espresso::NAME;
        Site::Core {
            is_privileged: true,
            identity: self.sprs.model() | usize::from(is_alone),
        }
    }

    #[inline(always)]
    fn open(&mut self, selection: &Selection<C>) -> Result<Token, Error> {
        let mut token = self.begin_window(selection)?;
        self.reopen(selection, &mut token);
        Ok(token)
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<C>, token: &mut Token) {
        self.sprs.close(token.stop);
    }

    #[inline(always)]
    fn reopen(&mut self, selection: &Selection<C>, token: &mut Token) {
        token.stop = self.sprs.open(self.start_words(selection), token.stop);
    }

    #[inline(always)]
    fn collect(&mut self, selection: &Selection<C>, token: &Token) -> Result<Reading<C>, Error> {
        let words = self.peek(selection.counters())?;
        // In this order too, a carry between the two reads only makes the window look longer.
        let low = self.sprs.read(Register::Tbl);
        let now = u64::from(self.sprs.read(Register::Tbu)) << 32 | u64::from(low);
        let reading = Reading::new(words, Counters::empty());
        let reading = reading.lasting(now.wrapping_sub(token.opened), self.cycles_per_tick);
        Ok(reading.changed_by(token.changed))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Token), Error> {
        let token = self.begin_window(selection)?;
        let (sprs, start) = (self.sprs, self.start_words(selection));
        let spare = selection.spare(self.counters()).map(regs::counter);
        if let Some(register) = spare {
            sprs.write(register, CANARY);
        }
        let (result, found) = sprs.enclose_and_read(start, token.stop, work);
        let canary = spare.map_or(CANARY, |register| sprs.read(register));
        let changed = (found.mmcr0 ^ start.mmcr0) | (found.mmcr1 ^ start.mmcr1) | (canary ^ CANARY);
        Ok((result, Token { changed, ..token }))
    }
}

impl<C: PowerPcCore, B: Coprocessor, const TUNABLE: bool> PerCounter for Monitor<C, B, TUNABLE> {
    fn select_one(&mut self, id: CounterId, selection: &Selection<C>) -> Result<(), Error> {
        selection.require_bits(regs::selector_bits)?;
        let mmcr0 = self.note_selectors();
        let filter = regs::mode_filter(selection.modes(id));
        let mut others = regs::with_event(self.shadow.selectors, id, 0);
        if (others.mmcr0 & SELECTORS | others.mmcr1) != 0 && others.mmcr0 & MODE_FILTER != filter {
            return Err(Error::MixedModes);
        }
        others.mmcr0 = others.mmcr0 & SELECTORS | filter;
        self.shadow.selectors = regs::with_event(others, id, selection.code(id).unwrap_or(0));
        if mmcr0 & DISABLE == 0 {
            self.run_selectors(mmcr0);
        }
        Ok(())
    }

    #[inline]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        self.sprs.barrier();
        self.sprs.write(regs::counter(id), value);
        self.sprs.barrier();
        Ok(())
    }
}
