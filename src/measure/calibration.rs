//! Takes the window's own cost out of a count.

use crate::{Core, Count, Error, Event, Marks, Plan, Pmu, Tally};

/// Enough for the caches to be warm in one, and for one to be free of interrupts.
const EMPTY_WINDOWS: usize = 8;

/// What an empty [`Pmu::measure`] counts under one plan, to be subtracted from real counts.
///
/// In an optimised build the result is exact for instructions, loads and branches. For cycles and
/// misses it takes out the least that was seen. Each count keeps its [raw](crate::Count::raw)
/// value.
///
/// ```
/// use tickmark::armv7::{self, CortexA7, cortex_a7::INST_RETIRED};
/// use tickmark::{measure::Calibration, mock, plan};
///
/// let cpu = mock::Cpu::<CortexA7>::new();
/// cpu.set_access_cost(3, 1);
/// let mut pmu = armv7::Monitor::new(&cpu)?;
///
/// let calibration = Calibration::new(&mut pmu, &plan![INST_RETIRED])?;
/// let ((), tally) = calibration.measure(&mut pmu, || cpu.emit(INST_RETIRED, 1000))?;
/// assert_eq!(tally.get(INST_RETIRED).exact(), Some(1000));
/// assert!(tally.get(INST_RETIRED).raw() > 1000);
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Calibration<C: Core, const N: usize> {
    plan: Plan<C, N>,
    overhead: [u64; N],
}

impl<C: Core, const N: usize> Calibration<C, N> {
    /// Measures the empty window.
    ///
    /// # Errors
    /// As for [`Pmu::measure`], and [`Error::Disturbed`] if other code disturbed every try.
    pub fn new<P: Pmu<Core = C>>(pmu: &mut P, plan: &Plan<C, N>) -> Result<Self, Error> {
        let mut overhead = [u64::MAX; N];
        find_least(pmu, plan, &mut overhead)?;
        Ok(Self {
            plan: *plan,
            overhead,
        })
    }

    /// [`Pmu::measure`] with this plan, less the overhead.
    ///
    /// # Errors
    /// As for `Pmu::measure`.
    #[inline]
    pub fn measure<P: Pmu<Core = C>, R>(
        &self,
        pmu: &mut P,
        work: impl FnOnce() -> R,
    ) -> Result<(R, Tally<C, N>), Error> {
        let (result, counts) = pmu.measure(&self.plan, work)?;
        let rows = counts.iter().zip(&self.overhead);
        Ok((
            result,
            Tally::collect(rows.map(|((event, count), overhead)| (event, count.less(*overhead)))),
        ))
    }

    /// [`new`](Self::new) and [`measure`](Self::measure) in one, for a small stack: `take` is given
    /// each count in turn.
    ///
    /// # Errors
    /// As for those two.
    pub fn measure_once<P: Pmu<Core = C>>(
        pmu: &mut P,
        plan: &Plan<C, N>,
        work: impl FnOnce(),
        mut take: impl FnMut(Count),
    ) -> Result<(), Error> {
        let mut overhead = [u64::MAX; N];
        find_least(pmu, plan, &mut overhead)?;
        measure_each(pmu, plan, work, &mut overhead, |count, overhead| {
            take(count.less(*overhead))
        })
    }

    /// What is subtracted from each event.
    pub fn overhead(&self) -> impl Iterator<Item = (Event<C>, u64)> {
        self.plan.events().iter().copied().zip(self.overhead)
    }
}

/// Gives `take` each count of one window, with its overhead. It is out of line, so that the stack
/// holds one window's counts at a time.
#[inline(never)]
fn measure_each<P: Pmu, const N: usize>(
    pmu: &mut P,
    plan: &Plan<P::Core, N>,
    work: impl FnOnce(),
    overhead: &mut [u64; N],
    mut take: impl FnMut(Count, &mut u64),
) -> Result<(), Error> {
    let ((), counts) = pmu.measure(plan, work)?;
    for ((_, count), overhead) in counts.iter().zip(overhead) {
        take(count, overhead);
    }
    Ok(())
}

/// Lowers each of `overhead` to the least that its event reads in an empty window.
fn find_least<P: Pmu, const N: usize>(
    pmu: &mut P,
    plan: &Plan<P::Core, N>,
    overhead: &mut [u64; N],
) -> Result<(), Error> {
    for _ in 0..EMPTY_WINDOWS {
        measure_each(
            pmu,
            plan,
            || (),
            overhead,
            |count, least| {
                if !count.marks().contains(Marks::DISTURBED) {
                    *least = count.value().unwrap_or(0).min(*least);
                }
            },
        )?;
    }
    let mut listed = overhead.iter().take(plan.events().len());
    Error::Disturbed.unless(listed.all(|least| *least != u64::MAX))
}
