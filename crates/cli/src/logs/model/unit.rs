//! What an event's counts are in.

use tickmark::Count;
use tickmark::report::{Figure, TimeFigure};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unit {
    #[default]
    Events,
    Nanoseconds,
}

impl Unit {
    /// From the `unit` field of an event's record.
    pub fn named(name: Option<&str>) -> Self {
        match name == Self::Nanoseconds.name() {
            true => Self::Nanoseconds,
            false => Self::Events,
        }
    }

    /// Its name in logs, JSON and CSV, where plain counts have none.
    pub fn name(self) -> Option<&'static str> {
        self.is_time().then_some("ns")
    }

    pub fn is_time(self) -> bool {
        self == Self::Nanoseconds
    }

    /// A count for people, or why it has no value.
    pub fn figure(self, count: Count) -> String {
        match self {
            Self::Events => Figure(count).to_string(),
            Self::Nanoseconds => TimeFigure(count).to_string(),
        }
    }

    /// A number for people, such as `1,720,444` or `1.720 ms`.
    pub fn show(self, value: u64) -> String {
        self.figure(Count::new(value))
    }
}
