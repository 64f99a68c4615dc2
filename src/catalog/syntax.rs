//! Cuts an event string into its parts. Nothing here knows a core.

use super::error::Fault;
use super::names::fold;
use super::{ParseError, ParseErrorKind};
use crate::event::TypedCode;

/// The most bytes in an event string, be it one event or a list.
pub const MAX_LEN: usize = 256;

/// The bytes of a string that is not too long.
pub(super) fn bytes_of(text: &str) -> Result<&[u8], ParseError> {
    if text.len() > MAX_LEN {
        let excess = (0..=MAX_LEN).rfind(|at| text.is_char_boundary(*at));
        return Err(ParseErrorKind::TooLong.at(excess.unwrap_or(0)..text.len()));
    }
    Ok(text.as_bytes())
}

/// What is left of a string that is being taken apart: `None` after its last part.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rest<'t>(pub(super) Option<&'t [u8]>);

impl<'t> Rest<'t> {
    /// Takes the next part, which may be empty. `.` is a `separator` wherever `:` is.
    #[inline(always)]
    pub(super) fn until(&mut self, separator: u8) -> Option<&'t [u8]> {
        let bytes = self.0.take()?;
        Some(self.keep_after(bytes, separator))
    }

    /// Takes the next item of a list. A comma between slashes is part of its item.
    pub(super) fn item(&mut self) -> Option<&'t [u8]> {
        let (bytes, mut is_in_slashes) = (self.0.take()?, false);
        let item = self.keep_after_any(bytes, |byte| {
            is_in_slashes ^= byte == b'/';
            byte == b',' && !is_in_slashes
        });
        Some(trimmed(item))
    }

    // Firmware is short of bytes, and keeps one copy.
    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
    #[cfg_attr(target_arch = "x86_64", inline(always))]
    fn keep_after(&mut self, bytes: &'t [u8], separator: u8) -> &'t [u8] {
        self.keep_after_any(bytes, |byte| fold(byte) == separator)
    }

    /// Returns `bytes` up to the first separator, and keeps what follows that, if there is one.
    #[inline(always)]
    fn keep_after_any(
        &mut self,
        bytes: &'t [u8],
        mut is_separator: impl FnMut(u8) -> bool,
    ) -> &'t [u8] {
        let at = bytes.iter().position(|byte| is_separator(*byte));
        match at.and_then(|at| bytes.split_at_checked(at)) {
            Some((part, [_, rest @ ..])) => {
                self.0 = Some(rest);
                part
            }
            _ => bytes,
        }
    }
}

/// What comes before the first `separator`, and what comes after it if there is one.
#[inline(always)]
pub(super) fn cut(bytes: &[u8], separator: u8) -> (&[u8], Option<&[u8]>) {
    let mut rest = Rest(None);
    (rest.keep_after(bytes, separator), rest.0)
}

pub(super) fn trimmed(bytes: &[u8]) -> &[u8] {
    bytes.trim_ascii()
}

/// Resolves a string as one event.
#[inline]
pub(super) fn only_item<'t, T>(
    text: &'t str,
    resolve: impl FnOnce(&'t [u8]) -> Result<T, Fault<'t>>,
) -> Result<T, ParseError> {
    let bytes = bytes_of(text)?;
    // No event has a comma outside slashes, so a list always fails, and success need not look for one.
    resolve(trimmed(bytes)).map_err(|fault| {
        let mut list = Rest(Some(bytes));
        list.item();
        match list.0 {
            Some(rest) => {
                ParseErrorKind::UnexpectedList.at(text.len() - rest.len() - 1..text.len())
            }
            None => fault.within(text),
        }
    })
}

/// A number in hex after `0x`, and otherwise in this radix. It saturates, so that no number too large
/// passes for a small one.
pub(super) fn number(text: &[u8], radix: u32) -> Option<TypedCode> {
    let (digits, radix) = match text {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        _ => (text, radix),
    };
    digits.first()?;
    digits.iter().try_fold(0, |value: TypedCode, digit| {
        let digit = char::from(*digit)
            .to_digit(16)
            .filter(|digit| *digit < radix)?;
        Some(
            value
                .saturating_mul(radix as TypedCode)
                .saturating_add(digit as TypedCode),
        )
    })
}

/// The code in `r1c` or `r0x1c`.
pub(super) fn raw_code(name: &[u8]) -> Option<TypedCode> {
    match name {
        [b'r' | b'R', digits @ ..] => number(digits, 16),
        _ => None,
    }
}
