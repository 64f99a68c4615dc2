//! A profiler for each thread or core, behind one name that any of them may use.

#![allow(unsafe_code)]

use core::fmt;

use super::route::{Route, RoutedRegion};
use super::{Name, Profile, Profiler, RegionId, Setup, StaticProfiler, Ticket};
use crate::sync::{Gate, LossyCount, Volatile};
use crate::{Error, Feature, Pmu};

/// A profiler with room for `PATHS` call paths for each of `THREADS` threads or cores, from 0.
///
/// Any thread or handler may open a region, at any time. It goes to the caller's own profiler. If
/// the caller's number is `THREADS` or more, it is left out and counted in
/// [`Drops::foreign`](super::Drops::foreign). With `ON` false, a region is no code at all.
///
/// The numbers come from [`identify_by`](Self::identify_by), or else from a scheduler that calls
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
///     // SAFETY: this stands for the scheduler's hook.
///     unsafe { THREADS.switch_to(1) }?;
///     cpu.emit(Event::CYCLES, 5000);
///     // SAFETY: the same.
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
    identify: Volatile<Option<fn() -> u32>>,
    /// The thread that was last switched to.
    running: Volatile<u32>,
    foreign: LossyCount,
    profilers: [StaticProfiler<P, PATHS, ON>; THREADS],
    switcher: Gate<'static, (), Switcher<P, THREADS>>,
}

/// What the switch hook owns. It uses no profiler's monitor, which the thread may have in hand.
struct Switcher<P: Pmu, const THREADS: usize> {
    pmu: P,
    /// The counters of each thread that has a profiler, as it last left them.
    saved: [Option<P::State>; THREADS],
}

// SAFETY: a thread reaches only the profiler of its own number, and the callers of the unsafe
// methods promise that no two share one. Nothing else is written but `foreign`, which is made for it.
unsafe impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool> Sync
    for Threads<P, PATHS, THREADS, ON>
{
}

impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool>
    Threads<P, PATHS, THREADS, ON>
{
    /// False if `ON` or the monitor switches it off.
    pub const IS_ON: bool = ON && P::IS_ON;

    /// Profilers that have yet to be installed. They are all zeroes, so they add nothing to an image.
    pub const fn new() -> Self {
        Self {
            identify: Volatile::new(None),
            running: Volatile::new(0),
            foreign: LossyCount::new(),
            profilers: [const { StaticProfiler::new() }; THREADS],
            switcher: Gate::empty(),
        }
    }

    /// Has every probe ask `current` for the caller's number. It should be quick.
    ///
    /// # Safety
    /// No profiler may be installed yet, and no other core may be using this. `current` must open no
    /// region, and never give one number below `THREADS` to two threads. A handler that returns
    /// before its thread goes on may share that thread's number.
    pub unsafe fn identify_by(&self, current: fn() -> u32) {
        if Self::IS_ON {
            self.identify.set(Some(current));
        }
    }

    /// Takes one more monitor of this core, for [`switch_to`](Self::switch_to). Thread 0 is running.
    ///
    /// # Errors
    /// [`Error::AlreadyInstalled`] the second time. [`Error::Lacks`] for a [private](Pmu::is_private)
    /// monitor, such as a clock's that is not [sharing](crate::clock::Monitor::sharing).
    ///
    /// # Safety
    /// No profiler may be installed yet. From the first that is, `switch_to` must hear of every
    /// switch, and without [`identify_by`](Self::identify_by) no other core may use this.
    pub unsafe fn follow_switches(&self, pmu: P) -> Result<(), Error> {
        if Self::IS_ON {
            Error::AlreadyInstalled.unless(!self.switcher.is_filled())?;
            Error::Lacks(Feature::SharedCounts).unless(!pmu.is_private())?;
            let saved = [None; THREADS];
            self.switcher.fill(&(), || Switcher { pmu, saved });
        }
        Ok(())
    }

    /// Starts the calling thread's profiler, as [`StaticProfiler::install`] does. Its events must fit
    /// the counters together.
    ///
    /// # Errors
    /// The same. [`Error::OutOfOrder`] before `identify_by` or `follow_switches`, and
    /// [`Error::OutOfRange`] for a thread that has no room here. After `follow_switches`, as for that.
    ///
    /// # Safety
    /// The thread must stay on this monitor's core, and `switch_to` may not interrupt this call.
    pub unsafe fn install<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<(), Error> {
        if !Self::IS_ON {
            return Ok(());
        }
        Error::OutOfOrder.unless(self.identify.get().is_some() || self.switcher.is_filled())?;
        Error::Lacks(Feature::SharedCounts)
            .unless(!pmu.is_private() || !self.switcher.is_filled())?;
        let thread = self.thread() as usize;
        let own = self.profilers.get(thread).ok_or(Error::OutOfRange)?;
        // SAFETY: only this thread has this number.
        unsafe { own.install(pmu, setup) }?;
        own.profiler.calibrate_route(self)?;
        if let Some(mut switcher) = self.switcher.hold() {
            // A driver may keep part of the settings, so the hook's monitor learns them from this one.
            let state = own.profiler.hold()?.rota.pmu.save()?;
            switcher.pmu.restore(&state)?;
            if let Some(saved) = switcher.saved.get_mut(thread) {
                *saved = Some(state);
            }
        }
        Ok(())
    }

    /// For a scheduler's switch hook: puts the running thread's counters away, and brings back those
    /// of `thread`. They stand still while a thread with no profiler runs.
    ///
    /// It may land anywhere in a thread, even within a probe or a report.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] before [`follow_switches`](Self::follow_switches), and as for
    /// [`Pmu::save`] and [`Pmu::restore`].
    ///
    /// # Safety
    /// Interrupts must be masked, and until the next call only one thread may run: `thread`, or one
    /// that stands in for it, as to install its profiler or to log its profile.
    pub unsafe fn switch_to(&self, thread: u32) -> Result<(), Error> {
        if !Self::IS_ON {
            return Ok(());
        }
        let mut switcher = self.switcher.hold().ok_or(Error::NotInstalled)?;
        let (Switcher { pmu, saved }, outgoing) = (&mut *switcher, self.running.get());
        if outgoing == thread {
            return Ok(());
        }
        // First, so that no failure leaves two threads with one number.
        self.running.set(thread);
        if let Some(Some(state)) = saved.get_mut(outgoing as usize) {
            *state = pmu.save()?;
        }
        match saved.get(thread as usize) {
            Some(Some(state)) => pmu.restore(state),
            _ => Ok(()),
        }
    }

    /// The caller's number.
    #[inline(always)]
    pub fn thread(&self) -> u32 {
        (self.identify.get()).map_or_else(|| self.running.get(), |current| current())
    }

    /// Opens a region in the caller's own profiler.
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> RoutedRegion<'_, Self> {
        RoutedRegion::enter(self, name)
    }

    /// The caller's own profiler, for all else that a [`Profiler`] does.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] if the caller has none, or this is switched off.
    pub fn profiler(&self) -> Result<&Profiler<'static, P>, Error> {
        let own = self.own().filter(|it| !it.is_idle());
        let own = own.ok_or(Error::NotInstalled)?;
        own.set_thread(self.thread(), self.foreign.get());
        Ok(own)
    }

    /// As [`Profiler::current`], for the caller's number.
    #[inline]
    pub fn current(&self) -> RegionId {
        self.own().map_or(RegionId::NONE, Profiler::current)
    }

    /// Ends a frame of the calling thread, as [`StaticProfiler::frame`] does.
    ///
    /// # Errors
    /// The same.
    #[inline]
    pub fn frame(&self) -> Result<(), Error> {
        if Self::IS_ON {
            self.profiler()?.frame()
        } else {
            Ok(())
        }
    }

    /// The calling thread's profile, as [`StaticProfiler::profile`] gives it, with its number.
    ///
    /// # Errors
    /// The same.
    #[inline]
    pub fn profile(&self) -> Result<Profile<'_, 'static, P>, Error> {
        match Self::IS_ON {
            true => self.profiler()?.profile(),
            false => Ok(Profile::new(None)),
        }
    }

    #[inline(always)]
    fn own(&self) -> Option<&Profiler<'static, P>> {
        let own = Self::IS_ON.then(|| self.profilers.get(self.thread() as usize))??;
        Some(&own.profiler)
    }

    // Out of line, so that every region costs what calibration saw.
    #[inline(never)]
    fn enter_own(&self, name: &'static str) -> Ticket {
        let Some(own) = self.own() else {
            self.foreign.add_one();
            return Ticket::IGNORED;
        };
        own.enter(Name::new(name))
    }

    #[inline(never)]
    fn exit_own(&self, ticket: Ticket) {
        if let Some(own) = self.own() {
            own.exit(ticket);
        }
    }
}

impl<P: Pmu, const PATHS: usize, const THREADS: usize, const ON: bool> Route
    for Threads<P, PATHS, THREADS, ON>
{
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        match Self::IS_ON {
            true => self.enter_own(name),
            false => Ticket::IGNORED,
        }
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        if Self::IS_ON {
            self.exit_own(ticket);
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
        f.debug_struct("Threads")
            .field("foreign", &self.foreign.get())
            .finish_non_exhaustive()
    }
}

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    pub(crate) fn thread(&self) -> Option<u32> {
        self.gate.hold()?.thread
    }

    /// Says whose profile this is, and how many calls were left out as no profiler's.
    #[doc(hidden)]
    pub fn set_thread(&self, thread: u32, foreign: u32) {
        if let Some(mut hold) = self.gate.hold() {
            hold.thread = Some(thread);
            hold.tree.drops.foreign = foreign.into();
        }
    }
}
