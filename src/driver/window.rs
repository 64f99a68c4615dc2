//! Windows that are built from a monitor's `select`, `resume`, `stop` and `peek`.

use core::hint::black_box;

use super::trampoline::Erased;
use super::{CANARY, Overflow, Reading, Selection, Stamp, Words};
use crate::{Core, Counter, CounterId, Counters, Error, Pmu};

/// A window of a monitor that uses [`window_methods!`](super::window_methods), as the consoles' do.
#[derive(Clone, Copy, Debug)]
pub struct Token<C: Core> {
    /// The most cycles that the window can have lasted until its last close.
    cycles: u64,
    opened: Option<Stamp>,
    /// Taken at the close, so that a thread which moves afterwards still has its counts.
    closed: Option<Reading<C>>,
    failure: Option<Error>,
}

impl<C: Core> Token<C> {
    /// Selects, and leaves the start to the caller.
    fn arm<P: Pmu<Core = C>>(pmu: &mut P, selection: &Selection<C>) -> Result<Self, Error> {
        pmu.select(selection)?;
        if let Some(id) = spare(pmu, selection) {
            pmu.counter(id)?.write(CANARY.into())?;
        }
        Ok(Self {
            cycles: 0,
            opened: stamp_if_needed(pmu),
            closed: None,
            failure: None,
        })
    }

    /// Implements [`Pmu::open`].
    pub fn open(pmu: &mut impl Pmu<Core = C>, selection: &Selection<C>) -> Result<Self, Error> {
        let token = Self::arm(pmu, selection)?;
        pmu.resume()?;
        Ok(token)
    }

    /// Implements [`Pmu::close`].
    pub fn close<P: Pmu<Core = C>>(&mut self, pmu: &mut P, selection: &Selection<C>) {
        let stopped = pmu.stop();
        self.settle(pmu, selection, stopped);
    }

    fn settle<P>(&mut self, pmu: &P, selection: &Selection<C>, stopped: Result<(), Error>)
    where
        P: Pmu<Core = C>,
    {
        self.cycles = self.cycles_until_now(pmu);
        self.opened = None;
        match stopped.and_then(|()| self.collect(pmu, selection)) {
            Ok(reading) => self.closed = Some(reading),
            Err(error) => self.failure = Some(error),
        }
    }

    /// Implements [`Pmu::reopen`].
    pub fn reopen<P: Pmu<Core = C>>(&mut self, pmu: &mut P, selection: &Selection<C>) {
        let outcome = self.check_undisturbed(pmu, selection).and_then(|()| {
            self.opened = stamp_if_needed(pmu);
            self.closed = None;
            pmu.resume()
        });
        self.failure = self.failure.or(outcome.err());
    }

    /// Counting on from other values than those at the close would give someone else's counts.
    fn check_undisturbed<P>(&self, pmu: &P, selection: &Selection<C>) -> Result<(), Error>
    where
        P: Pmu<Core = C>,
    {
        let then = self.collect(pmu, selection)?.words;
        let now = pmu.peek(selection.counters())?;
        let changed =
            |id: CounterId| now.wide_of(id) != then.wide_of(id) && !pmu.caveats().is_dead(id);
        if selection.counters().ids().any(changed) {
            return Err(Error::Disturbed);
        }
        Ok(())
    }

    fn cycles_until_now<P: Pmu>(&self, pmu: &P) -> u64 {
        let latest = self
            .opened
            .and_then(|then| Some(pmu.stamp()?.cycles_since(then)));
        self.cycles.saturating_add(latest.unwrap_or(0))
    }

    /// Implements [`Pmu::collect`].
    pub fn collect<P: Pmu<Core = C>>(
        &self,
        pmu: &P,
        selection: &Selection<C>,
    ) -> Result<Reading<C>, Error> {
        if let Some(outcome) = self.failure.map(Err).or(self.closed.map(Ok)) {
            return outcome;
        }
        let words = pmu.peek(selection.running())?;
        let mut reading = match stamp_if_needed(pmu) {
            Some(_) => {
                Reading::new(words, Counters::empty()).lasting(self.cycles_until_now(pmu), 1)
            }
            None if P::OVERFLOW == Overflow::Flag => Reading::new(words, pmu.overflowed()?),
            None => Reading::new(words, Counters::empty()),
        };
        if let Some(id) = spare(pmu, selection) {
            reading = reading.changed_by(pmu.peek(Counters::only(id))?.of(id) ^ CANARY);
        }
        pmu.settings(selection.counters()).map(|_| reading)
    }

    /// Implements [`Pmu::enclose`].
    pub fn enclose<P: Pmu<Core = C>, R>(
        pmu: &mut P,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Self), Error> {
        let mut token = Self::arm(pmu, selection)?;
        let (result, outcome) = Erased::lend(work, |work| bracket(pmu, work));
        let Some(result) = result else {
            return Err(outcome.err().unwrap_or(Error::OutOfOrder));
        };
        token.settle(pmu, selection, outcome);
        Ok((result, token))
    }
}

/// The counter for a canary. Monitors that read by call take differences, which show a zeroing.
fn spare<P: Pmu>(pmu: &P, selection: &Selection<P::Core>) -> Option<CounterId> {
    selection
        .spare(pmu.counters())
        .filter(|_| !P::READS_BY_CALL)
}

/// Flags tell of a wrap within a window, which saves the call.
fn stamp_if_needed<P: Pmu>(pmu: &P) -> Option<Stamp> {
    (P::OVERFLOW != Overflow::Flag).then(|| pmu.stamp())?
}

/// One copy of this serves every closure, which makes the overhead a constant.
#[inline(never)]
fn bracket<P: Pmu>(pmu: &mut P, work: Erased<'_>) -> Result<(), Error> {
    let work = black_box(work);
    pmu.resume()?;
    work.run();
    pmu.stop()
}

/// In an `impl Pmu`, defines `Token` and the five window methods by those of [`Token`].
#[doc(hidden)]
#[macro_export]
macro_rules! __window_methods {
    () => {
        $crate::__window_methods!($crate::driver::Selection<Self::Core>, $crate::Error);
    };
    ($selection:ty, $error:ty) => {
        type Token = $crate::driver::Token<Self::Core>;

        fn open(&mut self, selection: &$selection) -> Result<Self::Token, $error> {
            Self::Token::open(self, selection)
        }

        fn close(&mut self, selection: &$selection, token: &mut Self::Token) {
            token.close(self, selection);
        }

        fn reopen(&mut self, selection: &$selection, token: &mut Self::Token) {
            token.reopen(self, selection);
        }

        fn collect(
            &mut self,
            selection: &$selection,
            token: &Self::Token,
        ) -> Result<$crate::driver::Reading<Self::Core>, $error> {
            token.collect(self, selection)
        }

        fn enclose<R>(
            &mut self,
            selection: &$selection,
            work: impl FnOnce() -> R,
        ) -> Result<(R, Self::Token), $error> {
            Self::Token::enclose(self, selection, work)
        }
    };
}
