//! Adds up frames as they arrive, into the profile that the device would have written.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;
use tickmark::{Count, Marks};

use crate::logs::model::{self, Amount, Cell, Drops, Event, Frame, History, Kind, Path, Table};
use crate::logs::text::Text;

/// The frames of one label and thread.
#[derive(Default)]
pub struct Sums {
    pub frames: u64,
    events: IndexMap<Text, EventSum>,
    /// The root is first, and a parent comes before its children.
    regions: IndexMap<Path, RegionSum>,
}

#[derive(Default)]
struct EventSum {
    event: Event,
    /// The frames' own totals, those with the probes, and the bits of all their marks.
    total: u64,
    raw: u64,
    marks: u16,
    has_counted: bool,
    /// By the places in [`Sums::regions`].
    regions: Vec<Part>,
}

struct RegionSum {
    parent: usize,
    is_adrift: bool,
    calls: u64,
    ran: Weight,
}

/// How much a region ran, which its counts are scaled by.
#[derive(Clone, Copy, Default)]
struct Weight {
    /// Its calls, with one for each frame in which it ran and none ended.
    turns: u64,
    /// Its self cost in cycles.
    cycles: u64,
}

impl Weight {
    fn add(&mut self, other: Self) {
        grow(&mut self.turns, other.turns);
        grow(&mut self.cycles, other.cycles);
    }
}

/// One region's self cost in one event.
#[derive(Clone, Copy, Default)]
struct Part {
    own: u64,
    /// The bits of all the marks that it had, and whether it ever had a value.
    marks: u16,
    has_value: bool,
    /// Its running in the frames in which the event had a counter.
    covered: Weight,
}

fn grow(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}

const NO_VALUE: u16 = model::NO_VALUE.bits();

impl Sums {
    /// `places` has where the history's regions are in these sums, and is extended to new ones.
    pub fn add(&mut self, history: &History, places: &mut Vec<usize>, frame: &Frame) {
        for region in history.regions[places.len()..].values() {
            let entry = self.regions.entry(region.path);
            let parent = places.get(region.parent).copied().unwrap_or(History::ROOT);
            places.push(entry.index());
            entry.or_insert(RegionSum {
                parent,
                is_adrift: region.is_adrift,
                calls: 0,
                ran: Weight::default(),
            });
        }
        self.frames += 1;
        let rows = rows(history, places, frame);
        for (row, (place, weight)) in rows.iter().enumerate() {
            let region = &mut self.regions[*place];
            grow(
                &mut region.calls,
                *frame.region_calls.get(row).unwrap_or(&0),
            );
            region.ran.add(*weight);
        }
        for (index, total) in frame.totals.iter().enumerate() {
            let sum = self.events.entry(history.event(index)).or_default();
            sum.event.is_cycles = history.cycles == Some(index);
            sum.event.unit = history.unit(index);
            sum.event.metric = history.metrics.get(&index).cloned();
            sum.regions.resize(self.regions.len(), Part::default());
            sum.add(frame, *total, frame.column(index), &rows);
        }
    }

    /// The paths of the regions that ran in some frame, and of those around them.
    pub fn paths_that_ran(&self) -> HashSet<Path> {
        let ran = self
            .regions
            .iter()
            .filter(|(_, region)| region.ran.turns > 0);
        ran.flat_map(|(path, _)| path.ancestors()).collect()
    }

    /// The profile, with its regions depth first.
    pub fn table(self, label: Text) -> Result<Table> {
        let (frames, drops) = (self.frames, Drops::default());
        let mut table = Table::new(Kind::Profile { frames, drops }, label);
        table.add_region(0, None, Text::default(), frames)?;
        let place = |path| self.regions.get_index_of(&path);
        for path in Path::tree(self.regions.keys().copied(), place) {
            if let Some(((place, _, region), name)) = self.regions.get_full(&path).zip(path.last())
            {
                let (id, parent) = (place as u64, region.parent as u64);
                table.add_region(id, Some(parent), name.clone(), region.calls)?;
                table.rows[&id].is_adrift = region.is_adrift;
            }
        }
        let mut ran = Vec::from_iter(self.regions.values().map(|region| region.ran));
        self.fold_up(&mut ran, |parent, child| {
            grow(&mut parent.cycles, child.cycles)
        });
        // Cycles are the fairer weight, but only if every frame counted them soundly.
        let is_by_cycles = self.events.values().any(|sum| {
            let unsound = NO_VALUE | Marks::POSSIBLY_WRAPPED.bits();
            sum.event.is_cycles && sum.regions.iter().all(|part| part.marks & unsound == 0)
        });
        for (name, sum) in &self.events {
            table.describe(name.clone(), sum.event.clone())?;
            let mut own = sum.regions.clone();
            own.resize(self.regions.len(), Part::default());
            let mut totals = own.clone();
            self.fold_up(&mut totals, |parent, child| {
                grow(&mut parent.own, child.own);
                grow(&mut parent.covered.cycles, child.covered.cycles);
                parent.marks |= child.marks & !NO_VALUE;
            });
            totals[History::ROOT].own = sum.total;
            totals[History::ROOT].marks |= sum.marks;
            for (place, (own, total)) in own.iter().zip(&totals).enumerate() {
                let (covered, ran) = (total.covered, ran[place]);
                let scale = match is_by_cycles && covered.cycles > 0 {
                    _ if covered.turns >= ran.turns => None,
                    true => Some((covered.cycles, ran.cycles)),
                    false => Some((covered.turns, ran.turns)),
                };
                // Frames give the probes' cost only for the whole.
                let raw = if place == History::ROOT {
                    sum.raw
                } else {
                    total.own
                };
                let [mut cell, own] = [total, own].map(|part| sum.cell(part, raw, scale));
                cell.own = own.value();
                if own.mark_names() != cell.mark_names() {
                    cell.with_own_marks = Some(Box::new(own));
                }
                table.set(place as u64, name.clone(), cell)?;
            }
        }
        Ok(table)
    }

