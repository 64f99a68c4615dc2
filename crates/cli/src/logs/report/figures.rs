//! A report's figures for programs. JSON nests them, and CSV picks its columns from them.

use std::collections::BTreeSet;
use std::time::Duration;

use serde::Serialize;
use tickmark::Count;

use super::hot::{Hits, Hot};
use crate::logs::model::{Cell, Event, Named, Path, Row, Sampling, Table};
use crate::logs::symbols::Frame;
use crate::text::{Text, percent};

/// One event's figures in one row. What is not known is null, and what does not apply is left out.
#[derive(Serialize)]
pub struct Figures<'t> {
    event: &'t Text,
    value: Option<u64>,
    raw: Option<u64>,
    marks: Vec<Text>,
    coverage: Option<f64>,
    #[serde(flatten)]
    region: Option<RegionFigures>,
    #[serde(skip_serializing_if = "Option::is_none")]
    self_marks: Option<Vec<Text>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    unit: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    seconds: Option<Option<f64>>,
    #[serde(flatten)]
    metric: Option<MetricFigures>,
    #[serde(flatten)]
    per_frame: Option<PerFrame>,
}

#[derive(Serialize)]
struct RegionFigures {
    #[serde(rename = "self")]
    own: Option<u64>,
    worst: Option<u64>,
}

#[derive(Serialize)]
struct MetricFigures {
    metric: &'static str,
    metric_value: f64,
    metric_marks: BTreeSet<Text>,
}

#[derive(Serialize)]
struct PerFrame {
    per_frame: Option<f64>,
    self_per_frame: Option<f64>,
}

impl<'t> Figures<'t> {
    /// Each event's figures in a row of the table.
    pub fn of_row(table: &'t Table, row: &Row) -> Vec<Self> {
        let events = table.events.iter();
        Vec::from_iter(events.map(|(name, event)| Self::new(table, row, name, event)))
    }

    /// Each event's figures for all the regions of one name, with their means for a frame.
    pub fn of_name(table: &'t Table, named: &Named) -> Vec<Self> {
        let mut all = Self::of_row(table, &named.row);
        for figures in &mut all {
            let own = figures.region.as_ref().and_then(|region| region.own);
            figures.per_frame = Some(PerFrame {
                per_frame: per_frame(table, figures.value),
                self_per_frame: per_frame(table, own),
            });
        }
        all
    }

    fn new(table: &Table, row: &Row, name: &'t Text, event: &Event) -> Self {
        let cell = row.cell(name);
        let coverage = |count: Count| percent(count.coverage().into(), Count::FULL_COVERAGE.into());
        let time = match event.unit.is_time() {
            true => Some(cell.value().map(Duration::from_nanos)),
            false => (row.elapsed(name, event, table.clock_hz)).map(|time| Some(time.duration())),
        };
        Self {
            event: name,
            value: cell.value(),
            raw: cell.count.map(Count::raw),
            marks: cell.mark_names(),
            coverage: cell.count.and_then(coverage),
            region: cell.value().and(cell.own).map(|_| RegionFigures {
                own: cell.own_value(),
                worst: cell.worst,
            }),
            self_marks: cell.with_own_marks.as_deref().map(Cell::mark_names),
            unit: event.unit.name(),
            seconds: time.map(|time| time.as_ref().map(Duration::as_secs_f64)),
            metric: row.metric(name, event).map(|(metric, per)| MetricFigures {
                metric: metric.kind().name(),
                metric_value: metric.hundredths() as f64 / 100.0,
                metric_marks: [cell, per].into_iter().flat_map(Cell::mark_names).collect(),
            }),
            per_frame: None,
        }
    }

    /// Gives a self cost its marks even where they are the total's.
    pub fn with_self_marks(mut self) -> Self {
        if self.region.is_some() {
            self.self_marks.get_or_insert_with(|| self.marks.clone());
        }
        self
    }
}

fn per_frame(table: &Table, total: Option<u64>) -> Option<f64> {
    Some(total? as f64 / table.frames_ended()? as f64)
}

/// What the events of all the regions of one name share.
#[derive(Serialize)]
pub struct NameFigures {
    name: Option<&'static Text>,
    paths: u64,
    calls: Option<u64>,
    calls_per_frame: Option<f64>,
}

impl NameFigures {
    pub fn of(table: &Table, Named { row, paths }: &Named) -> Self {
        Self {
            name: row.path.last(),
            paths: *paths,
            calls: row.calls,
            calls_per_frame: per_frame(table, row.calls),
        }
    }
}

/// Some samples, and their percentage of all.
#[derive(Serialize)]
pub struct Share {
    samples: u64,
    #[serde(rename = "self", skip_serializing_if = "Option::is_none")]
    own: Option<u64>,
    share: Option<f64>,
}

impl Share {
    pub fn new(samples: u64, all: &Sampling) -> Self {
        Self {
            samples,
            own: None,
            share: percent(samples, all.total).map(|share| (share * 100.0).round() / 100.0),
        }
    }

    pub fn of_hits(hits: Hits, all: &Sampling) -> Self {
        Self {
            own: Some(hits.own),
            ..Self::new(hits.total, all)
        }
    }
}

/// Where in a program some samples fell.
#[derive(Serialize)]
#[serde(untagged)]
pub enum Place<'s> {
    Region {
        path: Path,
    },
    Function {
        function: &'s Text,
    },
    Line {
        file: Option<&'s Text>,
        line: Option<u32>,
        function: &'s Text,
    },
    Address {
        address: String,
    },
}

/// One entry of a list of samples.
#[derive(Serialize)]
pub struct Entry<'s> {
    #[serde(flatten)]
    pub place: Place<'s>,
    #[serde(flatten)]
    pub share: Share,
}

impl<'s> Entry<'s> {
    pub fn of_function(function: &'s Text, share: Share) -> Self {
        let place = Place::Function { function };
        Self { place, share }
    }
}

/// Turns each of the lists of some samples into entries, with their shares of a whole sampling.
#[derive(Clone, Copy)]
pub struct Entries<'s> {
    pub hot: &'s Hot,
    pub all: &'s Sampling,
}

impl<'s> Entries<'s> {
    pub fn regions(self) -> impl Iterator<Item = Entry<'s>> {
        self.of(&self.hot.regions, |&path| Place::Region { path })
    }

    pub fn functions(self) -> impl Iterator<Item = Entry<'s>> {
        self.of(&self.hot.functions, |function| Place::Function { function })
    }

    pub fn inlined(self) -> impl Iterator<Item = Entry<'s>> {
        self.of(&self.hot.inlined, |function| Place::Function { function })
    }

    pub fn lines(self) -> impl Iterator<Item = Entry<'s>> {
        self.of(&self.hot.lines, |Frame { line, function }| Place::Line {
            file: line.as_ref().map(|(file, _)| file),
            line: line.as_ref().map(|(_, line)| *line),
            function,
        })
    }

    pub fn addresses(self) -> impl Iterator<Item = Entry<'s>> {
        self.of(&self.hot.addresses, |address| Place::Address {
            address: format!("{address:#010x}"),
        })
    }

    fn of<K>(
        self,
        list: &'s [(K, Hits)],
        place: fn(&'s K) -> Place<'s>,
    ) -> impl Iterator<Item = Entry<'s>> {
        list.iter().map(move |(key, hits)| Entry {
            place: place(key),
            share: Share::of_hits(*hits, self.all),
        })
    }
}
