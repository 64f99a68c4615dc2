//! The modifiers that follow an event's name.

use super::ParseErrorKind;
use super::error::Fault;
use super::names::spells;
use super::syntax::{Rest, cut, number};
use crate::{CounterId, Modes};

/// The modifier that pins an event to a counter.
pub(super) const COUNTER: &str = "counter";

/// What an item's modifiers ask for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Modifiers<'t> {
    /// The modes that were named, whether on or off.
    named: Modes,
    on: Modes,
    pub(super) counter: Option<(CounterId, &'t [u8])>,
}

impl<'t> Modifiers<'t> {
    /// Parses the modifiers for a core that can restrict counting to the modes of `filter`.
    pub(super) fn parse(text: Option<&'t [u8]>, filter: Modes) -> Result<Self, Fault<'t>> {
        let mut modifiers = Self {
            named: Modes::empty(),
            on: Modes::empty(),
            counter: None,
        };
        let Some(text) = text else {
            return Ok(modifiers);
        };
        let mut rest = Rest(Some(text));
        while let Some(modifier) = rest.until(b':') {
            modifiers.add(modifier, filter)?;
        }
        if filter.is_empty() && modifiers.modes() != Modes::DEFAULT {
            return Err(Fault::new(ParseErrorKind::NoModeFilter, text));
        }
        Ok(modifiers)
    }

    /// The modes to count in. The default holds only if no mode was named, on or off.
    pub(super) const fn modes(&self) -> Modes {
        if self.named.is_empty() {
            Modes::DEFAULT
        } else {
            self.on
        }
    }

    fn add(&mut self, modifier: &'t [u8], filter: Modes) -> Result<(), Fault<'t>> {
        let (name, value) = cut(modifier, b'=');
        let bad_value = Fault::new(ParseErrorKind::BadValue, value.unwrap_or(modifier));
        let conflicts = match modes_in(name) {
            // Perf runs its two modes together. libpfm4 refuses any run, and `ku` stays refused.
            Some(modes) if matches!(name, [_] | [b'u' | b'U', b'k' | b'K']) => {
                if !filter.union(Modes::DEFAULT).contains(modes) {
                    return Err(Fault::new(ParseErrorKind::NoModeFilter, name));
                }
                self.switch(modes, value.map_or(Some(true), truth).ok_or(bad_value)?)
            }
            _ if spells(name, COUNTER) => {
                let id = value.and_then(counter).ok_or(bad_value)?;
                let before = self.counter.replace((id, modifier));
                before.is_some_and(|(other, _)| other != id)
            }
            modes => return Err(Fault::new(ParseErrorKind::UnknownModifier(modes), name)),
        };
        if conflicts {
            return Err(Fault::new(ParseErrorKind::ConflictingModifier, modifier));
        }
        Ok(())
    }

    /// Switches modes, and returns whether any had been given the other value.
    fn switch(&mut self, modes: Modes, on: bool) -> bool {
        let before = self.on;
        self.on.set(modes, on);
        let conflicts = self.named.intersects(before ^ self.on);
        self.named.insert(modes);
        conflicts
    }
}

/// The modes in a run of one or more letters.
fn modes_in(letters: &[u8]) -> Option<Modes> {
    const IN_ORDER_OF_BITS: &[u8] = b"kuse";
    const LOWER_CASE: u8 = b'a' ^ b'A';
    letters.first()?;
    letters.iter().try_fold(Modes::empty(), |modes, letter| {
        let bit = IN_ORDER_OF_BITS
            .iter()
            .position(|known| *known == letter | LOWER_CASE)?;
        Some(modes | Modes::from_bits_retain(1 << bit))
    })
}

fn truth(value: &[u8]) -> Option<bool> {
    let [letter] = value else { return None };
    let place = b"1yYtT0nNfF".iter().position(|known| known == letter)?;
    Some(place < 5)
}

fn counter(value: &[u8]) -> Option<CounterId> {
    let number: u8 = number(value, 10)?.try_into().ok()?;
    Some(CounterId::new(number))
}
