//! [`Pmu`] over ScePerf.

use super::calls::COUNTERS;
use super::{INVALID_ARGUMENT, Module, ScePerf, System, Thread};
use crate::armv7::CortexA9;
use crate::armv7::cortex_a9::SOFT_INCREMENT;
use crate::armv7::regs::PMCR;
use crate::console::Token;
use crate::console::window::window_methods;
use crate::driver::regs::mask;
use crate::driver::{Caveats, CounterHandle, Overflow, PerCounter, Selection, Stamp, Words};
use crate::{CounterId, Counters, Error, Feature, Pmu};

const TIME_BASE_BITS: u8 = 48;

/// The event of each event counter, where it is known.
type Codes = [Option<u8>; 6];

/// The whole of a Vita [`Monitor`], from [`Pmu::save`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct State {
    codes: Codes,
    values: [u32; 7],
    running: bool,
}

/// The call is a pointer so that a program which never asks for it does not import it.
#[derive(Clone, Copy, Debug)]
struct Clock<S> {
    read: fn(S) -> u64,
    cycles_per_tick: u32,
}

/// The counters of one thread: at first the calling one.
///
/// It takes differences, and never calls ScePerf's reset. There are no overflow flags, so counts
/// carry [`Marks::WRAP_UNKNOWN`](crate::Marks::WRAP_UNKNOWN) until
/// [`use_time_base`](Self::use_time_base). An event that the module does not take gives
/// [`Error::EventRefused`].
#[derive(Debug)]
pub struct Monitor<S> {
    perf: ScePerf<S>,
    thread: Thread,
    codes: Codes,
    /// What each counter holds when its value is 0.
    zeros: [u32; 7],
    running: bool,
    caveats: Caveats,
    clock: Option<Clock<S>>,
    /// Whether this thread's registers were seen to follow the module's calls.
    shows_registers: bool,
    /// Whether failed calls have left the counters with the wrong events, or stopped.
    lost_state: bool,
}

impl<S: System> Monitor<S> {
    /// Takes over the calling thread's counters, and checks that they move.
    ///
    /// # Errors
    /// [`Error::AccessClosed`], before any call, without the kernel plugin. [`Error::System`].
    pub fn new(system: S, module: Module) -> Result<Self, Error> {
        let mut pmu: Self = Self {
            perf: ScePerf::new(system, module)?,
            thread: Thread::CURRENT,
            codes: [None; 6],
            zeros: Words::ZERO,
            running: false,
            caveats: Caveats::NONE,
            clock: None,
            shows_registers: false,
            lost_state: false,
        };
        if module.has_software_increment {
            pmu.perf.module.has_software_increment = pmu.increments()?;
        }
        pmu.caveats = Caveats::probe(&mut pmu)?;
        // An emulator that counts nothing may not have the registers at all.
        if pmu.caveats.dead() != COUNTERS {
            pmu.resume()?;
            pmu.shows_registers = true;
            pmu.shows_registers = pmu.settings(COUNTERS).is_ok();
            pmu.halt()?;
        }
        Ok(pmu)
    }

    fn increments(&mut self) -> Result<bool, Error> {
        let id: CounterId = CounterId::new(0);
        self.select(&Selection::single(id, SOFT_INCREMENT)?)?;
        self.resume()?;
        self.perf.software_increment(Counters::only(id))?;
        self.stop()?;
        Ok(self.peek(Counters::only(id))?.of(id) == 1)
    }

    /// The module's calls, for a software increment or the time base. A start, stop, reset, select
    /// or set on this monitor's thread goes behind its back.
    pub fn calls(&self) -> ScePerf<S> {
        self.perf
    }

    /// Stops this thread's counters and takes over those of `thread`, with nothing selected.
    ///
    /// What the constructor found out still holds. The self-test runs its loop on the calling
    /// thread, so it finds another thread's counters dead.
    ///
    /// # Errors
    /// [`Error::System`], such as [`INVALID_ARGUMENT`] if there is no such thread.
    pub fn watch(&mut self, thread: Thread) -> Result<(), Error> {
        self.perf.stop(thread)?;
        let zeros: [u32; 7] = self.raw_values(thread, COUNTERS)?;
        // The old thread may have ended, which must not tie the monitor to it.
        let _ = self.perf.stop(self.thread);
        (self.thread, self.zeros) = (thread, zeros);
        (self.codes, self.running) = ([None; 6], false);
        Ok(())
    }

    /// Reads the time base outside each window from now on, to tell when a count may have wrapped.
    /// `cpu_mhz` is the highest clock rate that the program uses.
    ///
    /// # Errors
    /// [`Error::Lacks`] if the module has no time base, and [`Error::OutOfRange`] for 0 MHz.
    pub fn use_time_base(&mut self, cpu_mhz: u32) -> Result<(), Error> {
        match (self.perf.time_base_mhz()?, cpu_mhz) {
            (0, _) => Err(Error::Lacks(Feature::TimeBase)),
            (_, 0) => Err(Error::OutOfRange),
            (mhz, _) => {
                self.clock = Some(Clock {
                    read: S::time_base_value,
                    cycles_per_tick: cpu_mhz.div_ceil(mhz),
                });
                Ok(())
            }
        }
    }

    fn sees_registers(&self) -> bool {
        self.shows_registers && self.thread == Thread::CURRENT
    }

