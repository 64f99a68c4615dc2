//! Profilers that also record each call.
//!
//! They are types of their own, so that a plain probe has no test of whether to record.

mod probes;
mod ring;
mod static_tracer;

use core::fmt;
use core::ops::Deref;

pub use self::probes::TracedRegion;
use self::probes::{Probes, calibrate};
pub(super) use self::ring::CallRing;
pub use self::ring::CallSlot;
use self::ring::Cursor;
pub use self::static_tracer::StaticTracer;
use super::{History, Name, Profiler, Ticket};
use crate::{Error, Pmu};

/// One slot for a call, and the one that the ring keeps for itself.
const LEAST_SLOTS: usize = 2;

/// A [`Profiler`] whose regions also record their entry and exit, for `tickmark trace`.
///
/// Open every region through it: one that is opened through the profiler is not recorded, and has
/// too much taken out for its probes. The calls reach a log with the frames of its
/// [`history`](Self::history). [`StaticTracer`] is the form for a `static`.
///
/// ```
/// use tickmark::profile::{CallSlot, Node, Profiler, Tracer, history_words};
/// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region, report::log::Log};
///
/// let cpu = Cpu::<Arm1176>::new();
/// let (mut nodes, mut slots) = (Node::array::<8>(), [CallSlot::EMPTY; 64]);
/// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
/// let tracer = Tracer::new(&profiler, &mut slots)?;
/// let mut storage = [0; history_words(6, 1, 4)];
/// let mut history = tracer.history(&mut storage)?;
///
/// cpu.emit(Event::CYCLES, 100);
/// {
///     region!(tracer, "update");
///     cpu.emit(Event::CYCLES, 500);
/// }
/// history.frame()?;
///
/// let mut log = Log::begin(String::new())?;
/// let mut table = log.history("game", &history)?;
/// log.frames(&mut table, &mut history)?;
/// assert!(log.end()?.contains(" at=1:100:500 *"));
/// # Ok::<(), tickmark::Error>(())
/// ```
pub struct Tracer<'t, 'a, P: Pmu, const GROUPS: usize = 1> {
    profiler: &'t Profiler<'a, P, GROUPS>,
    cursor: Cursor,
    slots: &'t [CallSlot<P::Core>],
}

impl<'t, 'a, P: Pmu, const GROUPS: usize> Tracer<'t, 'a, P, GROUPS> {
    /// Keeps the latest calls in all but one of `slots`, and measures the probes' cost again.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] for fewer than two slots, and otherwise as for
    /// [`Profiler::calibrate_wrappers`].
    pub fn new(
        profiler: &'t Profiler<'a, P, GROUPS>,
        slots: &'t mut [CallSlot<P::Core>],
    ) -> Result<Self, Error> {
        let tracer = Self::uncalibrated(profiler, slots)?;
        calibrate(profiler, &tracer).map(|()| tracer)
    }

    /// [`new`](Self::new) for the C library, which calibrates through its own wrappers.
    #[doc(hidden)]
    pub fn uncalibrated(
        profiler: &'t Profiler<'a, P, GROUPS>,
        slots: &'t mut [CallSlot<P::Core>],
    ) -> Result<Self, Error> {
        if slots.len() < LEAST_SLOTS {
            return Err(Error::StorageTooSmall(LEAST_SLOTS));
        }
        Ok(Self {
            profiler,
            cursor: Cursor::new(),
            slots,
        })
    }

    /// As [`Profiler::region`].
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> TracedRegion<'_, Self> {
        TracedRegion::enter(self, Name::new(name))
    }

    /// As [`Profiler::exit`], for a ticket from [`Profiler::enter`].
    #[inline(always)]
    pub fn exit(&self, ticket: Ticket) {
        probes::exit(ticket, self);
    }

    /// As [`Profiler::try_exit_from_c`]. `profiler` is this tracer's, which saves a load.
    #[doc(hidden)]
    #[inline(always)]
    pub fn try_exit_from_c(
        &self,
        profiler: &Profiler<'a, P, GROUPS>,
        ticket: *const (),
    ) -> Option<()> {
        let ticket = u32::try_from(ticket.addr()).ok().filter(|it| *it != 0)?;
        profiler.exit_quickly(Ticket(ticket), self.ring().note())
    }

    /// As [`Profiler::exit_from_c`].
    #[doc(hidden)]
    #[inline(always)]
    pub fn exit_from_c(&self, ticket: *const ()) {
        Self::exit_generally(Ticket::from_raw(ticket.addr()), self);
    }

    /// As [`Profiler::history`], with each frame's calls.
    ///
    /// # Errors
    /// The same.
    pub fn history<'h>(
        &'h self,
        storage: &'h mut [u64],
    ) -> Result<History<'h, 'a, P, GROUPS>, Error> {
        History::begin(self.profiler, Some(self.ring()), storage)
    }

    #[inline(always)]
    pub(super) fn ring(&self) -> CallRing<'_, P::Core> {
        let (cursor, slots) = (&self.cursor, self.slots);
        CallRing { cursor, slots }
    }
}

impl<P: Pmu, const GROUPS: usize> Probes for Tracer<'_, '_, P, GROUPS> {
    const ON: bool = P::IS_ON;

    #[inline(always)]
    fn enter_probe(&self, name: Name) -> Ticket {
        self.profiler.enter(name)
    }

    #[inline(always)]
    fn exit_quickly(ticket: Ticket, tracer: &Self) -> Option<()> {
        Profiler::exit_quickly(tracer.profiler, ticket, tracer.ring().note())
    }

    #[inline(never)]
    fn exit_generally(ticket: Ticket, tracer: &Self) {
        Profiler::exit_noting(ticket, tracer.profiler, tracer.ring().note());
    }
}

impl<'a, P: Pmu, const GROUPS: usize> Deref for Tracer<'_, 'a, P, GROUPS> {
    type Target = Profiler<'a, P, GROUPS>;

    fn deref(&self) -> &Self::Target {
        self.profiler
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for Tracer<'_, '_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.profiler.fmt(f)
    }
}
