//! The contents of an open handle, and the lock that guards them.
//!
//! Most calls lock the handle, so one that lands inside another is refused as busy. Probes
//! and sample handlers must not be refused: they use only the profiler and the sampler, which are
//! made for that.

use core::cell::{Cell, UnsafeCell};
use core::ptr::NonNull;

use tickmark::measure::Totals;
use tickmark::profile::{Profiler, Slot};
use tickmark::report::log::{Log, Sampling};
use tickmark::{Core, CounterId, Event, Plan, Pmu, Shared, Unmasked};

use crate::backend::{Backend, CORES, CoreId, Request, SamplerOf};
use crate::failure::{Failure, Outcome, require};
use crate::pointers;
use crate::published::Published;
use crate::status::*;
use crate::types::{Handle, TICKMARK_MAX_EVENTS};
use crate::writer::Writer;

pub(crate) const MAX_EVENTS: usize = TICKMARK_MAX_EVENTS as usize;
/// The most groups of events that take turns in regions.
pub(crate) const GROUPS: usize = 4;

pub(crate) type ProfilerOf<B> = Profiler<'static, &'static mut B, GROUPS>;
type Uncounted<B> = fn(&ProfilerOf<B>, &mut dyn FnMut());

/// Runs `body` with the handle locked and `call` as a [`Call`] for its core, and gives the status.
macro_rules! locked {
    ($handle:ident, |$call:ident| $body:expr) => {
        $crate::session::Header::with_lock($handle, |core| {
            with_backend!(core, B => {
                let $call = &mut $crate::session::Call::<B>::new($handle);
                $body
            }, else Err($crate::status::TICKMARK_ERROR_NOT_OPEN.into()))
        })
    };
}

/// Evaluates `body` without the lock, with `session` as the handle's [`Session`], or `other` if it is not open.
macro_rules! unlocked {
    ($handle:ident, |$session:ident| $body:expr, else $other:expr) => {
        match $crate::session::Header::of_open($handle) {
            Ok(header) => with_backend!(header.core(), B => {
                let $session = $crate::session::Session::<B>::at($handle);
                $body
            }, else $other),
            Err(_) => $other,
        }
    };
}

/// The start of every handle, whatever its core.
#[repr(C)]
pub(crate) struct Header {
    /// Derived from the handle's address, so that neither junk nor a copy passes for a handle.
    seal: UnsafeCell<usize>,
    core: CoreId,
    /// The latest failure. Borrowing this cell is what locks the handle.
    lock: Shared<Failure>,
}

/// The state of a handle, which its first word records.
#[derive(Clone, Copy)]
enum Seal {
    Open = 0,
    /// After `tickmark_close` or a failed open: only the latest failure is there.
    Closed = 1,
}

impl Seal {
    #[inline(always)]
    fn of(self, handle: *const Handle) -> usize {
        !handle.addr() ^ self as usize
    }
}

/// The `unsafe` functions here take a pointer that is null, misaligned or to a `tickmark_handle`.
impl Header {
    #[inline(always)]
    unsafe fn sealed(handle: *const Handle, seal: Seal) -> Outcome<&'static Self> {
        pointers::check(handle)?;
        // SAFETY: the caller's promise.
        let found = unsafe { handle.cast::<usize>().read_volatile() };
        require(found == seal.of(handle), TICKMARK_ERROR_NOT_OPEN)?;
        // SAFETY: a seal is set only on a written header.
        Ok(unsafe { &*handle.cast() })
    }

    #[inline(always)]
    pub(crate) unsafe fn of_open(handle: *const Handle) -> Outcome<&'static Self> {
        // SAFETY: the caller's promise.
        unsafe { Self::sealed(handle, Seal::Open) }
    }

    #[inline(always)]
    pub(crate) fn core(&self) -> CoreId {
        self.core
    }

    pub(crate) unsafe fn with_lock(
        handle: *mut Handle,
        body: impl FnOnce(CoreId) -> Outcome,
    ) -> Status {
        // SAFETY: the caller's promise.
        match unsafe { Self::of_open(handle) } {
            Ok(header) => header.run_locked(|| body(header.core)),
            Err(failure) => failure.status(),
        }
    }

    /// Runs `open`, which gives the core whose session it wrote.
    pub(crate) unsafe fn open(
        handle: *mut Handle,
        open: impl FnOnce() -> Outcome<CoreId>,
    ) -> Status {
        if let Err(failure) = pointers::check(handle) {
            return failure.status();
        }
        const { assert!(align_of::<Self>() <= align_of::<Handle>()) };
        let place: *mut Self = handle.cast();
        // SAFETY: the caller's promise. While the seal is not `Open`, no other call looks further.
        unsafe {
            if let Ok(header) = Self::of_open(handle) {
                return header.run_locked(|| Err(TICKMARK_ERROR_ALREADY_OPEN.into()));
            }
            place.cast::<usize>().write_volatile(0);
            let outcome = open();
            let latest = outcome.err().unwrap_or(TICKMARK_OK.into());
            (&raw mut (*place).core).write(outcome.unwrap_or(CORES[0]));
            (&raw mut (*place).lock).write(Shared::new());
            // This cannot fail on a new cell. It ends with a fence, so the seal is written last.
            (*place).lock.install(latest, Unmasked).ok();
            (*place).set_seal(outcome.map_or(Seal::Closed, |_| Seal::Open));
            latest.status()
        }
    }

    /// The latest failure on a handle that is open, or was, or failed to.
    pub(crate) unsafe fn latest_failure(handle: *const Handle) -> Outcome<Failure> {
        // SAFETY: the caller's promise.
        let header =
            unsafe { Self::of_open(handle).or_else(|_| Self::sealed(handle, Seal::Closed)) }?;
        Ok(header.lock.with(|latest| *latest)?)
    }

    /// Runs `body` under the lock, and records its failure.
    fn run_locked(&self, body: impl FnOnce() -> Outcome) -> Status {
        let outcome = self
            .lock
            .with(|latest| body().inspect_err(|failure| *latest = *failure));
        outcome.map_or(TICKMARK_ERROR_BUSY, Failure::status_of)
    }

    fn set_seal(&self, seal: Seal) {
        let place: *mut usize = self.seal.get();
        // SAFETY: the seal is only ever read and written whole.
        unsafe { place.write_volatile(seal.of(place.cast())) };
    }
}

