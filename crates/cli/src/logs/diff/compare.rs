//! Pairs the figures of two boots, and judges each pair.

use std::collections::HashMap;
use std::hash::Hash;

use indexmap::IndexMap;
use tickmark::Marks;

use crate::logs::model::{Boot, Cell, Drops, Kind, MEDIAN, Row, Table};
use crate::logs::text::Text;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Compared, and not over any limit.
    Within,
    Over,
    Added,
    Removed,
    /// Neither run has a figure, as where the core lacks the event.
    Uncounted,
    /// There should be two figures to compare, and for this reason there are not.
    Unknown(&'static str),
}

impl Verdict {
    /// Stands for any reason.
    pub const UNKNOWN: Self = Self::Unknown("");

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

pub struct Change<'b> {
    pub event: &'b Text,
    pub path: &'b [Text],
    /// Old, then new.
    pub sides: [Option<Side<'b>>; 2],
    pub verdict: Verdict,
    /// Of the total and of the self cost: infinite for a rise from 0.
    pub percent: Option<f64>,
    pub own_percent: Option<f64>,
}

impl Change<'_> {
    /// Whether it was compared although a figure is scaled or approximate.
    pub fn is_estimate(&self) -> bool {
        let mut marks = self.sides.iter().flatten().map(|side| side.cell.marks());
        self.percent.is_some() && marks.any(|it| it.intersects(Marks::SCALED | Marks::APPROXIMATE))
    }
}

/// The changes in one table, event by event.
pub struct Section<'b> {
    /// Whichever of the two there is.
    pub table: &'b Table,
    pub tables: [Option<&'b Table>; 2],
    pub is_per_frame: bool,
    pub changes: Vec<Change<'b>>,
}

pub struct Rules<'r> {
    pub limit: Option<f64>,
    /// All, if it is empty.
    pub events: &'r [String],
}

pub fn sections<'b>(boots: [&'b Boot; 2], rules: &Rules<'_>) -> Vec<Section<'b>> {
    let tables = boots.map(|boot| boot.tables.iter().map(|it| (it.key(), it)));
    let sections = paired(tables).map(|(table, tables)| Section::new(boots, table, tables, rules));
    sections.filter(|it| !it.changes.is_empty()).collect()
}

/// Whichever item there is, then the old one and the new.
type Pair<T> = (T, [Option<T>; 2]);

/// Matches the items of two lists by key, and those with the same key in order.
fn paired<K: Clone + Eq + Hash, T: Copy>(
    lists: [impl Iterator<Item = (K, T)>; 2],
) -> impl Iterator<Item = Pair<T>> {
    let mut pairs: IndexMap<(K, usize), Pair<T>> = IndexMap::new();
    for (side, list) in lists.into_iter().enumerate() {
        let mut seen: HashMap<K, usize> = HashMap::new();
        for (key, item) in list {
            let repeat: usize = *seen
                .entry(key.clone())
                .and_modify(|it| *it += 1)
                .or_default();
            pairs.entry((key, repeat)).or_insert((item, [None; 2])).1[side] = Some(item);
        }
    }
    pairs.into_values()
}

impl<'b> Section<'b> {
    fn new(
        boots: [&Boot; 2],
        table: &'b Table,
        tables: [Option<&'b Table>; 2],
        rules: &Rules<'_>,
    ) -> Self {
        let (is_per_frame, divisors): (bool, [u64; 2]) = match tables.map(|it| it.map(|it| it.kind))
        {
            [
                Some(Kind::Profile { frames: old, .. }),
                Some(Kind::Profile { frames: new, .. }),
            ] if old != new => (true, [old, new]),
            _ => (false, [1, 1]),
        };
        let events = tables.map(|it| {
            it.into_iter()
                .flat_map(|it| it.events.keys())
                .map(|name| (name, name))
        });
        let is_wanted = |event: &&Text| -> bool {
            rules.events.is_empty()
                || rules
                    .events
                    .iter()
                    .any(|it| it.eq_ignore_ascii_case(event.raw()))
        };
        let rows = tables.map(|table| {
            let rows = table.into_iter().flat_map(|it| it.rows.values());
            rows.filter(|row| row.stat.is_none_or(|stat| stat == MEDIAN))
                .map(|row| (&row.path, row))
        });
        let rows: Vec<Pair<&Row>> = paired(rows).collect();
        let doubts: [Doubts; 2] =
            [0, 1].map(|side| Doubts::new(boots[side], boots[1 - side], tables[side]));

        let mut changes: Vec<Change<'b>> = Vec::new();
        for event in paired(events).map(|(event, _)| event).filter(is_wanted) {
            for (either, rows) in &rows {
                let sides: [Option<Side<'b>>; 2] = [0, 1].map(|side| {
                    tables[side].filter(|table| table.events.contains_key(event))?;
                    let row: &Row = rows[side]?;
                    Some(Side {
                        row,
                        cell: row.cell(event),
                        divisor: divisors[side],
                    })
                });
                let has_row: [bool; 2] = rows.map(|row| row.is_some());
                let Some(verdict) = judge(sides, has_row, &doubts, rules.limit) else {
                    continue;
                };
                let is_compared: bool = matches!(verdict, Verdict::Within | Verdict::Over);
                let percent =
                    |figure: fn(&Cell) -> Option<u64>| rise(sides, figure).filter(|_| is_compared);
                changes.push(Change {
                    event,
                    path: &either.path,
                    sides,
                    verdict,
                    percent: percent(Cell::value),
                    own_percent: percent(|cell| cell.own),
                });
            }
        }
        Self {
            table,
            tables,
            is_per_frame,
            changes,
        }
    }
}

