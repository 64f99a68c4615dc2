//! Ratios and times, in integers that cannot overflow.

use core::fmt;
use core::time::Duration;

use super::figure::{Grouped, Notes, pad, width_of};
use crate::event::mul_div;
use crate::{Core, Count, Event, Marks, Preset, Tally};

/// What a count is divided by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MetricKind {
    /// Instructions per cycle.
    PerCycle,
    /// Misses, or other events, per thousand instructions.
    PerThousandInstructions,
    /// Mispredicts, as a percentage of the branches that the core predicts.
    OfBranches,
    /// Stalls, as a percentage of cycles.
    OfCycles,
}

impl MetricKind {
    /// Every kind of metric.
    pub const ALL: &'static [Self] = &[
        Self::PerCycle,
        Self::PerThousandInstructions,
        Self::OfBranches,
        Self::OfCycles,
    ];

    /// The metric that suits `event` on its core, and its denominator in the same modes.
    pub fn of<C: Core>(event: Event<C>) -> Option<(Self, Event<C>)> {
        let predictions = event.predictions();
        let is_basis = event.is(Preset::Cycles) || event.is_time();
        let (kind, denominator) = if !event.is_supported() || is_basis {
            return None;
        } else if event.is(Preset::Instructions) {
            (Self::PerCycle, Event::CYCLES)
        } else if event.is(Preset::BranchMisses) && predictions.is_supported() {
            (Self::OfBranches, predictions)
        } else if event.most_per_cycle() == 1 {
            (Self::OfCycles, Event::CYCLES)
        } else {
            (
                Self::PerThousandInstructions,
                event.beside(Preset::Instructions),
            )
        };
        Some((kind, denominator.in_modes(event.modes())))
    }

    /// The kind's name in logs.
    pub const fn name(self) -> &'static str {
        match self {
            Self::PerCycle => "per-cycle",
            Self::PerThousandInstructions => "per-1000-instructions",
            Self::OfBranches => "of-branches",
            Self::OfCycles => "of-cycles",
        }
    }

    /// What the ratio is multiplied by, and the words after the number.
    pub(super) const fn unit(self) -> (u64, &'static str) {
        match self {
            Self::PerCycle => (1, " per cycle"),
            Self::PerThousandInstructions => (1000, " per 1000 instructions"),
            Self::OfBranches => (100, "% of branches"),
            Self::OfCycles => (100, "% of cycles"),
        }
    }
}

/// The ratio of two counts, with the marks of both.
///
/// It prints as `0.31 per cycle`, with its notes. A width applies to the number; `{:#}` leaves the
/// notes out.
///
/// ```
/// use tickmark::Count;
/// use tickmark::report::{Metric, MetricKind};
///
/// let rate = Metric::new(MetricKind::OfBranches, Count::new(1), Count::new(8)).unwrap();
/// assert_eq!(rate.hundredths(), 1250);
/// assert_eq!(rate.to_string(), "12.50% of branches");
/// assert_eq!(Metric::new(MetricKind::PerCycle, Count::new(1), Count::new(0)), None);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Metric {
    kind: MetricKind,
    hundredths: Count,
}

impl Metric {
    /// Divides one count by another: `None` if either has no value, or the denominator is zero.
    pub fn new(kind: MetricKind, numerator: Count, denominator: Count) -> Option<Self> {
        let value = mul_div(
            numerator.value()?,
            100 * kind.unit().0,
            denominator.value()?,
        )?;
        let marks = numerator.marks() | denominator.marks();
        let coverage = numerator.coverage().min(denominator.coverage());
        Some(Self {
            kind,
            hundredths: Count::from_parts(value, value, marks, coverage),
        })
    }

    /// The kind of ratio, which says what the denominator is.
    pub const fn kind(&self) -> MetricKind {
        self.kind
    }

    /// The number as it prints, times 100: rounded to the nearest, and saturating.
    pub const fn hundredths(&self) -> u64 {
        self.hundredths.raw()
    }

