//! The monitor and its totals, for each task of an RTOS.

use super::Totals;
use crate::{Core, Error, Pmu};

/// One task's saved monitor state `S` and totals, as a plain `Copy + Send` value.
///
/// A scheduler saves the outgoing task's and restores the incoming task's, with interrupts masked.
/// Without totals, [`Pmu::save`] and [`Pmu::restore`] are enough.
///
/// ```
/// use tickmark::armv6::{self, Arm1176, arm1176::*};
/// use tickmark::measure::{Context, Totals};
/// use tickmark::{Pmu, mock, plan};
///
/// let cpu = mock::Cpu::<Arm1176>::new();
/// let mut pmu = armv6::Monitor::new(&cpu)?;
/// let mut totals = Totals::new(&plan![DCACHE_MISS]);
/// totals.start(&mut pmu)?;
/// cpu.emit(DCACHE_MISS, 3);
///
/// let task = Context::save(&mut pmu, &totals)?;
/// pmu.measure(&plan![DCACHE_MISS], || cpu.emit(DCACHE_MISS, 1000))?;
/// totals = task.restore(&mut pmu)?;
///
/// cpu.emit(DCACHE_MISS, 4);
/// assert_eq!(totals.read(&mut pmu)?.get(DCACHE_MISS).exact(), Some(7));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Context<S, C: Core, const N: usize> {
    state: S,
    totals: Totals<C, N>,
}

impl<S, C: Core, const N: usize> Context<S, C, N> {
    /// Stops the monitor and saves it with `totals`, which are out of date until restored.
    ///
    /// # Errors
    /// As for [`Totals::stop`].
    pub fn save<P>(pmu: &mut P, totals: &Totals<C, N>) -> Result<Self, Error>
    where
        P: Pmu<Core = C, State = S>,
    {
        let mut totals = *totals;
        if totals.is_running() {
            totals.spans.suspend(pmu)?;
        }
        Ok(Self {
            state: pmu.save()?,
            totals,
        })
    }

    /// Puts the monitor back, running if it ran, and returns the totals to go on with.
    ///
    /// # Errors
    /// As for [`Pmu::restore`].
    pub fn restore<P>(&self, pmu: &mut P) -> Result<Totals<C, N>, Error>
    where
        P: Pmu<Core = C, State = S>,
    {
        let mut totals = self.totals;
        pmu.restore(&self.state)?;
        if totals.is_running() {
            totals.spans.proceed(pmu)?;
        }
        Ok(totals)
    }

    /// The totals at the time of the save.
    pub const fn totals(&self) -> &Totals<C, N> {
        &self.totals
    }
}
