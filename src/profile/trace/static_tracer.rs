//! A tracer for a `static`.

use core::fmt;
use core::ops::Deref;

use super::LEAST_SLOTS;
use super::probes::{self, Probes, TracedRegion, calibrate};
use super::ring::{CallRing, CallSlot, Cursor};
use crate::profile::{History, Name, Profiler, Route, Setup, StaticProfiler, Ticket};
use crate::{Error, Pmu};

/// A [`StaticProfiler`] that is also a [`Tracer`](super::Tracer), with its own `SLOTS` slots for calls.
///
/// To trace a program, change the type of its static, and keep a [`history`](Self::history).
#[repr(C)]
pub struct StaticTracer<
    P: Pmu + 'static,
    const PATHS: usize,
    const SLOTS: usize,
    const ON: bool = true,
    const GROUPS: usize = 1,
> {
    profiler: StaticProfiler<P, PATHS, ON, GROUPS>,
    cursor: Cursor,
    slots: [CallSlot<P::Core>; SLOTS],
}

// SAFETY: the ring is used only once the profiler is installed, whose caller confines both to one
// thread.
#[allow(unsafe_code)]
unsafe impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize>
    Sync for StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
}

impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize>
    StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
    /// False if `ON` or the monitor switches it off.
    pub const IS_ON: bool = ON && P::IS_ON;

    /// As [`StaticProfiler::new`].
    pub const fn new() -> Self {
        const { assert!(SLOTS >= LEAST_SLOTS, "a tracer needs two slots or more") };
        Self {
            profiler: StaticProfiler::new(),
            cursor: Cursor::new(),
            slots: [CallSlot::EMPTY; SLOTS],
        }
    }

    /// As [`StaticProfiler::install`].
    ///
    /// # Errors
    /// The same.
    ///
    /// # Safety
    /// The same.
    #[inline]
    #[allow(unsafe_code)]
    pub unsafe fn install<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<(), Error> {
        // SAFETY: the caller's promise.
        unsafe { self.profiler.install(pmu, setup) }?;
        match Self::IS_ON {
            true => calibrate(&self.profiler.profiler, self),
            false => Ok(()),
        }
    }

    /// As [`Profiler::region`].
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> TracedRegion<'_, Self> {
        TracedRegion::enter(self, Name::new(name))
    }

    /// As [`StaticProfiler::history`], with each frame's calls.
    ///
    /// # Errors
    /// The same.
    #[inline(always)]
    pub fn history<'h>(
        &'h self,
        storage: &'h mut [u64],
    ) -> Result<History<'h, 'static, P, GROUPS>, Error> {
        match Self::IS_ON {
            true => History::begin(&self.profiler.profiler, Some(self.ring()), storage),
            false => Ok(History::OFF),
        }
    }

    #[inline(always)]
    fn ring(&self) -> CallRing<'_, P::Core> {
        let (cursor, slots) = (&self.cursor, &self.slots);
        CallRing { cursor, slots }
    }
}

impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize> Probes
    for StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
    const ON: bool = Self::IS_ON;

    #[inline(always)]
    fn enter_probe(&self, name: Name) -> Ticket {
        self.profiler.profiler.enter(name)
    }

    #[inline(always)]
    fn exit_quickly(ticket: Ticket, tracer: &Self) -> Option<()> {
        Profiler::exit_quickly(&tracer.profiler.profiler, ticket, tracer.ring().note())
    }

    #[inline(never)]
    fn exit_generally(ticket: Ticket, tracer: &Self) {
        Profiler::exit_noting(ticket, &tracer.profiler.profiler, tracer.ring().note());
    }
}

impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize> Route
    for StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        self.profiler.enter(name)
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        if Self::IS_ON {
            probes::exit(ticket, self);
        }
    }
}

impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize> Deref
    for StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
    type Target = StaticProfiler<P, PATHS, ON, GROUPS>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.profiler
    }
}

impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize> Default
    for StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Pmu, const PATHS: usize, const SLOTS: usize, const ON: bool, const GROUPS: usize> fmt::Debug
    for StaticTracer<P, PATHS, SLOTS, ON, GROUPS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.profiler.fmt(f)
    }
}
