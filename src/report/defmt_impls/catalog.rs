//! `defmt::Format` for the errors in event strings.

use defmt::{Format, Formatter, write};

use crate::catalog::{ParseError, ParseErrorKind};

impl Format for ParseErrorKind {
    fn format(&self, f: Formatter<'_>) {
        let message = self.message();
        match *self {
            Self::Refused(error) => write!(f, "{}", error),
            Self::CodeTooWide(bits) => write!(f, "{=str}: the field has {=u8} bits", message, bits),
            Self::UnknownModifier(Some(modes)) => write!(f, "{=str}: write {}", message, modes),
            Self::BadValue => write!(
                f,
                "{=str}: a mode takes 1, y, t, 0, n or f, and a counter or an event its number",
                message
            ),
            _ => write!(f, "{=str}", message),
        }
    }
}

impl Format for ParseError {
    fn format(&self, f: Formatter<'_>) {
        let span = self.span();
        write!(
            f,
            "{} (bytes {=usize}..{=usize})",
            self.kind(),
            span.start,
            span.end
        );
    }
}