/// The monitor and its methods' state, which follow the header in an open handle.
#[repr(C)]
pub(crate) struct Session<B: Backend> {
    pub(crate) sampler: Published<SamplerOf<B>>,
    /// Present while a timer's samples are wanted.
    pub(crate) timer: Published<()>,
    /// Idle until regions begin.
    pub(crate) profiler: ProfilerOf<B>,
    /// The profiler's `uncounted`, as a pointer so that only a program with regions links it.
    pub(crate) uncounted: Cell<Option<Uncounted<B>>>,
    /// While there is a profiler, only the profiler may use this.
    monitor: UnsafeCell<B>,
    state: UnsafeCell<State<B::Core>>,
    pub(crate) machine: B::Machine,
}

/// The part of a session that needs the lock.
pub(crate) struct State<C: Core> {
    /// The chosen events, and their totals.
    pub(crate) chosen: Option<(Plan<C, MAX_EVENTS>, Totals<C, MAX_EVENTS>)>,
    pub(crate) clock_hz: Option<u64>,
    pub(crate) slots: Option<NonNull<[Slot]>>,
    /// The source of the samples in the ring.
    pub(crate) source: Option<Source<C>>,
    pub(crate) is_sampling: bool,
    pub(crate) log: Option<Log<C, Writer>>,
    /// The log's table for samples from `source`.
    pub(crate) table: Option<Sampling>,
}

/// The interrupt that takes samples.
#[derive(Clone, Copy)]
pub(crate) enum Source<C> {
    Overflow {
        event: Event<C>,
        period: u32,
        counter: CounterId,
    },
    Timer {
        hz: u32,
    },
}

impl<C: Core> State<C> {
    /// The counter that interrupts for the sampler now.
    pub(crate) fn sampling_counter(&self) -> Option<CounterId> {
        match self.source {
            Some(Source::Overflow { counter, .. }) if self.is_sampling => Some(counter),
            _ => None,
        }
    }

    pub(crate) fn is_counting(&self) -> bool {
        let chosen = self.chosen.as_ref();
        chosen.is_some_and(|(_, totals)| totals.is_running())
    }
}

impl<B: Backend> Session<B> {
    const OFFSET: usize = size_of::<Header>().next_multiple_of(align_of::<Handle>());
    /// The most padding after that. Only the mock needs more alignment than C99 can ask for.
    const SLACK: usize = align_of::<Self>().saturating_sub(align_of::<Handle>());

    #[inline(always)]
    fn place(handle: *mut Handle) -> *mut Self {
        const { assert!(Self::OFFSET + Self::SLACK + size_of::<Self>() <= size_of::<Handle>()) };
        let start: *mut Self = handle.wrapping_byte_add(Self::OFFSET).cast();
        start.wrapping_byte_add(start.addr().wrapping_neg() & Self::SLACK)
    }

