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
        for _ in 0..EMPTY_WINDOWS {
            let ((), counts) = pmu.measure(plan, || ())?;
            for (least, (_, count)) in overhead.iter_mut().zip(counts.iter()) {
                if !count.marks().contains(Marks::DISTURBED) {
                    *least = count.value().unwrap_or(0).min(*least);
                }
            }
        }
        if overhead
            .iter()
            .take(plan.events().len())
            .any(|least| *least == u64::MAX)
        {
            return Err(Error::Disturbed);
        }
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
        let (result, counts) = self.measure_each(pmu, work)?;
        Ok((
            result,
            Tally::collect(self.plan.events().iter().copied().zip(counts)),
        ))
    }

    /// [`measure`](Self::measure), with the counts in the plan's order and no tally on the stack.
    ///
    /// # Errors
    /// As for `Pmu::measure`.
    #[inline]
    pub fn measure_each<'c, P: Pmu<Core = C>, R, F: FnOnce() -> R>(
        &'c self,
        pmu: &mut P,
        work: F,
    ) -> Result<(R, impl Iterator<Item = Count> + use<'c, C, N, P, R, F>), Error> {
        let (result, counts) = pmu.measure(&self.plan, work)?;
        let rows = self.plan.events().iter().zip(&self.overhead);
        Ok((
            result,
            rows.map(move |(event, overhead)| counts.get(*event).less(*overhead)),
        ))
    }

    /// What is subtracted from each event.
    pub fn overhead(&self) -> impl Iterator<Item = (Event<C>, u64)> {
        self.plan.events().iter().copied().zip(self.overhead)
    }
}
