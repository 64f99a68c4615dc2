//! `Pmu` over `OSSetPerformanceMonitor` and the user mirrors.

use super::monitor::{BOTH_MMCRS, TUNING, selectors, without_selectors};
use super::{Mask, Monitor, System};
use crate::driver::{
    Caveats, Driver, Look, Overflow, PerCounter, Selection, Stamp, TickRate, Words, clear_top_bits,
    counter_handle, for_each_counter, top_bits, window_methods,
};
use crate::powerpc::regs::{self, MODE_FILTER};
use crate::powerpc::{Coprocessor, Espresso, Mirrors, Mmcrs, PowerPcCore};
use crate::{Core, CounterId, Counters, Error, Modes, Pmu};

const COUNTERS: Counters = Espresso::LAYOUT.counters;

/// A Wii U [`Monitor`] as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    words: Mmcrs,
    values: [u32; 4],
    running: bool,
}

impl<S: System> Monitor<S> {
    #[inline(always)]
    fn check_ours(&self) -> Result<(), Error> {
        let (shown, expected) = (self.mirrored(), self.expected());
        if (self.shows_selectors && selectors(shown) != selectors(expected))
            || (self.passes_controls && (shown.mmcr0 ^ expected.mmcr0) & regs::HOLDS != 0)
        {
            return Err(Error::Disturbed);
        }
        Ok(())
    }

    #[inline(always)]
    fn start_words(&self, selection: &Selection<Espresso>) -> Result<Mmcrs, Error> {
        self.check_modes(selection.modes(CounterId::new(0)))?;
        let mut words = regs::start_words(selection);
        words.mmcr0 |= self.words.mmcr0 & TUNING;
        Ok(words)
    }

    fn check_modes(&self, modes: Modes) -> Result<(), Error> {
        if regs::mode_filter(modes) != 0 && !self.passes_controls {
            return Err(Error::NoModeFilter(modes));
        }
        Ok(())
    }

    /// Leaves the monitor stopped with these words and values.
    #[inline(always)]
    fn load(&mut self, words: Mmcrs, values: [u32; 4]) {
        (self.words, self.running) = (words, false);
        // The kernel's order of writes is unknown, so the stop takes a call of its own.
        self.call(BOTH_MMCRS, self.expected(), Words::ZERO);
        self.call(Mask::all() - BOTH_MMCRS, Mmcrs::default(), values);
    }
}

impl<S: System> Pmu for Monitor<S> {
    type Core = Espresso;
    type State = State;

    counter_handle!();

    fn counters(&self) -> Counters {
        COUNTERS
    }

    fn caveats(&self) -> Caveats {
        self.caveats
    }

    #[inline(always)]
    fn resume(&mut self) -> Result<(), Error> {
        self.running = true;
        self.call(BOTH_MMCRS, self.words, Words::ZERO);
        Ok(())
    }

    #[inline(always)]
    fn stop(&mut self) -> Result<(), Error> {
        // Counters that are not ours are not ours to stop.
        self.check_ours()?;
        self.call(BOTH_MMCRS, without_selectors(self.words), Words::ZERO);
        self.running = false;
        Ok(())
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        top_bits(self, COUNTERS)
    }

    fn save(&mut self) -> Result<State, Error> {
        let running = self.running;
        self.stop()?;
        Ok(State {
            words: self.words,
            values: self.peek(COUNTERS)?,
            running,
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.load(state.words, state.values);
        if state.running { self.resume() } else { Ok(()) }
    }
}

impl<S: System> Driver<Espresso> for Monitor<S> {
    const OVERFLOW: Overflow = Overflow::TopBit;

    window_methods!();

    /// MMCR0 without the tuning, which may change before a launch, and MMCR1. Then the bits of each
    /// that bear on the counters.
    fn prepare(&self, selection: &Selection<Espresso>) -> Result<[u32; 4], Error> {
        let (words, bearing) = (
            self.start_words(selection)?,
            regs::bearing_on(selection.counters()),
        );
        Ok([
            words.mmcr0 & !TUNING,
            words.mmcr1,
            bearing.mmcr0,
            bearing.mmcr1,
        ])
    }

    #[inline(always)]
    fn launch(
        &mut self,
        _: &Selection<Espresso>,
        &mut [mmcr0, mmcr1, ..]: &mut [u32; 4],
        start: Option<u32>,
    ) -> Result<(), Error> {
        let mmcr0 = mmcr0 | self.words.mmcr0 & TUNING;
        self.load(Mmcrs { mmcr0, mmcr1 }, [start.unwrap_or(0); 4]);
        start.map_or(Ok(()), |_| self.resume())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        [mmcr0, mmcr1, bearing0, bearing1]: &[u32; 4],
        _: Counters,
        look: Look,
        mut take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        let difference =
            (self.words.mmcr0 ^ mmcr0) & bearing0 | (self.words.mmcr1 ^ mmcr1) & bearing1;
        Error::Disturbed.unless(self.running && difference == 0)?;
        match look {
            Look::Stop => self.stop()?,
            _ => self.check_ours()?,
        }
        let core = self.system.core();
        core.barrier();
        for_each_counter!(id in counters & COUNTERS => take(id, core.read(regs::mirror(id)).into()));
        // A thread that has moved meanwhile has read another core's.
        Ok(self.check_ours().is_ok())
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 4], Error> {
        COUNTERS.require_all(counters)?;
        let mut words = [0; 4];
        self.system.core().barrier();
        for_each_counter!(id in counters & COUNTERS => words.set(id, self.system.core().read(regs::mirror(id))));
        self.check_ours().map(|()| words)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        clear_top_bits(self, counters)
    }

    fn spin(&self, turns: u32) {
        self.system.core().spin(turns);
    }

    #[inline(always)]
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        let ticks = Mirrors::new(self.system.core()).time_base();
        Ok(Some(Stamp::new(ticks, 64, Espresso::CYCLES_PER_TICK)))
    }

    fn tick_rate(&self) -> Option<TickRate> {
        Some(TickRate::Cycles(Espresso::CYCLES_PER_TICK))
    }

    fn clock_hz(&self) -> Option<u64> {
        Espresso::CLOCK_HZ
    }
}

impl<S: System> PerCounter for Monitor<S> {
    /// Writes back the register's other selector as it is, so that counter runs on.
    fn select_one(&mut self, id: CounterId, selection: &Selection<Espresso>) -> Result<(), Error> {
        self.check_modes(selection.modes(id))?;
        self.check_ours()?;
        let filter = regs::mode_filter(selection.modes(id));
        let others = selectors(regs::with_event(self.words, id, 0));
        if others != Mmcrs::default() && self.words.mmcr0 & MODE_FILTER != filter {
            return Err(Error::MixedModes);
        }
        let before = self.expected();
        self.words = regs::with_event(self.words, id, selection.code(id).unwrap_or(0));
        self.words.mmcr0 = self.words.mmcr0 & !MODE_FILTER | filter;
        let after = self.expected();
        let mut changed = Mask::empty();
        changed.set(Mask::MMCR0, after.mmcr0 != before.mmcr0);
        changed.set(Mask::MMCR1, after.mmcr1 != before.mmcr1);
        self.call(changed, after, Words::ZERO);
        Ok(())
    }

    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        let only = Mask::from_bits_truncate(Counters::only(id).bits() << 2);
        self.call(only, Mmcrs::default(), [value; 4]);
        Ok(())
    }
}
