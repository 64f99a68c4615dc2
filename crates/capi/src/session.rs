//! The contents of an open handle, and one call's access to them.

use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;
use core::ptr::NonNull;

use tickmark::measure::Totals;
use tickmark::profile::{History, Names, Profiler, Slot, Tracer};
use tickmark::report::log::{FrameTable, Log, Sampling};
use tickmark::{Core, CounterId, Error, Event, Plan, Pmu, Tally};

use crate::api::Stacks;
use crate::backend::{Backend, Request, SamplerOf, StackSamplerOf};
use crate::failure::{Outcome, require};
use crate::lock::Header;
use crate::published::Published;
use crate::roster::Member;
use crate::status::*;
use crate::types::{Handle, TICKMARK_MAX_EVENTS, TICKMARK_OPEN_USER_MODE};
use crate::writer::Writer;

pub(crate) const MAX_EVENTS: usize = TICKMARK_MAX_EVENTS as usize;
/// The most groups of events that take turns in regions.
pub(crate) const GROUPS: usize = 4;

pub(crate) type ProfilerOf<B> = Profiler<'static, &'static mut B, GROUPS>;
pub(crate) type TotalsOf<B> = Totals<<B as Pmu>::Core, MAX_EVENTS>;
type TracerOf<B> = Tracer<'static, 'static, &'static mut B, GROUPS>;
type MaybeKept<B> = Option<&'static mut Kept<B>>;
type Logged<C> = Log<C, Writer>;
type KeptAndLog<'a, B> = (
    &'a mut MaybeKept<B>,
    Option<&'a mut Logged<<B as Pmu>::Core>>,
);
type Uncounted<B> = fn(&ProfilerOf<B>, &mut dyn FnMut());

/// The monitor and its methods' state, which follow the header in an open handle.
#[repr(C)]
pub(crate) struct Session<B: Backend> {
    /// While there is a profiler, only the profiler may use this.
    pub(crate) monitor: UnsafeCell<B>,
    /// These two come first, where ARM reaches them with the shortest instructions.
    state: UnsafeCell<State<B::Core>>,
    /// It holds only plain samples unless there are `stacks`.
    pub(crate) sampler: Published<StackSamplerOf<B>>,
    pub(crate) stacks: Published<Stacks<B>>,
    /// Present while a timer's samples are wanted.
    pub(crate) timer: Published<()>,
    /// Idle until regions begin.
    pub(crate) profiler: ProfilerOf<B>,
    /// The profiler's `uncounted`, as a pointer so that only a program with regions links it.
    pub(crate) uncounted: Cell<Option<Uncounted<B>>>,
    pub(crate) machine: B::Machine,
    /// Written as regions begin, and as tracing does, so that opening a handle pays for neither.
    kept: UnsafeCell<MaybeUninit<MaybeKept<B>>>,
    pub(crate) tracer: UnsafeCell<MaybeUninit<TracerOf<B>>>,
    /// Written as regions begin too.
    member: UnsafeCell<MaybeUninit<Member<B>>>,
}

/// A history, at the start of the program's storage for it.
pub(crate) struct Kept<B: Backend> {
    pub(crate) history: History<'static, 'static, &'static mut B, GROUPS>,
    /// Its table in the log.
    pub(crate) table: Option<FrameTable>,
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
    #[inline(always)]
    pub(crate) fn sampling_counter(&self) -> Option<CounterId> {
        match self.source {
            Some(Source::Overflow { counter, .. }) if self.is_sampling => Some(counter),
            _ => None,
        }
    }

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
        // SAFETY: the caller's promise.
        unsafe { &*Self::place(handle) }
    }

    /// # Safety
    /// The header must say that it is traced.
    #[inline(always)]
    pub(crate) unsafe fn tracer(&self) -> &TracerOf<B> {
        // SAFETY: the caller's promise.
        unsafe { (*self.tracer.get()).assume_init_ref() }
    }

    /// `None` unless regions have begun.
    pub(crate) fn member(&self) -> Option<&Member<B>> {
        // SAFETY: `lend` wrote it for this profiler.
        (!self.profiler.is_idle()).then(|| unsafe { (*self.member.get()).assume_init_ref() })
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
        // SAFETY: the caller's promise. An open handle does not move, so the machine stays put.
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
            Published::init(&raw mut (*place).stacks);
            (&raw mut (*place).profiler).write(Profiler::idle());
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

    /// The same, while the totals are counting.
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
        self.header.set_ready(false);
        // SAFETY: we hold the lock.
        unsafe { (*self.session.kept.get()).write(None) };
        // SAFETY: nothing reads it while there is no profiler.
        unsafe { (*self.session.member.get()).write(Member::new()) };
        // SAFETY: `monitor` refuses while the profiler has it.
        Ok(unsafe { &mut *self.session.monitor.get() })
    }

    #[inline(always)]
    pub(crate) fn profiler(&self) -> Outcome<&'static ProfilerOf<B>> {
        let profiler = &self.session.profiler;
        require(!profiler.is_idle(), TICKMARK_ERROR_NO_REGIONS).map(|()| profiler)
    }

    /// The history and the log, where there are such.
    #[inline(always)]
    pub(crate) fn kept_and_log(&mut self) -> Outcome<KeptAndLog<'_, B>> {
        self.profiler()?;
        // SAFETY: we hold the lock, and `lend` wrote it for this profiler.
        let kept = unsafe { (*self.session.kept.get()).assume_init_mut() };
        Ok((kept, self.state.log.as_mut()))
    }

    pub(crate) fn sampler(&self) -> Outcome<&'static SamplerOf<B>> {
        let sampler = self.session.sampler.get();
        Ok(sampler.ok_or(TICKMARK_ERROR_NO_BUFFER)?.as_plain())
    }

    /// Runs the library's own reporting, which neither the totals nor any region should count.
    pub(crate) fn uncounted(&mut self, mut report: impl FnMut(&mut Self) -> Outcome) -> Outcome {
        if let (Ok(profiler), Some(uncounted)) = (self.profiler(), self.session.uncounted.get()) {
            let mut outcome = Ok(());
            uncounted(profiler, &mut || outcome = report(self));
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
        if let Ok(sampler) = self.sampler() {
            sampler.stop();
        }
        self.header.close();
        // SAFETY: no other call gets past the seal now, so the monitor is ours to move out.
        let mut monitor = unsafe { self.session.monitor.get().read() };
        Ok(Pmu::stop(&mut monitor)?)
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