    /// The marks of both counts.
    pub const fn marks(&self) -> Marks {
        self.hundredths.marks()
    }

    /// The marks of both counts, in words.
    pub(super) const fn notes(&self) -> Notes {
        Notes(self.hundredths)
    }
}

impl fmt::Display for Metric {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = Grouped(self.hundredths() / 100);
        pad(
            f,
            f.width().unwrap_or(0).saturating_sub(width_of(&whole) + 3),
        )?;
        write!(
            f,
            "{whole}.{:02}{}",
            self.hundredths() % 100,
            self.kind.unit().1
        )?;
        write_notes(f, self.notes())
    }
}

fn write_notes(f: &mut fmt::Formatter<'_>, notes: Notes) -> fmt::Result {
    if f.alternate() || notes.is_empty() {
        return Ok(());
    }
    write!(f, " {notes}")
}

/// The time that some cycles took, with their marks. It prints as `1.720 ms`, with its notes;
/// `{:#}` leaves them out.
///
/// ```
/// use tickmark::{Count, report::Elapsed};
///
/// let time = Elapsed::new(Count::new(1_204_311), 700_000_000).unwrap();
/// assert_eq!(time.duration().as_nanos(), 1_720_444);
/// assert_eq!(time.to_string(), "1.720 ms");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elapsed {
    nanoseconds: Count,
}

impl Elapsed {
    /// The time that these cycles take at this rate: `None` if the count has no value, or the rate
    /// is zero. It saturates at 584 years.
    pub fn new(cycles: Count, clock_hz: u64) -> Option<Self> {
        let value = mul_div(cycles.value()?, 1_000_000_000, clock_hz)?;
        let nanoseconds = Count::from_parts(value, value, cycles.marks(), cycles.coverage());
        Some(Self { nanoseconds })
    }

    /// The time in a count of nanoseconds, which must have a value.
    pub(super) fn of_nanoseconds(count: Count) -> Self {
        let value = count.value().unwrap_or(0);
        let nanoseconds = Count::from_parts(value, value, count.marks(), count.coverage());
        Self { nanoseconds }
    }

    /// The time, as a [`Duration`].
    pub const fn duration(&self) -> Duration {
        Duration::from_nanos(self.nanoseconds.raw())
    }

    /// The marks of the cycle count.
    pub const fn marks(&self) -> Marks {
        self.nanoseconds.marks()
    }

    pub(super) const fn notes(&self) -> Notes {
        Notes(self.nanoseconds)
    }

    /// The time in thousandths of the unit that suits it, and that unit.
    pub(super) const fn in_unit(&self) -> (u64, &'static str) {
        match self.nanoseconds.raw() {
            time @ ..1_000_000 => (time, "us"),
            time @ ..1_000_000_000 => (time / 1000, "ms"),
            time => (time / 1_000_000, "s"),
        }
    }
}

impl fmt::Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (thousandths, unit) = self.in_unit();
        write!(
            f,
            "{}.{:03} {unit}",
            Grouped(thousandths / 1000),
            thousandths % 1000
        )?;
        write_notes(f, self.notes())
    }
}

impl<C: Core, const N: usize> Tally<C, N> {
    /// The metric that suits `event`, if its denominator was counted too.
    ///
    /// ```
    /// use tickmark::{Count, Event, Tally, armv6::Arm1176};
    ///
    /// let tally = Tally::<Arm1176, 2>::new([
    ///     (Event::CYCLES, Count::new(3000)),
    ///     (Event::INSTRUCTIONS, Count::new(2000)),
    /// ]);
    /// assert_eq!(tally.metric(Event::INSTRUCTIONS).unwrap().to_string(), "0.67 per cycle");
    /// ```
    pub fn metric(&self, event: Event<C>) -> Option<Metric> {
        let (kind, denominator) = MetricKind::of(event)?;
        Metric::new(kind, self.get(event), self.get(denominator))
    }
}
