//! A profile by name and per frame, in place of its tree.

use std::cmp::Reverse;
use std::io::{self, Write};

use super::brief;
use super::cells::{mean, metric, notes, share};
use crate::grid::Grid;
use crate::logs::model::{Cell, Event, Named, Table};
use crate::text::{Text, counted, grouped, rounded};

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
        let frames = table.frames_ended();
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
