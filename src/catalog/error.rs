//! Why an event string was refused, and where.

use core::fmt::{self, Write};
use core::ops::Range;

use crate::{Error, Modes};

/// What is wrong with an event string.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ParseErrorKind {
    /// The string has more than [`MAX_LEN`](super::MAX_LEN) bytes.
    TooLong,
    /// The string is a list, and the call takes one event.
    UnexpectedList,
    /// The string names no core, and there is no default.
    MissingCore,
    /// No core has this name.
    UnknownCore,
    /// The string names a core other than the one that it is parsed for.
    OtherCore,
    /// There is nothing where the event's name belongs.
    MissingEvent,
    /// The core has no event or preset of this name.
    UnknownEvent,
    /// A raw code needs more bits than this, the width of its field.
    CodeTooWide(u8),
    /// A raw code means different events on different counters, and there is no `:counter=N`.
    CounterNeeded,
    /// No modifier has this name. If it is modes run together, such as `ku`, here they are.
    UnknownModifier(Option<Modes>),
    /// A modifier does not take this value.
    BadValue,
    /// A modifier came before, with another value.
    ConflictingModifier,
    /// The core cannot count in just these modes.
    NoModeFilter,
    /// The string is well formed, but the core or the plan cannot take it.
    Refused(Error),
    /// Perf's form, `pmu/event/`, lacks its second slash.
    UnclosedSlash,
    /// The event is one of perf's software events, for which no core has a code.
    SoftwareEvent,
}

impl ParseErrorKind {
    /// The cause in words, without the particulars that `Display` adds. Links no formatting.
    pub const fn message(&self) -> &'static str {
        match self {
            Self::TooLong => "the string is longer than 256 bytes",
            Self::UnexpectedList => "expected one event, not a list",
            Self::MissingCore => "the string names no core",
            Self::UnknownCore => "unknown core",
            Self::OtherCore => "not the core in use",
            Self::MissingEvent => "expected an event",
            Self::UnknownEvent => "unknown event",
            Self::CodeTooWide(_) => "code too wide",
            Self::CounterNeeded => "this code is ambiguous: name its counter with :counter=N",
            Self::UnknownModifier(_) => "unknown modifier",
            Self::BadValue => "bad value",
            Self::ConflictingModifier => "conflicting modifier",
            Self::NoModeFilter => "no mode filter on this core for that choice of modes",
            Self::Refused(error) => error.message(),
            Self::UnclosedSlash => "expected a closing slash, as in cpu/event=0x11/",
            Self::SoftwareEvent => {
                "a software event: Linux counts it, and no hardware counter does"
            }
        }
    }

    pub(super) const fn at(self, span: Range<usize>) -> ParseError {
        ParseError {
            kind: self,
            start: span.start,
            end: span.end,
        }
    }
}

impl From<Error> for ParseErrorKind {
    fn from(error: Error) -> Self {
        match error {
            Error::CodeTooWide { bits, .. } => Self::CodeTooWide(bits),
            Error::CounterNeeded => Self::CounterNeeded,
            other => Self::Refused(other),
        }
    }
}

impl fmt::Display for ParseErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = self.message();
        match self {
            Self::Refused(error) => error.fmt(f),
            Self::CodeTooWide(bits) => write!(f, "{message}: the field has {bits} bits"),
            Self::UnknownModifier(Some(modes)) => write!(f, "{message}: write {modes}"),
            Self::BadValue => write!(
                f,
                "{message}: a mode takes 1, y, t, 0, n or f, and a counter or an event its number"
            ),
            _ => f.write_str(message),
        }
    }
}

/// An error, and the part of the string at fault. Its offset is worked out once, on the way out.
#[derive(Clone, Copy, Debug)]
pub(super) struct Fault<'t> {
    kind: ParseErrorKind,
    part: &'t [u8],
}

impl<'t> Fault<'t> {
    #[inline(always)]
    pub(super) fn new(kind: impl Into<ParseErrorKind>, part: &'t [u8]) -> Self {
        let kind = kind.into();
        Self { kind, part }
    }

    /// The error of `text`, from which the part was cut.
    pub(super) fn within(self, text: &'t str) -> ParseError {
        let start = self.part.as_ptr().addr().wrapping_sub(text.as_ptr().addr());
        self.kind.at(start..start.wrapping_add(self.part.len()))
    }
}

/// Why an event string was refused, and which of its bytes are at fault.
///
/// ```
/// use tickmark::{Event, catalog::ParseErrorKind, mips::Mips74k};
///
/// let text = "cycles:k=2";
/// let error = Event::<Mips74k>::parse(text).unwrap_err();
/// assert_eq!((error.kind(), &text[error.span()]), (ParseErrorKind::BadValue, "2"));
/// assert_eq!(error.underline(text).to_string(), "cycles:k=2\n         ^");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParseError {
    kind: ParseErrorKind,
    start: usize,
    end: usize,
}

impl ParseError {
    /// What is wrong.
    pub const fn kind(&self) -> ParseErrorKind {
        self.kind
    }

    /// The bytes at fault, on character boundaries. It is empty where something is missing.
    pub const fn span(&self) -> Range<usize> {
        self.start..self.end
    }

    /// Prints `text`, the string that was refused, over a line of carets under the fault.
    pub fn underline<'t>(&self, text: &'t str) -> impl fmt::Display + use<'t> {
        Underline {
            text,
            span: self.span(),
        }
    }
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} (bytes {}..{})", self.kind, self.start, self.end)
    }
}

impl core::error::Error for ParseError {}

struct Underline<'t> {
    text: &'t str,
    span: Range<usize>,
}

impl fmt::Display for Underline<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // A tab or a line break would move the text away from its carets.
        for letter in self.text.chars() {
            f.write_char(if letter.is_control() { ' ' } else { letter })?;
        }
        f.write_char('\n')?;
        let columns =
            |span: Range<usize>| self.text.get(span).map_or(0, |part| part.chars().count());
        (0..columns(0..self.span.start)).try_for_each(|_| f.write_char(' '))?;
        (0..columns(self.span.clone()).max(1)).try_for_each(|_| f.write_char('^'))
    }
}

/// ```
/// use tickmark::{Error, Plan, armv6::Arm1176};
///
/// let plan = |list| -> Result<Plan<Arm1176, 1>, Error> { Ok(Plan::parse(list)?) };
/// assert_eq!(plan("pi1::cycle"), Err(Error::BadEventString(5)));
/// assert_eq!(plan("cycles,instructions"), Err(Error::TooManyEvents(1)));
/// ```
impl From<ParseError> for Error {
    fn from(error: ParseError) -> Self {
        match error.kind() {
            ParseErrorKind::Refused(cause) => cause,
            _ => Self::BadEventString(error.span().start),
        }
    }
}