    /// # Safety
    /// The handle must be open, for this backend.
    #[inline(always)]
    pub(crate) unsafe fn at(handle: *mut Handle) -> &'static Self {
        // SAFETY: the caller's promise.
        unsafe { &*Self::place(handle) }
    }

    /// # Safety
    /// As for [`Backend::connect`], and the handle must be valid and not open.
    pub(crate) unsafe fn open(handle: *mut Handle, request: &Request<'_>) -> Outcome {
        require(request.flags & !B::FLAGS == 0, TICKMARK_ERROR_BAD_FLAGS)?;
        let place: *mut Self = Self::place(handle);
        // SAFETY: the caller's promise. An open handle does not move, so the machine stays put.
        unsafe {
            (&raw mut (*place).machine).write(Default::default());
            let monitor = B::connect(&(*place).machine, request)?;
            (&raw mut (*place).monitor).write(monitor.into());
            (&raw mut (*place).state).write(UnsafeCell::new(State {
                chosen: None,
                clock_hz: None,
                slots: None,
                source: None,
                is_sampling: false,
                log: None,
                table: None,
            }));
            (&raw mut (*place).uncounted).write(Cell::new(None));
            Published::init(&raw mut (*place).sampler);
            Published::init(&raw mut (*place).timer);
            (&raw mut (*place).profiler).write(Profiler::idle());
        }
        Ok(())
    }
}

/// One call's access to the handle that it has locked.
pub(crate) struct Call<B: Backend> {
    header: &'static Header,
    pub(crate) session: &'static Session<B>,
    pub(crate) state: &'static mut State<B::Core>,
}

impl<B: Backend> Call<B> {
    /// # Safety
    /// As for [`Session::at`], and the caller must hold the lock for as long as it keeps this.
    pub(crate) unsafe fn new(handle: *mut Handle) -> Self {
        // SAFETY: the caller's promise.
        unsafe {
            let session = Session::at(handle);
            let state = &mut *session.state.get();
            Self {
                header: &*handle.cast(),
                session,
                state,
            }
        }
    }

    /// The monitor, unless the profiler has it.
    pub(crate) fn monitor(&mut self) -> Outcome<(&mut B, &mut State<B::Core>)> {
        let is_lent = !self.session.profiler.is_idle();
        require(!is_lent, TICKMARK_ERROR_COUNTERS_IN_USE)?;
        // SAFETY: we hold the lock, and there is no profiler.
        Ok((unsafe { &mut *self.session.monitor.get() }, self.state))
    }

    /// The monitor, unless regions or sampling use its counters.
    pub(crate) fn whole_monitor(&mut self) -> Outcome<(&mut B, &mut State<B::Core>)> {
        let is_shared = self.state.sampling_counter().is_some();
        require(!is_shared, TICKMARK_ERROR_COUNTERS_IN_USE)?;
        self.monitor()
    }

    /// The monitor, unless anything uses its counters.
    pub(crate) fn idle_monitor(&mut self) -> Outcome<(&mut B, &mut State<B::Core>)> {
        require(!self.state.is_counting(), TICKMARK_ERROR_COUNTERS_IN_USE)?;
        self.whole_monitor()
    }

    /// The monitor, for a profiler.
    ///
    /// # Safety
    /// The result must go to the session's profiler, or be dropped within this call.
    pub(crate) unsafe fn lend(&mut self) -> Outcome<&'static mut B> {
        require(!self.state.is_counting(), TICKMARK_ERROR_COUNTERS_IN_USE)?;
        self.monitor()?;
        // SAFETY: `monitor` refuses while the profiler has it.
        Ok(unsafe { &mut *self.session.monitor.get() })
    }

    pub(crate) fn profiler(&self) -> Outcome<&'static ProfilerOf<B>> {
        let profiler = &self.session.profiler;
        require(!profiler.is_idle(), TICKMARK_ERROR_NO_REGIONS).map(|()| profiler)
    }

    pub(crate) fn sampler(&self) -> Outcome<&'static SamplerOf<B>> {
        Ok(self.session.sampler.get().ok_or(TICKMARK_ERROR_NO_BUFFER)?)
    }

    /// Runs the library's own reporting, which neither the totals nor any region should count.
    pub(crate) fn uncounted(&mut self, mut report: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        if let (Ok(profiler), Some(uncounted)) = (self.profiler(), self.session.uncounted.get()) {
            let mut outcome = Ok(());
            uncounted(profiler, &mut || outcome = report(self));
            return outcome;
        }
        if !self.state.is_counting() {
            return report(self);
        }
        self.stop()?;
        let outcome = report(self);
        self.start().and(outcome)
    }

    /// Stops the monitor if nothing uses it any more.
    pub(crate) fn stop_if_idle(&mut self) -> Outcome {
        match self.idle_monitor() {
            Ok((monitor, _)) => Ok(Pmu::stop(monitor)?),
            Err(_) => Ok(()),
        }
    }

    /// Closes the handle, even if stopping the monitor fails.
    pub(crate) fn close(&mut self) -> Outcome {
        if let Ok(sampler) = self.sampler() {
            sampler.stop();
        }
        self.header.set_seal(Seal::Closed);
        // SAFETY: no other call gets past the seal now, so the monitor is ours to move out.
        let mut monitor = unsafe { self.session.monitor.get().read() };
        Ok(Pmu::stop(&mut monitor)?)
    }
}
