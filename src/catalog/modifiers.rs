//! The modifiers that follow an event's name.

use super::names::{fold, spells};
use super::syntax::{Piece, number, starts_modifier};
use super::{ParseError, ParseErrorKind};
use crate::{CounterId, Modes};

/// The modifier that pins an event to a counter.
pub(super) const COUNTER: &str = "counter";

/// What an item's modifiers ask for.
#[derive(Clone, Copy, Debug)]
pub(super) struct Modifiers<'t> {
    /// The modes that were named, whether on or off.
    named: Modes,
    on: Modes,
    pub(super) counter: Option<(CounterId, Piece<'t>)>,
}

impl<'t> Modifiers<'t> {
    /// Parses the modifiers for a core that can restrict counting to the modes of `filter`.
    pub(super) fn parse(text: Option<Piece<'t>>, filter: Modes) -> Result<Self, ParseError> {
        let mut modifiers = Self {
            named: Modes::empty(),
            on: Modes::empty(),
            counter: None,
        };
        let Some(text) = text else {
            return Ok(modifiers);
        };
        for modifier in text.split(starts_modifier) {
            modifiers.add(modifier, filter)?;
        }
        if filter.is_empty() && modifiers.modes() != Modes::DEFAULT {
            return Err(text.blame(ParseErrorKind::NoModeFilter));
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

    fn add(&mut self, modifier: Piece<'t>, filter: Modes) -> Result<(), ParseError> {
        let (name, value) = modifier.cut(|byte| byte == b'=');
        let bad_value = || value.unwrap_or(modifier).blame(ParseErrorKind::BadValue);
        let mode = match name.bytes {
            [letter] => mode_of(*letter),
            _ => None,
        };
        let conflicts = if let Some(mode) = mode {
            if !filter.union(Modes::DEFAULT).contains(mode) {
                return Err(name.blame(ParseErrorKind::NoModeFilter));
            }
            self.set_mode(mode, value.map_or(Some(true), truth).ok_or_else(bad_value)?)
        } else if spells(name.bytes, COUNTER) {
            let id = value.and_then(counter).ok_or_else(bad_value)?;
            let before = self.counter.replace((id, modifier));
            before.is_some_and(|(other, _)| other != id)
        } else {
            return Err(name.blame(ParseErrorKind::UnknownModifier(run_together(name.bytes))));
        };
        if conflicts {
            return Err(modifier.blame(ParseErrorKind::ConflictingModifier));
        }
        Ok(())
    }

    /// Switches a mode, and returns whether it had been given the other value.
    fn set_mode(&mut self, mode: Modes, on: bool) -> bool {
        let conflicts = self.named.contains(mode) && self.on.contains(mode) != on;
        self.named.insert(mode);
        self.on.set(mode, on);
        conflicts
    }
}

fn mode_of(letter: u8) -> Option<Modes> {
    let mut modes = Modes::LETTERS.iter();
    modes.find_map(|(mode, known)| (fold(*known as u8) == fold(letter)).then_some(*mode))
}

/// The modes in a run of letters such as `ku`, which Linux's perf accepts.
fn run_together(letters: &[u8]) -> Option<Modes> {
    letters.first()?;
    letters.iter().map(|letter| mode_of(*letter)).collect()
}

fn truth(value: Piece<'_>) -> Option<bool> {
    match value.bytes {
        [b'1' | b'y' | b'Y' | b't' | b'T'] => Some(true),
        [b'0' | b'n' | b'N' | b'f' | b'F'] => Some(false),
        _ => None,
    }
}

fn counter(value: Piece<'_>) -> Option<CounterId> {
    let number: u8 = number(value.bytes, 10)?.try_into().ok()?;
    Some(CounterId::new(number))
}
