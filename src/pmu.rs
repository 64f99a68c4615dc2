//! The trait of a monitor.

use crate::counter::for_each_counter;
use crate::event::{Caveats, Coverage, Overflow, Reading, Selection, Stamp, TickRate, Words};
use crate::{Core, Counter, CounterId, Counters, Counts, Error, Event, Plan, Running};

/// The [`Words`] of a monitor's core.
pub type WordsOf<P> = <<P as Pmu>::Core as Core>::Words;

/// Whose work a monitor counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Site {
    /// That of one thread, for which the system keeps the counts.
    Thread,
    /// Nobody's in particular: it tells the time.
    Clock,
    /// That of every thread and handler on one core.
    Core {
        /// Whether the code that uses it may read the core's number.
        is_privileged: bool,
        /// A number that only the monitors of this core have, such as a model's address. With 0, the
        /// hardware's number for the core is used, if there is one.
        identity: usize,
    },
}

/// A performance monitor: a core's counters, which start and stop together.
///
/// Most code needs only [`measure`](Self::measure) or [`start`](Self::start). The methods from
/// [`select`](Self::select) to [`restore`](Self::restore) control the monitor directly, and those
/// from [`open`](Self::open) on are what a driver gives `measure` and `start` to build on. Those
/// two take the monitor over, and may change counters outside their plan. To control it directly
/// afterwards, begin with `select`.
///
/// # Errors
/// A method that takes a plan or a counter fails if this monitor lacks that counter. Otherwise
/// a console's system call can fail, and in user mode a kernel can have [closed](Error::AccessClosed)
/// the monitor.
pub trait Pmu: Sized {
    /// The core whose events this monitor counts.
    type Core: Core;
    /// One of its counters.
    type Counter<'a>: Counter<Core = Self::Core>
    where
        Self: 'a;
    /// A copy of all the monitor's registers, from [`save`](Self::save).
    type State: Copy + Send + core::fmt::Debug;
    /// The values that [`open`](Self::open) computes in advance, so that closing is quick.
    type Token: Copy + core::fmt::Debug;

    /// How this monitor shows an overflow.
    const OVERFLOW: Overflow;
    /// Whether each counter read is a system call, and so worth a test to avoid.
    const READS_BY_CALL: bool = false;
    /// False for a monitor that switches its profiler off, as [`Nothing`](crate::clock::Nothing) does.
    const IS_ON: bool = true;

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
    /// methods ask with an event that has only its code, modes and counter.
    #[inline(always)]
    fn has_event(&self, _event: Event<Self::Core>) -> Option<bool> {
        None
    }

