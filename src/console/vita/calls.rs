//! ScePerf's nine calls, typed.

use super::{Module, System};
use crate::armv7::CortexA9;
use crate::console::check;
use crate::driver::Selection;
use crate::{Core, CounterId, Counters, Error, Event, Feature};

/// ScePerf's error for a bad thread, counter, event or mask.
pub const INVALID_ARGUMENT: Error = Error::System(0x8058_0000_u32 as i32);
/// ScePerf's error when the counters are not open to the process.
pub const NOT_INITIALIZED: Error = Error::System(0x8058_0005_u32 as i32);

pub(super) const COUNTERS: Counters = CortexA9::LAYOUT.counters;

/// A thread whose counters a call acts on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Thread(i32);

impl Thread {
    /// The thread that makes the call.
    pub const CURRENT: Self = Self(0);

    /// The thread with this `SceUID`.
    pub const fn with_id(id: i32) -> Self {
        Self(id)
    }
}

/// The calls of a ScePerf module that is loaded and open to this process.
///
/// ```
/// use tickmark::armv7::cortex_a9::DCACHE_MISS;
/// use tickmark::console::vita::{Module, ScePerf, Thread};
/// use tickmark::{CounterId, mock};
///
/// let system = mock::Vita::new();
/// let perf = ScePerf::new(&system, Module::loaded(0)?)?;
/// let (worker, counter) = (Thread::with_id(mock::Vita::THREADS[1]), CounterId::new(0));
/// perf.select(worker, counter, DCACHE_MISS)?;
/// perf.reset(worker)?;
/// perf.start(worker)?;
/// system.on_thread(mock::Vita::THREADS[1], || system.cpu().emit(DCACHE_MISS, 3));
/// assert_eq!(perf.get(worker, counter)?, 3);
/// # Ok::<(), tickmark::Error>(())
/// ```
///
/// # Errors
/// Every call passes a failure on as [`Error::System`]: [`INVALID_ARGUMENT`], [`NOT_INITIALIZED`] or
/// a code of the kernel's. One that takes counters first checks that they exist. An emulator may
/// report success and do nothing: only a [`Monitor`](super::Monitor) checks for that.
#[derive(Clone, Copy, Debug)]
pub struct ScePerf<S> {
    pub(super) system: S,
    pub(super) module: Module,
}

impl<S: System> ScePerf<S> {
    /// Makes no call, and fails with [`Error::AccessClosed`] if the kernel plugin is missing.
    pub fn new(system: S, module: Module) -> Result<Self, Error> {
        if system.pmuserenr() & 1 == 0 {
            return Err(Error::AccessClosed);
        }
        Ok(Self { system, module })
    }

    /// Zeroes all seven counters. The older replacement module reports success and does not.
    pub fn reset(self, thread: Thread) -> Result<(), Error> {
        check(self.system.reset(thread.0))
    }

    /// Gives an event counter its event, which must be in the default modes.
    pub fn select(
        self,
        thread: Thread,
        id: CounterId,
        event: Event<CortexA9>,
    ) -> Result<(), Error> {
        Selection::single(id, event)?;
        if id.is_cycles() {
            return Ok(());
        }
        self.select_code(thread, id, event.code() as u8)
    }

    pub(super) fn select_code(self, thread: Thread, id: CounterId, code: u8) -> Result<(), Error> {
        check(self.system.select_event(thread.0, id.number().into(), code))
    }

    /// Starts all seven counters.
    #[inline]
    pub fn start(self, thread: Thread) -> Result<(), Error> {
        check(self.system.start(thread.0))
    }

    /// Stops all seven counters.
    #[inline]
    pub fn stop(self, thread: Thread) -> Result<(), Error> {
        check(self.system.stop(thread.0))
    }

    /// A counter's value: 0 if the module reports success and stores nothing.
    #[inline]
    pub fn get(self, thread: Thread, id: CounterId) -> Result<u32, Error> {
        COUNTERS.require(id)?;
        let (counter, mut value): (u32, u32) = (id.number().into(), 0);
        check(self.system.get_counter_value(thread.0, counter, &mut value))?;
        Ok(value)
    }

    /// Sets a counter's value.
    #[inline]
    pub fn set(self, thread: Thread, id: CounterId, value: u32) -> Result<(), Error> {
        COUNTERS.require(id)?;
        let counter: u32 = id.number().into();
        check(self.system.set_counter_value(thread.0, counter, value))
    }

    /// Adds 1 to those of the calling thread's `counters` that run and count `SOFT_INCREMENT`.
    /// It needs [`Module::with_software_increment`], and refuses the cycle counter.
    pub fn software_increment(self, counters: Counters) -> Result<(), Error> {
        if counters.contains(Counters::CYCLES) {
            return Err(Error::CannotCount(CounterId::CYCLES));
        }
        COUNTERS.require_all(counters)?;
        if !self.module.has_software_increment {
            return Err(Error::Lacks(Feature::SoftwareIncrement));
        }
        check(self.system.software_increment(counters.bits()))
    }

    /// The time base, which may be only 48 bits wide. It needs [`Module::with_time_base`].
    pub fn time_base(self) -> Result<u64, Error> {
        self.require_time_base()?;
        Ok(self.system.time_base_value())
    }

    /// The time base's rate in MHz. It needs [`Module::with_time_base`].
    pub fn time_base_mhz(self) -> Result<u32, Error> {
        self.require_time_base()?;
        Ok(self.system.time_base_frequency())
    }

    fn require_time_base(self) -> Result<(), Error> {
        let lacking = Error::Lacks(Feature::TimeBase);
        self.module.has_time_base.then_some(()).ok_or(lacking)
    }
}
