//! How a self-test and a benchmark print.

use core::fmt;

use super::figure::{pad, width_of, with_figure};
use super::{Grouped, Notes};
use crate::measure::{Benchmark, Finding, SelfTest, Trial, Verdict};
use crate::{Core, Preset};

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Working => "working",
            Self::Dead => "dead",
            Self::Constant => "constant",
            Self::Junk => "junk",
            Self::BadWrap => "does not wrap at 2^32",
        })
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Working => "working",
            Self::PartlyWorking => "partly working",
            Self::NotCounting => "not counting",
            Self::Faulty => "faulty",
            Self::Absent => "absent",
        })
    }
}

fn write_trial(
    f: &mut fmt::Formatter<'_>,
    subject: impl fmt::Display,
    trial: &Trial,
) -> fmt::Result {
    let [short, long] = trial.counts.map(Grouped);
    write!(
        f,
        "{subject}: {} ({short} and {long} {}",
        trial.finding,
        trial.event.map_or("ns", Preset::name)
    )?;
    f.write_str(match trial.flagged {
        Some(true) => "; wrap flagged)\n",
        Some(false) => "; wrap not flagged)\n",
        None => ")\n",
    })
}

impl fmt::Display for SelfTest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "tickmark {} self-test, core {}",
            env!("CARGO_PKG_VERSION"),
            self.core
        )?;
        let [short, long] = self.turns.map(|turns| Grouped(turns.into()));
        match self.refusal {
            Some(refusal) => writeln!(f, "{refusal}")?,
            None => writeln!(
                f,
                "loop: {short} and {long} turns of a load, a subtraction and a branch"
            )?,
        }
        for trial in self.counters.iter().flatten() {
            if trial.counter.is_cycles() {
                write_trial(f, "cycle counter", trial)?;
            } else {
                write_trial(f, trial.counter, trial)?;
            }
        }
        for trial in self.events.iter().flatten() {
            let name = trial.event.map_or("time", Preset::name);
            write_trial(f, format_args!("event {name}"), trial)?;
        }
        write!(f, "counters: {}", self.verdict())
    }
}

impl<C: Core, const N: usize> fmt::Display for Benchmark<C, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.max.widest_figure().max(14);
        let cell = |f: &mut fmt::Formatter<'_>, item: &dyn fmt::Display| -> fmt::Result {
            pad(f, width.saturating_sub(width_of(item)))?;
            write!(f, "{item}  ")
        };
        ["min", "median", "max"]
            .iter()
            .try_for_each(|title| cell(f, title))?;
        write!(f, "of {} repeats", self.repeats)?;
        for (((event, min), (_, median)), (_, max)) in
            self.min.iter().zip(self.median.iter()).zip(self.max.iter())
        {
            writeln!(f)?;
            [min, median, max]
                .iter()
                .try_for_each(|count| with_figure!(figure for event => cell(f, &figure(*count))))?;
            write!(f, "{event}")?;
            if !Notes(max).is_empty() {
                write!(f, "   {}", Notes(max))?;
            }
        }
        Ok(())
    }
}
