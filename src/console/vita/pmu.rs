//! `Pmu` over ScePerf.

use super::calls::COUNTERS;
use super::monitor::Codes;
use super::{INVALID_ARGUMENT, Monitor, System, Thread};
use crate::armv7::CortexA9;
use crate::armv7::regs::PMCR;
use crate::driver::regs::mask;
use crate::driver::{
    Caveats, Driver, Look, Overflow, PerCounter, Selection, Site, Stamp, TickRate, Words,
    counter_handle, for_each_counter, take_each, window_methods,
};
use crate::{CounterId, Counters, Error, Pmu};

const TIME_BASE_BITS: u8 = 48;

/// A Vita [`Monitor`] as a plain value, from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    codes: Codes,
    values: [u32; 7],
    running: bool,
}

impl<S: System> Monitor<S> {
    #[inline(always)]
    fn sees_registers(&self) -> bool {
        self.shows_registers && self.thread == Thread::CURRENT
    }

    /// Whether the registers show that other code has stopped or slowed the counters.
    #[inline(always)]
    fn was_stopped(&self) -> bool {
        let shown = (self.running && self.sees_registers()).then(|| self.perf.system.enables());
        shown.flatten().is_some_and(|[pmcr, enabled]| {
            pmcr & mask!(PMCR::E, PMCR::D) != mask!(PMCR::E) || !enabled & COUNTERS.bits() != 0
        })
    }

    /// Whether they show that it has given a counter another event than `code`.
    #[inline(always)]
    fn was_reselected(&self, id: CounterId, code: Option<u8>) -> bool {
        let shown = || self.perf.system.event_type(id.number().into());
        code.is_some_and(|code| {
            self.sees_registers() && shown().is_some_and(|word| word as u8 != code)
        })
    }

    /// Whether the registers show the counters as this monitor left them.
    pub(super) fn is_shown(&self) -> bool {
        let mut codes = COUNTERS.ids().zip(self.codes);
        !self.was_stopped() && !codes.any(|(id, code)| self.was_reselected(id, code))
    }

    /// Whether these counters have these codes, as far as can be seen.
    #[inline(always)]
    fn holds(&self, counters: Counters, codes: &[u32; 7]) -> bool {
        (counters - Counters::CYCLES).ids().all(|id| {
            let held = self.codes.get(usize::from(id.number())).copied().flatten();
            held.map(u32::from) == Some(codes.of(id)) && !self.was_reselected(id, held)
        })
    }

    /// This monitor's codes, with those of `selection` in their place.
    fn codes_with(&self, selection: &Selection<CortexA9>) -> Result<Codes, Error> {
        let mut codes = self.codes;
        for (id, code) in COUNTERS.ids().zip(&mut codes) {
            match selection.code(id) {
                // It would read as an exact zero.
                Some(0) if !self.perf.module.has_software_increment => {
                    return Err(Error::EventRefused(0));
                }
                Some(wanted) => *code = Some(wanted as u8),
                None => {}
            }
        }
        Ok(codes)
    }

    fn set_codes(&mut self, wanted: Codes) -> Result<(), Error> {
        for (at, (id, wanted)) in COUNTERS.ids().zip(wanted).enumerate() {
            let is_held = self.codes.get(at) == Some(&wanted) && !self.was_reselected(id, wanted);
            if let (Some(code), Some(held)) = (wanted.filter(|_| !is_held), self.codes.get_mut(at))
            {
                match self.perf.select_code(self.thread, id, code) {
                    Err(INVALID_ARGUMENT) => return Err(Error::EventRefused(code.into())),
                    outcome => outcome?,
                }
                *held = wanted;
            }
        }
        Ok(())
    }

    /// Leaves the monitor stopped with these codes and values or, if that fails, as it was.
    fn load(&mut self, codes: Codes, values: [u32; 7]) -> Result<(), Error> {
        let (old_codes, was_running) = (self.codes, self.running);
        self.halt()?;
        let outcome = self
            .set_codes(codes)
            .and_then(|()| self.raw_values(self.thread, COUNTERS));
        match outcome {
            Ok(raw) => {
                self.zeros = core::array::from_fn(|at| raw[at].wrapping_sub(values[at]));
                self.lost_state = false;
            }
            Err(_) => {
                let put_back = self
                    .set_codes(old_codes)
                    .and_then(|()| if was_running { self.resume() } else { Ok(()) });
                self.lost_state = put_back.is_err();
            }
        }
        outcome.map(drop)
    }
}

