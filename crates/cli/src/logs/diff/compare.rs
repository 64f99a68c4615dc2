//! Pairs the figures of two boots, and judges each pair.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use indexmap::IndexMap;
use itertools::Itertools;
use tickmark::Marks;

use super::args::Args;
use crate::logs::model::{Boot, Cell, Kind, Path, Row, Table, UNDERCOUNTED};
use crate::text::{Text, applicable};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Compared, and not over any limit.
    Within,
    Over,
    Added,
    Removed,
    /// Neither run has a figure, as where the core lacks the event.
    Uncounted,
    /// Not comparable, for this reason.
    Unknown(&'static str),
}

impl Verdict {
    /// A verdict of "not comparable", for counting those with any reason.
    pub const UNKNOWN: Self = Self::Unknown("");

    fn is_compared(self) -> bool {
        matches!(self, Self::Within | Self::Over)
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Within => "compared",
            Self::Over => "over-limit",
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Uncounted => "uncounted",
            Self::Unknown(_) => "not-comparable",
        }
    }
}

/// One run's part in a comparison.
#[derive(Clone, Copy)]
pub struct Side<'b> {
    pub row: &'b Row,
    pub cell: &'b Cell,
    /// The frames to divide by, if the runs differ in length, or else 1.
    pub divisor: u64,
}

impl Side<'_> {
    /// This side with the marks of the self cost, in place of the total's.
    fn as_own(self) -> Self {
        let cell = self.cell.as_own();
        Self { cell, ..self }
    }
}

pub struct Change<'b> {
    pub event: &'b Text,
    pub path: Path,
    /// Old, then new.
    pub sides: [Option<Side<'b>>; 2],
    pub verdict: Verdict,
    /// The change in the total, and then in the self cost. A rise from 0 is infinite.
    pub percent: Option<f64>,
    pub own_percent: Option<f64>,
}

impl Change<'_> {
    /// Whether it was compared although a figure is scaled or approximate.
    pub fn is_estimate(&self) -> bool {
        let mut marks = self.sides.iter().flatten().map(|side| side.cell.marks());
        self.percent.is_some()
            && marks.any(|marks| marks.intersects(Marks::SCALED | Marks::APPROXIMATE))
    }
}

/// The changes in one table, event by event.
pub struct Section<'b> {
    pub boots: [&'b Boot; 2],
    /// The old table, or the new one if there is no old.
    pub table: &'b Table,
    pub tables: [Option<&'b Table>; 2],
    pub is_per_frame: bool,
    pub changes: Vec<Change<'b>>,
}

pub fn sections<'b>(boots: [&'b Boot; 2], args: &Args) -> Vec<Section<'b>> {
    let tables = boots.map(|boot| boot.tables.iter().map(|table| (table.key(), table)));
    let pairs: Vec<_> = paired(tables).collect();
    // The labels of which a run has fewer tables than the other.
    let short = [0, 1].map(|side| -> HashSet<_> {
        let unpaired = pairs.iter().filter(|(_, tables)| tables[side].is_none());
        unpaired.map(|(table, _)| table.key()).collect()
    });
    let sections = pairs.iter().map(|&(table, tables)| {
        let runs = [0, 1].map(|side| Run {
            boot: boots[side],
            table: tables[side],
            has_fewer: short[side].contains(&table.key()),
        });
        Section::new(table, runs, args)
    });
    sections
        .filter(|section| !section.changes.is_empty())
        .collect()
}

/// A match: the first item that exists, then the old one and the new.
type Pair<T> = (T, [Option<T>; 2]);

/// Matches the items of two lists by key, and those with the same key in order.
fn paired<K: Clone + Eq + Hash, T: Copy>(
    lists: [impl Iterator<Item = (K, T)>; 2],
) -> impl Iterator<Item = Pair<T>> {
    let mut pairs: IndexMap<(K, usize), Pair<T>> = IndexMap::new();
    for (side, list) in lists.into_iter().enumerate() {
        let mut seen: HashMap<K, usize> = HashMap::new();
        for (key, item) in list {
            let repeat = seen.entry(key.clone()).or_default();
            *repeat += 1;
            pairs.entry((key, *repeat)).or_insert((item, [None; 2])).1[side] = Some(item);
        }
    }
    pairs.into_values()
}

impl<'b> Section<'b> {
    fn new(table: &'b Table, runs: [Run<'b>; 2], args: &Args) -> Self {
        let (boots, tables) = (runs.map(|run| run.boot), runs.map(|run| run.table));
        let (is_per_frame, divisors) = match tables.map(|table| table.map(|table| table.kind)) {
            [
                Some(Kind::Profile { frames: old, .. }),
                Some(Kind::Profile { frames: new, .. }),
            ] if old != new => (true, [old, new]),
            _ => (false, [1, 1]),
        };
        let events = tables
            .iter()
            .flatten()
            .flat_map(|table| table.events.keys());
        let rows = tables.map(|table| {
            let rows = table.into_iter().flat_map(|table| table.rows.values());
            rows.filter(|row| row.is_typical())
                .map(|row| (row.path, row))
        });
        let rows: Vec<_> = paired(rows).collect();

        let mut changes = Vec::new();
        for event in events.unique().filter(|event| args.wants(event)) {
            for (either, rows) in &rows {
                let sides = [0, 1].map(|side| {
                    tables[side].filter(|table| table.events.contains_key(event))?;
                    let (row, divisor) = (rows[side]?, divisors[side]);
                    let cell = row.cell(event);
                    Some(Side { row, cell, divisor })
                });
                let has_row = rows.map(|row| row.is_some());
                let Some(verdict) = judge(sides, has_row, runs, args) else {
                    continue;
                };
                // A self cost is still sound if it was only a child that was preempted.
                let own = sides.map(|side| side.map(Side::as_own));
                let own_verdict = judge(own, has_row, runs, args);
                changes.push(Change {
                    event,
                    path: either.path,
                    sides,
                    verdict,
                    percent: rise(sides, Cell::value).filter(|_| verdict.is_compared()),
                    own_percent: rise(sides, Cell::own_value)
                        .filter(|_| own_verdict.is_some_and(Verdict::is_compared)),
                });
            }
        }
        Self {
            boots,
            table,
            tables,
            is_per_frame,
            changes,
        }
    }
}