    /// Adds each region's item to its parent's, from the leaves up.
    fn fold_up<T: Copy>(&self, items: &mut [T], add: impl Fn(&mut T, T)) {
        for (place, region) in self.regions.values().enumerate().skip(1).rev() {
            let child = items[place];
            add(&mut items[region.parent], child);
        }
    }
}

/// The place and the weight of each of a frame's regions, then of the root if it is not among them.
fn rows(history: &History, places: &[usize], frame: &Frame) -> Vec<(usize, Weight)> {
    let cycles = history.cycles.and_then(|event| frame.column(event));
    let row = |(row, region): (usize, &usize)| {
        let own = cycles.and_then(|column| frame.own_at(row, column)?.value);
        let (turns, cycles) = (frame.region_calls[row].max(1), own.unwrap_or(0));
        (places[*region], Weight { turns, cycles })
    };
    let mut rows = Vec::from_iter(frame.regions.iter().enumerate().map(row));
    if !frame.regions.contains(&History::ROOT) {
        rows.push((
            History::ROOT,
            Weight {
                turns: 1,
                cycles: 0,
            },
        ));
    }
    rows
}

impl EventSum {
    fn add(
        &mut self,
        frame: &Frame,
        total: Amount,
        column: Option<usize>,
        rows: &[(usize, Weight)],
    ) {
        grow(&mut self.total, total.value.unwrap_or(0));
        grow(&mut self.raw, column.map_or(0, |column| frame.raw[column]));
        for (row, (place, weight)) in rows.iter().enumerate() {
            let value = total.value.map(|_| 0);
            let own = column.and_then(|column| frame.own_at(row, column));
            let own = own.unwrap_or(Amount { value, ..total });
            let marks = Marks::from_bits_retain(own.marks);
            // A counter that has not moved yet has counted 0, and a disturbed one owns up to its loss.
            let is_explained = marks.contains(Marks::DISTURBED)
                || (marks.contains(Marks::NOT_COUNTING) && !self.has_counted);
            let part = &mut self.regions[*place];
            grow(&mut part.own, own.value.unwrap_or(0));
            part.marks |= own.marks;
            part.has_value |= own.value.is_some();
            if own.value.is_some() || is_explained {
                part.covered.add(*weight);
            }
        }
        self.marks |= total.marks;
        self.has_counted |= total.value.is_some();
    }

    /// `scale` is how much of the region's running was counted, and all of it, if they differ.
    fn cell(&self, part: &Part, raw: u64, scale: Option<(u64, u64)>) -> Cell {
        let is_zero = part.marks & Marks::DISTURBED.bits() == 0
            && (part.covered.turns > 0 || scale.is_none());
        let amount = match (self.has_counted, part.has_value || is_zero) {
            (true, true) => Amount {
                value: Some(part.own),
                marks: part.marks & !NO_VALUE,
            },
            (has_counted, _) => {
                let marks = if has_counted { part.marks } else { self.marks };
                // Any other reason says more than that it had to take turns.
                let others = marks & !Marks::NOT_SCHEDULED.bits();
                let marks = match others & NO_VALUE {
                    0 => marks | Marks::NOT_SCHEDULED.bits(),
                    _ => others,
                };
                Amount { value: None, marks }
            }
        };
        let mut cell = amount.cell();
        if let Some(value) = cell.value() {
            let count = Count::from_parts(value, raw, cell.marks(), Count::FULL_COVERAGE);
            cell.count = Some(match scale {
                Some((covered, all)) if covered < all => count.scaled(covered, all),
                // What was missed weighs nothing, and still the count is not exact.
                Some(_) => {
                    let marks = count.marks() | Marks::SCALED;
                    Count::from_parts(value, raw, marks, Count::FULL_COVERAGE - 1)
                }
                None => count,
            });
        }
        Cell {
            unit: self.event.unit,
            ..cell
        }
    }
}
