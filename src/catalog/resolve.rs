//! Turns event strings into the events of one core. One copy of this serves every core.

use super::index::Index;
use super::modifiers::Modifiers;
use super::syntax::{Item, Piece, raw_code};
use super::{ParseError, ParseErrorKind};
use crate::event::{AnyEvent, Assignment, EventName};
use crate::{CounterId, Counters, Error};

impl Index {
    pub(super) fn parse_event(&self, text: &str) -> Result<AnyEvent, ParseError> {
        Piece::whole(text)?.only_item(|item| self.resolve_checking_core(item))
    }

    /// Returns how many events there are. After a failure, `storage` is as it was.
    pub(super) fn parse_list(
        &self,
        list: &str,
        storage: &mut [AnyEvent],
    ) -> Result<usize, ParseError> {
        let list = Piece::whole(list)?;
        self.read_list(list, storage, false)?;
        self.read_list(list, storage, true)
    }

    #[inline(never)]
    pub(super) fn parse_plan(
        &self,
        list: &str,
        plan: &mut Assignment<'_>,
    ) -> Result<(), ParseError> {
        let list = Piece::whole(list)?;
        let len = self.read_list(list, plan.events, true)?;
        plan.complete(len).map_err(|misfit| {
            let culprit = list.items().nth(misfit.position);
            culprit.map_or(list, |it| it.whole).blame(misfit.cause)
        })
    }

    fn read_list(
        &self,
        list: Piece<'_>,
        storage: &mut [AnyEvent],
        stores: bool,
    ) -> Result<usize, ParseError> {
        let mut len = 0;
        for item in list.items() {
            let event = self.resolve_checking_core(&item)?;
            match storage.get_mut(len) {
                None => return Err(item.whole.blame(Error::TooManyEvents(len))),
                Some(place) if stores => *place = event,
                Some(_) => {}
            }
            len += 1;
        }
        Ok(len)
    }

    fn resolve_checking_core(&self, item: &Item<'_>) -> Result<AnyEvent, ParseError> {
        match item.core {
            Some(core) if !self.is_for(core.bytes) => Err(core.blame(ParseErrorKind::OtherCore)),
            _ => self.resolve(item),
        }
    }

    /// The event that an item names. The caller checks the item's core.
    // For a core that is known while compiling, this folds to a fraction.
    #[inline(always)]
    pub(super) fn resolve(&self, item: &Item<'_>) -> Result<AnyEvent, ParseError> {
        let (name, layout) = (item.name, &self.core.layout);
        let named_or_code = match self.named(name.bytes) {
            Some(event) => Ok(event),
            None => Err(raw_code(name.bytes).ok_or_else(|| {
                name.blame(match name.bytes {
                    [] => ParseErrorKind::MissingEvent,
                    _ => ParseErrorKind::UnknownEvent,
                })
            })?),
        };
        let modifiers = Modifiers::parse(item.modifiers, layout.modes)?;
        let counter = modifiers.counter.map(|(id, _)| id);
        let event = named_or_code
            .or_else(|code| self.raw(code, counter))
            .and_then(|event| counter.map_or(Ok(event), |id| event.pinned(layout, id)));
        match (event, modifiers.counter) {
            (Ok(event), _) => Ok(event.in_modes(modifiers.modes())),
            (Err(error @ Error::CodeTooWide { .. }), _) | (Err(error), None) => {
                Err(name.blame(error))
            }
            (Err(error), Some((_, counter))) => Err(counter.blame(error)),
        }
    }

    /// The event for a raw code: the table's row if it has one, so that the row's marks apply.
    fn raw(&self, code: u32, counter: Option<CounterId>) -> Result<AnyEvent, Error> {
        let layout = &self.core.layout;
        let wanted = counter.map_or(layout.event_counters(), Counters::only);
        let is_ambiguous = counter.is_none() && layout.codes_differ;
        let is_anywhere = counter.is_none() && !layout.codes_differ;
        let mut unlisted = AnyEvent::unlisted(layout, counter, code);
        for row in self.rows.iter().map(EventName::event) {
            if u32::from(row.code()) == code && (is_anywhere || row.counters().contains(wanted)) {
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