impl<S: System> Pmu for Monitor<S> {
    type Core = CortexA9;
    type State = State;

    counter_handle!();

    #[inline(always)]
    fn counters(&self) -> Counters {
        COUNTERS
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        let caveats = self.caveats.with_unknown_wraps(self.clock.is_none());
        if self.lost_state {
            caveats.with_dead(COUNTERS)
        } else {
            caveats
        }
    }

    #[inline(always)]
    fn resume(&mut self) -> Result<(), Error> {
        self.perf.start(self.thread)?;
        self.running = true;
        Ok(())
    }

    #[inline(always)]
    fn stop(&mut self) -> Result<(), Error> {
        let was_stopped = self.was_stopped();
        self.halt()?;
        (!was_stopped).then_some(()).ok_or(Error::Disturbed)
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::empty())
    }

    fn save(&mut self) -> Result<State, Error> {
        let running = self.running;
        self.stop()?;
        Ok(State {
            codes: self.codes,
            values: self.peek(COUNTERS)?,
            running,
        })
    }

    fn restore(&mut self, state: &State) -> Result<(), Error> {
        self.load(state.codes, state.values)?;
        if state.running { self.resume() } else { Ok(()) }
    }
}

impl<S: System> Driver<CortexA9> for Monitor<S> {
    const OVERFLOW: Overflow = Overflow::Unknown;
    const READS_BY_CALL: bool = true;

    window_methods!();

    /// Each counter's code.
    fn prepare(&self, selection: &Selection<CortexA9>) -> Result<[u32; 7], Error> {
        let codes = self.codes_with(selection)?;
        Ok(core::array::from_fn(|at| {
            codes.get(at).copied().flatten().map_or(0, u32::from)
        }))
    }

    #[inline(always)]
    fn launch(
        &mut self,
        selection: &Selection<CortexA9>,
        codes: &mut [u32; 7],
        start: Option<u32>,
    ) -> Result<(), Error> {
        // From the second span on, the counters mostly have their events still.
        let is_selected =
            !self.running && !self.lost_state && self.holds(selection.counters(), codes);
        match start {
            Some(_) if is_selected => self.halt()?,
            _ => self.load(self.codes_with(selection)?, Words::ZERO)?,
        }
        let Some(value) = start else {
            return Ok(());
        };
        for id in selection.running().ids() {
            self.write_one(id, value)?;
        }
        self.resume()
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        counters: Counters,
        codes: &[u32; 7],
        _: Counters,
        look: Look,
        take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        Error::Disturbed.unless(self.running && !self.was_stopped())?;
        if look == Look::Stop {
            self.halt()?;
        }
        // This is slow, so it waits until nothing counts.
        if !self.holds(counters, codes) {
            if look == Look::Stop {
                self.resume()?;
            }
            return Err(Error::Disturbed);
        }
        if look != Look::Check {
            take_each(counters, &self.peek(counters)?, take);
        }
        Ok(true)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 7], Error> {
        COUNTERS.require_all(counters)?;
        let mut words = [0; 7];
        for_each_counter!(id in counters => {
            words.set(id, self.perf.get(self.thread, id)?.wrapping_sub(self.zeros.of(id)));
        });
        Ok(words)
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        COUNTERS.require_all(counters)
    }

    fn spin(&self, turns: u32) {
        self.perf.system.spin(turns);
    }

    #[inline(always)]
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        Ok(self.clock.map(|clock| {
            let ticks = (clock.read)(self.perf.system);
            Stamp::new(ticks, TIME_BASE_BITS, clock.cycles_per_tick)
        }))
    }

    fn tick_rate(&self) -> Option<TickRate> {
        self.clock_hz().map(TickRate::Hertz)
    }

    fn clock_hz(&self) -> Option<u64> {
        Some(u64::from(self.clock?.mhz) * 1_000_000)
    }

    fn site(&self) -> Site {
        Site::Thread
    }
}

impl<S: System> PerCounter for Monitor<S> {
    fn select_one(&mut self, _: CounterId, selection: &Selection<CortexA9>) -> Result<(), Error> {
        self.set_codes(self.codes_with(selection)?)
    }

    #[inline(always)]
    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        // With the value in the counter itself, a zeroing by other code shows as a fall.
        self.perf.set(self.thread, id, value)?;
        self.zeros.set(id, 0);
        let raw = self.perf.get(self.thread, id)?;
        self.zeros.set(id, raw.wrapping_sub(value));
        Ok(())
    }
}
