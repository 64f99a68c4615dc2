//! The contents of an open handle, and one call's access to them.

use core::cell::{Cell, UnsafeCell};
use core::ffi::{c_char, c_void};
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use tickmark::catalog::Parser;
use tickmark::driver::Site;
use tickmark::measure::Totals;
use tickmark::profile::{History, Names, Profiler, Slot};
use tickmark::report::log::{FrameTable, Log, Sampling, Source};
use tickmark::{Core, CounterId, Error, Plan, Pmu, Tally};

use crate::api::{Capture, Threads};
use crate::backend::{self, Backend, Request};
use crate::failure::{Outcome, require};
use crate::lock::Header;
use crate::published::Published;
use crate::ring::Ring;
use crate::status::*;
use crate::types::{Handle, TICKMARK_MAX_EVENTS, TICKMARK_OPEN_USER_MODE};
use crate::writer::Writer;

pub(crate) const MAX_EVENTS: usize = TICKMARK_MAX_EVENTS as usize;
/// The most groups of events that take turns in regions.
pub(crate) const GROUPS: usize = 4;

pub(crate) type CoreOf<B> = <B as Pmu>::Core;
pub(crate) type ProfilerOf<B> = Profiler<'static, &'static mut B, GROUPS>;
pub(crate) type TotalsOf<B> = Totals<<B as Pmu>::Core, MAX_EVENTS>;
type MaybeKept<B> = Option<&'static mut Kept<B>>;
type EndFrame<B> = fn(&mut Kept<B>, &mut State<<B as Pmu>::Core>, &Session<B>) -> Result<(), Error>;
type OnClose = (unsafe extern "C" fn(*mut c_void, u32) -> i32, *mut c_void);
type Rejoin = unsafe fn(*mut Threads, *mut Handle) -> Status;
type Logged<C> = Log<C, Writer>;

/// What other calls need of regions, as pointers so that only a program with regions links them.
pub(crate) struct Regions<B: Backend> {
    pub(crate) while_logging: fn(&ProfilerOf<B>, &mut dyn FnMut()),
    /// Ends them from any thread. Says whether that was their own, and how any capture ended.
    pub(crate) retire: unsafe fn(&mut Call<B>) -> (bool, Outcome),
    pub(crate) site: Site,
}

impl<B: Backend> Clone for Regions<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B: Backend> Copy for Regions<B> {}

/// The monitor and its methods' state, which follow the header in an open handle.
#[repr(C)]
pub(crate) struct Session<B: Backend> {
    /// While there is a profiler, only the profiler may use this.
    pub(crate) monitor: UnsafeCell<B>,
    /// These two come first, where ARM reaches them with the shortest instructions.
    state: UnsafeCell<State<B::Core>>,
    pub(crate) ring: Published<Ring<B>>,
    /// Present while a timer's samples are wanted.
    pub(crate) timer: Published<()>,
    /// Written as regions begin, so that opening a handle does not pay for it.
    kept: UnsafeCell<MaybeUninit<MaybeKept<B>>>,
    /// Idle until regions begin.
    pub(crate) profiler: ProfilerOf<B>,
    /// Present once regions have first begun.
    regions: Cell<Option<Regions<B>>>,
    /// Which of its monitor's cores this is.
    pub(crate) member: u8,
    pub(crate) machine: B::Machine,
}

/// A history, at the start of the program's storage for it.
pub(crate) struct Kept<B: Backend> {
    pub(crate) history: History<'static, 'static, &'static mut B, GROUPS>,
    /// A pointer, so that only a program with a history links the code that keeps a frame.
    pub(crate) end_frame: EndFrame<B>,
    /// Its table in the log, unless a capture has it.
    pub(crate) table: Option<FrameTable>,
    pub(crate) capture: Option<&'static mut Capture<B>>,
}

/// The part of a session that needs the lock.
#[repr(C)]
pub(crate) struct State<C: Core> {
    /// Written once events are chosen. An `Option` would add to every start and stop.
    totals: MaybeUninit<Totals<C, MAX_EVENTS>>,
    has_events: bool,
    /// How a look at the counters went, until it is judged.
    pub(crate) so_far: Result<(), Error>,
    /// The totals for a report, which would take a third of its stack.
    tally: MaybeUninit<Tally<C, MAX_EVENTS>>,
    pub(crate) names: Option<Names<'static>>,
    /// Joins the handle's threads again, since new regions need new measurements.
    pub(crate) rejoin: Option<(Rejoin, *mut Threads)>,
    /// How a console's glue gives back what it holds.
    pub(crate) on_close: Option<OnClose>,
    pub(crate) clock_hz: Option<u64>,
    pub(crate) slots: Option<NonNull<[Slot]>>,
    /// The source of the samples in the ring.
    pub(crate) source: Option<Source<C>>,
    pub(crate) is_sampling: bool,
    /// The counter that interrupts for the sampler now.
    pub(crate) sampling_counter: Option<CounterId>,
    pub(crate) log: Option<Log<C, Writer>>,
    /// The log's table for samples from `source`.
    pub(crate) table: Option<Sampling>,
}

