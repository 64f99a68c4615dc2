//! Prints the percentiles and the slowest frames, as tables or as JSON.

use std::io::{self, Write};

use itertools::chain;
use serde_json::{Value, json};

use super::slowest::{Findings, Growth, SlowFrame};
use super::survey::{Measure, Track};
use crate::grid::Grid;
use crate::logs::json::Object;
use crate::logs::output::{boot_heading, heading, merged};
use crate::logs::read::Log;
use crate::logs::text::{Text, counted, grouped, joined};

/// Each with its heading and its key in JSON.
const PERCENTILES: [(u8, &str, &str); 4] = [
    (50, "median", "median"),
    (95, "95th", "p95"),
    (99, "99th", "p99"),
    (100, "worst", "worst"),
];

pub fn table(all: &[Findings<'_>], out: &mut dyn Write) -> io::Result<()> {
    let by_boot = Vec::from_iter(all.chunk_by(|a, b| a.track.boot.place == b.track.boot.place));
    let boots = Vec::from_iter(by_boot.iter().map(|tables| tables[0].track.boot));
    for (position, tables) in by_boot.iter().enumerate() {
        boot_heading(&boots, position, out)?;
        for findings in *tables {
            heading(&title_of(findings.track), &findings.caveats(), out)?;
            for note in findings.track.notes() {
                writeln!(out, "  {note}")?;
            }
            percentiles(findings.track).print(out)?;
            if !findings.slowest.is_empty() {
                let name = findings.track.name(findings.measure);
                writeln!(out, "\nslowest by {name}")?;
                slowest(findings).print(out)?;
            }
        }
    }
    Ok(())
}

fn title_of(track: &Track<'_>) -> String {
    let (name, frames) = (track.table_name(), counted(track.frames, "frame"));
    let (first, last) = track.span.unwrap_or_default();
    let over = match track.over_budget {
        0 => String::new(),
        frames => format!(", {} over budget", grouped(frames)),
    };
    format!("\nframes {name}, {frames} from {first} to {last}{over}")
}

fn percentiles(track: &Track<'_>) -> Grid {
    let mut grid = Grid::new(&PERCENTILES.map(|it| it.1), &["event", "notes"]);
    for measure in track.measures() {
        let series = track.series(measure);
        let figure = |percent| series.percentile(percent).map(|it| track.show(measure, it));
        let figures = PERCENTILES.map(|it| figure(it.0).unwrap_or_default());
        let words = [
            track.name(measure).to_string(),
            joined(series.notes(), ", "),
        ];
        grid.push(chain!(figures, words));
    }
    grid
}

pub fn slowest(findings: &Findings<'_>) -> Grid {
    let Findings { track, measure, .. } = *findings;
    let name = track.name(measure).to_string();
    let time = track.name(Measure::Time).to_string();
    let figures = ["frame", &name, "over median", "waited", &time];
    let mut grid = Grid::new(&figures, &["grew most", "by", "with it", "notes"]);
    let grown = |growth: &Growth| {
        let by = track.show(Measure::Event(growth.event), growth.by);
        let event = track.history.event(growth.event);
        let times = match growth.median {
            0 => "new".into(),
            median => format!("x{:.2}", 1.0 + growth.by as f64 / median as f64),
        };
        let notes = growth.own.cell().notes();
        format!("+{by} {event} ({times}) {notes}")
            .trim_end()
            .to_owned()
    };
    for frame in &findings.slowest {
        let (culprit, median) = (frame.culprit.as_ref(), findings.median());
        let sign = if frame.value < median { '-' } else { '+' };
        let ticks = frame.ticks.filter(|_| measure != Measure::Time);
        let words = [
            frame.waited.map(|waited| track.show(measure, waited)),
            ticks.map(|ticks| track.show(Measure::Time, ticks)),
            culprit.map(|culprit| culprit.name(track.history).to_string()),
            culprit.map(|it| grown(&it.growth)),
            culprit.map(|it| joined(it.others.iter().map(grown), ", ")),
            Some(joined(notes(frame, measure), " ")),
        ];
        let figures = [
            frame.number.to_string(),
            track.show(measure, frame.value),
            format!(
                "{sign}{}",
                track.show(measure, frame.value.abs_diff(median))
            ),
        ];
        grid.push(chain!(figures, words.map(Option::unwrap_or_default)));
    }
    grid
}

fn notes(frame: &SlowFrame, measure: Measure) -> impl Iterator<Item = String> {
    let marks = match measure {
        Measure::Event(event) => Some(frame.totals[event].cell().notes()),
        Measure::Time => None,
    };
    chain!(
        marks.filter(|it| !it.is_empty()),
        frame.is_over_budget.then(|| "(over budget)".into()),
        (frame.busy).map(|share| format!("(cycles are {:.0}% of its time)", 100.0 * share)),
    )
}

pub fn json<'f>(log: &Log, all: &'f [Findings<'_>]) -> Object<'f> {
    let slowest = (0..).zip(all).flat_map(|(index, findings)| {
        let frames = findings.slowest.iter();
        frames.map(move |frame| slow_frame(index, findings, frame))
    });
    Object::default()
        .list("slowest", slowest)
        .list("histories", all.iter().map(history))
        .and(json!({"boots_in_file": log.boots_seen}))
        .and(log.problems.json())
}

fn history(findings: &Findings<'_>) -> Value {
    let track = findings.track;
    let percentiles = track.measures().map(|measure| {
        let series = track.series(measure);
        let mut row = track.unit(measure).json(&track.name(measure));
        row["frames"] = series.frames().into();
        for (percent, _, key) in PERCENTILES {
            row[key] = series.percentile(percent).into();
        }
        merged(row, json!({"notes": series.notes()}))
    });
    let figures = json!({
        "thread_name": thread_name(track),
        "boot": track.boot.json(),
        "frames": track.frames,
        "frames_in_sums": track.summed,
        "first": track.span.map(|it| it.0),
        "last": track.span.map(|it| it.1),
        "over_budget": track.over_budget,
        "seconds_per_tick": track.history.seconds_per_tick(),
        "ranked_by": track.name(findings.measure),
        "percentiles": Vec::from_iter(percentiles),
        "set_up": track.set_up.as_ref().map(|set_up| set_up.json(track.history)),
        "waits": track.waits.names,
        "caveats": findings.caveats(),
    });
    merged(track.history.json(), figures)
}

fn slow_frame(index: u64, findings: &Findings<'_>, frame: &SlowFrame) -> Value {
    let (track, culprit) = (findings.track, frame.culprit.as_ref());
    let history = track.history;
    let named = |event: usize| history.unit(event).json(&history.event(event));
    let grown = |growth: &Growth| {
        let figures = json!({
            "self": growth.own.value,
            "median": growth.median,
            "growth": growth.by,
            "marks": growth.own.cell().mark_names(),
        });
        merged(named(growth.event), figures)
    };
    let grew = culprit
        .into_iter()
        .flat_map(|it| chain!([&it.growth], &it.others));
    let totals = frame.totals.iter().enumerate().map(|(event, total)| {
        let marks = total.cell().mark_names();
        merged(named(event), json!({"value": total.value, "marks": marks}))
    });
    let seconds = frame.ticks.zip(history.seconds_per_tick());
    json!({
        "frame": frame.number,
        "region": culprit.map(|culprit| culprit.name(history)),
        "path": culprit.and_then(|culprit| Some(history.regions[culprit.region?].path)),
        "events": Vec::from_iter(grew.map(grown)),
        "ranked_by": track.name(findings.measure),
        "value": frame.value,
        "median": findings.median(),
        "waited": frame.waited,
        "totals": Vec::from_iter(totals),
        "seconds": seconds.map(|(ticks, each)| ticks as f64 * each),
        "cycles_fall_short": frame.busy.is_some(),
        "over_budget": frame.is_over_budget,
        "history": index,
        "cpu": track.boot.origin.cpu,
        "thread": history.thread.map(|thread| thread.number),
        "thread_name": thread_name(track),
    })
}

fn thread_name<'t>(track: &Track<'t>) -> Option<&'t Text> {
    track.boot.threads.name(track.history.thread?)
}
