//! Joins the tallies of tables of frames by name, into the profile that the device would have written.

use std::collections::HashSet;

use anyhow::Result;
use indexmap::IndexMap;
use tickmark::{Count, Marks};

use super::tally::{Counted, Part, Tally, Weight, grow};
use crate::logs::model::{self, Amount, Cell, Drops, Event, History, Kind, Path, Table};
use crate::text::Text;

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
    /// Its regions are by the places in [`Sums::regions`].
    counted: Counted,
}

struct RegionSum {
    parent: usize,
    is_orphan: bool,
    calls: u64,
    ran: Weight,
}

const NO_VALUE: u16 = model::NO_VALUE.bits();

impl Sums {
    pub fn add(&mut self, history: &History, tally: &Tally) {
        grow(&mut self.frames, tally.frames);
        let places =
            Vec::from_iter((0..tally.regions.len()).map(|own| self.place_of(history, own)));
        for (place, (calls, ran)) in places.iter().zip(&tally.regions) {
            grow(&mut self.regions[*place].calls, *calls);
            self.regions[*place].ran.add(*ran);
        }
        for (index, more) in tally.events.iter().enumerate() {
            let EventSum { event, counted } = self.events.entry(history.event(index)).or_default();
            event.is_cycles = history.cycles == Some(index);
            event.unit = history.unit(index);
            event.metric = history.metrics.get(&index).cloned();
            grow(&mut counted.total, more.total);
            grow(&mut counted.raw, more.raw);
            counted.marks |= more.marks;
            counted.has_counted |= more.has_counted;
            counted.regions.resize(self.regions.len(), Part::default());
            for (place, part) in places.iter().zip(&more.regions) {
                counted.regions[*place].add(*part);
            }
        }
    }

    /// Where the history's region at `own` is in these sums. Those around it get their places first.
    fn place_of(&mut self, history: &History, own: usize) -> usize {
        let region = history.regions[own];
        if let Some(place) = self.regions.get_index_of(&region.path) {
            return place;
        }
        let parent = match own {
            History::ROOT => History::ROOT,
            _ => self.place_of(history, region.parent),
        };
        let sum = RegionSum {
            parent,
            is_orphan: region.is_orphan,
            calls: 0,
            ran: Weight::default(),
        };
        self.regions.insert_full(region.path, sum).0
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
                table.rows[&id].is_orphan = region.is_orphan;
            }
        }
        let mut ran = Vec::from_iter(self.regions.values().map(|region| region.ran));
        self.fold_up(&mut ran, |parent, child| {
            grow(&mut parent.cycles, child.cycles)
        });
        // Cycles are the fairer weight, but only if every frame counted them soundly.
        let is_by_cycles = self.events.values().any(|sum| {
            let unsound = NO_VALUE | Marks::POSSIBLY_WRAPPED.bits();
            sum.event.is_cycles
                && sum
                    .counted
                    .regions
                    .iter()
                    .all(|part| part.marks & unsound == 0)
        });
        for (name, sum) in &self.events {
            table.describe(name.clone(), sum.event.clone())?;
            let mut own = sum.counted.regions.clone();
            own.resize(self.regions.len(), Part::default());
            let mut totals = own.clone();
            self.fold_up(&mut totals, |parent, child| {
                grow(&mut parent.own, child.own);
                grow(&mut parent.covered.cycles, child.covered.cycles);
                parent.marks |= child.marks & !NO_VALUE;
            });
            totals[History::ROOT].own = sum.counted.total;
            totals[History::ROOT].marks |= sum.counted.marks;
            for (place, (own, total)) in own.iter().zip(&totals).enumerate() {
                let (covered, ran) = (total.covered, ran[place]);
                let scale = match is_by_cycles && covered.cycles > 0 {
                    _ if covered.turns >= ran.turns => None,
                    true => Some((covered.cycles, ran.cycles)),
                    false => Some((covered.turns, ran.turns)),
                };
                // Frames give the probes' cost only for the whole.
                let raw = if place == History::ROOT {
                    sum.counted.raw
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

impl EventSum {
    /// `scale` is how much of the region's running was counted, and all of it, if they differ.
    fn cell(&self, part: &Part, raw: u64, scale: Option<(u64, u64)>) -> Cell {
        let is_zero = part.marks & Marks::DISTURBED.bits() == 0
            && (part.covered.turns > 0 || scale.is_none());
        let amount = match (self.counted.has_counted, part.has_value || is_zero) {
            (true, true) => Amount {
                value: Some(part.own),
                marks: part.marks & !NO_VALUE,
            },
            (has_counted, _) => {
                let marks = if has_counted {
                    part.marks
                } else {
                    self.counted.marks
                };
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