    /// Whether this very machine is known to miscount an event that its core's table trusts. On a core
    /// with `WideWords`, the count is then marked [`APPROXIMATE`](crate::Marks::APPROXIMATE).
    #[inline(always)]
    fn miscounts(&self, _event: Event<Self::Core>) -> bool {
        false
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
    fn select(&mut self, selection: &Selection<Self::Core>) -> Result<(), Error>;

    /// Lets the selected counters run on from their values.
    fn resume(&mut self) -> Result<(), Error>;

    /// Stops the monitor. Values, selections and overflows stay.
    fn stop(&mut self) -> Result<(), Error>;

    /// False if any of these counters is known to be stopped.
    fn is_running(&self, _counters: Counters) -> bool {
        true
    }

    /// For each of these counters, a word that changes whenever its event, modes or enables do.
    /// Totals and regions compare them, to notice other code. The words of other counters are
    /// unspecified.
    ///
    /// # Errors
    /// [`Error::Disturbed`] if the monitor can tell by itself that they are not its own.
    fn settings(&self, counters: Counters) -> Result<WordsOf<Self>, Error> {
        let step = self.caveats().step(CounterId::CYCLES) as u32;
        Ok(Words::splat(
            step << 1 | u32::from(self.is_running(counters)),
        ))
    }

    /// False if any of the selection's counters is known to be stopped, or to count anything else.
    fn is_counting(&self, selection: &Selection<Self::Core>) -> bool {
        let counters = selection.counters();
        self.is_running(counters) && self.settings(counters) != Err(Error::Disturbed)
    }

    /// Zeroes every counter and clears its overflow. The monitor runs on if it ran.
    fn reset(&mut self) -> Result<(), Error> {
        self.counters()
            .ids()
            .try_for_each(|id| self.counter(id)?.reset())
    }

    /// As much of these counters as their words hold, without stopping them. The words of other
    /// counters are unspecified.
    fn peek(&self, counters: Counters) -> Result<WordsOf<Self>, Error>;

    /// The counters that show an overflow: none under [`Overflow::Unknown`].
    fn overflowed(&self) -> Result<Counters, Error>;

    /// Clears the overflow of these counters and no others.
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error>;

    /// The counters whose interrupt is enabled, as far as this mode can see.
    fn interrupting(&self) -> Counters {
        Counters::empty()
    }

    /// Stops the monitor and returns all its state, with whether it ran.
    fn save(&mut self) -> Result<Self::State, Error>;

    /// Puts a saved state back, and resumes if the monitor ran then.
    fn restore(&mut self, state: &Self::State) -> Result<(), Error>;

    /// Whether its counts live in this value alone, so that no other monitor of the core can
    /// [`save`](Self::save) them, as a scheduler's switch hook must.
    #[inline(always)]
    fn is_private(&self) -> bool {
        false
    }

    /// Whose work it counts, which decides what a profiler makes of other threads.
    #[inline(always)]
    fn site(&self) -> Site {
        Site::Core {
            is_privileged: false,
            identity: 0,
        }
    }

    /// A clock that bounds the cycles gone by, where no flag tells of a wrap.
    fn stamp(&self) -> Option<Stamp> {
        None
    }

    /// [`stamp`](Self::stamp), but a clock that could not be read is an error.
    #[inline(always)]
    fn try_stamp(&self) -> Result<Option<Stamp>, Error> {
        Ok(self.stamp())
    }

    /// The rate of [`stamp`](Self::stamp)'s clock, if that is known exactly and is no cycle
    /// counter. It can then time frames.
    fn tick_rate(&self) -> Option<TickRate> {
        None
    }

    /// The core's cycles in a second, on a machine where that is fixed or has been told.
    fn clock_hz(&self) -> Option<u64> {
        None
    }

    /// Runs the known loop: each turn is a load, a subtraction and a branch.
    fn spin(&self, turns: u32);

    /// Selects, zeroes and, as its last act, starts the counters.
    fn open(&mut self, selection: &Selection<Self::Core>) -> Result<Self::Token, Error>;

    /// Stops the counters, as its first act. A failure waits in the token for `collect`.
    fn close(&mut self, selection: &Selection<Self::Core>, token: &mut Self::Token);

    /// Undoes `close`. A failure waits in the token for `collect`.
    fn reopen(&mut self, selection: &Selection<Self::Core>, token: &mut Self::Token);

    /// Reads what was counted since `open`, whether the window is closed or not.
    fn collect(
        &mut self,
        selection: &Selection<Self::Core>,
        token: &Self::Token,
    ) -> Result<Reading<Self::Core>, Error>;

    /// `open`, `work`, `close`, with the same instructions around `work` every time.
    fn enclose<R>(
        &mut self,
        selection: &Selection<Self::Core>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Self::Token), Error>;

    /// Works out in advance whatever words make [`launch`](Self::launch) quick.
    fn prepare(&self, _selection: &Selection<Self::Core>) -> Result<WordsOf<Self>, Error> {
        Ok(Words::ZERO)
    }

    /// Begins a span of totals: `select`, a write of `value` to the selection's counters, and
    /// `resume`. `words` come from [`prepare`](Self::prepare) or an earlier launch, and go to
    /// [`read_launched`](Self::read_launched).
    fn launch(
        &mut self,
        selection: &Selection<Self::Core>,
        words: &mut WordsOf<Self>,
        value: u32,
    ) -> Result<(), Error> {
        self.select(selection)?;
        load(self, selection.running(), &Words::splat(value))?;
        self.resume()?;
        *words = self.settings(selection.running())?;
        Ok(())
    }

    /// Gives `take` the value of each of these counters, and returns whether they still ran as they
    /// were launched. If so, it `then_stops` the monitor.
    ///
    /// # Errors
    /// [`Error::Disturbed`] may stand for `false`. After any error, `take` has been given nothing.
    #[inline(always)]
    fn read_launched(
        &mut self,
        counters: Counters,
        words: &WordsOf<Self>,
        then_stops: bool,
        mut take: impl FnMut(CounterId, u32),
    ) -> Result<bool, Error> {
        check_settings(self, counters, words)?;
        if then_stops {
            self.stop()?;
        }
        let values = self.peek(counters)?;
        for_each_counter!(id in counters & Self::Core::LAYOUT.counters => take(id, values.of(id)));
        Ok(true)
    }
}

/// Gives these counters `values`, with no overflow flagged.
#[inline(always)]
pub(crate) fn load<P: Pmu>(
    pmu: &mut P,
    counters: Counters,
    values: &WordsOf<P>,
) -> Result<(), Error> {
    let counters = counters & P::Core::LAYOUT.counters;
    for_each_counter!(id in counters => pmu.counter(id)?.write(values.wide_of(id))?);
    match P::OVERFLOW {
        Overflow::Flag => pmu.clear_overflow(counters),
        _ => Ok(()),
    }
}

/// Fails with [`Error::Disturbed`] unless these counters have the [settings](Pmu::settings) `ours`.
#[inline(always)]
pub(crate) fn check_settings<P: Pmu>(
    pmu: &P,
    counters: Counters,
    ours: &WordsOf<P>,
) -> Result<(), Error> {
    let (now, mut difference) = (pmu.settings(counters)?, 0);
    // This runs within the span, so it is straight-line code.
    for_each_counter!(id in counters & P::Core::LAYOUT.counters => {
        difference |= now.of(id) ^ ours.of(id);
    });
    Error::Disturbed.unless(difference == 0)
}

/// Forwards methods to `**self`.
macro_rules! forward {
    ($(fn $method:ident($self:ident: $receiver:ty $(, $name:ident: $type:ty)*) $(-> $result:ty)?;)*) => {$(
        #[inline(always)]
        fn $method($self: $receiver $(, $name: $type)*) $(-> $result)? {
            (**$self).$method($($name),*)
        }
    )*};
}

/// Lends a monitor to something that would otherwise keep it, such as a profiler.
#[warn(clippy::missing_trait_methods)]
impl<P: Pmu> Pmu for &mut P {
    type Core = P::Core;
    type Counter<'a>
        = P::Counter<'a>
    where
        Self: 'a;
    type State = P::State;
    type Token = P::Token;

