//! Turns event strings into the events of one core. One copy of this serves every core.

use core::iter;

use super::error::Fault;
use super::item::{Item, takes_a_code};
use super::modifiers::Modifiers;
use super::syntax::{Rest, bytes_of, cut, number, only_item, raw_code};
use super::{ParseError, ParseErrorKind, unit_mask};
use crate::event::Member;
use crate::event::{AnyEvent, Assignment, EventName, TypedCode};
use crate::{CounterId, Counters, Error, Modes};

impl Member {
    pub(super) fn parse_event(&self, text: &str) -> Result<AnyEvent, ParseError> {
        only_item(text, |item| self.event_of(item))
    }

    /// Returns how many events there are. After a failure, `storage` is as it was.
    pub(super) fn parse_list(
        &self,
        list: &str,
        storage: &mut [AnyEvent],
    ) -> Result<usize, ParseError> {
        let bytes = bytes_of(list)?;
        self.read_list(bytes, storage, false)
            .and_then(|_| self.read_list(bytes, storage, true))
            .map_err(|fault| fault.within(list))
    }

    #[inline(never)]
    pub(super) fn parse_plan(
        &self,
        list: &str,
        plan: &mut Assignment<'_>,
    ) -> Result<(), ParseError> {
        let bytes = bytes_of(list)?;
        let outcome = self.read_list(bytes, plan.events, true).and_then(|len| {
            plan.complete(len).map_err(|misfit| {
                let mut items = Rest(Some(bytes));
                let culprit = iter::from_fn(|| items.item()).nth(misfit.position);
                Fault::new(misfit.cause, culprit.unwrap_or(bytes))
            })
        });
        outcome.map_err(|fault| fault.within(list))
    }

    fn read_list<'t>(
        &self,
        list: &'t [u8],
        storage: &mut [AnyEvent],
        stores: bool,
    ) -> Result<usize, Fault<'t>> {
        let (mut items, mut len) = (Rest(Some(list)), 0);
        while let Some(item) = items.item() {
            let event = self.event_of(item)?;
            match storage.get_mut(len) {
                None => return Err(Fault::new(Error::TooManyEvents(len), item)),
                Some(place) if stores => *place = event,
                Some(_) => {}
            }
            len += 1;
        }
        Ok(len)
    }

    fn event_of<'t>(&self, item: &'t [u8]) -> Result<AnyEvent, Fault<'t>> {
        let item = Item::new(item)?;
        match item.core {
            Some(core) if !self.is_for(core) => Err(Fault::new(ParseErrorKind::OtherCore, core)),
            _ => self.resolve(&item, self.named(item.name)),
        }
    }

    /// The event of an item, given the one that it has `named`, if any. The caller checks its core.
    // For a core that is known while compiling, this folds to a fraction.
    #[inline(always)]
    pub(super) fn resolve<'t>(
        &self,
        item: &Item<'t>,
        named: Option<AnyEvent>,
    ) -> Result<AnyEvent, Fault<'t>> {
        let (name, layout) = (item.name, &self.core.layout);
        let named_or_code = match named {
            Some(event) => Ok(event),
            None => Err(match self.masked_code(item)? {
                Some(code) => (code, None),
                None => self.code_in(name).map_err(|kind| Fault::new(kind, name))?,
            }),
        };
        let modifiers = Modifiers::parse(item.modifiers, layout.modes)?;
        let counter = modifiers.counter.map(|(id, _)| id);
        let event = named_or_code
            .or_else(|(code, implied)| self.raw(code, implied.or(counter)))
            .and_then(|event| counter.map_or(Ok(event), |id| event.pinned(layout, id)));
        match (event, modifiers.counter) {
            (Ok(event), _) => Ok(event.in_modes(modifiers.modes())),
            (Err(error @ Error::CodeTooWide { .. }), _) | (Err(error), None) => {
                Err(Fault::new(error, name))
            }
            (Err(error), Some((_, counter))) => Err(Fault::new(error, counter)),
        }
    }

    #[inline(always)]
    fn masked_code<'t>(&self, item: &Item<'t>) -> Result<Option<TypedCode>, Fault<'t>> {
        match item.core.filter(|pmu| unit_mask::applies_to(pmu)) {
            Some(pmu) => unit_mask::code(pmu, item.name, self.is_linux()),
            None => Ok(None),
        }
    }

    /// The code in `r1c` or in Linux's `event=0x1c`, and a counter on which it has that meaning.
    fn code_in(&self, name: &[u8]) -> Result<(TypedCode, Option<CounterId>), ParseErrorKind> {
        match cut(name, b'=') {
            (key, Some(value)) if takes_a_code(key) => {
                let code = number(value, 10).ok_or(ParseErrorKind::BadValue)?;
                // On MIPS, which alone has this mode, Linux's bit 7 asks for an odd counter.
                let is_mips = self.core.layout.modes.contains(Modes::EXCEPTION);
                Ok(match is_mips && !self.core.is_generic {
                    true => (code & !0x80, Some(CounterId::new(code as u8 >> 7))),
                    false => (code, None),
                })
            }
            ([], None) => Err(ParseErrorKind::MissingEvent),
            _ => Ok((raw_code(name).ok_or(ParseErrorKind::UnknownEvent)?, None)),
        }
    }

    /// The event for a raw code: the table's row if it has one, so that the row's marks apply.
    fn raw(&self, code: TypedCode, counter: Option<CounterId>) -> Result<AnyEvent, Error> {
        let layout = &self.core.layout;
        let wanted = counter.map_or(layout.event_counters(), Counters::only);
        let is_ambiguous = counter.is_none() && layout.codes_differ;
        let is_anywhere = counter.is_none() && !layout.codes_differ;
        let mut unlisted = AnyEvent::unlisted(layout, counter, code);
        for row in self.rows.iter().map(EventName::event) {
            let is_fixed = layout.has_fixed_first()
                && (Counters::CYCLES | Counters::C0).contains(row.counters());
            let is_meant = (is_anywhere && !is_fixed) || row.counters().contains(wanted);
            if row.code() as TypedCode == code && is_meant {
                return Ok(row);
            }
            if let Ok(event) = &mut unlisted {
                event.learn_from(row);
            }
        }
        // No counter would help a code that is too wide for all, so that error comes first.
        match unlisted {
            Ok(_) if is_ambiguous => Err(Error::CounterNeeded),
            outcome => outcome,
        }
    }
}
