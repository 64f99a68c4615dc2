//! A comparison of samples as a table, as JSON and as CSV.

use std::io::{self, Write};

use serde::Serialize;

use super::outcome::Conclusion;
use super::print::signed;
use super::samples::{Change, Comparison, Section, Verdict};
use crate::grid::Grid;
use crate::json::{self, Streamed};
use crate::logs::csv::Csv;
use crate::logs::output::heading;
use crate::text::{Text, counted, grouped};

const COLUMNS: &str = "kind event function per_frame old new change_percent verdict caveats";

/// The rows of noise that a table shows. It shows every change.
const MOST_NOISE: usize = 20;

pub fn table(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    for section in &comparison.sections {
        let [_, new] = section.boots;
        let (core, origin, event) = (new.core_name(), new.origin, &section.event);
        let basis = if section.is_per_frame {
            ", per frame"
        } else {
            ""
        };
        let title = format!("{core}{origin}: samples of {event}{basis}");
        heading(&title, &section.caveats, out)?;
        let mut grid = Grid::new(&["old", "new", "change"], &["function", "notes"]);
        let mut noise = 0;
        for change in &section.changes {
            noise += usize::from(change.verdict == Verdict::Noise);
            let notes = match change.verdict {
                Verdict::Noise if noise > MOST_NOISE => continue,
                Verdict::Noise => "noise",
                Verdict::Changed => "CHANGED",
                Verdict::Over => "OVER THE LIMIT",
                Verdict::Incomparable => "NOT COMPARABLE",
            };
            let [old, new] = change.samples.map(grouped);
            let function = change.function.as_ref();
            let function = function.map_or("(all)".into(), ToString::to_string);
            grid.push([old, new, signed(change.percent), function, notes.into()]);
        }
        grid.print(out)?;
        if noise > MOST_NOISE {
            let rest = counted((noise - MOST_NOISE) as u64, "more function");
            writeln!(out, "  and {rest} within noise")?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", comparison.conclusion().summary)
}

#[derive(Serialize)]
struct Document<'c> {
    #[serde(flatten)]
    conclusion: Conclusion,
    changes: Streamed<'c, Fields<'c, &'c [String]>>,
}

/// One change. Its caveats are a list in JSON, and one text in CSV.
#[derive(Serialize)]
struct Fields<'c, C> {
    kind: &'static str,
    event: &'c Text,
    function: &'c Option<Text>,
    per_frame: bool,
    old: u64,
    new: u64,
    change_percent: Option<f64>,
    verdict: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    cpu: Option<u64>,
    caveats: C,
}

impl<'c, C> Fields<'c, C> {
    fn of(section: &'c Section<'_>, change: &'c Change, caveats: C) -> Self {
        Self {
            kind: match change.function {
                Some(_) => "function",
                None => "sampling",
            },
            event: &section.event,
            function: &change.function,
            per_frame: section.is_per_frame,
            old: change.samples[0],
            new: change.samples[1],
            change_percent: change.percent,
            verdict: change.verdict.name(),
            cpu: section.boots[1].origin.cpu,
            caveats,
        }
    }
}

pub fn json(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let changes = comparison.sections.iter().flat_map(|section| {
        let changes = section.changes.iter();
        changes.map(|change| Fields::of(section, change, section.caveats.as_slice()))
    });
    let document = Document {
        conclusion: comparison.conclusion(),
        changes: Streamed::new(changes),
    };
    json::print(&document, out)
}

pub fn csv(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let boots = comparison.sections.iter().map(|section| section.boots[1]);
    let mut csv = Csv::new(COLUMNS, boots, out)?;
    for section in &comparison.sections {
        let caveats = section.caveats.join(", ");
        for change in &section.changes {
            csv.row((Fields::of(section, change, &caveats),))?;
        }
    }
    csv.finish()
}
