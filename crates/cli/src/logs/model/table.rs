//! Tables of counts, benchmarks and profiles. Each has a cell for every row and event.

use std::collections::HashMap;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use serde::Serialize;
use tickmark::Marks;
use tickmark::report::{Elapsed, Metric, MetricKind};

use super::cell::Cell;
use super::clash::Clash;
use super::frame_range::FrameRange;
use super::path::Path;
use super::threads::Thread;
use super::unit::Unit;
use crate::text::{Text, applicable, counted, sum};

/// The statistics that are a benchmark's rows.
pub const STATS: [&str; 3] = ["min", "median", "max"];

/// The deepest nesting that is read. Output grows with its square, since paths are printed whole.
pub const DEEPEST: usize = 1024;

pub(super) const FOREIGN: &str = " left out: from another thread or a handler";

#[derive(Clone, Copy, Debug, Default)]
pub enum Kind {
    #[default]
    Counts,
    Benchmark {
        repeats: u64,
    },
    Profile {
        frames: u64,
        drops: Drops,
    },
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Counts => "counts",
            Self::Benchmark { .. } => "benchmark",
            Self::Profile { .. } => "profile",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Drops {
    pub table_full: u64,
    pub too_deep: u64,
    pub unread: u64,
    pub misnested: u64,
    /// Absent unless the log gives it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub foreign: Option<u64>,
}

/// What a profile that was summed from frames leaves out.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Summed {
    /// Not counting a last frame that the end of the log cut off.
    pub missing_frames: u64,
    pub dropped_calls: u64,
    /// The first and the last of its frames, if the user chose them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub chosen: Option<FrameRange>,
    #[serde(skip)]
    pub caveats: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Probe {
    pub inside: u64,
    pub whole: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Event {
    pub is_cycles: bool,
    pub unit: Unit,
    /// The kind of ratio to show, and the event to divide by.
    pub metric: Option<(MetricKind, Text)>,
    pub probe: Option<Probe>,
}

impl Event {
    /// Orders events by how well they stand for time: cycles, then time, then the others.
    pub fn rank(&self) -> (bool, bool) {
        (!self.is_cycles, !self.unit.is_time())
    }
}

/// A table's row: all of a `counts` table, a benchmark's statistic, or a profile's region.
#[derive(Clone, Debug, Default)]
pub struct Row {
    pub stat: Option<&'static str>,
    /// The region's path, which is empty for the whole run.
    pub path: Path,
    /// Whether the path is a stand-in, since the record of this region or one above it is lost.
    pub is_orphan: bool,
    pub calls: Option<u64>,
    pub(super) parent: Option<u64>,
    pub(super) cells: HashMap<Text, Cell>,
}

impl Row {
    /// Whether it stands for its table: any row but a benchmark's minimum and maximum.
    pub fn is_typical(&self) -> bool {
        self.stat.is_none_or(|stat| stat == "median")
    }

    pub fn cell(&self, event: &Text) -> &Cell {
        self.cells.get(event).unwrap_or(Cell::LOST)
    }

    pub(super) fn cell_mut(&mut self, event: &Text) -> Option<&mut Cell> {
        self.cells.get_mut(event)
    }

    /// The event's metric, and the cell that it is divided by.
    pub fn metric(&self, name: &Text, event: &Event) -> Option<(Metric, &Cell)> {
        let (kind, per) = event.metric.as_ref()?;
        let per = self.cell(per);
        Some((Metric::new(*kind, self.cell(name).count?, per.count?)?, per))
    }

    pub fn elapsed(&self, name: &Text, event: &Event, clock_hz: Option<u64>) -> Option<Elapsed> {
        let cycles = self.cell(name).count.filter(|_| event.is_cycles)?;
        Elapsed::new(cycles, clock_hz?)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Table {
    pub kind: Kind,
    pub label: Text,
    /// The thread that a profile is of, and that thread's name and number for people.
    pub thread: Option<Thread>,
    pub thread_title: Option<String>,
    /// With the thread, whose ids its regions have.
    pub tree: u64,
    pub events: IndexMap<Text, Event>,
    /// The rows, keyed by region id or by index in [`STATS`].
    pub rows: IndexMap<u64, Row>,
    /// Whether a later snapshot, which may have replaced it, did not arrive whole.
    pub is_stale: bool,
    /// Whether the sequence numbers show that a record of it is missing.
    pub has_gap: bool,
    pub is_ambiguous: bool,
    /// The clock at the time that it was written.
    pub clock_hz: Option<u64>,
    /// Whether an earlier snapshot of this profile was written under another clock.
    pub has_clock_changed: bool,
    /// Present if the profile was summed from frames.
    pub summed: Option<Summed>,
    /// The frames that came after this snapshot, in a run that was cut short.
    pub later_frames: u64,
    /// The signs that its counters missed events.
    pub undercounts: Vec<String>,
    /// If it is a sum of threads' profiles, how many, and their caveats.
    pub threads: Option<(u64, Vec<String>)>,
}

impl Table {
    pub fn new(kind: Kind, label: Text) -> Self {
        let row = |stat: Option<&'static str>| Row {
            stat,
            ..Row::default()
        };
        let rows = match kind {
            Kind::Benchmark { .. } => (0..).zip(STATS.map(Some).map(row)).collect(),
            _ => [(0, row(None))].into(),
        };
        Self {
            kind,
            label,
            rows,
            ..Self::default()
        }
    }

    pub fn describe(&mut self, name: Text, event: Event) -> Result<()> {
        ensure!(
            !self.events.contains_key(&name),
            Clash("its event is a repeat")
        );
        self.events.insert(name, event);
        Ok(())
    }

    pub fn set(&mut self, row: u64, event: Text, cell: Cell) -> Result<()> {
        let unit = self
            .events
            .get(&event)
            .map(|known| known.unit)
            .unwrap_or_default();
        let row = self.row_or_stand_in(row);
        ensure!(row.cell(&event).is_lost(), Clash("its count is a repeat"));
        row.cells.insert(event.clone(), Cell { unit, ..cell });
        self.events.entry(event).or_default();
        Ok(())
    }

    pub fn add_region(
        &mut self,
        id: u64,
        parent: Option<u64>,
        name: Text,
        calls: u64,
    ) -> Result<()> {
        let Some(parent_id) = parent else {
            ensure!(id == 0, "it lacks `parent`");
            self.row_or_stand_in(id).calls = Some(calls);
            return Ok(());
        };
        let is_new = id != parent_id && !self.rows.contains_key(&id);
        ensure!(is_new, Clash("its region is a repeat"));
        let above = self.row_or_stand_in(parent_id);
        ensure!(above.path.depth() < DEEPEST, "it is over {DEEPEST} deep");
        let row = Row {
            path: above.path.child(name),
            is_orphan: above.is_orphan,
            calls: Some(calls),
            parent,
            ..Row::default()
        };
        self.rows.insert(id, row);
        Ok(())
    }

    fn row_or_stand_in(&mut self, id: u64) -> &mut Row {
        self.rows.entry(id).or_insert_with(|| Row {
            path: Path::ROOT.child(format!("(lost region {id})").into()),
            is_orphan: true,
            ..Row::default()
        })
    }

    /// Marks every figure, so that none passes for exact where the caveats are not read.
    pub fn mark_ambiguous(&mut self) {
        self.is_ambiguous = true;
        for cell in self
            .rows
            .values_mut()
            .flat_map(|row| row.cells.values_mut())
        {
            cell.add_unknown_mark("ambiguous");
        }
    }

    /// Whether any row has a value for this event.
    pub fn has_values(&self, event: &Text) -> bool {
        let mut cells = self.rows.values().map(|row| row.cell(event));
        cells.any(|cell| cell.value().is_some())
    }

    /// Whether any of its events is time.
    pub fn has_time(&self) -> bool {
        self.events.values().any(|event| event.unit.is_time())
    }

    /// Whether nothing shows that a record of it is missing.
    pub fn is_whole(&self) -> bool {
        let (events, has_calls) = (self.events.len(), self.is_profile());
        let is_full = |row: &Row| row.cells.len() == events && row.calls.is_some() == has_calls;
        let adds_up = |event| self.adds_up(event);
        !self.has_gap && self.rows.values().all(is_full) && self.events.keys().all(adds_up)
    }

    /// Whether each region's self cost and children cover its total. If not, a child is missing.
    /// Each region is scaled on its own, so scaled figures need not add up.
    fn adds_up(&self, event: &Text) -> bool {
        let children = self.children_sums(|row| row.cell(event).value());
        self.rows.iter().all(|(id, row)| {
            let (cell, children) = (row.cell(event), *children.get(id).unwrap_or(&0));
            let own = cell.own.filter(|_| !cell.marks().contains(Marks::SCALED));
            own.is_none_or(|own| Some(sum([own, children])) >= cell.value())
        })
    }

    /// For each region that has children, the sum of this figure of theirs.
    pub(super) fn children_sums(&self, figure: impl Fn(&Row) -> Option<u64>) -> HashMap<u64, u64> {
        let mut sums: HashMap<u64, u64> = HashMap::new();
        for row in self.rows.values() {
            if let Some((parent, value)) = row.parent.zip(figure(row)) {
                let total = sums.entry(parent).or_default();
                *total = total.saturating_add(value);
            }
        }
        sums
    }

    /// Whether any self cost has marks apart from its total's.
    pub fn has_own_marks(&self) -> bool {
        let mut cells = self.rows.values().flat_map(|row| row.cells.values());
        cells.any(|cell| cell.with_own_marks.is_some())
    }

    pub fn is_profile(&self) -> bool {
        matches!(self.kind, Kind::Profile { .. })
    }

    pub fn frames(&self) -> Option<u64> {
        match self.kind {
            Kind::Profile { frames, .. } => Some(frames),
            _ => None,
        }
    }

    /// How many frames a profile has, unless its program ends none.
    pub fn frames_ended(&self) -> Option<u64> {
        self.frames().filter(|frames| *frames > 0)
    }

    /// Its frames, if the user chose them.
    pub fn chosen(&self) -> Option<FrameRange> {
        self.summed.as_ref()?.chosen
    }

    /// Whether it was summed from frames, of which some are missing.
    pub fn lacks_frames(&self) -> bool {
        (self.summed.as_ref()).is_some_and(|summed| summed.missing_frames > 0)
    }

    /// Whether some regions may have had no row.
    pub fn may_lack_regions(&self) -> bool {
        let (drops, summed) = (self.drops(), self.summed.as_ref());
        drops.table_full > 0
            || drops.too_deep > 0
            || summed.is_some_and(|summed| summed.dropped_calls > 0)
    }

    pub fn drops(&self) -> Drops {
        match self.kind {
            Kind::Profile { drops, .. } => drops,
            _ => Drops::default(),
        }
    }

    /// The type, label and thread, which pair it with a table of another run.
    pub fn key(&self) -> (&'static str, &Text, u64) {
        let thread = self.thread.unwrap_or_default();
        (self.kind.name(), &self.label, thread.number)
    }

    /// The type and label for a heading, such as `profile "level 1"`.
    pub fn title(&self) -> String {
        let thread = self.thread_title.as_ref().map(|title| format!(" {title}"));
        format!(
            "{} \"{}\"{}",
            self.kind.name(),
            self.label,
            thread.unwrap_or_default()
        )
    }

    /// The caveats that apply to the whole table.
    pub fn caveats(&self) -> Vec<String> {
        if let Some((_, caveats)) = &self.threads {
            return caveats.clone();
        }
        let drops = self.drops();
        let calls = |calls: u64, ending: &str| (calls > 0, counted(calls, "call") + ending);
        let stale = "not the last snapshot: a later one is incomplete";
        let clock = "the clock has changed since an earlier snapshot: times use the new one";
        applicable([
            calls(drops.table_full, " dropped: the table is full"),
            calls(drops.too_deep, " dropped: nested too deep"),
            calls(drops.unread, " dropped: the counters could not be read"),
            calls(drops.misnested, " ended by an enclosing region"),
            calls(drops.foreign.unwrap_or(0), FOREIGN),
            (!self.is_whole(), "incomplete: records are missing".into()),
            (self.is_stale, stale.into()),
            (self.has_clock_changed, clock.into()),
            (
                self.later_frames > 0,
                counted(self.later_frames, "later frame") + " not included",
            ),
        ])
        .chain(self.summed.iter().flat_map(|summed| summed.caveats.clone()))
        .chain(self.undercounts.clone())
        .collect()
    }
}
