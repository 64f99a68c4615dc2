//! The fields that describe an event and a count.

use core::fmt::{self, Write};

use super::wire::{MARK_NAMES, Record};
use crate::report::MetricKind;
use crate::{Core, Count, Event, Marks, Preset};

impl Record<'_> {
    /// Describes `event`, with its metric if the `table` has the denominator.
    pub(super) fn event<C: Core>(&mut self, event: Event<C>, table: &[Event<C>]) -> fmt::Result {
        self.text("name", &event)?;
        let is_same = |preset: &Preset| event.counts_same_as(Event::basic(*preset, event.member));
        let same = || Preset::BASIC.iter().copied().find(is_same);
        if let Some(preset) = event.preset().or_else(same) {
            self.text("preset", &preset.name())?;
        }
        if event.is_time() {
            self.text("unit", &"ns")?;
        }
        let Some((kind, denominator)) = MetricKind::of(event) else {
            return Ok(());
        };
        let position = denominator.position_in(table);
        let Some(denominator) = position.and_then(|position| table.get(position)) else {
            return Ok(());
        };
        self.text("metric", &kind.name())?;
        self.text("per", denominator)
    }

    /// Writes a count's fields, except those that have their default values.
    pub(super) fn count(&mut self, count: Count) -> fmt::Result {
        if let Some(value) = count.value() {
            self.number("value", value)?;
        }
        if count.raw() != count.value().unwrap_or(0) {
            self.number("raw", count.raw())?;
        }
        if !count.marks().is_empty() {
            self.marks("marks", count.marks())?;
        }
        if count.coverage() != Count::FULL_COVERAGE {
            self.number("coverage", count.coverage().into())?;
        }
        Ok(())
    }

    pub(super) fn marks(&mut self, key: &str, marks: Marks) -> fmt::Result {
        self.key(key)?;
        let named = MARK_NAMES.iter().filter(|(mark, _)| marks.contains(*mark));
        named.enumerate().try_for_each(|(position, (_, name))| {
            if position > 0 {
                self.write_char(',')?;
            }
            self.write_str(name)
        })
    }

    #[inline(always)]
    pub(super) fn unless_zero(&mut self, key: &str, number: u64) -> fmt::Result {
        if number == 0 {
            Ok(())
        } else {
            self.number(key, number)
        }
    }
}

/// The events without repeats, since records refer to an event by its name.
pub(super) fn distinct<C: Core>(events: &[Event<C>]) -> impl Iterator<Item = Event<C>> {
    let same_name = |a: &Event<C>, b: &Event<C>| {
        let same_raw = a.code() == b.code()
            && (!C::LAYOUT.codes_differ || a.counters().ids().next() == b.counters().ids().next());
        a.name() == b.name() && a.modes() == b.modes() && (a.name().is_some() || same_raw)
    };
    let firsts = events.iter().enumerate().filter(move |(position, event)| {
        !events
            .iter()
            .take(*position)
            .any(|earlier| same_name(earlier, event))
    });
    firsts.map(|(_, event)| *event)
}