    const OVERFLOW: Overflow = P::OVERFLOW;
    const READS_BY_CALL: bool = P::READS_BY_CALL;
    const IS_ON: bool = P::IS_ON;

    forward! {
        fn counters(self: &Self) -> Counters;
        fn caveats(self: &Self) -> Caveats;
        fn has_event(self: &Self, event: Event<P::Core>) -> Option<bool>;
        fn miscounts(self: &Self, event: Event<P::Core>) -> bool;
        fn coverage(self: &Self) -> Coverage;
        fn counter(self: &mut Self, id: CounterId) -> Result<P::Counter<'_>, Error>;
        fn select(self: &mut Self, selection: &Selection<P::Core>) -> Result<(), Error>;
        fn resume(self: &mut Self) -> Result<(), Error>;
        fn stop(self: &mut Self) -> Result<(), Error>;
        fn is_running(self: &Self, counters: Counters) -> bool;
        fn settings(self: &Self, counters: Counters) -> Result<WordsOf<P>, Error>;
        fn is_counting(self: &Self, selection: &Selection<P::Core>) -> bool;
        fn reset(self: &mut Self) -> Result<(), Error>;
        fn peek(self: &Self, counters: Counters) -> Result<WordsOf<P>, Error>;
        fn overflowed(self: &Self) -> Result<Counters, Error>;
        fn clear_overflow(self: &mut Self, counters: Counters) -> Result<(), Error>;
        fn interrupting(self: &Self) -> Counters;
        fn save(self: &mut Self) -> Result<P::State, Error>;
        fn restore(self: &mut Self, state: &P::State) -> Result<(), Error>;
        fn is_private(self: &Self) -> bool;
        fn site(self: &Self) -> Site;
        fn stamp(self: &Self) -> Option<Stamp>;
        fn try_stamp(self: &Self) -> Result<Option<Stamp>, Error>;
        fn tick_rate(self: &Self) -> Option<TickRate>;
        fn clock_hz(self: &Self) -> Option<u64>;
        fn spin(self: &Self, turns: u32);
        fn open(self: &mut Self, selection: &Selection<P::Core>) -> Result<P::Token, Error>;
        fn close(self: &mut Self, selection: &Selection<P::Core>, token: &mut P::Token);
        fn reopen(self: &mut Self, selection: &Selection<P::Core>, token: &mut P::Token);
        fn collect(self: &mut Self, selection: &Selection<P::Core>, token: &P::Token)
            -> Result<Reading<P::Core>, Error>;
        fn prepare(self: &Self, selection: &Selection<P::Core>) -> Result<WordsOf<P>, Error>;
        fn launch(self: &mut Self, selection: &Selection<P::Core>, words: &mut WordsOf<P>, value: u32)
            -> Result<(), Error>;
        fn read_launched(
            self: &mut Self,
            counters: Counters,
            words: &WordsOf<P>,
            then_stops: bool,
            take: impl FnMut(CounterId, u32)
        ) -> Result<bool, Error>;
    }

    #[inline(always)]
    fn measure<'p, R, const N: usize>(
        &mut self,
        plan: &'p Plan<P::Core, N>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Counts<'p, P::Core, N>), Error> {
        (**self).measure(plan, work)
    }

    #[inline(always)]
    fn start<'m, 'p, const N: usize>(
        &'m mut self,
        plan: &'p Plan<P::Core, N>,
    ) -> Result<Running<'m, 'p, Self, N>, Error> {
        let token = self.open(plan.selection())?;
        Ok(Running::new(self, plan, token))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        selection: &Selection<P::Core>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, P::Token), Error> {
        (**self).enclose(selection, work)
    }
}
