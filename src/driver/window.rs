//! Windows that are built from a monitor's `launch`, `resume` and `read_own`.

use core::hint::black_box;

use super::trampoline::Erased;
use super::{CANARY, Look, Overflow, Reading, Selection, Stamp, Words};
use crate::{Core, Counter, CounterId, Counters, Error, Pmu};

/// A window of a monitor that uses [`window_methods!`](super::window_methods), as the consoles' do.
#[derive(Clone, Copy, Debug)]
pub struct Token<C: Core> {
    prepared: C::Words,
    /// The most cycles that the window can have lasted until its last close.
    cycles: u64,
    opened: Option<Stamp>,
    /// Taken at the close, so that a thread which moves afterwards still has its counts.
    closed: Option<Reading<C>>,
    failure: Option<Error>,
}

/// The counters' values, and whether they were still ours.
type Seen<C> = Result<(<C as Core>::Words, bool), Error>;

impl<C: Core> Token<C> {
    /// Selects, and leaves the start to the caller.
    fn arm<P: Pmu<Core = C>>(pmu: &mut P, selection: &Selection<C>) -> Result<Self, Error> {
        let mut prepared = pmu.prepare(selection)?;
        pmu.launch(selection, &mut prepared, None)?;
        if let Some(id) = spare(pmu, selection) {
            pmu.counter(id)?.write(CANARY.into())?;
        }
        Ok(Self {
            prepared,
            cycles: 0,
            opened: stamp_if_needed(pmu),
            closed: None,
            failure: None,
        })
    }

    /// Implements [`Driver::open`](super::Driver::open).
    pub fn open(pmu: &mut impl Pmu<Core = C>, selection: &Selection<C>) -> Result<Self, Error> {
        let token = Self::arm(pmu, selection)?;
        pmu.resume()?;
        Ok(token)
    }

    /// Implements [`Driver::close`](super::Driver::close).
    pub fn close<P: Pmu<Core = C>>(&mut self, pmu: &mut P, selection: &Selection<C>) {
        let seen = self.look(pmu, selection, Look::Stop);
        self.settle(pmu, selection, seen);
    }

    fn look<P>(&self, pmu: &mut P, selection: &Selection<C>, look: Look) -> Seen<C>
    where
        P: Pmu<Core = C>,
    {
        let (counters, mut values) = (selection.running(), C::Words::ZERO);
        let take = |id, value| values.set_wide(id, value);
        let is_ours = pmu.read_own(counters, &self.prepared, Counters::empty(), look, take)?;
        Ok((values, is_ours))
    }

    fn settle<P: Pmu<Core = C>>(&mut self, pmu: &mut P, selection: &Selection<C>, seen: Seen<C>) {
        let seen = match seen {
            Ok((_, true)) => seen,
            // A failure to stop says more than that the counters were not ours.
            Err(Error::Disturbed) => pmu.stop().and(seen),
            _ => {
                pmu.stop().ok();
                seen
            }
        };
        self.cycles = self.cycles_until_now(pmu);
        self.opened = None;
        match self.reading(pmu, selection, seen) {
            Ok(reading) => self.closed = Some(reading),
            Err(error) => self.failure = self.failure.or(Some(error)),
        }
    }

    /// Implements [`Driver::reopen`](super::Driver::reopen).
    pub fn reopen<P: Pmu<Core = C>>(&mut self, pmu: &mut P, selection: &Selection<C>) {
        let outcome = self.check_undisturbed(pmu, selection).and_then(|()| {
            self.opened = stamp_if_needed(pmu);
            self.closed = None;
            pmu.resume()
        });
        self.failure = self.failure.or(outcome.err());
    }

    /// Counting on from other values than those at the close would give someone else's counts.
    fn check_undisturbed<P>(&self, pmu: &mut P, selection: &Selection<C>) -> Result<(), Error>
    where
        P: Pmu<Core = C>,
    {
        let then = self.collect(pmu, selection)?.words;
        let now = pmu.peek(selection.counters())?;
        let changed =
            |id: CounterId| now.wide_of(id) != then.wide_of(id) && !pmu.caveats().is_dead(id);
        Error::Disturbed.unless(!selection.counters().ids().any(changed))
    }

    fn cycles_until_now<P: Pmu>(&self, pmu: &P) -> u64 {
        let latest = self
            .opened
            .and_then(|then| Some(stamp_if_needed(pmu)?.cycles_since(then)));
        self.cycles.saturating_add(latest.unwrap_or(0))
    }

    /// Implements [`Driver::collect`](super::Driver::collect).
    pub fn collect<P: Pmu<Core = C>>(
        &self,
        pmu: &mut P,
        selection: &Selection<C>,
    ) -> Result<Reading<C>, Error> {
        if let Some(outcome) = self.failure.map(Err).or(self.closed.map(Ok)) {
            return outcome;
        }
        let seen = self.look(pmu, selection, Look::Poll);
        self.reading(pmu, selection, seen)
    }

    fn reading<P: Pmu<Core = C>>(
        &self,
        pmu: &P,
        selection: &Selection<C>,
        seen: Seen<C>,
    ) -> Result<Reading<C>, Error> {
        let (words, is_ours) = seen?;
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
        Ok(reading.changed_by(u32::from(!is_ours)))
    }

    /// Implements [`Driver::enclose`](super::Driver::enclose).
    pub fn enclose<P: Pmu<Core = C>, R>(
        pmu: &mut P,
        selection: &Selection<C>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Self), Error> {
        let mut token = Self::arm(pmu, selection)?;
        let (result, seen) = Erased::lend(work, |work| token.bracket(pmu, selection, work));
        let Some(result) = result else {
            return Err(seen.err().unwrap_or(Error::OutOfOrder));
        };
        token.settle(pmu, selection, seen);
        Ok((result, token))
    }

    /// One copy of this serves every closure, which makes the overhead a constant.
    #[inline(never)]
    fn bracket<P>(&self, pmu: &mut P, selection: &Selection<C>, work: Erased<'_>) -> Seen<C>
    where
        P: Pmu<Core = C>,
    {
        let work = black_box(work);
        pmu.resume()?;
        work.run();
        self.look(pmu, selection, Look::Stop)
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
    (P::OVERFLOW != Overflow::Flag).then(|| pmu.stamp().ok()?)?
}

/// In an `impl Driver`, defines `Token` and the five window methods by those of [`Token`].
#[doc(hidden)]
#[macro_export]
macro_rules! __window_methods {
    () => {
        $crate::__window_methods!(<Self as $crate::Pmu>::Core, $crate::Error);
    };
    ($core:ty, $error:ty) => {
        type Token = $crate::driver::Token<$core>;

        fn open(
            &mut self,
            selection: &$crate::driver::Selection<$core>,
        ) -> Result<Self::Token, $error> {
            Self::Token::open(self, selection)
        }

        fn close(&mut self, selection: &$crate::driver::Selection<$core>, token: &mut Self::Token) {
            token.close(self, selection);
        }

        fn reopen(
            &mut self,
            selection: &$crate::driver::Selection<$core>,
            token: &mut Self::Token,
        ) {
            token.reopen(self, selection);
        }

        fn collect(
            &mut self,
            selection: &$crate::driver::Selection<$core>,
            token: &Self::Token,
        ) -> Result<$crate::driver::Reading<$core>, $error> {
            token.collect(self, selection)
        }

        fn enclose<R>(
            &mut self,
            selection: &$crate::driver::Selection<$core>,
            work: impl FnOnce() -> R,
        ) -> Result<(R, Self::Token), $error> {
            Self::Token::enclose(self, selection, work)
        }
    };
}
