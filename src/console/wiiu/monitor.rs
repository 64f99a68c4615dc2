//! [`Pmu`] over `OSSetPerformanceMonitor` and the user mirrors.

use super::{Mask, System};
use crate::console::Token;
use crate::console::window::window_methods;
use crate::driver::regs::mask;
use crate::driver::{
    Caveats, CounterHandle, Overflow, PerCounter, Selection, Stamp, Words, clear_top_bits, top_bits,
};
use crate::powerpc::regs::{self, MMCR0, MMCR1, MODE_FILTER, SELECTORS};
use crate::powerpc::{Coprocessor, Espresso, Mirrors, Mmcrs, PowerPcCore, Register};
use crate::{Core, CounterId, Counters, Error, Modes, Pmu};

const COUNTERS: Counters = Espresso::LAYOUT.counters;
const BOTH_MMCRS: Mask = Mask::MMCR0.union(Mask::MMCR1);
/// MMCR0's bits that outlast a `select`.
const TUNING: u32 = mask!(MMCR0::THRESHOLD, MMCR0::RTCSELECT);
const MMCR1_SELECTORS: u32 = mask!(MMCR1::PMC3SELECT, MMCR1::PMC4SELECT);

/// The whole of a Wii U [`Monitor`], from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    words: Mmcrs,
    values: [u32; 4],
    running: bool,
}

/// The counters of the core that the calling thread is pinned to.
///
/// It stops them by clearing their selectors, and the time base tells whether one had the time to
/// wrap. Mode filters work if the kernel passes them on, which the constructor finds out.
#[derive(Debug)]
pub struct Monitor<S> {
    system: S,
    /// What the control registers hold while the bank runs.
    words: Mmcrs,
    running: bool,
    /// Whether the mirrors show the selectors that were written, and the other controls too.
    shows_selectors: bool,
    passes_controls: bool,
    caveats: Caveats,
}

fn selectors(words: Mmcrs) -> Mmcrs {
    Mmcrs {
        mmcr0: words.mmcr0 & SELECTORS,
        ..words
    }
}

fn without_selectors(words: Mmcrs) -> Mmcrs {
    Mmcrs {
        mmcr0: words.mmcr0 & !SELECTORS,
        mmcr1: 0,
    }
}

impl<S: System> Monitor<S> {
    /// Takes over this core's counters, and checks that they move.
    ///
    /// # Errors
    /// [`Error::Disturbed`] if the thread moves to another core meanwhile.
    pub fn new(system: S) -> Result<Self, Error> {
        let mut pmu: Self = Self {
            system,
            words: Mmcrs::default(),
            running: false,
            shows_selectors: false,
            passes_controls: false,
            caveats: Caveats::NONE,
        };
        let controls: Mmcrs = Mmcrs {
            mmcr0: MODE_FILTER | TUNING,
            mmcr1: 0,
        };
        let sample: Mmcrs = regs::with_event(controls, CounterId::new(0), 1);
        pmu.call(BOTH_MMCRS, sample, Words::ZERO);
        let shown: Mmcrs = pmu.mirrored();
        pmu.shows_selectors = selectors(shown) == selectors(sample);
        pmu.passes_controls = shown == sample;
        pmu.caveats = Caveats::probe(&mut pmu)?;
        Ok(pmu)
    }

    /// Reads counter `N` from its mirror, in one instruction. PMC1 is 0.
    #[inline(always)]
    pub fn read<const N: u8>(&self) -> u32 {
        Mirrors::new(self.system.core()).read::<N>()
    }