impl<C: Core> State<C> {
    #[inline(always)]
    pub(crate) fn is_counting(&self) -> bool {
        // SAFETY: checked first.
        self.has_events && unsafe { self.totals.assume_init_ref() }.is_running()
    }

    /// The chosen events, and their totals.
    #[inline(always)]
    pub(crate) fn totals(&mut self) -> Outcome<&mut Totals<C, MAX_EVENTS>> {
        require(self.has_events, TICKMARK_ERROR_NO_EVENTS)?;
        // SAFETY: checked here.
        Ok(unsafe { self.totals.assume_init_mut() })
    }

    /// The totals as of the last poll, and the log.
    #[inline(never)]
    pub(crate) fn tally(&mut self) -> Outcome<(&Tally<C, MAX_EVENTS>, Option<&mut Logged<C>>)> {
        self.totals()?;
        // SAFETY: checked here.
        let totals = unsafe { self.totals.assume_init_ref() };
        Ok((totals.tally_into(&mut self.tally), self.log.as_mut()))
    }

    /// Out of line, so that parsing has left the stack.
    #[inline(never)]
    pub(crate) fn choose(&mut self, plan: &Plan<C, MAX_EVENTS>) {
        self.totals.write(Totals::new(plan));
        self.has_events = true;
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
        // SAFETY: the handle is open for this backend, so its session has been written.
        unsafe { &*Self::place(handle) }
    }

    pub(crate) fn core_name(&self) -> *const c_char {
        backend::c_name::<B::Core>(self.member)
    }

    #[inline(always)]
    pub(crate) fn parser(&self) -> Parser<B::Core> {
        Parser::new(self.member)
    }

    /// # Safety
    /// As for [`Backend::connect`], and the handle must be valid and not open.
    pub(crate) unsafe fn open(handle: *mut Handle, request: &Request<'_>) -> Outcome {
        let is_user_mode = request.flags & B::FLAGS & TICKMARK_OPEN_USER_MODE != 0;
        require(
            request.core.is_some() || !is_user_mode || cfg!(platform = "switch"),
            TICKMARK_ERROR_CORE_NEEDED,
        )?;
        require(request.flags & !B::FLAGS == 0, TICKMARK_ERROR_BAD_FLAGS)?;
        let place: *mut Self = Self::place(handle);
        // SAFETY: the handle has room for a session. An open handle does not move, so the machine stays put.
        unsafe {
            (&raw mut (*place).machine).write(Default::default());
            let monitor = B::connect(&(*place).machine, request)?;
            (&raw mut (*place).monitor).write(monitor.into());
            (&raw mut (*place).state).write(UnsafeCell::new(State {
                totals: MaybeUninit::uninit(),
                has_events: false,
                so_far: Ok(()),
                tally: MaybeUninit::uninit(),
                names: None,
                rejoin: None,
                on_close: None,
                clock_hz: None,
                slots: None,
                source: None,
                is_sampling: false,
                sampling_counter: None,
                log: None,
                table: None,
            }));
            (&raw mut (*place).member).write(request.member);
            (&raw mut (*place).regions).write(Cell::new(None));
            Published::init(&raw mut (*place).ring);
            Published::init(&raw mut (*place).timer);
            // An idle profiler is all zeroes, and this takes less code than making one.
            (&raw mut (*place).profiler).write_bytes(0, 1);
        }
        Ok(())
    }
}

/// One call's access to the handle that it has locked.
pub(crate) struct Call<B: Backend> {
    pub(crate) header: &'static Header,
    pub(crate) session: &'static Session<B>,
    pub(crate) state: &'static mut State<B::Core>,
}

