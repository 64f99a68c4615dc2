//! One frame of a table of frames, or a sum of several.

use serde::{Deserialize, Serialize};
use tickmark::{Count, Marks};

use super::cell::Cell;
use super::frame_range::FrameRange;
use super::unit::Unit;
use crate::text::rounded;

/// A count within a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Amount {
    pub value: Option<u64>,
    /// The bits of [`Marks`], and any of a later writer's.
    pub marks: u16,
}

impl Amount {
    pub fn cell(self) -> Cell {
        let known = Marks::from_bits_truncate(self.marks);
        let count = Count::new(self.value.unwrap_or(0)).marked(known);
        Cell {
            count: Some(count).filter(|count| count.value() == self.value),
            unknown_marks: Vec::from_iter((known.bits() != self.marks).then(|| "unknown".into())),
            own: None,
            worst: None,
            with_own_marks: None,
            unit: Unit::Events,
        }
    }

    /// Its marks in words, or why it has no value.
    pub fn notes(self) -> String {
        let cell = self.cell();
        match cell.value() {
            Some(_) => cell.notes(),
            None => cell.figure(),
        }
    }
}

/// Several frames that the device added up, since its link could not carry them all.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct SummedFrames {
    pub frames: u64,
    /// The number of the last. Some of those before it may be in other records.
    pub last: u64,
}

/// A whole frame, or the sum of several under the number of the first.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Frame {
    pub number: u64,
    pub several: Option<SummedFrames>,
    /// The clock as it began, and the ticks that it lasted.
    pub time: Option<(u64, u64)>,
    pub is_over_budget: bool,
    /// One for each event of the table. Those with a value are the frame's columns.
    pub totals: Vec<Amount>,
    /// Each column's total with the probes' cost.
    pub raw: Vec<u64>,
    /// The places in its table's regions of those that ran, and a self cost for each column of each.
    pub regions: Vec<usize>,
    pub own: Vec<Amount>,
    /// How many calls of each of those ended.
    pub region_calls: Vec<u64>,
    /// The region of each traced call, in the order that they ended. For each column of each, the
    /// events before its entry and those within it.
    pub calls: Vec<usize>,
    pub extents: Vec<(u64, u64)>,
    /// The calls that are missing from those.
    pub untraced: u64,
    /// What has been taken out of it for waits.
    #[serde(skip)]
    pub waited: Option<Waited>,
}

impl Frame {
    /// How many frames it stands for.
    pub fn count(&self) -> u64 {
        self.several.map_or(1, |several| several.frames)
    }

    pub fn range(&self) -> FrameRange {
        let last = self.several.map_or(self.number, |several| several.last);
        FrameRange::new(self.number, last)
    }

    /// One of its figures for each of its frames, to the nearest.
    pub fn mean(&self, figure: u64) -> u64 {
        rounded(figure, self.count())
    }

    pub fn ticks(&self) -> Option<u64> {
        self.time.map(|(_, ticks)| ticks)
    }

    pub fn total(&self, event: usize) -> Option<u64> {
        self.totals.get(event)?.value
    }

    /// The events that it has values of.
    pub fn events(&self) -> impl Iterator<Item = usize> {
        (0..self.totals.len()).filter(|event| self.total(*event).is_some())
    }

    pub fn column(&self, event: usize) -> Option<usize> {
        self.events().position(|other| other == event)
    }

    /// The self cost of the region at this position of [`regions`](Self::regions).
    pub fn own_at(&self, row: usize, column: usize) -> Option<Amount> {
        self.own.get(row * self.raw.len() + column).copied()
    }

    /// Each region that ran, with its self cost in a column.
    pub fn costs(&self, column: usize) -> impl Iterator<Item = (usize, Amount)> {
        let own = self.own.iter().skip(column).step_by(self.raw.len());
        self.regions.iter().copied().zip(own.copied())
    }
}

/// What the waits had of a frame.
#[derive(Clone, Debug, Default)]
pub struct Waited {
    /// One for each of the frame's columns.
    pub costs: Vec<u64>,
    pub ticks: Option<u64>,
    /// The frame's span with its waits.
    pub span: Option<Span>,
}

/// A frame's cycles with the probes', and the ticks that they were counted in.
#[derive(Clone, Copy, Debug)]
pub struct Span {
    pub(super) cycles: f64,
    pub(super) ticks: f64,
}

impl Span {
    /// `None` if the frame cannot tell. `cycles` is its table's event for those, if it has one.
    pub fn of(frame: &Frame, cycles: Option<usize>) -> Option<Self> {
        let event = cycles?;
        let cycles = frame.raw[frame.column(event)?] as f64;
        // These marks say already that cycles are missing.
        let explained = Marks::DISTURBED | Marks::POSSIBLY_WRAPPED;
        let is_explained = frame.totals[event].marks & explained.bits() != 0;
        let ticks = frame.ticks().filter(|ticks| *ticks > 1 && !is_explained)? as f64;
        Some(Self { cycles, ticks })
    }

    /// The most cycles that a tick can have had. A frame may see a tick, and last far less than one.
    pub(super) fn rate(self) -> f64 {
        self.cycles / (self.ticks - 1.0)
    }
}
