//! One event's figures in one row of a table.

use itertools::chain;
use tickmark::report::Notes;
use tickmark::report::log::MARK_NAMES;
use tickmark::{Count, Marks};

use super::unit::Unit;
use crate::text::{Text, joined};

/// The marks that leave a count without a value.
pub const NO_VALUE: Marks = Marks::NOT_COUNTING
    .union(Marks::NOT_SCHEDULED)
    .union(Marks::UNSUPPORTED);

#[derive(Clone, Debug)]
pub struct Cell {
    /// The count, or `None` if its record is lost or an unknown mark took its value away.
    pub count: Option<Count>,
    /// Marks that the library does not have: a later writer's, or this command's own. The count is not exact.
    pub unknown_marks: Vec<Text>,
    pub own: Option<u64>,
    pub worst: Option<u64>,
    /// A copy of the figures with the marks of the self cost, if the log gives those apart.
    pub with_own_marks: Option<Box<Cell>>,
    pub unit: Unit,
}

impl Cell {
    /// The placeholder for a record that never arrived.
    pub const LOST: &'static Self = &Self {
        count: None,
        unknown_marks: Vec::new(),
        own: None,
        worst: None,
        with_own_marks: None,
        unit: Unit::Events,
    };

    pub fn is_disturbed(&self) -> bool {
        self.marks().contains(Marks::DISTURBED)
    }

    pub fn is_preempted(&self) -> bool {
        self.marks().contains(Marks::PREEMPTED)
    }

    pub fn is_lost(&self) -> bool {
        self.count.is_none() && self.unknown_marks.is_empty()
    }

    pub fn value(&self) -> Option<u64> {
        self.count?.value()
    }

    /// The cell whose marks are those of the self cost.
    pub fn as_own(&self) -> &Self {
        self.with_own_marks.as_deref().unwrap_or(self)
    }

    /// The self cost, unless a mark takes it away.
    pub fn own_value(&self) -> Option<u64> {
        self.value().and(self.as_own().value()).and(self.own)
    }

    pub fn add_unknown_mark(&mut self, mark: &str) {
        self.unknown_marks.push(mark.into());
        if let Some(own) = &mut self.with_own_marks {
            own.add_unknown_mark(mark);
        }
    }

    pub fn add_mark(&mut self, mark: Marks) {
        self.count = self.count.map(|count| count.marked(mark));
        if let Some(own) = &mut self.with_own_marks {
            own.add_mark(mark);
        }
    }

    pub fn marks(&self) -> Marks {
        self.count.map_or(Marks::empty(), Count::marks)
    }

    /// The marks as the log names them, or `lost` for a lost record.
    pub fn mark_names(&self) -> Vec<Text> {
        let known = MARK_NAMES
            .iter()
            .filter(|(mark, _)| self.marks().contains(*mark));
        let known = chain!(
            known.map(|(_, name)| *name),
            self.is_lost().then_some("lost")
        );
        chain!(known.map(Text::from), self.unknown_marks.clone()).collect()
    }

    /// The value, or why there is none.
    pub fn figure(&self) -> String {
        match self.count {
            Some(count) => self.unit.figure(count),
            None => format!("<{}>", joined(self.mark_names(), ", ")),
        }
    }

    /// The marks in words and in brackets, such as `(approximate)`.
    pub fn notes(&self) -> String {
        let Some(count) = self.count else {
            return String::new();
        };
        let unknown = self.unknown_marks.iter().map(|mark| format!(" ({mark})"));
        let notes = Notes(count).to_string() + &unknown.collect::<String>();
        notes.trim_start().into()
    }

    /// The notes, which say whose they are if the total and the self cost differ in them.
    pub fn notes_with_own(&self) -> String {
        let (total, own) = (self.notes(), self.as_own().notes());
        if total == own {
            return total;
        }
        let parts = [("total", total), ("self", own)].into_iter();
        let parts = parts.filter(|(_, notes)| !notes.is_empty());
        joined(parts.map(|(whose, notes)| format!("{whose} {notes}")), "  ")
    }
}
