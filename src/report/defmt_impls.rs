//! `defmt::Format` for the generic result types, which cannot derive it.

use defmt::{Format, Formatter, write};

use crate::{Core, Counts, Event, PlanError, Tally};

impl<C: Core> Format for Event<C> {
    fn format(&self, f: Formatter<'_>) {
        match self.name() {
            Some(name) => write!(f, "{=str}", name),
            None => write!(f, "r{=u16:x}", self.code()),
        }
        if self.modes() != crate::Modes::DEFAULT {
            write!(f, " in {}", self.modes());
        }
    }
}

impl<C: Core, const N: usize> Format for Tally<C, N> {
    fn format(&self, f: Formatter<'_>) {
        for (event, count) in self.iter() {
            write!(f, "{}: {} {}; ", event, count.value(), count.marks());
        }
    }
}

impl<C: Core, const N: usize> Format for Counts<'_, C, N> {
    fn format(&self, f: Formatter<'_>) {
        self.tally().format(f);
    }
}

impl<C: Core> Format for PlanError<C> {
    fn format(&self, f: Formatter<'_>) {
        self.cause().format(f);
        self.events().for_each(|event| write!(f, " {}", event));
    }
}