/// Why one run's figures, or their absence, may mislead.
struct Doubts {
    has_gaps: bool,
    /// Tables that share a label pair up in order, which a lost one upsets.
    may_be_mispaired: bool,
    is_stale: bool,
    drops: Drops,
}

impl Doubts {
    fn new(boot: &Boot, other: &Boot, table: Option<&Table>) -> Self {
        let namesakes = |boot: &Boot| -> usize {
            let keys = boot.tables.iter().map(Table::key);
            keys.filter(|key| Some(*key) == table.map(Table::key))
                .count()
        };
        Self {
            may_be_mispaired: boot.lost_records > 0 && namesakes(boot) < namesakes(other),
            has_gaps: !boot.is_whole(),
            is_stale: table.is_some_and(|table| table.is_stale),
            drops: table.map(Table::drops).unwrap_or_default(),
        }
    }

    /// Why a figure that this run lacks may have been there all the same.
    fn of_absence(&self, has_row: bool) -> Option<&'static str> {
        if self.has_gaps {
            Some("absent from a log that is incomplete")
        } else if !has_row && (self.drops.table_full > 0 || self.drops.too_deep > 0) {
            Some("absent from a profile that dropped calls")
        } else {
            None
        }
    }

    /// Why a figure may be off by any amount, either way.
    fn of_figure(&self, side: Side<'_>) -> Option<&'static str> {
        let faults: [(bool, &str); 6] = [
            (side.row.is_adrift, "its region's record is lost"),
            (self.is_stale, "a later snapshot is incomplete"),
            (
                self.may_be_mispaired,
                "a table with the same label may be lost",
            ),
            (side.divisor == 0, "one run has no frames"),
            (
                self.drops.unread > 0 || self.drops.misnested > 0,
                "calls were unread or misnested",
            ),
            (
                !side.cell.unknown_marks.is_empty(),
                "it has an unknown mark",
            ),
        ];
        faults
            .into_iter()
            .find_map(|(applies, reason)| applies.then_some(reason))
    }
}

/// `None` if neither run has this event in this region.
fn judge(
    sides: [Option<Side<'_>>; 2],
    has_row: [bool; 2],
    doubts: &[Doubts; 2],
    limit: Option<f64>,
) -> Option<Verdict> {
    let mut present = sides.iter().flatten();
    if present.clone().any(|side| side.cell.is_lost()) {
        return Some(Verdict::Unknown("its record is lost"));
    }
    let absent = |side: usize, verdict: Verdict| {
        doubts[side]
            .of_absence(has_row[side])
            .map_or(verdict, Verdict::Unknown)
    };
    let is_uncounted: bool = present.all(|side| side.cell.value().is_none());
    let (old, new): (Side<'_>, Side<'_>) = match sides {
        [None, None] => return None,
        _ if is_uncounted => return Some(Verdict::Uncounted),
        [None, Some(_)] => return Some(absent(0, Verdict::Added)),
        [Some(_), None] => return Some(absent(1, Verdict::Removed)),
        [Some(old), Some(new)] => (old, new),
    };
    if let Some(reason) = doubts[0].of_figure(old).or(doubts[1].of_figure(new)) {
        return Some(Verdict::Unknown(reason));
    }
    let Some(percent) = rise(sides, Cell::value) else {
        return Some(Verdict::Unknown("only one run counted it"));
    };
    let is_over: bool = limit.is_some_and(|limit| percent > limit);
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
    let (old, new): (Side<'_>, Side<'_>) = (sides[0]?, sides[1]?);
    let before: u128 = u128::from(figure(old.cell)?) * u128::from(new.divisor);
    let after: u128 = u128::from(figure(new.cell)?) * u128::from(old.divisor);
    let size: f64 = 100.0 * after.abs_diff(before) as f64 / before as f64;
    Some(match after.cmp(&before) {
        std::cmp::Ordering::Less => -size,
        std::cmp::Ordering::Equal => 0.0,
        std::cmp::Ordering::Greater => size,
    })
}
