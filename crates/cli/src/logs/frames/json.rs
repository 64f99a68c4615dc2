//! Prints the percentiles and the slowest frames as JSON.

use std::collections::BTreeSet;
use std::io::{self, Write};

use itertools::chain;
use serde::Serialize;

use super::series::PERCENTILES;
use super::slowest::{Findings, Growth, SlowFrame};
use super::survey::{Measure, Track};
use crate::json::{self, Streamed};
use crate::logs::model::{History, Path};
use crate::logs::read::Overview;
use crate::logs::summaries::{BootSummary, HistorySummary, OfEvent};
use crate::text::Text;

#[derive(Serialize)]
struct Document<'f> {
    slowest: Streamed<'f, FrameJson<'f>>,
    histories: Streamed<'f, HistoryJson<'f>>,
    #[serde(flatten)]
    overview: &'f Overview,
}

pub fn print(all: &[Findings<'_>], overview: &Overview, out: &mut dyn Write) -> io::Result<()> {
    let slowest = all.iter().enumerate().flat_map(|(index, findings)| {
        let frames = findings.slowest.iter();
        frames.map(move |frame| FrameJson::of(frame, findings, index))
    });
    let document = Document {
        slowest: Streamed::new(slowest),
        histories: Streamed::new(all.iter().map(HistoryJson::of)),
        overview,
    };
    json::print(&document, out)
}

#[derive(Serialize)]
struct HistoryJson<'f> {
    #[serde(flatten)]
    summary: HistorySummary<'f>,
    thread_name: Option<&'f Text>,
    boot: BootSummary<'f>,
    first: Option<u64>,
    last: Option<u64>,
    over_budget: u64,
    seconds_per_tick: Option<f64>,
    ranked_by: Text,
    percentiles: Vec<OfEvent<Percentiles>>,
    set_up: Option<SetUpJson>,
    waits: &'f BTreeSet<&'static Text>,
}

#[derive(Serialize)]
struct Percentiles {
    frames: u64,
    median: Option<u64>,
    p95: Option<u64>,
    p99: Option<u64>,
    worst: Option<u64>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct SetUpJson {
    note: String,
    events: Vec<OfEvent<Cost>>,
}

#[derive(Serialize)]
struct Cost {
    value: u64,
}

impl<'f> HistoryJson<'f> {
    fn of(findings: &'f Findings<'_>) -> Self {
        let (track, history) = (findings.track, findings.track.history);
        let (first, last) = track.span.unzip();
        let cost = |&(event, value): &(usize, u64)| of_event(history, event, Cost { value });
        Self {
            summary: HistorySummary {
                frames: track.frames,
                frames_in_sums: track.summed,
                caveats: findings.caveats(),
                ..HistorySummary::of(history)
            },
            thread_name: thread_name(track),
            boot: BootSummary::of(track.boot),
            first,
            last,
            over_budget: track.over_budget,
            seconds_per_tick: history.seconds_per_tick(),
            ranked_by: track.name(findings.measure),
            percentiles: Vec::from_iter(
                track.measures().map(|measure| percentiles(track, measure)),
            ),
            set_up: track.set_up.as_ref().map(|set_up| SetUpJson {
                note: set_up.note(history),
                events: set_up.costs.iter().map(cost).collect(),
            }),
            waits: &track.waits.names,
        }
    }
}

fn percentiles(track: &Track<'_>, measure: Measure) -> OfEvent<Percentiles> {
    let series = track.series(measure);
    let [median, p95, p99, worst] = PERCENTILES.map(|(percent, _)| series.percentile(percent));
    let figures = Percentiles {
        frames: series.frames(),
        median,
        p95,
        p99,
        worst,
        notes: series.notes(),
    };
    OfEvent::new(track.name(measure), track.unit(measure), figures)
}

#[derive(Serialize)]
struct FrameJson<'f> {
    frame: u64,
    region: Option<Text>,
    path: Option<Path>,
    events: Vec<OfEvent<GrowthJson>>,
    ranked_by: Text,
    value: u64,
    median: u64,
    waited: Option<u64>,
    totals: Vec<OfEvent<Total>>,
    seconds: Option<f64>,
    cycles_fall_short: bool,
    over_budget: bool,
    /// Its table's index in `histories`.
    history: usize,
    cpu: Option<u64>,
    thread: Option<u64>,
    thread_name: Option<&'f Text>,
}

#[derive(Serialize)]
struct GrowthJson {
    #[serde(rename = "self")]
    own: Option<u64>,
    median: u64,
    growth: u64,
    marks: Vec<Text>,
}

#[derive(Serialize)]
struct Total {
    value: Option<u64>,
    marks: Vec<Text>,
}

impl<'f> FrameJson<'f> {
    fn of(frame: &SlowFrame, findings: &'f Findings<'_>, index: usize) -> Self {
        let (track, culprit) = (findings.track, frame.culprit.as_ref());
        let history = track.history;
        let grown = |growth: &Growth| {
            let figures = GrowthJson {
                own: growth.own.value,
                median: growth.median,
                growth: growth.by,
                marks: growth.own.cell().mark_names(),
            };
            of_event(history, growth.event, figures)
        };
        let growths =
            (culprit.into_iter()).flat_map(|culprit| chain!([&culprit.growth], &culprit.others));
        let totals = frame.totals.iter().enumerate().map(|(event, total)| {
            let (value, marks) = (total.value, total.cell().mark_names());
            of_event(history, event, Total { value, marks })
        });
        let time = frame.ticks.zip(history.seconds_per_tick());
        Self {
            frame: frame.number,
            region: culprit.map(|culprit| culprit.name(history)),
            path: culprit.and_then(|culprit| Some(history.regions[culprit.region?].path)),
            events: growths.map(grown).collect(),
            ranked_by: track.name(findings.measure),
            value: frame.value,
            median: findings.median(),
            waited: frame.waited,
            totals: totals.collect(),
            seconds: time.map(|(ticks, each)| ticks as f64 * each),
            cycles_fall_short: frame.busy.is_some(),
            over_budget: frame.is_over_budget,
            history: index,
            cpu: track.boot.origin.cpu,
            thread: history.thread.map(|thread| thread.number),
            thread_name: thread_name(track),
        }
    }
}

fn of_event<T>(history: &History, event: usize, figures: T) -> OfEvent<T> {
    OfEvent::new(history.event(event), history.unit(event), figures)
}

fn thread_name<'t>(track: &Track<'t>) -> Option<&'t Text> {
    track.boot.threads.name(track.history.thread?)
}
