//! Takes the regions that only wait out of a frame, so that what is left is its work.

use std::collections::BTreeSet;

use tickmark::Marks;

use super::frame::{Frame, Span, Waited};
use super::history::History;
use crate::text::{Text, joined};

/// A table's waits, as its regions' flags have them.
#[derive(Default)]
pub struct Waits {
    pub names: BTreeSet<&'static Text>,
    /// For each region, whether it is a wait or within one.
    covers: Vec<bool>,
}

impl History {
    /// Makes every region of this name a wait, and tells whether there is any.
    pub fn declare_wait(&mut self, name: &str) -> bool {
        let mut is_there = false;
        for region in self.regions.values_mut() {
            let is_named = region.path.last().is_some_and(|own| own.raw() == name);
            region.is_wait |= is_named;
            is_there |= is_named;
        }
        is_there
    }
}

impl Waits {
    pub fn of(history: &History) -> Self {
        let mut waits = Self::default();
        let is_wait = |place: usize| history.regions[place].is_wait;
        for (place, region) in history.regions.values().enumerate() {
            (waits.names).extend(region.path.last().filter(|_| region.is_wait));
            waits.covers.push(history.lineage(place).any(is_wait));
        }
        waits
    }

    pub fn covers(&self, region: usize) -> bool {
        self.covers.get(region) == Some(&true)
    }

    /// Leaves a frame in which no wait ran as it is. Traced calls stay.
    pub fn take_from(&self, history: &History, frame: &mut Frame) {
        if !frame.regions.iter().any(|region| self.covers(*region)) {
            return;
        }
        let span = Span::of(frame, history.cycles);
        let events = Vec::from_iter(frame.events().enumerate());
        let costs = events.into_iter();
        let costs =
            Vec::from_iter(costs.map(|(column, event)| self.take_cost(frame, column, event)));

        let is_work = Vec::from_iter(frame.regions.iter().map(|region| !self.covers(*region)));
        keep_rows(&mut frame.regions, &is_work, 1);
        keep_rows(&mut frame.region_calls, &is_work, 1);
        keep_rows(&mut frame.own, &is_work, frame.raw.len());

        let whole = frame.ticks();
        let work = work_ticks(history, frame, &costs);
        frame.time = frame.time.zip(work).map(|((start, _), work)| (start, work));
        let ticks = whole.zip(work).map(|(whole, work)| whole - work);
        frame.waited = Some(Waited { costs, ticks, span });
    }

    /// Takes the waits' part from one event's total, and gives it.
    fn take_cost(&self, frame: &mut Frame, column: usize, event: usize) -> u64 {
        let (mut cost, mut of_waits, mut of_work) = (0_u64, 0, 0);
        for (region, own) in frame.costs(column) {
            if self.covers(region) {
                cost = cost.saturating_add(own.value.unwrap_or(0));
                of_waits |= own.marks;
            } else {
                of_work |= own.marks;
            }
        }
        let total = &mut frame.totals[event];
        total.value = total.value.map(|value| value.saturating_sub(cost));
        // What preempted a wait leaves with it. Any other fault may reach beyond its region.
        total.marks &= !(of_waits & !of_work & Marks::PREEMPTED.bits());
        frame.raw[column] = frame.raw[column].saturating_sub(cost);
        cost
    }

    pub fn note(&self, history: &History) -> Option<String> {
        let time = match (
            history.tick_rate,
            history.cycles.and(history.cycles_per_tick()),
        ) {
            (None, _) => "",
            _ if !history.times.is_empty() => "",
            (_, Some(_)) => ". A frame that waited has the time of its other cycles",
            (_, None) => ". A frame that waited has no time: that takes cycles, and their rate",
        };
        let names = joined(&self.names, ", ");
        (!self.names.is_empty()).then(|| format!("waits are left out: {names}{time}"))
    }
}

/// Keeps the rows of so many items for which `is_kept` holds.
fn keep_rows<T>(items: &mut Vec<T>, is_kept: &[bool], width: usize) {
    let mut rows = (0..).map(|item| item / width);
    items.retain(|_| rows.next().is_some_and(|row| is_kept[row]));
}

/// The time of a frame whose totals have lost these costs, if that can be told.
///
/// Unless an event is time, regions have none. A core may sleep through a wait or give it to other
/// threads, so the wait's cycles are no measure of it, and those of the work are taken instead.
fn work_ticks(history: &History, frame: &Frame, costs: &[u64]) -> Option<u64> {
    let whole = frame.ticks()?;
    if let Some(column) = history.times.iter().find_map(|event| frame.column(*event)) {
        let waited = costs[column] as f64 / (history.seconds_per_tick()? * 1e9);
        return Some(whole.saturating_sub(waited.round() as u64));
    }
    let ticks = Span::of(frame, history.cycles)?.cycles / history.cycles_per_tick()?;
    Some(whole.min(ticks.round() as u64))
}
