//! The Vita's monitor: its constructor and its own controls.

use super::calls::COUNTERS;
use super::{Module, ScePerf, System, Thread};
use crate::armv7::cortex_a9::SOFT_INCREMENT;
use crate::driver::{Caveats, Driver, Selection, Words};
use crate::{CounterId, Counters, Error, Feature, Pmu};

/// The event of each event counter, where it is known.
pub(super) type Codes = [Option<u8>; 6];

/// The time base. Its call is a pointer so that a program without it has no import.
#[derive(Clone, Copy, Debug)]
pub(super) struct Clock<S> {
    pub(super) read: fn(S) -> u64,
    pub(super) mhz: u32,
    pub(super) cycles_per_tick: u32,
}

/// The counters of one thread: at first the calling one.
///
/// It takes differences, and never calls ScePerf's reset. There are no overflow flags, so counts
/// carry [`Marks::WRAP_UNKNOWN`](crate::Marks::WRAP_UNKNOWN) until
/// [`use_time_base`](Self::use_time_base). An event that the module does not take gives
/// [`Error::EventRefused`].
#[derive(Debug)]
pub struct Monitor<S> {
    pub(super) perf: ScePerf<S>,
    pub(super) thread: Thread,
    pub(super) codes: Codes,
    /// What each counter holds when its value is 0.
    pub(super) zeros: [u32; 7],
    pub(super) running: bool,
    pub(super) caveats: Caveats,
    pub(super) clock: Option<Clock<S>>,
    /// Whether this thread's registers were seen to follow the module's calls.
    pub(super) shows_registers: bool,
    /// Whether failed calls have left the counters with the wrong events, or stopped.
    pub(super) lost_state: bool,
}

impl<S: System> Monitor<S> {
    /// Takes over the calling thread's counters, and checks that they move.
    ///
    /// # Errors
    /// [`Error::AccessClosed`], before any call, without the kernel plugin. [`Error::System`].
    pub fn new(system: S, module: Module) -> Result<Self, Error> {
        let mut pmu = Self {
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
            pmu.shows_registers = pmu.is_shown();
            pmu.halt()?;
        }
        Ok(pmu)
    }

    fn increments(&mut self) -> Result<bool, Error> {
        let id = CounterId::new(0);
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
    /// [`Error::System`], such as [`INVALID_ARGUMENT`](super::INVALID_ARGUMENT) if
    /// there is no such thread.
    pub fn watch(&mut self, thread: Thread) -> Result<(), Error> {
        self.perf.stop(thread)?;
        let zeros = self.raw_values(thread, COUNTERS)?;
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
                    mhz,
                    cycles_per_tick: cpu_mhz.div_ceil(mhz),
                });
                Ok(())
            }
        }
    }

    /// Stops the counters, whoever's they are.
    #[inline(always)]
    pub(super) fn halt(&mut self) -> Result<(), Error> {
        self.perf.stop(self.thread)?;
        self.running = false;
        Ok(())
    }

    pub(super) fn raw_values(&self, thread: Thread, counters: Counters) -> Result<[u32; 7], Error> {
        let mut words = [0; 7];
        for id in counters.ids() {
            words.set(id, self.perf.get(thread, id)?);
        }
        Ok(words)
    }
}