impl<B: Backend> Call<B> {
    /// # Safety
    /// As for [`Session::at`], and the caller must hold the lock for as long as it keeps this.
    #[inline(always)]
    pub(crate) unsafe fn new(handle: *mut Handle) -> Self {
        // SAFETY: the handle is open, and its lock keeps other calls from the same session.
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
    #[inline(always)]
    pub(crate) fn monitor(&mut self) -> Outcome<(&mut B, &mut State<B::Core>)> {
        let is_lent = !self.session.profiler.is_idle();
        require(!is_lent, TICKMARK_ERROR_COUNTERS_IN_USE)?;
        // SAFETY: we hold the lock, and there is no profiler.
        Ok((unsafe { &mut *self.session.monitor.get() }, self.state))
    }

    /// The monitor and the totals.
    ///
    /// # Safety
    /// The handle must be [ready](Self::get_ready).
    #[inline(always)]
    pub(crate) unsafe fn span(&mut self) -> (&mut B, &mut TotalsOf<B>) {
        // SAFETY: we hold the lock. Ready means that there are totals, and no profiler.
        unsafe {
            let totals = self.state.totals.assume_init_mut();
            (&mut *self.session.monitor.get(), totals)
        }
    }

    /// The monitor and the totals, while those are counting.
    pub(crate) fn running_span(&mut self) -> Option<(&mut B, &mut TotalsOf<B>)> {
        // SAFETY: a span starts only on a ready handle, and nothing takes the counters during one.
        self.state.is_counting().then(|| unsafe { self.span() })
    }

    /// Notes that events are chosen and the counters free, so that spans need not check.
    pub(crate) fn get_ready(&mut self) -> Outcome {
        let (_, state) = self.whole_monitor()?;
        state.totals()?;
        self.header.set_ready(true);
        Ok(())
    }

    /// The monitor for a sampler, unless anything uses its counters.
    pub(crate) fn share(&mut self) -> Outcome<&mut B> {
        self.idle_monitor()?;
        self.header.set_ready(false);
        Ok(self.monitor()?.0)
    }

    /// The monitor, unless regions or sampling use its counters.
    #[inline(always)]
    pub(crate) fn whole_monitor(&mut self) -> Outcome<(&mut B, &mut State<B::Core>)> {
        let is_shared = self.state.sampling_counter.is_some();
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
    pub(crate) unsafe fn lend(
        &mut self,
        regions: impl FnOnce(&B) -> Regions<B>,
    ) -> Outcome<&'static mut B> {
        require(!self.state.is_counting(), TICKMARK_ERROR_COUNTERS_IN_USE)?;
        let regions = regions(self.monitor()?.0);
        self.session.regions.set(Some(regions));
        self.header.set_ready(false);
        // SAFETY: we hold the lock.
        unsafe { (*self.session.kept.get()).write(None) };
        // SAFETY: `monitor` refuses while the profiler has it.
        Ok(unsafe { &mut *self.session.monitor.get() })
    }

    #[inline(always)]
    pub(crate) fn profiler(&self) -> Outcome<&'static ProfilerOf<B>> {
        let profiler = &self.session.profiler;
        require(!profiler.is_idle(), TICKMARK_ERROR_NO_REGIONS).map(|()| profiler)
    }

    /// The history, if there is one, and the state.
    #[inline(always)]
    pub(crate) fn kept_and_state(&mut self) -> Outcome<(&mut MaybeKept<B>, &mut State<B::Core>)> {
        self.profiler()?;
        // SAFETY: we hold the lock, and `lend` wrote it for this profiler.
        let kept = unsafe { (*self.session.kept.get()).assume_init_mut() };
        Ok((kept, self.state))
    }

    pub(crate) fn ring(&self) -> Outcome<&'static Ring<B>> {
        Ok(self.session.ring.get().ok_or(TICKMARK_ERROR_NO_BUFFER)?)
    }

    #[inline(always)]
    pub(crate) fn regions(&self) -> Outcome<Regions<B>> {
        self.profiler()?;
        Ok(self
            .session
            .regions
            .get()
            .ok_or(TICKMARK_ERROR_NO_REGIONS)?)
    }

    /// Runs the library's own reporting, which neither the totals nor any region should count.
    pub(crate) fn uncounted(&mut self, mut report: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        if let Ok(regions) = self.regions() {
            let mut outcome = Ok(());
            (regions.while_logging)(&self.session.profiler, &mut || outcome = report(self));
            return outcome;
        }
        let Some((monitor, totals)) = self.running_span() else {
            return report(self);
        };
        advance(monitor, totals, true)?;
        let outcome = report(self);
        // SAFETY: it was counting, and a report takes no counter.
        let (monitor, totals) = unsafe { self.span() };
        totals.start(monitor)?;
        outcome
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
        if let Ok(ring) = self.ring() {
            ring.stop();
        }
        let retire = self.session.regions.get().map(|regions| regions.retire);
        // SAFETY: the header has a program close a handle only while nothing else uses it.
        let (is_own, ended) = retire.map_or((true, Ok(())), |retire| unsafe { retire(self) });
        self.header.close();
        // SAFETY: no other call gets past the seal now, so the monitor is ours to move out.
        let mut monitor = unsafe { self.session.monitor.get().read() };
        // The counters of another thread's handle may be this one's by now.
        let stopped = is_own.then(|| Pmu::stop(&mut monitor));
        // The Vita's glue unloads the module that the monitor calls.
        drop(monitor);
        let released = self.release(true);
        stopped.transpose()?;
        ended.and(released)
    }

    /// Tells any console's glue that its capture has ended, or that the handle has closed.
    pub(crate) fn release(&mut self, is_closed: bool) -> Outcome {
        let Some((release, context)) = self.state.on_close else {
            return Ok(());
        };
        // SAFETY: `tickmark_on_close_` was promised that the function takes this context.
        let has_lost = unsafe { release(context, is_closed.into()) } != 0;
        require(!has_lost, TICKMARK_ERROR_WRITE)
    }
}

/// Out of line, for the calls that are in no hurry.
#[inline(never)]
pub(crate) fn advance<B: Backend>(
    monitor: &mut B,
    totals: &mut TotalsOf<B>,
    ends: bool,
) -> Outcome {
    match totals.advance(monitor, ends) {
        Ok(true) => Ok(()),
        other => Ok(totals.finish_advance(monitor, ends, other.map(drop))?),
    }
}