    /// Whether the registers show that other code has stopped or slowed the counters.
    fn was_stopped(&self) -> bool {
        let shown = (self.running && self.sees_registers()).then(|| self.perf.system.enables());
        shown.flatten().is_some_and(|[pmcr, enabled]| {
            pmcr & mask!(PMCR::E, PMCR::D) != mask!(PMCR::E) || !enabled & COUNTERS.bits() != 0
        })
    }

    /// Whether they show that it has given a counter another event than `code`.
    fn was_reselected(&self, id: CounterId, code: Option<u8>) -> bool {
        let shown = || self.perf.system.event_type(id.number().into());
        code.is_some_and(|code| self.sees_registers() && shown().is_some_and(|it| it as u8 != code))
    }

    /// Stops the counters, whoever's they are.
    fn halt(&mut self) -> Result<(), Error> {
        self.perf.stop(self.thread)?;
        self.running = false;
        Ok(())
    }

    fn raw_values(&self, thread: Thread, counters: Counters) -> Result<[u32; 7], Error> {
        let mut words: [u32; 7] = Words::ZERO;
        for id in counters.ids() {
            words.set(id, self.perf.get(thread, id)?);
        }
        Ok(words)
    }

    /// This monitor's codes, with those of `selection` in their place.
    fn codes_with(&self, selection: &Selection<CortexA9>) -> Result<Codes, Error> {
        let mut codes: Codes = self.codes;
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

    /// Leaves the bank stopped with these codes and values or, if that fails, as it was.
    fn load(&mut self, codes: Codes, values: [u32; 7]) -> Result<(), Error> {
        let (old_codes, was_running): (Codes, bool) = (self.codes, self.running);
        self.halt()?;
        let outcome: Result<[u32; 7], Error> = self
            .set_codes(codes)
            .and_then(|()| self.raw_values(self.thread, COUNTERS));
        match outcome {
            Ok(raw) => {
                self.zeros = core::array::from_fn(|at| raw[at].wrapping_sub(values[at]));
                self.lost_state = false;
            }
            Err(_) => {
                let put_back: Result<(), Error> = self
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
    type Counter<'a>
        = CounterHandle<'a, Self>
    where
        Self: 'a;
    type State = State;

    const OVERFLOW: Overflow = Overflow::Unknown;
    const READS_BY_CALL: bool = true;

    window_methods!();

    fn counters(&self) -> Counters {
        COUNTERS
    }

    fn caveats(&self) -> Caveats {
        let caveats = self.caveats.with_unknown_wraps(self.clock.is_none());
        if self.lost_state {
            caveats.with_dead(COUNTERS)
        } else {
            caveats
        }
    }

    fn counter(&mut self, id: CounterId) -> Result<CounterHandle<'_, Self>, Error> {
        CounterHandle::new(self, id)
    }

    fn select(&mut self, selection: &Selection<CortexA9>) -> Result<(), Error> {
        self.load(self.codes_with(selection)?, Words::ZERO)
    }

    fn resume(&mut self) -> Result<(), Error> {
        self.perf.start(self.thread)?;
        self.running = true;
        Ok(())
    }

    fn stop(&mut self) -> Result<(), Error> {
        let was_stopped = self.was_stopped();
        self.halt()?;
        if was_stopped {
            Err(Error::Disturbed)
        } else {
            Ok(())
        }
    }

    fn peek(&self, counters: Counters) -> Result<[u32; 7], Error> {
        let raw: [u32; 7] = self.raw_values(self.thread, counters)?;
        Ok(core::array::from_fn(|at| {
            raw[at].wrapping_sub(self.zeros[at])
        }))
    }

    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::empty())
    }

    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        COUNTERS.require_all(counters)
    }

    fn is_running(&self, _: Counters) -> bool {
        self.running
    }

    fn settings(&self, counters: Counters) -> Result<[u32; 7], Error> {
        let mut words = [self.running.into(); 7];
        for (id, code) in COUNTERS
            .ids()
            .zip(self.codes)
            .filter(|it| counters.has(it.0))
        {
            if self.was_reselected(id, code) {
                return Err(Error::Disturbed);
            }
            words.set(id, words.of(id) | u32::from(code.unwrap_or(0)) << 1);
        }
        if self.was_stopped() {
            Err(Error::Disturbed)
        } else {
            Ok(words)
        }
    }

    fn save(&mut self) -> Result<State, Error> {
        let running: bool = self.running;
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

    fn stamp(&self) -> Option<Stamp> {
        let clock: Clock<S> = self.clock?;
        let ticks: u64 = (clock.read)(self.perf.system);
        Some(Stamp::new(ticks, TIME_BASE_BITS, clock.cycles_per_tick))
    }

    fn spin(&self, turns: u32) {
        self.perf.system.spin(turns);
    }
}

impl<S: System> PerCounter for Monitor<S> {
    fn select_one(&mut self, _: CounterId, selection: &Selection<CortexA9>) -> Result<(), Error> {
        self.set_codes(self.codes_with(selection)?)
    }

    fn write_one(&mut self, id: CounterId, value: u32) -> Result<(), Error> {
        // With the value in the counter itself, a zeroing by other code shows as a fall.
        self.perf.set(self.thread, id, value)?;
        self.zeros.set(id, 0);
        let raw: u32 = self.perf.get(self.thread, id)?;
        self.zeros.set(id, raw.wrapping_sub(value));
        Ok(())
    }
}
