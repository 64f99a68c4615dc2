//! Cuts an event string into its parts. Nothing here knows a core.

use core::ops::Range;

use super::names::fold;
use super::{MAX_LEN, ParseError, ParseErrorKind};

/// Part of a string, and where it lies in the whole.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece<'t> {
    pub(super) bytes: &'t [u8],
    start: usize,
}

impl<'t> Piece<'t> {
    pub(super) fn whole(text: &'t str) -> Result<Self, ParseError> {
        if text.len() > MAX_LEN {
            let excess = (0..=MAX_LEN).rfind(|at| text.is_char_boundary(*at));
            return Err(ParseErrorKind::TooLong.at(excess.unwrap_or(0)..text.len()));
        }
        Ok(Self {
            bytes: text.as_bytes(),
            start: 0,
        })
    }

    pub(super) const fn span(self) -> Range<usize> {
        self.start..self.start.wrapping_add(self.bytes.len())
    }

    pub(super) fn blame(self, kind: impl Into<ParseErrorKind>) -> ParseError {
        kind.into().at(self.span())
    }

    /// The last `tail.len()` bytes.
    const fn ending(self, tail: &'t [u8]) -> Self {
        Self {
            bytes: tail,
            start: self.span().end.wrapping_sub(tail.len()),
        }
    }

    fn trimmed(self) -> Self {
        let mut rest = self.ending(self.bytes.trim_ascii_start());
        rest.bytes = rest.bytes.trim_ascii_end();
        rest
    }

    /// What comes before the first separator, and what comes after it if there is one.
    #[inline]
    pub(super) fn cut(self, is_separator: impl Fn(u8) -> bool) -> (Self, Option<Self>) {
        let at = self.bytes.iter().position(|byte| is_separator(*byte));
        match at.and_then(|at| self.bytes.split_at_checked(at)) {
            Some((bytes, [_, tail @ ..])) => (Self { bytes, ..self }, Some(self.ending(tail))),
            _ => (self, None),
        }
    }

    /// The pieces between separators, empty ones too.
    #[inline]
    pub(super) fn split(
        self,
        is_separator: impl Fn(u8) -> bool + Copy,
    ) -> impl Iterator<Item = Self> + Clone {
        let mut rest = Some(self);
        core::iter::from_fn(move || {
            let piece;
            (piece, rest) = rest?.cut(is_separator);
            Some(piece)
        })
    }

    /// The items of a list.
    pub(super) fn items(self) -> impl Iterator<Item = Item<'t>> + Clone {
        self.split(|byte| byte == b',').map(Item::new)
    }

    /// Resolves the piece as one event.
    #[inline]
    pub(super) fn only_item<T>(
        self,
        resolve: impl FnOnce(&Item<'t>) -> Result<T, ParseError>,
    ) -> Result<T, ParseError> {
        // No name or value has a comma, so a list always fails, and success need not look for one.
        resolve(&Item::new(self)).map_err(|error| match self.cut(|byte| byte == b',') {
            (first, Some(rest)) => {
                ParseErrorKind::UnexpectedList.at(first.span().end..rest.span().end)
            }
            (_, None) => error,
        })
    }
}

/// One event of a string, cut into `[core::]name[:modifiers]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'t> {
    pub(super) whole: Piece<'t>,
    pub(super) core: Option<Piece<'t>>,
    pub(super) name: Piece<'t>,
    pub(super) modifiers: Option<Piece<'t>>,
}

impl<'t> Item<'t> {
    #[inline]
    fn new(piece: Piece<'t>) -> Self {
        let whole = piece.trimmed();
        let (mut name, mut modifiers) = whole.cut(starts_modifier);
        let mut core = None;
        if let Some([b':', b':', rest @ ..]) = whole.bytes.get(name.bytes.len()..) {
            core = Some(name);
            (name, modifiers) = whole.ending(rest).cut(starts_modifier);
        }
        Self {
            whole,
            core,
            name,
            modifiers,
        }
    }
}

pub(super) const fn starts_modifier(byte: u8) -> bool {
    fold(byte) == b':'
}

/// The value of one or more digits. It saturates, so that no number too large passes for a small one.
pub(super) fn number(digits: &[u8], radix: u32) -> Option<u32> {
    digits.first()?;
    digits.iter().try_fold(0u32, |value, digit| {
        let digit = char::from(*digit).to_digit(16).filter(|d| *d < radix)?;
        Some(value.saturating_mul(radix).saturating_add(digit))
    })
}

/// The code in `r1c` or `r0x1c`.
pub(super) fn raw_code(name: &[u8]) -> Option<u32> {
    match name {
        [b'r' | b'R', b'0', b'x' | b'X', digits @ ..] | [b'r' | b'R', digits @ ..] => {
            number(digits, 16)
        }
        _ => None,
    }
}