    /// `OSSetPerformanceMonitor` itself: writes the registers in `mask`, each as a whole.
    ///
    /// A selector of 0 stops its counter. MMCR0's threshold and time base bit outlast a `select`.
    ///
    /// ```
    /// use tickmark::console::wiiu::{Mask, Monitor};
    /// use tickmark::powerpc::{Mmcrs, regs::MMCR0};
    ///
    /// let system = tickmark::mock::WiiU::new();
    /// let mut pmu = Monitor::new(&system)?;
    /// let mmcr0 = MMCR0::PMC1SELECT.val(1).value;
    /// pmu.set_registers(Mask::MMCR0 | Mask::PMC1, Mmcrs { mmcr0, mmcr1: 0 }, [100, 0, 0, 0])?;
    /// system.cpu().spin(1);
    /// assert_eq!(pmu.read::<0>(), 103);
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Unprivileged`] for any bit but the selectors, the mode filter, the threshold and the
    /// time base bit, and for those three too if the kernel does not pass them on.
    pub fn set_registers(
        &mut self,
        mask: Mask,
        words: Mmcrs,
        values: [u32; 4],
    ) -> Result<(), Error> {
        let mut next: Mmcrs = self.expected();
        if mask.contains(Mask::MMCR0) {
            next.mmcr0 = words.mmcr0;
        }
        if mask.contains(Mask::MMCR1) {
            next.mmcr1 = words.mmcr1;
        }
        let controls: u32 = next.mmcr0 & !SELECTORS;
        let forbidden: u32 = controls & !(MODE_FILTER | TUNING) | next.mmcr1 & !MMCR1_SELECTORS;
        if forbidden != 0 || (controls != 0 && !self.passes_controls) {
            return Err(Error::Unprivileged);
        }
        self.call(mask & Mask::all(), next, values);
        if mask.intersects(BOTH_MMCRS) {
            (self.words, self.running) = (next, selectors(next) != Mmcrs::default());
        }
        Ok(())
    }

    #[inline(always)]
    fn call(&self, mask: Mask, words: Mmcrs, values: [u32; 4]) {
        let ([pmc1, pmc2, pmc3, pmc4], Mmcrs { mmcr0, mmcr1 }) = (values, words);
        self.system
            .set_performance_monitor([mask.bits(), mmcr0, mmcr1, pmc1, pmc2, pmc3, pmc4]);
    }

    fn mirrored(&self) -> Mmcrs {
        Mmcrs {
            mmcr0: self.system.core().read(Register::Ummcr0),
            mmcr1: self.system.core().read(Register::Ummcr1),
        }
    }

    fn expected(&self) -> Mmcrs {
        if self.running {
            self.words
        } else {
            without_selectors(self.words)
        }
    }

    fn check_ours(&self) -> Result<(), Error> {
        let (shown, expected) = (self.mirrored(), self.expected());
        if (self.shows_selectors && selectors(shown) != selectors(expected))
            || (self.passes_controls && (shown.mmcr0 ^ expected.mmcr0) & regs::HOLDS != 0)
        {
            return Err(Error::Disturbed);
        }
        Ok(())
    }

    fn check_modes(&self, modes: Modes) -> Result<(), Error> {
        if regs::mode_filter(modes) != 0 && !self.passes_controls {
            return Err(Error::NoModeFilter(modes));
        }
        Ok(())
    }

    /// Leaves the bank stopped with these words and values.
    fn load(&mut self, words: Mmcrs, values: [u32; 4]) {
        (self.words, self.running) = (words, false);
        // The kernel's order of writes is unknown, so the stop takes a call of its own.
        self.call(BOTH_MMCRS, self.expected(), Words::ZERO);
        self.call(Mask::all() - BOTH_MMCRS, Mmcrs::default(), values);
    }
}

impl<S: System> Pmu for Monitor<S> {
    type Core = Espresso;
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State;

    const OVERFLOW: Overflow = Overflow::TopBit;

    window_methods!();

    fn counters(&self) -> Counters {
        COUNTERS
    }

    fn caveats(&self) -> Caveats {
        self.caveats
    }

    fn counter(&mut self, id: CounterId) -> Result<CounterHandle<'_, Self>, Error> {
        CounterHandle::new(self, id)
    }

    fn select(&mut self, selection: &Selection<Espresso>) -> Result<(), Error> {
        let mut words: Mmcrs = regs::start_words(selection);
        self.check_modes(selection.modes(CounterId::new(0)))?;
        words.mmcr0 |= self.words.mmcr0 & TUNING;
        self.load(words, Words::ZERO);
        Ok(())
    }

    fn resume(&mut self) -> Result<(), Error> {
        self.running = true;
        self.call(BOTH_MMCRS, self.words, Words::ZERO);
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Error> {
        // Counters that are not ours are not ours to stop.
        self.check_ours()?;
        self.call(BOTH_MMCRS, without_selectors(self.words), Words::ZERO);
        self.running = false;
        Ok(())
    }

    fn peek(&self, counters: Counters) -> Result<[u32; 4], Error> {
        COUNTERS.require_all(counters)?;
        let mut words: [u32; 4] = Words::ZERO;
        self.system.core().barrier();
        for id in counters.ids() {
            words.set(id, self.system.core().read(regs::mirror(id)));
        }
        self.check_ours().map(|()| words)
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        top_bits(self, COUNTERS)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        clear_top_bits(self, counters)
    }

    fn is_running(&self, _: Counters) -> bool {
        self.running
    }

    fn settings(&self, _: Counters) -> Result<[u32; 4], Error> {
        self.check_ours()?;
        Ok([0, 1, 2, 3].map(|number| regs::bearing_on(self.expected(), CounterId::new(number))))
    }

    fn save(&mut self) -> Result<State, Error> {
        let running: bool = self.running;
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

    fn stamp(&self) -> Option<Stamp> {
        let ticks: u64 = Mirrors::new(self.system.core()).time_base();
        Some(Stamp::new(ticks, 64, Espresso::CYCLES_PER_TICK))
    }

    fn spin(&self, turns: u32) {
        self.system.core().spin(turns);
    }
}

impl<S: System> PerCounter for Monitor<S> {
    /// Writes back the register's other selector as it is, so that counter runs on.
    fn select_one(&mut self, id: CounterId, selection: &Selection<Espresso>) -> Result<(), Error> {
        self.check_modes(selection.modes(id))?;
        self.check_ours()?;
        let filter: u32 = regs::mode_filter(selection.modes(id));
        let others: Mmcrs = selectors(regs::with_event(self.words, id, 0));
        if others != Mmcrs::default() && self.words.mmcr0 & MODE_FILTER != filter {
            return Err(Error::MixedModes);
        }
        let before: Mmcrs = self.expected();
        self.words = regs::with_event(self.words, id, selection.code(id).unwrap_or(0));
        self.words.mmcr0 = self.words.mmcr0 & !MODE_FILTER | filter;
        let after: Mmcrs = self.expected();
        let mut changed: Mask = Mask::empty();
        changed.set(Mask::MMCR0, after.mmcr0 != before.mmcr0);
        changed.set(Mask::MMCR1, after.mmcr1 != before.mmcr1);
        self.call(changed, after, Words::ZERO);
        Ok(())
    }

    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        let only: Mask = Mask::from_bits_truncate(Counters::only(id).bits() << 2);
        self.call(only, Mmcrs::default(), [value; 4]);
        Ok(())
    }
}
