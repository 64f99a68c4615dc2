//! The views of a profile: its regions by path and by name, per frame.

use itertools::Itertools;

use super::sheet::{Entry, Kind, Line, Sheet, Target};
use crate::logs::model::{Cell, Event, Path, Row, Table};
use crate::logs::report::brief;
use crate::logs::report::cells::{mean, metric, notes};
use crate::text::{Text, joined, rounded};

/// A line for each path, with `first` before the other events.
pub fn by_path(table: &Table, first: Option<&Text>) -> Sheet {
    sheet(table, first, &Vec::from_iter(table.rows.values()))
}

/// A line for each name, the most self cost in `first` at the top.
pub fn by_name(table: &Table, first: Option<&Text>) -> Sheet {
    let names = table.by_name();
    let rows = Vec::from_iter(names.iter().map(|named| &named.row));
    let mut sheet = sheet(table, first, &rows);
    if let Some(column) = sheet.find(&("self".into(), 0)) {
        sheet.sort(column);
    }
    // A name is no place in the tree, so there is nothing to fold.
    for line in &mut sheet.lines {
        line.target = Target::Name(line.entries[0].text.clone());
    }
    sheet
}

fn sheet(table: &Table, first: Option<&Text>, rows: &[&Row]) -> Sheet {
    let frames = table.frames().unwrap_or(0).max(1);
    let mut sheet = Sheet::default();
    sheet.lines.extend(rows.iter().map(|row| Line {
        target: Target::Region(row.path),
        entries: Vec::new(),
    }));
    let mut add = |heading: String, kind, entry: &dyn Fn(&Row) -> Entry| {
        sheet.add_column(heading, kind);
        (sheet.lines.iter_mut().zip(rows)).for_each(|(line, row)| line.entries.push(entry(row)));
    };
    add("region".into(), Kind::Name, &|row| {
        let name = (row.path.last()).map_or(Path::ROOT.to_string(), Text::to_string);
        brief::function(&name).into()
    });
    add("calls".into(), Kind::Figure, &|row| match row.calls {
        Some(calls) => Entry::figure(mean(calls, Some(frames)), calls),
        None => Cell::LOST.figure().into(),
    });
    let events = (table.events.iter()).sorted_by_key(|(name, _)| Some(*name) != first);
    for (position, (name, event)) in events.enumerate() {
        add(name.to_string(), Kind::Figure, &|row| {
            figure(row.cell(name).value(), row.cell(name), event, frames)
        });
        if position == 0 {
            add("self".into(), Kind::Figure, &|row| {
                figure(
                    row.cell(name).own_value(),
                    row.cell(name).as_own(),
                    event,
                    frames,
                )
            });
        }
        // A ratio's unit is long and never differs, so it is the heading.
        let metric = |row: &Row| metric(table, row, name, event, frames);
        let unit = rows
            .iter()
            .find_map(|row| Some(metric(row).split_once(' ')?.1.to_owned()));
        let unit = unit.filter(|_| event.metric.is_some());
        add(
            unit.clone().unwrap_or("time".into()),
            Kind::Figure,
            &|row| {
                let text = metric(row);
                let (text, rank) = match &unit {
                    Some(unit) => {
                        let ratio = row.metric(name, event).map(|(ratio, _)| ratio.hundredths());
                        (text.trim_end_matches(unit).trim_end().into(), ratio)
                    }
                    None => (text, row.cell(name).value()),
                };
                Entry { text, rank }
            },
        );
    }
    add("marks".into(), Kind::Words, &|row| marks(table, row).into());
    sheet.drop_empty_columns();
    sheet
}

/// A narrow screen may have no room for the marks in words, so the figure has a sign of them.
fn figure(value: Option<u64>, cell: &Cell, event: &Event, frames: u64) -> Entry {
    let Some(value) = value else {
        return String::from("-").into();
    };
    let sign = if cell.notes().is_empty() { "" } else { "*" };
    let figure = match rounded(value, frames) {
        0 if value > 0 && !event.unit.is_time() => mean(value, Some(frames)),
        each => event.unit.show(each),
    };
    Entry::figure(format!("{sign}{figure}"), value)
}

/// The marks, with the names of their events unless all have the same.
fn marks(table: &Table, row: &Row) -> String {
    let words = |name, event| match row.cell(name).value() {
        Some(_) => notes(row, name, event),
        None => row.cell(name).figure(),
    };
    let all = Vec::from_iter((table.events.iter()).map(|(name, event)| (name, words(name, event))));
    if let Ok(marks) = all.iter().map(|(_, marks)| marks).all_equal_value() {
        return marks.clone();
    }
    let marked = all.iter().filter(|(_, marks)| !marks.is_empty());
    joined(marked.map(|(name, marks)| format!("{name} {marks}")), ", ")
}
