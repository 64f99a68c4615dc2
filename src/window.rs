//! A window between [`Pmu::start`] and `stop`, as one type while it runs and one once stopped.

use core::ops::Deref;

use crate::pmu::Look;
use crate::{Counters, Counts, Error, Plan, Pmu};

#[derive(Debug)]
struct Window<'m, 'p, P: Pmu, const N: usize> {
    pmu: &'m mut P,
    plan: &'p Plan<P::Core, N>,
    token: P::Token,
}

impl<'p, P: Pmu, const N: usize> Window<'_, 'p, P, N> {
    #[inline(always)]
    fn counts(&mut self, is_open: bool) -> Result<Counts<'p, P::Core, N>, Error> {
        let reading = self.pmu.collect(self.plan.selection(), &self.token)?;
        let is_not_ours = is_open && !self.is_still_ours()?;
        let reading = reading.changed_by(is_not_ours.into());
        Ok(Counts::new(self.pmu, self.plan, reading))
    }

    fn is_still_ours(&mut self) -> Result<bool, Error> {
        let (pmu, selection) = (&mut *self.pmu, self.plan.selection());
        let (alive, words) = (
            selection.running() - pmu.caveats().dead(),
            pmu.prepare(selection)?,
        );
        match pmu.read_own(alive, &words, Counters::empty(), Look::Check, |_, _| ()) {
            Err(Error::Disturbed) => Ok(false),
            outcome => outcome,
        }
    }
}

/// The running counters, from [`Pmu::start`]. It dereferences to the driver, for its cheap reads.
///
/// Dropping it leaves the counters running, which is how to have them run free.
#[derive(Debug)]
#[must_use = "the counters run until `stop` is called"]
pub struct Running<'m, 'p, P: Pmu, const N: usize>(Window<'m, 'p, P, N>);

impl<'m, 'p, P: Pmu, const N: usize> Running<'m, 'p, P, N> {
    #[inline(always)]
    pub(crate) fn new(pmu: &'m mut P, plan: &'p Plan<P::Core, N>, token: P::Token) -> Self {
        Self(Window { pmu, plan, token })
    }

    /// The counts so far. The counters run on, and count this call too.
    ///
    /// # Errors
    /// Only if a console's system call fails.
    #[inline(always)]
    pub fn counts(&mut self) -> Result<Counts<'p, P::Core, N>, Error> {
        self.0.counts(true)
    }

    /// Stops the counters.
    #[inline(always)]
    pub fn stop(self) -> Stopped<'m, 'p, P, N> {
        let mut window = self.0;
        window.pmu.close(window.plan.selection(), &mut window.token);
        Stopped(window)
    }
}

impl<P: Pmu, const N: usize> Deref for Running<'_, '_, P, N> {
    type Target = P;

    #[inline(always)]
    fn deref(&self) -> &P {
        self.0.pmu
    }
}

/// The stopped counters, from [`Running::stop`].
#[derive(Debug)]
pub struct Stopped<'m, 'p, P: Pmu, const N: usize>(Window<'m, 'p, P, N>);

impl<'m, 'p, P: Pmu, const N: usize> Stopped<'m, 'p, P, N> {
    /// What was counted since the start, without the time for which it was stopped.
    ///
    /// # Errors
    /// Only if a console's system call failed, here or in `stop` or `resume`.
    #[inline(always)]
    pub fn counts(&mut self) -> Result<Counts<'p, P::Core, N>, Error> {
        self.0.counts(false)
    }

    /// Counts on from the values at the stop.
    #[inline(always)]
    pub fn resume(self) -> Running<'m, 'p, P, N> {
        let mut window = self.0;
        window
            .pmu
            .reopen(window.plan.selection(), &mut window.token);
        Running(window)
    }
}
