//! Adds up a profile's regions by name, and threads' profiles by path.

use std::collections::HashMap;

use indexmap::IndexMap;
use itertools::Itertools;
use tickmark::{Count, Marks};

use super::boot::Boot;
use super::cell::Cell;
use super::cell::NO_VALUE;
use super::frame::Amount;
use super::path::Path;
use super::table::{Drops, Kind, Row, Summed, Table};
use super::unit::Unit;
use crate::text::{Text, counted, joined, sum};

/// The mark of a sum that lacks some of its terms, since they have no value.
const PARTIAL: &str = "partial";

/// All the regions of one name, or the whole run.
pub struct Named {
    /// Its path is the name alone.
    pub row: Row,
    pub paths: u64,
}

/// A row to be added, and whether its total is: that of a recursive call is in its caller's.
type Term<'t> = (&'t Row, bool);

impl Table {
    /// The whole run, then each name in the order that it first comes.
    pub fn by_name(&self) -> Vec<Named> {
        let mut names: IndexMap<Option<&Text>, Vec<Term<'_>>> = IndexMap::new();
        for row in self.rows.values() {
            let name = row.path.last();
            let mut callers = row.path.ancestors().skip(1).filter_map(Path::last);
            let is_outermost = callers.all(|caller| Some(caller) != name);
            names.entry(name).or_default().push((row, is_outermost));
        }
        let named = names.into_iter().map(|(name, terms)| {
            let path = name.map_or(Path::ROOT, |name| Path::ROOT.child(name.clone()));
            Named {
                row: self.added(path, &terms),
                paths: terms.len() as u64,
            }
        });
        named.collect()
    }

    /// One row with this table's events.
    fn added(&self, path: Path, terms: &[Term<'_>]) -> Row {
        let cells = self.events.iter().map(|(name, event)| {
            let outermost = terms.iter().filter(|(_, is_outermost)| *is_outermost);
            let totals = outermost.map(|(row, _)| row.cell(name));
            let mut cell = added(totals.map(|cell| (cell, cell.value())));
            let all = terms.iter().map(|(row, _)| row.cell(name));
            let own = added(all.clone().map(|cell| (cell.as_own(), cell.own_value())));
            let worsts: Option<Vec<_>> = all.map(|cell| cell.value().and(cell.worst)).collect();
            cell.worst = worsts.and_then(|worsts| worsts.into_iter().max());
            (cell.own, cell.unit) = (own.value(), event.unit);
            if own.mark_names() != cell.mark_names() {
                cell.with_own_marks = Some(Box::new(own));
            }
            (name.clone(), cell)
        });
        let calls: Option<Vec<_>> = terms.iter().map(|(row, _)| row.calls).collect();
        Row {
            path,
            is_orphan: terms.iter().any(|(row, _)| row.is_orphan),
            calls: calls.map(sum),
            cells: cells.collect(),
            ..Row::default()
        }
    }
}

/// The sum of one figure of each cell, with the marks of them all and the least coverage.
fn added<'c>(terms: impl Iterator<Item = (&'c Cell, Option<u64>)> + Clone) -> Cell {
    let cells = terms.clone().map(|(cell, _)| cell);
    let marks = Marks::from_iter(cells.clone().map(Cell::marks));
    let unknown_marks = cells.clone().flat_map(|cell| &cell.unknown_marks);
    let mut unknown_marks = Vec::from_iter(unknown_marks.unique().cloned());
    let known = terms.filter_map(|(cell, value)| cell.count.zip(value));
    let raw = sum(known.clone().map(|(count, _)| count.raw()));
    let count = match known.clone().map(|(count, _)| count.coverage()).min() {
        Some(coverage) => {
            if known.clone().count() < cells.count() && !unknown_marks.contains(&PARTIAL.into()) {
                unknown_marks.push(PARTIAL.into());
            }
            let value = sum(known.map(|(_, value)| value));
            Some(Count::from_parts(value, raw, marks - NO_VALUE, coverage))
        }
        None => (marks.intersects(NO_VALUE)).then(|| Count::from_parts(0, 0, marks, 0)),
    };
    Cell {
        count,
        unknown_marks,
        own: None,
        worst: None,
        with_own_marks: None,
        unit: Unit::Events,
    }
}

impl Boot {
    /// Replaces the profiles of each label by their sum. Labels keep apart what one thread wrote,
    /// which may overlap, so they do not matter if no thread has two.
    pub fn sum_threads(&mut self) {
        let tables = std::mem::take(&mut self.tables).into_iter();
        let (profiles, others): (Vec<_>, Vec<_>) = tables.partition(Table::is_profile);
        let mut threads = profiles
            .iter()
            .map(|table| table.thread.unwrap_or_default());
        let has_one_each = threads.all_unique();
        let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
        for table in profiles {
            let label = (!has_one_each).then(|| table.label.clone());
            groups.entry(label).or_default().push(table);
        }
        let sums = groups.values_mut().map(|tables| self.sum_of(tables));
        self.tables = others.into_iter().chain(sums).collect();
    }

