//! Prints the percentiles and the slowest frames as tables.

use std::io::{self, Write};

use itertools::chain;

use super::series::PERCENTILES;
use super::slowest::{Findings, Growth, SlowFrame};
use super::survey::{Measure, Track};
use crate::grid::Grid;
use crate::logs::output::{boot_heading, heading};
use crate::text::{counted, grouped, joined};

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
    let mut grid = Grid::new(
        &PERCENTILES.map(|(_, heading)| heading),
        &["event", "notes"],
    );
    for measure in track.measures() {
        let series = track.series(measure);
        let figure = |percent| {
            series
                .percentile(percent)
                .map(|value| track.show(measure, value))
        };
        let figures = PERCENTILES.map(|(percent, _)| figure(percent).unwrap_or_default());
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
            culprit.map(|culprit| grown(&culprit.growth)),
            culprit.map(|culprit| joined(culprit.others.iter().map(grown), ", ")),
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
        marks.filter(|marks| !marks.is_empty()),
        frame.is_over_budget.then(|| "(over budget)".into()),
        (frame.busy).map(|share| format!("(cycles are {:.0}% of its time)", 100.0 * share)),
    )
}
