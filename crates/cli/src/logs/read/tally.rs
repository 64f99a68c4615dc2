//! Adds up one table's frames as they arrive. It needs no names, which may come after the frames.

use tickmark::Marks;

use crate::logs::model::{Amount, Frame, History};

#[derive(Default)]
pub struct Tally {
    pub frames: u64,
    /// The calls of each of [`History::regions`], and how much it ran.
    pub regions: Vec<(u64, Weight)>,
    /// By the events' indices.
    pub events: Vec<Counted>,
}

/// All that was counted of one event.
#[derive(Clone, Default)]
pub struct Counted {
    /// The frames' own totals, those with the probes, and the bits of all their marks.
    pub total: u64,
    pub raw: u64,
    pub marks: u16,
    pub has_counted: bool,
    pub regions: Vec<Part>,
}

/// How much a region ran, which its counts are scaled by.
#[derive(Clone, Copy, Default)]
pub struct Weight {
    /// Its calls, with one for each frame in which it ran and none ended.
    pub turns: u64,
    /// Its self cost in cycles.
    pub cycles: u64,
}

impl Weight {
    pub fn add(&mut self, other: Self) {
        grow(&mut self.turns, other.turns);
        grow(&mut self.cycles, other.cycles);
    }
}

/// One region's self cost in one event.
#[derive(Clone, Copy, Default)]
pub struct Part {
    pub own: u64,
    /// The bits of all the marks that it had, and whether it ever had a value.
    pub marks: u16,
    pub has_value: bool,
    /// Its running in the frames in which the event had a counter.
    pub covered: Weight,
}

impl Part {
    pub fn add(&mut self, other: Self) {
        grow(&mut self.own, other.own);
        self.marks |= other.marks;
        self.has_value |= other.has_value;
        self.covered.add(other.covered);
    }
}

pub fn grow(total: &mut u64, more: u64) {
    *total = total.saturating_add(more);
}

impl Tally {
    pub fn add(&mut self, history: &History, frame: &Frame) {
        grow(&mut self.frames, frame.count());
        (self.regions).resize(history.regions.len(), Default::default());
        let rows = rows(history, frame);
        for (row, (place, weight)) in rows.iter().enumerate() {
            let (calls, ran) = &mut self.regions[*place];
            grow(calls, *frame.region_calls.get(row).unwrap_or(&0));
            ran.add(*weight);
        }
        let width = self.events.len().max(frame.totals.len());
        self.events.resize_with(width, Counted::default);
        for (index, (counted, total)) in self.events.iter_mut().zip(&frame.totals).enumerate() {
            counted.regions.resize(self.regions.len(), Part::default());
            counted.add(frame, *total, frame.column(index), &rows);
        }
    }
}

/// The place and the weight of each of a frame's regions, then of the root if it is not among them.
fn rows(history: &History, frame: &Frame) -> Vec<(usize, Weight)> {
    let cycles = history.cycles.and_then(|event| frame.column(event));
    let weight = |calls: u64, cycles: u64| Weight {
        turns: if calls == 0 { frame.count() } else { calls },
        cycles,
    };
    let row = |(row, region): (usize, &usize)| {
        let own = cycles.and_then(|column| frame.own_at(row, column)?.value);
        (*region, weight(frame.region_calls[row], own.unwrap_or(0)))
    };
    let mut rows = Vec::from_iter(frame.regions.iter().enumerate().map(row));
    if !frame.regions.contains(&History::ROOT) {
        rows.push((History::ROOT, weight(0, 0)));
    }
    rows
}

impl Counted {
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
}