    fn sum_of(&self, tables: &mut [Table]) -> Table {
        let frames = tables.iter().filter_map(Table::frames).max().unwrap_or(0);
        let labels = tables.iter().map(|table| table.label.raw()).unique();
        // A program may have thousands of threads, each with a name of its own.
        let labels =
            (labels.take(9).enumerate()).map(|(at, label)| if at < 8 { label } else { "..." });
        let mut clocks = tables.iter().map(|table| table.clock_hz);
        let drops = drops(tables);
        let mut all = Table {
            kind: Kind::Profile { frames, drops },
            label: joined(labels, " + ").into(),
            thread_title: Some(format!("({})", counted(tables.len() as u64, "thread"))),
            threads: Some((tables.len() as u64, self.caveats_of(tables))),
            has_gap: !tables
                .iter()
                .all(|table| table.is_whole() && !table.lacks_frames()),
            is_ambiguous: self.is_ambiguous,
            clock_hz: clocks.all_equal_value().ok().flatten(),
            summed: summed(tables),
            ..Table::default()
        };
        for (name, event) in tables.iter().flat_map(|table| &table.events) {
            let first = all
                .events
                .entry(name.clone())
                .or_insert_with(|| event.clone());
            first.probe.take_if(|probe| Some(*probe) != event.probe);
        }
        for table in tables.iter_mut() {
            for name in all
                .events
                .keys()
                .filter(|name| !table.events.contains_key(*name))
            {
                for row in table.rows.values_mut() {
                    let marks = Marks::NOT_SCHEDULED.bits();
                    row.cells
                        .insert(name.clone(), Amount { value: None, marks }.cell());
                }
            }
        }
        let mut paths: IndexMap<Path, Vec<Term<'_>>> = IndexMap::new();
        for row in tables.iter().flat_map(|table| table.rows.values()) {
            paths.entry(row.path).or_default().push((row, true));
        }
        let tree = Path::tree(paths.keys().copied(), |path| paths.get_index_of(&path));
        let mut ids = HashMap::new();
        for (id, path) in (0..).zip(tree) {
            ids.insert(path, id);
            let mut row = all.added(path, paths.get(&path).map_or(&[], Vec::as_slice));
            row.parent = path.ancestors().nth(1).map(|parent| ids[&parent]);
            if path == Path::ROOT {
                // Its calls are frames, which the threads ran side by side.
                row.calls = row.calls.map(|_| frames);
            }
            all.rows.insert(id, row);
        }
        all
    }

    /// Each caveat of these tables, after whose it is.
    fn caveats_of(&self, tables: &[Table]) -> Vec<String> {
        let mut owners: IndexMap<String, Vec<_>> = IndexMap::new();
        for table in tables {
            for caveat in table.caveats() {
                let thread = table.thread.unwrap_or_default();
                owners.entry(caveat).or_default().push(thread);
            }
        }
        let caveats = owners
            .into_iter()
            .map(|(caveat, threads)| match threads[..] {
                [thread] => format!("{}: {caveat}", self.threads.title(thread)),
                _ => format!(
                    "each of {}: {caveat}",
                    counted(threads.len() as u64, "thread")
                ),
            });
        caveats.collect()
    }
}

fn drops(tables: &[Table]) -> Drops {
    let all = || tables.iter().map(Table::drops);
    Drops {
        table_full: sum(all().map(|drops| drops.table_full)),
        too_deep: sum(all().map(|drops| drops.too_deep)),
        unread: sum(all().map(|drops| drops.unread)),
        misnested: sum(all().map(|drops| drops.misnested)),
        foreign: (all().filter_map(|drops| drops.foreign)).reduce(u64::saturating_add),
    }
}

/// `None` unless all of them were summed from frames.
fn summed(tables: &[Table]) -> Option<Summed> {
    let parts: Option<Vec<_>> = tables.iter().map(|table| table.summed.as_ref()).collect();
    let parts = parts?;
    let spans = parts.iter().filter_map(|part| part.chosen);
    Some(Summed {
        missing_frames: sum(parts.iter().map(|part| part.missing_frames)),
        dropped_calls: sum(parts.iter().map(|part| part.dropped_calls)),
        chosen: spans.reduce(|one, other| one.with(other)),
        caveats: Vec::new(),
    })
}
