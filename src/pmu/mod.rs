//! The trait that users call a monitor through.

mod driver;
mod lent;

pub use driver::{Driver, Look, Site};

use crate::event::{Caveats, Coverage, Selection};
use crate::{Core, Counter, CounterId, Counters, Counts, Error, Event, Plan, Running};

/// The [`Words`](crate::driver::Words) of a monitor's core.
pub type WordsOf<P> = <<P as Pmu>::Core as Core>::Words;

/// A performance monitor: a core's counters, which start and stop together.
///
/// Most code needs only [`measure`](Self::measure) or [`start`](Self::start). Those two take the
/// monitor over, and may change counters outside their plan. The methods from
/// [`counter`](Self::counter) on control it directly, beginning with [`select`](Self::select).
/// A backend also implements [`Driver`], which applications have no need to import.
///
/// # Errors
/// A method that takes a plan or a counter fails if this monitor lacks that counter. Otherwise
/// a console's system call can fail, and in user mode a kernel can have [closed](Error::AccessClosed)
/// the monitor.
pub trait Pmu: Driver<<Self as Pmu>::Core> {
    /// The core whose events this monitor counts.
    type Core: Core;
    /// One of its counters.
    type Counter<'a>: Counter<Core = Self::Core>
    where
        Self: 'a;
    /// A copy of all the monitor's registers, from [`save`](Self::save).
    type State: Copy + Send + core::fmt::Debug;

    /// Counts the plan's events while `work` runs, and leaves their counters stopped.
    ///
    /// On hardware, start, call and stop are one block of assembly, so the overhead is a constant
    /// that [`Calibration`](crate::measure::Calibration) can take out. A panic in `work` aborts.
    /// If `work` stops or reprograms the counters, they are marked
    /// [`DISTURBED`](crate::Marks::DISTURBED); on a console that may be [`Error::Disturbed`].
    ///
    /// ```
    /// use tickmark::{Event, Pmu, mips::Mips74k, mock::Cpu, plan};
    ///
    /// let cpu = Cpu::<Mips74k>::new();
    /// let plan = plan![Event::CYCLES, Event::BRANCHES];
    /// let (answer, counts) = cpu.monitor()?.measure(&plan, || {
    ///     cpu.spin(10);
    ///     42
    /// })?;
    /// assert_eq!((answer, counts.get(Event::BRANCHES).exact()), (42, Some(10)));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    #[inline(always)]
    fn measure<'p, R, const N: usize>(
        &mut self,
        plan: &'p Plan<Self::Core, N>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Counts<'p, Self::Core, N>), Error> {
        let (result, token) = self.enclose(plan.selection(), work)?;
        let reading = self.collect(plan.selection(), &token)?;
        Ok((result, Counts::new(self, plan, reading)))
    }

    /// Starts the plan's events from zero, for code that does not fit in a closure.
    ///
    /// The compiler may move register-only work across either end; `measure` does not let it.
    ///
    /// ```
    /// use tickmark::{Event, Pmu, armv6::Arm1176, mock::Cpu, plan};
    ///
    /// let cpu = Cpu::<Arm1176>::new();
    /// let (mut pmu, plan) = (cpu.monitor()?, plan![Event::INSTRUCTIONS]);
    /// let running = pmu.start(&plan)?;
    /// cpu.spin(10);
    /// let counts = running.stop().counts()?;
    /// assert_eq!(counts.get(Event::INSTRUCTIONS).exact(), Some(30));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    #[inline(always)]
    fn start<'m, 'p, const N: usize>(
        &'m mut self,
        plan: &'p Plan<Self::Core, N>,
    ) -> Result<Running<'m, 'p, Self, N>, Error> {
        let token = self.open(plan.selection())?;
        Ok(Running::new(self, plan, token))
    }

    /// The counters that this monitor has.
    fn counters(&self) -> Counters;

    /// The known faults of this monitor's counts, such as a counter that does not move.
    fn caveats(&self) -> Caveats;

    /// Whether this very machine has the event, if the hardware or the system can say.
    ///
    /// On a core with [`WideWords`](crate::driver::WideWords), a count of a missing event is marked
    /// [`UNSUPPORTED`](crate::Marks::UNSUPPORTED), and a zero from a present one is exact. The
    /// library asks with an event that has only its code, modes and counter.
    #[inline(always)]
    fn has_event(&self, _event: Event<Self::Core>) -> Option<bool> {
        None
    }

    /// For how much of the time from the last [`select`](Self::select) to the last read the events
    /// had the counters.
    ///
    /// A monitor whose system shares them out needs `WideWords`, and gives estimates for the whole
    /// time as its values, which must not fall. Its counts are marked [`SCALED`](crate::Marks::SCALED).
    #[inline(always)]
    fn coverage(&self) -> Coverage {
        Coverage::FULL
    }

    /// Borrows one counter.
    fn counter(&mut self, id: CounterId) -> Result<Self::Counter<'_>, Error>;

    /// Stops the monitor, selects these events, zeroes the counters and disables their interrupts.
    fn select(&mut self, selection: &Selection<Self::Core>) -> Result<(), Error> {
        let mut words = self.prepare(selection)?;
        self.launch(selection, &mut words, None)
    }

    /// Lets the selected counters run on from their values.
    fn resume(&mut self) -> Result<(), Error>;

    /// Stops the monitor. Values, selections and overflows stay.
    fn stop(&mut self) -> Result<(), Error>;

    /// Zeroes every counter and clears its overflow. The monitor runs on if it ran.
    fn reset(&mut self) -> Result<(), Error> {
        self.counters()
            .ids()
            .try_for_each(|id| self.counter(id)?.reset())
    }

    /// The counters that show an overflow: none on a monitor that has no way to show one.
    fn overflowed(&self) -> Result<Counters, Error>;

    /// Stops the monitor and returns all its state, with whether it ran.
    fn save(&mut self) -> Result<Self::State, Error>;

    /// Puts a saved state back, and resumes if the monitor ran then.
    fn restore(&mut self, state: &Self::State) -> Result<(), Error>;
}
