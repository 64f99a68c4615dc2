//! A comparison as a table, as JSON and as CSV.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};

use super::Comparison;
use super::compare::{Change, Section, Side, Verdict};
use crate::logs::model::{Kind, path_name};
use crate::logs::output::{Grid, heading, merged, write_csv};
use crate::logs::text::{grouped, joined};

const SIDES: [&str; 2] = ["old", "new"];
const COLUMNS: &str = "kind label region event per_frame old new change_percent \
    self_change_percent old_calls new_calls old_marks new_marks verdict reason caveats";

/// Each run's caveats, under its name.
pub fn by_side(caveats: [Vec<String>; 2]) -> Vec<String> {
    let named = SIDES
        .into_iter()
        .zip(caveats)
        .flat_map(|(side, caveats)| caveats.into_iter().map(move |it| format!("{side}: {it}")));
    named.collect()
}

impl Section<'_> {
    fn caveats(&self) -> Vec<String> {
        by_side(
            self.tables
                .map(|table| table.map(|it| it.caveats()).unwrap_or_default()),
        )
    }

    fn region(&self, change: &Change<'_>) -> Option<String> {
        matches!(self.table.kind, Kind::Profile { .. }).then(|| path_name(change.path))
    }

    fn fields(&self, change: &Change<'_>) -> Value {
        let mut fields: Value = json!({
            "kind": self.table.kind.name(),
            "label": self.table.label,
            "event": change.event,
            "per_frame": self.is_per_frame,
            "verdict": change.verdict.name(),
            "reason": if let Verdict::Unknown(reason) = change.verdict { Some(reason) } else { None },
            "change_percent": change.percent,
            "self_change_percent": change.own_percent,
        });
        for (name, side) in SIDES.into_iter().zip(change.sides) {
            let share =
                |figure: Option<u64>| json!(side.zip(figure).map(|(side, it)| side.share(it)));
            fields[name] = share(side.and_then(|it| it.cell.value()));
            fields[format!("{name}_calls")] = share(side.and_then(|it| it.row.calls));
            fields[format!("{name}_marks")] = json!(side.map(|it| it.cell.mark_names()));
        }
        fields
    }
}

impl Side<'_> {
    /// A figure, for one frame if the runs differ in length.
    fn share(self, figure: u64) -> Value {
        match self.divisor {
            0 | 1 => figure.into(),
            frames => (figure as f64 / frames as f64).into(),
        }
    }

    /// The same, for people.
    fn shown(self, figure: u64) -> String {
        let frames: u128 = self.divisor.max(1).into();
        let hundredths: u128 = (100 * u128::from(figure) + frames / 2) / frames;
        let whole: String = grouped((hundredths / 100) as u64);
        match frames {
            1 => whole,
            _ => format!("{whole}.{:02}", hundredths % 100),
        }
    }
}

pub fn table(comparison: &Comparison<'_>, out: &mut dyn Write) -> io::Result<()> {
    heading(&comparison.boots[1].core_name(), &comparison.caveats, out)?;
    for section in &comparison.sections {
        let basis: &str = match section.table.kind {
            Kind::Benchmark { .. } => ", medians",
            _ if section.is_per_frame => ", per frame",
            _ => "",
        };
        heading(
            &format!("\n{}{basis}", section.table.title()),
            &section.caveats(),
            out,
        )?;
        let mut grid: Grid = Grid::new(
            &["old", "new", "change", "self"],
            &["event", "region", "notes"],
        );
        for change in &section.changes {
            let [old, new]: [String; 2] = change.sides.map(|side| match side {
                Some(side) => side
                    .cell
                    .value()
                    .map_or_else(|| side.cell.figure(), |it| side.shown(it)),
                None => "-".into(),
            });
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
        grid.print(out)?;
    }
    writeln!(out, "\n{}", comparison.summary())
}

fn signed(percent: Option<f64>) -> String {
    match percent {
        None => String::new(),
        Some(f64::INFINITY) => "from 0".into(),
        Some(0.0) => "0".into(),
        Some(percent) => format!("{percent:+.2}%"),
    }
}

fn notes(change: &Change<'_>) -> String {
    let verdict: String = match change.verdict {
        Verdict::Within => String::new(),
        Verdict::Over => "OVER THE LIMIT".into(),
        Verdict::Unknown(reason) => format!("NOT COMPARABLE: {reason}"),
        other => other.name().into(),
    };
    let calls: String = match change.sides.map(|side| Some(side?.shown(side?.row.calls?))) {
        [Some(old), Some(new)] if old.trim_end_matches(".00") != new.trim_end_matches(".00") => {
            format!("calls {old} to {new}")
        }
        _ => String::new(),
    };
    let marks: [String; 2] = match change
        .sides
        .map(|side| side.map(|it| it.cell.notes()).unwrap_or_default())
    {
        [old, new] if old == new => [old, String::new()],
        notes => [0, 1].map(|side| match notes[side].as_str() {
            "" => String::new(),
            notes => format!("{} {notes}", SIDES[side]),
        }),
    };
    let notes = [verdict, calls].into_iter().chain(marks);
    joined(notes.filter(|it| !it.is_empty()), "  ")
}

pub fn json(comparison: &Comparison<'_>) -> Value {
    let changes = comparison.sections.iter().flat_map(|section| {
        let caveats: Vec<String> = section.caveats();
        section.changes.iter().map(move |change| {
            let path: Value = json!(section.region(change).map(|_| change.path));
            merged(
                section.fields(change),
                json!({"path": path, "caveats": caveats}),
            )
        })
    });
    json!({
        "outcome": comparison.outcome().name(),
        "summary": comparison.summary(),
        "limit_percent": comparison.limit,
        "caveats": comparison.caveats,
        "old": comparison.boots[0].json(),
        "new": comparison.boots[1].json(),
        "changes": changes.collect::<Value>(),
    })
}

pub fn csv(comparison: &Comparison<'_>, out: &mut dyn Write) -> Result<()> {
    let mut rows: Vec<Value> = Vec::new();
    for section in &comparison.sections {
        let caveats: String = [comparison.caveats.clone(), section.caveats()]
            .concat()
            .join(", ");
        rows.extend(section.changes.iter().map(|change| {
            merged(
                section.fields(change),
                json!({"region": section.region(change), "caveats": caveats}),
            )
        }));
    }
    write_csv(COLUMNS, &rows, out)
}
