//! Counts as a table.

use core::fmt;

use super::figure::{pad, width_of, with_figure};
use super::{Elapsed, Notes};
use crate::{Core, Count, Counts, Event, Preset, Tally};

const FIGURE_WIDTH: usize = 14;
const NAME_WIDTH: usize = 23;

/// A table of counts, with a line for each event: its count, its name, its metric, and their marks.
///
/// The last line has no newline. Counts and tallies print as one; ask for it only to add a clock.
///
/// ```
/// use tickmark::{Count, Event, Tally, armv6::Arm1176};
///
/// let tally = Tally::<Arm1176, 1>::new([(Event::CYCLES, Count::new(1_400_000))]);
/// assert_eq!(
///     tally.table().with_clock(700_000_000).to_string(),
///     "     1,400,000  cycles                   #  2.000 ms"
/// );
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Table<'t, C: Core, const N: usize> {
    tally: &'t Tally<C, N>,
    clock_hz: Option<u64>,
}

impl<C: Core, const N: usize> Tally<C, N> {
    /// The tally as a table, to which a [clock rate](Table::with_clock) can be added.
    pub const fn table(&self) -> Table<'_, C, N> {
        Table {
            tally: self,
            clock_hz: None,
        }
    }

    #[inline(always)]
    pub(super) fn widest_figure(&self) -> usize {
        let width = |(event, count): (Event<C>, _)| with_figure!(figure for event => width_of(figure(count)));
        self.iter().map(width).fold(0, usize::max)
    }
}

impl<C: Core, const N: usize> Table<'_, C, N> {
    /// Shows beside the cycles how long they took at this clock rate.
    #[must_use]
    pub const fn with_clock(mut self, clock_hz: u64) -> Self {
        self.clock_hz = Some(clock_hz);
        self
    }

    fn write_row(&self, f: &mut fmt::Formatter<'_>, event: Event<C>, count: Count) -> fmt::Result {
        let figure_width = self.tally.widest_figure().max(FIGURE_WIDTH);
        with_figure!(figure for event => {
            pad(f, figure_width.saturating_sub(width_of(figure(count))))?;
            write!(f, "{}  {event}", figure(count))?;
        });

        let metric = self.tally.metric(event);
        let time = self
            .clock_hz
            .filter(|_| event.is(Preset::Cycles))
            .and_then(|clock_hz| Elapsed::new(count, clock_hz));
        let notes = Notes(count);
        if metric.is_none() && time.is_none() && notes.is_empty() {
            return Ok(());
        }
        let name_width = self
            .tally
            .events()
            .iter()
            .map(width_of)
            .fold(NAME_WIDTH, usize::max);
        pad(f, name_width.saturating_sub(width_of(event)) + 2)?;
        let mut gap = "   ";
        match (metric, time) {
            (Some(metric), _) => write!(f, "# {metric:#5}")?,
            (_, Some(time)) => write!(f, "#  {time:#}")?,
            _ => gap = "",
        }
        if !notes.is_empty() {
            write!(f, "{gap}{notes}")?;
        }
        // The denominator may have faults that this count has not.
        match metric {
            Some(metric) if metric.marks() != count.marks() => {
                write!(f, "   ratio {}", metric.notes())
            }
            _ => Ok(()),
        }
    }
}

impl<C: Core, const N: usize> fmt::Display for Table<'_, C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (row, (event, count)) in self.tally.iter().enumerate() {
            f.write_str(if row == 0 { "" } else { "\n" })?;
            self.write_row(f, event, count)?;
        }
        Ok(())
    }
}

impl<C: Core, const N: usize> fmt::Display for Tally<C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.table().fmt(f)
    }
}

impl<C: Core, const N: usize> fmt::Display for Counts<'_, C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.tally().fmt(f)
    }
}
