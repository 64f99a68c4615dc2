//! The text of the cells that the tree, the flat list and `top` all have.

use crate::logs::model::{Event, Row, Table};
use crate::text::{Text, grouped, percent, rounded};

/// The event's ratio, or the time that its cycles took in each of so many frames.
pub fn metric(table: &Table, row: &Row, name: &Text, event: &Event, frames: u64) -> String {
    let hz = table.clock_hz.and_then(|hz| hz.checked_mul(frames));
    let time = || Some(format!("{:#}", row.elapsed(name, event, hz)?));
    let ratio = row
        .metric(name, event)
        .map(|(ratio, _)| format!("{ratio:#}"));
    ratio.or_else(time).unwrap_or_default()
}

/// The marks of a count in words, and those of what its ratio divides by.
pub fn notes(row: &Row, name: &Text, event: &Event) -> String {
    let cell = row.cell(name);
    let notes = cell.notes_with_own();
    // The denominator may have faults that this count has not.
    let of_ratio = row.metric(name, event).map(|(_, per)| per.notes());
    match of_ratio.filter(|of_ratio| !of_ratio.is_empty() && *of_ratio != cell.notes()) {
        Some(of_ratio) => format!("{notes}  ratio {of_ratio}").trim_start().into(),
        None => notes,
    }
}

pub fn share(part: u64, whole: u64) -> String {
    percent(part, whole).map_or_else(String::new, |percent| format!("{percent:.1}%"))
}

/// The mean for a frame. A small one keeps two decimals, so that what is rare does not show as 0.
pub fn mean(total: u64, frames: Option<u64>) -> String {
    let frames = frames.unwrap_or(1);
    let exact = total as f64 / frames as f64;
    match total % frames {
        1.. if exact < 0.005 => "<0.01".into(),
        1.. if exact < 100.0 => format!("{exact:.2}"),
        _ => grouped(rounded(total, frames)),
    }
}