/// One run's boot and table, which say whether its figures or their absence can be trusted.
#[derive(Clone, Copy)]
struct Run<'b> {
    boot: &'b Boot,
    table: Option<&'b Table>,
    /// Whether the other run has more tables with this label. They pair up in order, which a lost
    /// one upsets.
    has_fewer: bool,
}

impl Run<'_> {
    /// Why a figure that this run lacks may have been there all the same.
    fn doubt_absence(self, has_row: bool) -> Option<&'static str> {
        let is_dropped = !has_row && self.table.is_some_and(Table::may_lack_regions);
        applicable([
            (
                !self.boot.is_whole(),
                "absent from a log that is incomplete",
            ),
            (
                self.table.is_some_and(Table::lacks_frames),
                "absent from a sum that lacks frames",
            ),
            (is_dropped, "absent from a profile that dropped calls"),
        ])
        .next()
    }

    /// Why a figure may be off by any amount, either way.
    fn doubt_figure(self, side: Side<'_>) -> Option<&'static str> {
        let (table, drops) = (self.table?, self.table?.drops());
        let is_mispaired = self.has_fewer && self.boot.lost_records > 0;
        let is_miscounted = drops.unread > 0 || drops.misnested > 0;
        applicable([
            (self.boot.is_outdated, "it is not from the last run"),
            (side.row.is_orphan, "its region's record is lost"),
            (
                table.later_frames > 0,
                "the run went on after its last snapshot",
            ),
            (table.is_stale, "a later snapshot is incomplete"),
            (is_mispaired, "a table with the same label may be lost"),
            (side.divisor == 0, "one run has no frames"),
            (is_miscounted, "calls were unread or misnested"),
        ])
        .next()
    }
}

/// Judges one pair of figures. Gives `None` if neither run has this event in this region.
fn judge(
    sides: [Option<Side<'_>>; 2],
    has_row: [bool; 2],
    runs: [Run<'_>; 2],
    args: &Args,
) -> Option<Verdict> {
    let any = |test: fn(&Cell) -> bool| sides.iter().flatten().any(|side| test(side.cell));
    let is_ambiguous = runs.iter().any(|run| run.boot.is_ambiguous);
    let has_unknown_mark = any(|cell| {
        cell.unknown_marks
            .iter()
            .any(|mark| mark.raw() != UNDERCOUNTED)
    });
    // A core that mostly sleeps looks the same, and its owner still needs the changes.
    let is_undercounted = args.is_strict()
        && any(|cell| {
            cell.unknown_marks
                .iter()
                .any(|mark| mark.raw() == UNDERCOUNTED)
        });
    let mut faults = applicable([
        (is_ambiguous, "records of different runs are mixed"),
        (any(Cell::is_lost), "its record is lost"),
        (any(Cell::is_disturbed), "other code disturbed the counter"),
        (any(Cell::is_preempted), "another thread ran within it"),
        (is_undercounted, "its counter may have missed events"),
        (has_unknown_mark, "it has an unknown mark"),
    ]);
    let fault = faults.next();
    let absent = |side: usize, verdict| {
        let doubt = runs[side].doubt_absence(has_row[side]);
        doubt.map_or(verdict, Verdict::Unknown)
    };
    let (old, new) = match sides {
        [None, None] => return None,
        _ if fault.is_some() => return fault.map(Verdict::Unknown),
        _ if !any(|cell| cell.value().is_some()) => return Some(Verdict::Uncounted),
        [None, Some(_)] => return Some(absent(0, Verdict::Added)),
        [Some(_), None] => return Some(absent(1, Verdict::Removed)),
        [Some(old), Some(new)] => (old, new),
    };
    if let Some(reason) = runs[0].doubt_figure(old).or(runs[1].doubt_figure(new)) {
        return Some(Verdict::Unknown(reason));
    }
    let Some(percent) = rise(sides, Cell::value) else {
        return Some(Verdict::Unknown("only one run counted it"));
    };
    let is_over = args.fail_above.is_some_and(|limit| percent > limit);
    let is_wrapped = |side: Side<'_>| side.cell.marks().contains(Marks::POSSIBLY_WRAPPED);
    // A wrap only hides events, so a new count that is over the limit is over it either way.
    Some(match (is_wrapped(old), is_wrapped(new), is_over) {
        (false, _, true) => Verdict::Over,
        (false, false, false) => Verdict::Within,
        _ => Verdict::Unknown("a counter may have wrapped"),
    })
}

/// The change in percent. The products are exact, so that 1,000 to 1,100 is not over 10%.
fn rise(sides: [Option<Side<'_>>; 2], figure: fn(&Cell) -> Option<u64>) -> Option<f64> {
    let (old, new) = (sides[0]?, sides[1]?);
    let before = u128::from(figure(old.cell)?) * u128::from(new.divisor);
    let after = u128::from(figure(new.cell)?) * u128::from(old.divisor);
    let size = 100.0 * after.abs_diff(before) as f64 / before as f64;
    Some(match after.cmp(&before) {
        std::cmp::Ordering::Less => -size,
        std::cmp::Ordering::Equal => 0.0,
        std::cmp::Ordering::Greater => size,
    })
}
