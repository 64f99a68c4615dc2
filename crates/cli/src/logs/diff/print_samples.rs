//! A comparison of samples as a table, as JSON and as CSV.

use std::io::{self, Write};

use serde_json::{Value, json};

use super::print::signed;
use super::samples::{Change, Comparison, Section, Verdict};
use crate::grid::Grid;
use crate::logs::json::Object;
use crate::logs::output::{Csv, heading, merged};
use crate::logs::text::{counted, grouped};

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
    writeln!(out, "{}", comparison.summary())
}

fn fields(section: &Section<'_>, change: &Change) -> Value {
    let mut fields = json!({
        "kind": if change.function.is_some() { "function" } else { "sampling" },
        "event": section.event,
        "function": change.function,
        "per_frame": section.is_per_frame,
        "old": change.samples[0],
        "new": change.samples[1],
        "change_percent": change.percent,
        "verdict": change.verdict.name(),
    });
    if let Some(cpu) = section.boots[1].origin.cpu {
        fields["cpu"] = cpu.into();
    }
    fields
}

pub fn json<'c>(comparison: &'c Comparison<'_>) -> Object<'c> {
    let changes = comparison.sections.iter().flat_map(|section| {
        let with_caveats = |it| merged(fields(section, it), json!({"caveats": section.caveats}));
        section.changes.iter().map(with_caveats)
    });
    let head = json!({
        "outcome": comparison.outcome().name(),
        "summary": comparison.summary(),
        "limit_percent": comparison.args.fail_above,
    });
    Object::from(head).list("changes", changes)
}

pub fn csv(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let boots = comparison.sections.iter().map(|it| it.boots[1]);
    let mut csv = Csv::new(COLUMNS, boots, out)?;
    for section in &comparison.sections {
        let caveats = json!({"caveats": section.caveats.join(", ")});
        for change in &section.changes {
            csv.row(&[&fields(section, change), &caveats])?;
        }
    }
    csv.finish()
}
