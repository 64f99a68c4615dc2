//! The trait that a backend implements for the library's methods to build on.

use crate::event::{Overflow, Reading, Selection, Stamp, TickRate, Words};
use crate::{Core, CounterId, Counters, Error, Event};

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

/// What a call of [`Driver::read_own`] is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Look {
    /// Only to learn whether the counters are ours, so the backend need not read their values.
    Check,
    /// To read them, and leave them running.
    Poll,
    /// To read them and, if they are ours, stop the monitor.
    Stop,
}

/// What a backend gives the library, beside [`Pmu`](crate::Pmu), to count the events of core `C`.
///
/// | job | methods |
/// |---|---|
/// | Start the counters | [`launch`](Self::launch), with words from [`prepare`](Self::prepare) |
/// | Read them, and say whether they are still ours | [`read_own`](Self::read_own) |
/// | Read them and nothing else | [`peek`](Self::peek) |
/// | Show a wrap | [`OVERFLOW`](Self::OVERFLOW), [`clear_overflow`](Self::clear_overflow), [`stamp`](Self::stamp) |
/// | Run a window for `measure` and `start` | [`window_methods!`](crate::driver::window_methods), or the five from [`open`](Self::open) on in assembly |
///
/// The rest describe the machine, and have defaults.
pub trait Driver<C: Core>: Sized {
    /// What an open window keeps, so that closing it is quick.
    type Token: Copy + core::fmt::Debug;

    /// How this monitor shows an overflow.
    const OVERFLOW: Overflow;
    /// Whether each counter read is a system call, and so worth a test to avoid.
    const READS_BY_CALL: bool = false;
    /// False for a monitor that switches its profiler off, as [`Nothing`](crate::clock::Nothing) does.
    const IS_ON: bool = true;

    /// Checks a selection, and works out whatever words make [`launch`](Self::launch) and
    /// [`read_own`](Self::read_own) quick. It changes no counter.
    fn prepare(&self, _selection: &Selection<C>) -> Result<C::Words, Error> {
        Ok(Words::ZERO)
    }

    /// Selects these events, with no overflow flagged and no interrupt enabled. Their counters then
    /// run from the value `start`, or with `None` the monitor stands still with every counter at zero.
    ///
    /// `words` come from [`prepare`](Self::prepare) or an earlier launch, and may be brought up to date.
    fn launch(
        &mut self,
        selection: &Selection<C>,
        words: &mut C::Words,
        start: Option<u32>,
    ) -> Result<(), Error>;

    /// Gives `take` the value of each of these counters, and returns whether they are still ours:
    /// running, with the events that `words` were prepared for, and with an interrupt enabled only
    /// if they are among the `interrupting`.
    ///
    /// # Errors
    /// [`Error::Disturbed`] may stand for `false`. After any error, `take` has been given nothing.
    fn read_own(
        &mut self,
        counters: Counters,
        words: &C::Words,
        interrupting: Counters,
        look: Look,
        take: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error>;

    /// Reads these counters, without stopping them. The words of other counters are unspecified.
    fn peek(&self, counters: Counters) -> Result<C::Words, Error>;

    /// Reads counters that have been launched, for a probe. A backend may leave out the tests that
    /// [`peek`](Self::peek) makes for a counter that is absent or stopped.
    #[inline(always)]
    fn peek_launched(&self, counters: Counters) -> Result<C::Words, Error> {
        self.peek(counters)
    }

    /// Clears the overflow of these counters and no others.
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error>;

    /// Runs the known loop: each turn is a load, a subtraction and a branch.
    fn spin(&self, turns: u32);

    /// Reads a clock that bounds the cycles gone by, on a monitor whose flags cannot tell of every wrap.
    #[inline(always)]
    fn stamp(&self) -> Result<Option<Stamp>, Error> {
        Ok(None)
    }

    /// The rate of the clock that times frames, if that is known exactly and is no cycle counter.
    fn tick_rate(&self) -> Option<TickRate> {
        None
    }

    /// Reads the clock that times frames. By default that is [`stamp`](Self::stamp)'s.
    #[inline(always)]
    fn frame_ticks(&self) -> Option<u64> {
        self.tick_rate()?;
        Some(self.stamp().ok()??.ticks())
    }

    /// The core's cycles in a second, on a machine where that is fixed or has been told.
    fn clock_hz(&self) -> Option<u64> {
        None
    }

    /// The counters whose interrupt is enabled, as far as this mode can see.
    fn interrupting(&self) -> Counters {
        Counters::empty()
    }

    /// Whether this very machine is known to miscount an event that its core's table trusts. On a core
    /// with `WideWords`, the count is then marked [`APPROXIMATE`](crate::Marks::APPROXIMATE).
    #[inline(always)]
    fn miscounts(&self, _event: Event<C>) -> bool {
        false
    }

    /// Whether its counts live in this value alone, so that no other monitor of the core can
    /// [`save`](crate::Pmu::save) them, as a scheduler's switch hook must.
    #[inline(always)]
    fn is_private(&self) -> bool {
        false
    }

    /// Which of its core's [members](Core::MEMBERS) it was opened as, if that has any.
    #[inline(always)]
    fn member(&self) -> u8 {
        0
    }

    /// Whose work it counts, which decides what a profiler makes of other threads.
    #[inline(always)]
    fn site(&self) -> Site {
        Site::Core {
            is_privileged: false,
            identity: 0,
        }
    }

    /// Opens a window: selects, zeroes and, as its last act, starts the counters.
    fn open(&mut self, selection: &Selection<C>) -> Result<Self::Token, Error>;

    /// Stops the counters, as its first act. A failure waits in the token for `collect`.
    fn close(&mut self, selection: &Selection<C>, token: &mut Self::Token);

    /// Undoes `close`. A failure waits in the token for `collect`.
    fn reopen(&mut self, selection: &Selection<C>, token: &mut Self::Token);

    /// Reads what was counted since `open`, whether the window is closed or not.
    fn collect(
        &mut self,
        selection: &Selection<C>,
        token: &Self::Token,
    ) -> Result<Reading<C>, Error>;

    /// Opens a window, calls `work` and closes it, with the same instructions around `work` every time.
    fn enclose<R>(
        &mut self,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Self::Token), Error>;
}
