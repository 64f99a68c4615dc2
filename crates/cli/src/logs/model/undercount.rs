//! Marks the profiles whose counters seem to have missed events.

use std::collections::HashMap;

use tickmark::Marks;

use super::boot::Boot;
use super::cell::Cell;
use super::table::Table;
use crate::text::{Text, counted};

pub const UNDERCOUNTED: &str = "possibly-undercounted";

/// How far the probes' correction may be off for each call.
const SLACK_PER_CALL: u64 = 8;

/// An excess of less than one part in this many of the whole run casts no doubt on the rest.
const NEGLIGIBLE: u64 = 100;

impl Boot {
    /// Call it once, when the boot has all its tables.
    pub fn mark_undercounts(&mut self) {
        let mut cycles: HashMap<_, f64> = HashMap::new();
        for table in self.tables.iter().filter(|table| table.is_profile()) {
            *cycles.entry(table.thread.unwrap_or_default()).or_default() += table.raw_cycles();
        }
        let all: f64 = cycles.values().sum();
        for history in &mut self.histories {
            let thread = history.thread.unwrap_or_default();
            history.pace.of_others = all - cycles.get(&thread).unwrap_or(&0.0);
        }
        self.mark_profiles();
    }

    /// Replaces its tables by the sums of some frames. The whole run still decides whether cycles
    /// fall short of the time.
    pub fn narrow_to(&mut self, sums: Vec<Table>) {
        self.tables = sums;
        self.mark_profiles();
    }

    fn mark_profiles(&mut self) {
        let mut shortfalls = HashMap::new();
        for history in &self.histories {
            let thread = history.thread.unwrap_or_default();
            let caveat = history.pace.caveat();
            shortfalls.extend(caveat.map(|caveat| ((thread, history.tree), caveat)));
        }
        for table in self.tables.iter_mut().filter(|table| table.is_profile()) {
            let key = (table.thread.unwrap_or_default(), table.tree);
            table.mark_undercounts(shortfalls.get(&key));
        }
    }

    pub fn may_undercount(&self) -> bool {
        (self.histories.iter()).any(|history| history.pace.caveat().is_some())
            || (self.tables.iter()).any(|table| !table.undercounts.is_empty())
    }
}

impl Table {
    fn raw_cycles(&self) -> f64 {
        let cycles = self.events.iter().find(|(_, event)| event.is_cycles);
        let count = cycles.and_then(|(name, _)| self.rows[&0].cell(name).count);
        count.map_or(0.0, |count| count.raw() as f64)
    }

    fn mark_undercounts(&mut self, shortfall: Option<&String>) {
        self.undercounts.extend(shortfall.cloned());
        let calls = self.children_sums(|row| row.calls);
        for event in Vec::from_iter(self.events.keys().cloned()) {
            let outgrown = self.outgrown(&event);
            let whole = self.rows[&0].cell(&event).value().unwrap_or(0);
            // The device leaves no self cost where it took out more for probes than was counted.
            let gross = outgrown.iter().filter(|(id, excess)| {
                let slack = calls.get(id).unwrap_or(&0).saturating_mul(SLACK_PER_CALL);
                self.rows[id].cell(&event).own == Some(0) && *excess > slack.max(whole / NEGLIGIBLE)
            });
            let gross = gross.count() as u64;
            if gross > 0 {
                self.undercounts.push(format!(
                    "children have more {event} than their parent in {}: the counts cannot be trusted",
                    counted(gross, "region")
                ));
            }
            if gross > 0 || shortfall.is_some() {
                let cells = self
                    .rows
                    .values_mut()
                    .filter_map(|row| row.cell_mut(&event));
                let cells = cells.filter(|cell| cell.value().is_some());
                cells.for_each(|cell| cell.add_unknown_mark(UNDERCOUNTED));
                continue;
            }
            for (id, _) in outgrown {
                if let Some(cell) = self.rows[&id].cell_mut(&event) {
                    cell.add_mark(Marks::APPROXIMATE);
                }
            }
        }
    }

    /// The regions whose children come to more than they do, with no mark to say why, and by how much.
    fn outgrown(&self, event: &Text) -> Vec<(u64, u64)> {
        let exact = |cell: &Cell| cell.count?.exact();
        let children = self.children_sums(|row| exact(row.cell(event)));
        let excess = |(id, children): (u64, u64)| {
            let excess = children.checked_sub(exact(self.rows[&id].cell(event))?)?;
            (excess > 0).then_some((id, excess))
        };
        children.into_iter().filter_map(excess).collect()
    }
}
