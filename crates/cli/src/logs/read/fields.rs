//! Parses the fields of each type of record. A record with a bad field changes nothing.

use anyhow::{Context, Result, bail, ensure};
use tickmark::report::MetricKind;
use tickmark::report::log::MARK_NAMES;
use tickmark::{Count, Marks, Preset};

use super::record::Record;
use crate::logs::model::{
    Cell, Clash, Drops, Event, Kind, Probe, STATS, Source, Table, Threads, Unit,
};

/// The table that a `counts`, `benchmark` or `profile` record opens.
pub fn table(record: &Record<'_>, threads: &Threads) -> Result<Table> {
    let kind = match record.kind {
        "benchmark" => Kind::Benchmark {
            repeats: record.number("repeats")?,
        },
        "profile" => Kind::Profile {
            frames: record.number("frames")?,
            drops: Drops {
                table_full: record.number("table-full")?,
                too_deep: record.number("too-deep")?,
                unread: record.number("unread")?,
                misnested: record.number("misnested")?,
                foreign: record.optional_number("foreign")?,
            },
        },
        _ => Kind::Counts,
    };
    Ok(Table {
        thread: record.thread(threads)?,
        tree: record.tree()?,
        ..Table::new(kind, record.text("label")?)
    })
}

/// Adds an `event`, `count`, `probe`, `region` or `cost` record to its table.
pub fn fill(table: &mut Table, record: &Record<'_>) -> Result<()> {
    match (record.kind, &table.kind) {
        ("event", _) => table.describe(record.text("name")?, event(record)?),
        ("count", Kind::Counts) => table.set(0, record.text("event")?, cell(record, "marks")?),
        ("count", Kind::Benchmark { .. }) => {
            let stat = record.optional("stat")?.context("it lacks `stat`")?;
            // A later writer may add statistics.
            match (0..).zip(STATS).find(|(_, name)| *name == stat) {
                Some((row, _)) => table.set(row, record.text("event")?, cell(record, "marks")?),
                None => Ok(()),
            }
        }
        ("cost", Kind::Profile { .. }) => {
            let cell = cost(record)?;
            table.set(record.number("region")?, record.text("event")?, cell)
        }
        ("region", Kind::Profile { .. }) => table.add_region(
            record.number("id")?,
            record.optional_number("parent")?,
            record.text("name")?,
            record.number("calls")?,
        ),
        ("probe", Kind::Profile { .. }) => {
            let probe = Probe {
                inside: record.number("inside")?,
                whole: record.number("whole")?,
            };
            table.events.entry(record.text("event")?).or_default().probe = Some(probe);
            Ok(())
        }
        _ => bail!(Clash("its table is of another type")),
    }
}

pub fn event(record: &Record<'_>) -> Result<Event> {
    let metric = record.optional("metric")?;
    let mut kinds = MetricKind::ALL.iter().copied();
    Ok(Event {
        is_cycles: record.optional("preset")? == Some(Preset::Cycles.name()),
        unit: Unit::named(record.optional("unit")?),
        metric: kinds
            .find(|kind| Some(kind.name()) == metric)
            .zip(record.optional_text("per")?),
        probe: None,
    })
}

fn cost(record: &Record<'_>) -> Result<Cell> {
    let mut total = cell(record, "marks")?;
    if total.value().is_some() {
        let is_complete = total.own.is_some() && total.worst.is_some();
        ensure!(is_complete, "it lacks `self` or `worst`");
        if record.optional("self-marks")?.is_some() {
            total.with_own_marks = Some(Box::new(cell(record, "self-marks")?));
        }
    }
    Ok(total)
}

/// The record's figures, with the marks that this key lists.
fn cell(record: &Record<'_>, key: &str) -> Result<Cell> {
    let mut marks = Marks::empty();
    let mut unknown_marks = Vec::new();
    for name in record.list(key)? {
        match MARK_NAMES.iter().find(|(_, known)| *known == name) {
            Some((mark, _)) => marks |= *mark,
            None => unknown_marks.push(name.into()),
        }
    }
    let full: u64 = Count::FULL_COVERAGE.into();
    let coverage = record.optional_number("coverage")?.unwrap_or(full);
    ensure!(coverage <= full, "`coverage` is over {full}");
    let value = record.optional_number("value")?;
    let raw = record.optional_number("raw")?.or(value).unwrap_or(0);
    let count = Count::from_parts(value.unwrap_or(0), raw, marks, coverage as u16);
    let is_unexplained = value.is_none() && count.value().is_some();
    ensure!(
        !is_unexplained || !unknown_marks.is_empty(),
        "it has no `value`, and no mark says why"
    );
    Ok(Cell {
        count: (!is_unexplained).then_some(count),
        unknown_marks,
        own: record.optional_number("self")?,
        worst: record.optional_number("worst")?,
        with_own_marks: None,
        unit: Unit::default(),
    })
}

pub fn source(record: &Record<'_>) -> Result<Source> {
    Ok(match record.optional_number("hz")? {
        Some(hz) => Source::Timer { hz },
        None => Source::Overflow {
            event: record.text("event")?,
            period: record.number("period")?,
        },
    })
}
