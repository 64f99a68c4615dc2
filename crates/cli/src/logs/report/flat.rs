//! A profile by name and per frame, in place of its tree.

use std::cmp::Reverse;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::table::{metric, notes, share};
use super::{brief, json};
use crate::grid::Grid;
use crate::logs::model::{Cell, Event, Named, Table};
use crate::logs::text::{Text, counted, grouped};

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Sort {
    /// The greatest self cost first
    #[default]
    #[value(name = "self")]
    Own,
    /// The greatest total first
    Total,
    /// The most calls first
    Calls,
    /// Alphabetically
    Name,
}

/// Which names to show, and in what order.
#[derive(Clone, Copy)]
pub struct Flat {
    pub sort: Sort,
    pub top: usize,
}

impl Flat {
    /// The whole run and the first names by this event, and how many names are left.
    fn rows(self, table: &Table, event: &Text) -> (Vec<Named>, usize) {
        let mut rows = table.by_name();
        rows.sort_by_cached_key(|Named { row, .. }| {
            let figure = match self.sort {
                Sort::Own => row.cell(event).own_value(),
                Sort::Total => row.cell(event).value(),
                Sort::Calls => row.calls,
                Sort::Name => None,
            };
            (row.path.depth(), Reverse(figure), row.path.last())
        });
        let rest = rows.len().saturating_sub(1).saturating_sub(self.top);
        rows.truncate(rows.len() - rest);
        (rows, rest)
    }

    /// The rows of a format that has all events together. They are sorted by cycles or time, or
    /// else by the first event that was counted.
    pub fn list(self, table: &Table) -> Vec<Named> {
        let events = table.events.iter();
        let events = events.filter(|(name, _)| table.has_values(name));
        let main = events.min_by_key(|(_, event)| event.rank());
        let main = main.map(|(name, _)| name.clone()).unwrap_or_default();
        self.rows(table, &main).0
    }

    pub fn print(
        self,
        table: &Table,
        (name, event): (&Text, &Event),
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let frames = frames(table);
        let heading = match frames {
            Some(_) => format!("{name} per frame"),
            None => name.to_string(),
        };
        let figures = ["calls", "total", "share", "self", "share", "paths"];
        let mut grid = Grid::new(&figures, &[&heading, "metric", "notes"]);
        let whole = table.rows.get(&0).and_then(|row| row.cell(name).value());
        let part = |value: Option<u64>| {
            let pair = value.zip(whole);
            pair.map_or_else(String::new, |(part, whole)| share(part, whole))
        };
        let cost = |value: u64| match frames {
            Some(frames) if event.unit.is_time() => event.unit.show(rounded(value, frames)),
            None => event.unit.show(value),
            Some(_) => mean(value, frames),
        };
        let (rows, rest) = self.rows(table, name);
        for Named { row, paths } in &rows {
            let cell = row.cell(name);
            grid.push([
                (row.calls).map_or_else(|| Cell::LOST.figure(), |calls| mean(calls, frames)),
                cell.value().map_or_else(|| cell.figure(), cost),
                part(cell.value()),
                cell.own_value().map(cost).unwrap_or_default(),
                part(cell.own_value()),
                grouped(*paths),
                brief::function(&row.path.to_string()),
                metric(table, row, name, event, frames.unwrap_or(1)),
                notes(row, name, event),
            ]);
        }
        grid.print(out)?;
        match rest {
            0 => Ok(()),
            _ => writeln!(
                out,
                "  and {} (see --top)",
                counted(rest as u64, "more name")
            ),
        }
    }
}

/// `None` for a program that ends no frames.
fn frames(table: &Table) -> Option<u64> {
    table.frames().filter(|frames| *frames > 0)
}

pub fn rounded(total: u64, frames: u64) -> u64 {
    total / frames + u64::from(total % frames >= frames.div_ceil(2))
}

/// A small figure keeps two decimals, so that what is rare does not show as 0.
pub fn mean(total: u64, frames: Option<u64>) -> String {
    let frames = frames.unwrap_or(1);
    let exact = total as f64 / frames as f64;
    match total % frames {
        1.. if exact < 0.005 => "<0.01".into(),
        1.. if exact < 100.0 => format!("{exact:.2}"),
        _ => grouped(rounded(total, frames)),
    }
}

fn per_frame(table: &Table, total: Option<u64>) -> Option<f64> {
    Some(total? as f64 / frames(table)? as f64)
}

/// What a name's events share, for JSON and CSV.
pub fn head(table: &Table, Named { row, paths }: &Named) -> Value {
    json!({
        "name": row.path.last(),
        "paths": paths,
        "calls": row.calls,
        "calls_per_frame": per_frame(table, row.calls),
    })
}

pub fn figures(table: &Table, named: &Named) -> Vec<Value> {
    let figures = json::figures(table, &named.row).map(|mut figures| {
        for (key, total) in [("per_frame", "value"), ("self_per_frame", "self")] {
            figures[key] = json!(per_frame(table, figures[total].as_u64()));
        }
        figures
    });
    figures.collect()
}
