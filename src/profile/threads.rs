//! A profiler for each thread or core, behind one name that any of them may use.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::fmt;
use core::mem::MaybeUninit;

use super::static_profiler::forward_to_profiler;
use super::{Profiler, Region, RegionId, Roster, Route, Setup, StaticProfiler, Ticket};
use crate::sync::Word;
use crate::{Error, Feature, Pmu};

/// A profiler with room for `PATHS` call paths for each of `THREADS` threads or cores.
///
/// Any thread or handler may open a region, at any time. It goes to the caller's own profiler. If
/// the caller has not installed one, it is left out and counted in
/// [`Drops::foreign`](super::Drops::foreign). With `ON` false, a region is no code at all.
///
/// Threads are told apart by what the platform offers, and numbered from 0 as they install. A
/// bare-metal scheduler numbers its own, through [`identify_by`](Self::identify_by) or
/// [`switch_to`](Self::switch_to). Only the second keeps a thread from being charged for another.
///
/// ```
/// use tickmark::armv6::{Arm1176, Monitor};
/// use tickmark::{Event, mock::Cpu, profile::Threads, region};
///
/// static THREADS: Threads<Monitor<Arm1176, &'static Cpu<'static, Arm1176>>, 16, 2> = Threads::new();
///
/// let cpu: &Cpu<Arm1176> = Box::leak(Box::new(Cpu::new()));
/// // SAFETY: no other thread runs yet.
/// unsafe {
///     THREADS.follow_switches(cpu.monitor()?)?;
///     for thread in [1, 0] {
///         THREADS.switch_to(thread)?;
///         THREADS.install(cpu.monitor()?, &[Event::CYCLES])?;
///     }
/// }
/// {
///     region!(THREADS, "update");
///     cpu.emit(Event::CYCLES, 70);
///     // SAFETY: this stands for the scheduler's hook, and no interrupt comes.
///     unsafe { THREADS.switch_to(1) }?;
///     cpu.emit(Event::CYCLES, 5000);
///     // SAFETY: no interrupt comes, and only this thread runs.
///     unsafe { THREADS.switch_to(0) }?;
/// }
/// let update = THREADS.profile()?.find(&["update"]).unwrap().cost(Event::CYCLES);
/// assert_eq!(update.total.exact(), Some(70));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[repr(C)]
pub struct Threads<
    P: Pmu + 'static,
    const PATHS: usize,
    const THREADS: usize,
    const ON: bool = true,
> {
    roster: Roster<THREADS>,
    profilers: [StaticProfiler<P, PATHS, ON>; THREADS],
    /// The switch hook's monitor, since the hook may interrupt a thread that is using its own.
    hook: UnsafeCell<MaybeUninit<P>>,
    has_hook: Word,
}

// SAFETY: a thread reaches only its own profiler, and the hook's monitor is for `switch_to`, whose
// caller keeps everyone else out.
unsafe impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool> Sync
    for Threads<P, PATHS, THREADS, ON>
{
}

impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool>
    Threads<P, PATHS, THREADS, ON>
{
    /// Profilers that have yet to be installed. They are all zeroes, so they add nothing to an image.
    pub const fn new() -> Self {
        Self {
            roster: Roster::new(),
            profilers: [const { StaticProfiler::new() }; THREADS],
            hook: UnsafeCell::new(MaybeUninit::uninit()),
            has_hook: Word::new(),
        }
    }

    /// Has every probe ask `current` for the caller's number. It should be quick.
    ///
    /// # Safety
    /// No profiler may be installed yet, and no other core may be using this. `current` must open
    /// no region, and never give one number below `THREADS` to two threads. A handler that returns
    /// before its thread goes on may share its number.
    pub unsafe fn identify_by(&self, current: fn() -> u32) {
        if Self::IS_ON {
            // SAFETY: the caller vouches for `current`, and that no other core is using this.
            // Nothing is installed, so the call cannot fail.
            let _ = unsafe { self.roster.identify_by(current) };
        }
    }

    /// Prepares for [`switch_to`](Self::switch_to), which keeps this further monitor of the core
    /// for good. Thread 0 is taken to be running.
    ///
    /// # Errors
    /// [`Error::AlreadyInstalled`] the second time. [`Error::Lacks`] for a [private](crate::driver::Driver::is_private)
    /// monitor, such as a clock's that is not [sharing](crate::clock::Monitor::sharing).
    ///
    /// # Safety
    /// No profiler may be installed yet. From the first that is, `switch_to` must hear of every
    /// switch, and without [`identify_by`](Self::identify_by) no other core may use this.
    pub unsafe fn follow_switches(&self, pmu: P) -> Result<(), Error> {
        if Self::IS_ON {
            Error::AlreadyInstalled.unless(!self.has_hook.is_set())?;
            Error::Lacks(Feature::SharedCounts).unless(!pmu.is_private())?;
            // SAFETY: nothing uses the monitor until the flag is set, and the caller will report
            // every switch.
            unsafe {
                (*self.hook.get()).write(pmu);
                self.roster.switch_to(0);
            }
            self.has_hook.set(1);
        }
        Ok(())
    }

    /// Starts the calling thread's profiler afresh, in place of any that it had. Its events must fit
    /// the counters together.
    ///
    /// # Errors
    /// As for [`StaticProfiler::install`] and [`Roster::join`]. After
    /// [`follow_switches`](Self::follow_switches), as for that too.
    ///
    /// # Safety
    /// The thread must stay on this monitor's core, and `switch_to` may not interrupt this call. A
    /// ticket must go back on the thread that it was given to. No other thread may still be reading a
    /// history from the time that it had this thread's number. On bare metal, two cores whose numbers
    /// are equal modulo `THREADS` may not install at once.
    pub unsafe fn install<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<(), Error> {
        if !Self::IS_ON {
            return Ok(());
        }
        Error::Lacks(Feature::SharedCounts).unless(!pmu.is_private() || !self.has_hook.is_set())?;
        self.roster.has_others.set(1);
        let site = pmu.site();
        let start = |thread: u32| {
            let own = self
                .profilers
                .get(thread as usize)
                .ok_or(Error::OutOfRange)?;
            if !own.profiler.is_idle() {
                own.profiler.stop()?;
            }
            // SAFETY: only this thread has this number.
            unsafe { own.install(pmu, setup) }?;
            if self.has_hook.is_set() {
                // A driver may keep part of the settings, so the hook's monitor learns them from this one.
                let state = own.profiler.hold()?.pmu.save()?;
                // SAFETY: `switch_to` does not interrupt this call.
                unsafe { (*self.hook.get()).assume_init_mut() }.restore(&state)?;
            }
            Ok(&own.profiler)
        };
        let calibrate = |own: &Profiler<'static, P>| {
            own.calibrate_route(own)
                .and(own.calibrate_route(&self.roster))
        };
        // SAFETY: the profilers are static. Cores with numbers below `THREADS` try different
        // entries first, so they may join at once.
        unsafe { self.roster.join(site, start, calibrate) }.map(drop)
    }

    /// Saves the running thread's counters and restores those of `thread`, for a scheduler's switch
    /// hook. A sampler goes on for every thread.
    ///
    /// It may land anywhere in a thread, even within a probe or a report.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] before [`follow_switches`](Self::follow_switches), and as for
    /// [`Profiler::thread_leaves`].
    ///
    /// # Safety
    /// Interrupts must be masked, and until the next call only one thread may run: `thread`, or one
    /// that stands in for it, as to install its profiler or to log its profile.
    pub unsafe fn switch_to(&self, thread: u32) -> Result<(), Error> {
        if !Self::IS_ON {
            return Ok(());
        }
        Error::NotInstalled.unless(self.has_hook.is_set())?;
        let of = |thread: u32| self.profilers.get(thread as usize).map(|own| &own.profiler);
        // SAFETY: the flag shows that the hook's monitor is written. The caller has masked
        // interrupts, so nothing else uses it, and reports every switch.
        unsafe {
            let (pmu, outgoing) = (
                (*self.hook.get()).assume_init_mut(),
                self.roster.switch_to(thread),
            );
            if outgoing == thread {
                return Ok(());
            }
            let left = of(outgoing).map_or(Ok(()), |profiler| profiler.thread_leaves(pmu));
            left.and(of(thread).map_or(Ok(()), |profiler| profiler.thread_returns(pmu)))
        }
    }

    /// The calling thread's number: see [`Roster::thread`].
    #[inline(always)]
    pub fn thread(&self) -> u32 {
        self.roster.thread()
    }

    /// The caller's own profiler, for all else that a [`Profiler`] does.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] if the caller has none, or this is switched off.
    pub fn profiler(&self) -> Result<&Profiler<'static, P>, Error> {
        let own = Self::IS_ON.then(|| self.profilers.get(self.thread() as usize));
        let own = own.flatten().map(|own| &own.profiler);
        own.filter(|own| !own.is_idle()).ok_or(Error::NotInstalled)
    }

    /// The innermost open region of the thread that a handler has interrupted, for a sample.
    #[inline]
    pub fn current(&self) -> RegionId<'_> {
        match Self::IS_ON {
            true => self.roster.interrupted(),
            false => RegionId::NONE,
        }
    }

    #[inline(always)]
    fn own(&self) -> Result<&Profiler<'static, P>, Error> {
        self.profiler()
    }

    forward_to_profiler!(1);
}

impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool> Route
    for Threads<P, PATHS, THREADS, ON>
{
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        match Self::IS_ON {
            true => Route::enter(&self.roster, name),
            false => Ticket::IGNORED,
        }
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        if Self::IS_ON {
            self.roster.exit(ticket);
        }
    }
}

impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool> Default
    for Threads<P, PATHS, THREADS, ON>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool> fmt::Debug
    for Threads<P, PATHS, THREADS, ON>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.roster.fmt(f)
    }
}
