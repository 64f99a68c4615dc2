//! Repeats a measurement, and keeps its least, middle and greatest counts.

use super::{Calibration, Passes};
use crate::{Core, Count, Error, Marks, Pmu, Tally};

/// The least, median and greatest [calibrated](Calibration) count of each event over some repeats.
///
/// It prints as a table.
///
/// ```
/// use tickmark::armv6::{self, Arm1176, arm1176::*};
/// use tickmark::measure::{Benchmark, Passes};
///
/// let cpu = tickmark::mock::Cpu::<Arm1176>::new();
/// let mut pmu = armv6::Monitor::new(&cpu)?;
///
/// let passes = Passes::new(&[CPU_CYCLES, DCACHE_MISS])?;
/// let mut misses = [900, 30, 10, 20].into_iter();
/// let mut samples = [[0; 2]; 3];
/// let result = Benchmark::run(&mut pmu, &passes, 1, &mut samples, || {
///     cpu.emit(DCACHE_MISS, misses.next().unwrap());
/// })?;
/// assert_eq!(result.median.get(DCACHE_MISS).exact(), Some(20));
/// assert_eq!(result.max.get(DCACHE_MISS).exact(), Some(30));
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Benchmark<C: Core, const N: usize> {
    /// How many times each event was counted.
    pub repeats: usize,
    /// Each event's least count.
    pub min: Tally<C, N>,
    /// Each event's median: the lower one, of an even number of repeats.
    pub median: Tally<C, N>,
    /// Each event's greatest count.
    pub max: Tally<C, N>,
}

/// The marks of all the repeats of one event.
#[derive(Clone, Copy)]
struct Column {
    marks: Marks,
    overhead: u64,
}

impl<C: Core, const N: usize> Benchmark<C, N> {
    /// For each pass, runs `work` `warm_up` times uncounted, then once for each row of `samples`,
    /// where the raw counts are left in the list's order.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] without a row, and as for [`Passes::run`].
    pub fn run<P: Pmu<Core = C>>(
        pmu: &mut P,
        passes: &Passes<C, N>,
        warm_up: usize,
        samples: &mut [[u64; N]],
        mut work: impl FnMut(),
    ) -> Result<Self, Error> {
        let Some(last) = samples.len().checked_sub(1) else {
            return Err(Error::StorageTooSmall(1));
        };
        let mut columns = [Column {
            marks: Marks::NOT_COUNTING,
            overhead: 0,
        }; N];
        for (pass, plan) in passes.iter().enumerate() {
            let calibration = Calibration::new(pmu, &plan)?;
            // The warm-up goes through the same call, so that it warms that too.
            for run in 0..warm_up.saturating_add(samples.len()) {
                let ((), tally) = calibration.measure(pmu, &mut work)?;
                let Some(row) = run
                    .checked_sub(warm_up)
                    .and_then(|repeat| samples.get_mut(repeat))
                else {
                    continue;
                };
                let counted = tally.iter().zip(calibration.overhead());
                for ((position, ..), ((_, count), (_, overhead))) in
                    passes.members(pass).zip(counted)
                {
                    if let Some((sample, column)) =
                        row.get_mut(position).zip(columns.get_mut(position))
                    {
                        *sample = count.raw();
                        column.overhead = overhead;
                        column.marks = column.marks.merged(count.marks());
                    }
                }
            }
        }
        let at_rank = |rank: usize| -> Tally<C, N> {
            passes.tally(|position| {
                let column = columns.get(position)?;
                let raw = ranked(samples.iter().filter_map(|row| row.get(position)), rank);
                let mut marks = column.marks;
                // A disturbed repeat may stand at any rank.
                if marks.contains(Marks::DISTURBED) {
                    marks |= Marks::NOT_COUNTING;
                }
                Some(Count::new(raw).marked(marks).less(column.overhead))
            })
        };
        Ok(Self {
            repeats: samples.len(),
            min: at_rank(0),
            median: at_rank(last / 2),
            max: at_rank(last),
        })
    }
}

/// The value that would stand at `rank` if sorted. It is found bit by bit, which leaves the samples
/// in order and links no sort, whose code can panic.
fn ranked<'v>(values: impl Iterator<Item = &'v u64> + Clone, rank: usize) -> u64 {
    (0..u64::BITS).rev().fold(0, |found: u64, bit: u32| {
        let candidate = found | 1 << bit;
        let below = values.clone().filter(|value| **value < candidate).count();
        if below <= rank { candidate } else { found }
    })
}
