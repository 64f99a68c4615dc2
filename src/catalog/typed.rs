//! Event strings for a core that is known while compiling. This links that core's names alone.

use core::str::FromStr;

use super::aliases::is_name_of;
use super::index::Index;
use super::modifiers::Modifiers;
use super::syntax::{Item, Piece, raw_code};
use super::{ParseError, ParseErrorKind};
use crate::{Core, CounterId, Counters, Error, Event, Plan, PlanError};

/// Event strings. [`catalog`](crate::catalog) gives their grammar.
impl<C: Core> Event<C> {
    /// The event that a string names. It accepts whatever an event prints.
    ///
    /// A preset that the core lacks is no error: its count is marked unsupported.
    ///
    /// ```
    /// use tickmark::mips::{Mips74k, mips_74k::DCACHE_MISSES};
    /// use tickmark::{Event, Modes};
    ///
    /// assert_eq!(Event::parse("dcache-misses:u")?, DCACHE_MISSES.in_modes(Modes::USER));
    /// assert_eq!("cycles".parse(), Ok(Event::<Mips74k>::CYCLES));
    /// assert!(Event::parse("mips_74k::r18:counter=1")?.counts_same_as(DCACHE_MISSES));
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// If the string is malformed, or names another core or something that this core lacks.
    pub fn parse(text: &str) -> Result<Self, ParseError> {
        Piece::whole(text)?.only_item(resolve_checking_core)
    }

    /// Reads a comma-separated list into the start of `storage`, and returns that part.
    ///
    /// The events need not fit the counters together, so this suits a measurement in passes.
    ///
    /// ```
    /// use tickmark::Event;
    /// use tickmark::armv6::arm1176::*;
    ///
    /// let mut storage = [Event::CYCLES; 8];
    /// let events = Event::parse_list("ICACHE_MISS, DCACHE_MISS, r0f", &mut storage)?;
    /// assert_eq!(events, [ICACHE_MISS, DCACHE_MISS, MAIN_TLB_MISS]);
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// As [`parse`](Self::parse) for each item, or [`Error::TooManyEvents`] at the first that
    /// finds no room. `storage` is then as it was.
    pub fn parse_list<'s>(list: &str, storage: &'s mut [Self]) -> Result<&'s [Self], ParseError> {
        let items = Piece::whole(list)?.items();
        let mut len = 0;
        for item in items.clone() {
            resolve_checking_core::<C>(&item)?;
            if len == storage.len() {
                return Err(item.whole.blame(Error::TooManyEvents(len)));
            }
            len += 1;
        }
        for (place, item) in storage.iter_mut().zip(items) {
            *place = resolve_checking_core(&item)?;
        }
        Ok(storage.get(..len).unwrap_or_default())
    }
}

impl<C: Core> FromStr for Event<C> {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        Self::parse(text)
    }
}

/// Event strings. [`catalog`](crate::catalog) gives their grammar.
impl<C: Core, const N: usize> Plan<C, N> {
    /// The plan for a comma-separated list of up to `N` events.
    ///
    /// ```
    /// use tickmark::{Plan, powerpc::Gekko};
    ///
    /// let plan = Plan::<Gekko, 4>::parse("cycles, instructions, L1_DCACHE_MISSES")?;
    /// assert_eq!(plan.events().len(), 3);
    ///
    /// // Both need PMC3.
    /// let list = "L1_DCACHE_MISSES,DTLB_MISSES,cycles";
    /// let error = Plan::<Gekko, 4>::parse(list).unwrap_err();
    /// assert_eq!(&list[error.span()], "DTLB_MISSES");
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    ///
    /// # Errors
    /// As [`Event::parse_list`]. What [`Plan::new`] refuses comes as
    /// [`ParseErrorKind::Refused`], and points at the last of the events at fault.
    pub fn parse(list: &str) -> Result<Self, ParseError> {
        let mut storage = [Event::listed(0, Counters::empty()); N];
        let events = Event::parse_list(list, &mut storage)?;
        let whole = Piece::whole(list)?;
        Self::new(events).map_err(|error: PlanError<C>| {
            let last = error.events().last();
            let mut items = whole.items().zip(events);
            let culprit = items.find(|(_, event)| Some(**event) == last);
            culprit
                .map_or(whole, |(item, _)| item.whole)
                .blame(error.cause())
        })
    }
}

impl<C: Core, const N: usize> FromStr for Plan<C, N> {
    type Err = ParseError;

    fn from_str(list: &str) -> Result<Self, ParseError> {
        Self::parse(list)
    }
}

fn resolve_checking_core<C: Core>(item: &Item<'_>) -> Result<Event<C>, ParseError> {
    match item.core {
        Some(core) if !is_name_of::<C>(core.bytes) => Err(core.blame(ParseErrorKind::OtherCore)),
        _ => resolve(item),
    }
}

/// The event that an item names on `C`. The caller checks the item's core.
pub(super) fn resolve<C: Core>(item: &Item<'_>) -> Result<Event<C>, ParseError> {
    let parse_modifiers = || Modifiers::parse(item.modifiers, C::LAYOUT.modes);
    let modifiers;
    let event = if let Some(event) = Index::named(item.name.bytes) {
        modifiers = parse_modifiers()?;
        event
    } else if let Some(code) = raw_code(item.name.bytes) {
        modifiers = parse_modifiers()?;
        raw(code, modifiers.counter.map(|(id, _)| id)).map_err(|error| {
            match (error, modifiers.counter) {
                (Error::CodeTooWide { .. }, _) | (_, None) => item.name.blame(error),
                (_, Some((_, counter))) => counter.blame(error),
            }
        })?
    } else if item.name.bytes.is_empty() {
        return Err(item.name.blame(ParseErrorKind::MissingEvent));
    } else {
        return Err(item.name.blame(ParseErrorKind::UnknownEvent));
    };
    let event = event.in_modes(modifiers.modes());
    match modifiers.counter {
        Some((id, counter)) => event.on(id).map_err(|error| counter.blame(error)),
        None => Ok(event),
    }
}

/// The event for a raw code: the table's row if it has one, so that the row's marks apply.
fn raw<C: Core>(code: u32, counter: Option<CounterId>) -> Result<Event<C>, Error> {
    let wanted = counter.map_or(C::LAYOUT.event_counters(), Counters::only);
    let is_meant = |row: &Event<C>| {
        u32::from(row.code()) == code
            && (row.counters().contains(wanted) || (counter.is_none() && !C::LAYOUT.codes_differ))
    };
    match (Index::rows().find(is_meant), counter) {
        (Some(row), _) => Ok(row),
        (None, Some(id)) => Event::raw_on(id, code),
        // Counter 0 has the widest field: no counter would help a code too wide for it.
        (None, None) => Event::<C>::raw_on(CounterId::new(0), code).and(Event::raw(code)),
    }
}
