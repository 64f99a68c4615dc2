//! A comparison of counts as a table.

use std::io::{self, Write};

use super::compare::{Change, Section, Side, Verdict};
use super::comparison::{Comparison, boot_caveats};
use super::sides::SIDES;
use crate::grid::Grid;
use crate::logs::model::{Kind, Unit};
use crate::logs::output::heading;
use crate::text::joined;

impl Side<'_> {
    /// A figure for a table: that of one frame if the runs differ in length.
    fn shown(self, figure: u64, unit: Unit) -> String {
        let frames: u128 = self.divisor.max(1).into();
        let hundredths = (100 * u128::from(figure) + frames / 2) / frames;
        let whole = unit.show((hundredths / 100) as u64);
        match frames == 1 || unit.is_time() {
            true => whole,
            false => format!("{whole}.{:02}", hundredths % 100),
        }
    }
}

pub fn table(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    let mut sections = comparison.sections.iter().peekable();
    for boots @ [_, new] in &comparison.boots {
        let title = format!("{}{}", new.core_name(), new.origin);
        heading(&title, &boot_caveats(*boots), out)?;
        while let Some(section) = sections.next_if(|section| std::ptr::eq(section.boots[1], *new)) {
            print_section(section, out)?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", comparison.conclusion().summary)
}

fn print_section(section: &Section<'_>, out: &mut dyn Write) -> io::Result<()> {
    let basis = match section.table.kind {
        Kind::Benchmark { .. } => ", medians",
        _ if section.is_per_frame => ", per frame",
        _ => "",
    };
    let title = format!("\n{}{basis}", section.table.title());
    heading(&title, &section.caveats(), out)?;
    let figures = ["old", "new", "change", "self"];
    let mut grid = Grid::new(&figures, &["event", "region", "notes"]);
    let figure = |side: Side<'_>| match side.cell.value() {
        Some(value) => side.shown(value, side.cell.unit),
        None => side.cell.figure(),
    };
    for change in &section.changes {
        let [old, new] = change.sides.map(|side| side.map_or("-".into(), figure));
        grid.push([
            old,
            new,
            signed(change.percent),
            signed(change.own_percent),
            change.event.to_string(),
            section.region(change).unwrap_or_default(),
            notes(change),
        ]);
    }
    grid.print(out)
}

pub fn signed(percent: Option<f64>) -> String {
    match percent {
        None => String::new(),
        Some(f64::INFINITY) => "from 0".into(),
        Some(0.0) => "0".into(),
        Some(percent) => format!("{percent:+.2}%"),
    }
}

fn notes(change: &Change<'_>) -> String {
    let verdict = match change.verdict {
        Verdict::Within => String::new(),
        Verdict::Over => "OVER THE LIMIT".into(),
        Verdict::Unknown(reason) => format!("NOT COMPARABLE: {reason}"),
        other => other.name().into(),
    };
    let calls = match change
        .sides
        .map(|side| Some(side?.shown(side?.row.calls?, Unit::Events)))
    {
        [Some(old), Some(new)] if old.trim_end_matches(".00") != new.trim_end_matches(".00") => {
            format!("calls {old} to {new}")
        }
        _ => String::new(),
    };
    let marks = change
        .sides
        .map(|side| side.map(|side| side.cell.notes_with_own()));
    let marks = match marks.map(Option::unwrap_or_default) {
        [old, new] if old == new => [old, String::new()],
        notes => [0, 1].map(|side| match notes[side].as_str() {
            "" => String::new(),
            notes => format!("{} {notes}", SIDES[side]),
        }),
    };
    let notes = [verdict, calls].into_iter().chain(marks);
    joined(notes.filter(|note| !note.is_empty()), "  ")
}
