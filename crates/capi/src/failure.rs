//! Why a call failed, and the code and message that C gets for it.

use core::ffi::CStr;
use core::fmt;

use tickmark::catalog::{ParseError, ParseErrorKind};
use tickmark::{CounterId, Error, Feature};

use crate::status::*;
use crate::types::Refusal;

pub(crate) type Outcome<T = ()> = Result<T, Failure>;

#[derive(Clone, Copy)]
pub(crate) enum Failure {
    /// A mistake that only a C caller can make.
    Code(Status),
    Library(Error),
    Parse(ParseError),
    /// A string is refused for the byte at this offset.
    Byte(Status, usize),
    /// A console's glue failed, with the system's own code or 0.
    Glue(Status, i32),
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self::Code(status)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Library(error)
    }
}

impl From<ParseError> for Failure {
    fn from(error: ParseError) -> Self {
        Self::Parse(error)
    }
}

impl From<fmt::Error> for Failure {
    fn from(_: fmt::Error) -> Self {
        Self::Code(TICKMARK_ERROR_WRITE)
    }
}

/// Fails with `failure` unless `condition` holds.
#[inline(always)]
pub(crate) fn require(condition: bool, failure: impl Into<Failure>) -> Outcome {
    if condition {
        Ok(())
    } else {
        Err(failure.into())
    }
}

impl Failure {
    pub(crate) fn status_of(outcome: Outcome) -> Status {
        outcome.map_or_else(|failure| failure.status(), |()| TICKMARK_OK)
    }

    #[inline(never)]
    pub(crate) fn status(&self) -> Status {
        match *self {
            Self::Code(status) | Self::Byte(status, _) | Self::Glue(status, _) => status,
            Self::Library(error) => status_of_error(error),
            Self::Parse(error) => status_of_kind(error.kind()),
        }
    }

    pub(crate) fn details(self) -> Refusal {
        let detail = match self {
            Self::Library(Error::WrongCore(id)) => id,
            Self::Library(Error::System(result)) | Self::Glue(_, result) => result as u32,
            Self::Library(Error::EventRefused(code)) => code.into(),
            Self::Library(Error::StorageTooSmall(needed)) => needed as u32,
            _ => 0,
        };
        let (start, end) = match self {
            Self::Parse(error) => (error.span().start, error.span().end),
            Self::Byte(_, at) => (at, at.saturating_add(1)),
            _ => (0, 0),
        };
        Refusal {
            status: self.status(),
            detail,
            start: start as u32,
            end: end as u32,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let words = message(self.status()).to_str().unwrap_or_default();
        match self {
            Self::Code(_) | Self::Glue(_, 0) => f.write_str(words),
            Self::Library(error) => error.fmt(f),
            Self::Parse(error) => error.fmt(f),
            Self::Byte(_, at) => write!(f, "{words} (byte {at})"),
            Self::Glue(_, code) => write!(f, "{words} (system error {code})"),
        }
    }
}

fn status_of_error(error: Error) -> Status {
    match error {
        // An event string meets these three too, and each has one code.
        Error::CodeTooWide { .. } => TICKMARK_ERROR_CODE_TOO_WIDE,
        Error::CounterNeeded => TICKMARK_ERROR_COUNTER_NEEDED,
        Error::NoModeFilter(_) => TICKMARK_ERROR_NO_MODE_FILTER,
        Error::Write => TICKMARK_ERROR_WRITE,
        _ => code_of_error(error),
    }
}

fn status_of_kind(kind: ParseErrorKind) -> Status {
    match kind {
        ParseErrorKind::Refused(error) => status_of_error(error),
        ParseErrorKind::UnclosedSlash => TICKMARK_ERROR_UNKNOWN_EVENT,
        _ => code_of_kind(kind),
    }
}

/// A constant `&str` as a C string.
macro_rules! c_string {
    ($text:expr) => {
        const {
            const BYTES: [u8; $text.len() + 1] = $crate::failure::terminated($text);
            match core::ffi::CStr::from_bytes_with_nul(&BYTES) {
                Ok(text) => text,
                Err(_) => c"",
            }
        }
    };
}

/// `text`, then zeroes. It is for constants, where a misfit fails the build.
pub(crate) const fn terminated<const N: usize>(text: &str) -> [u8; N] {
    let mut bytes = [0; N];
    let (start, _) = bytes.split_at_mut(text.len());
    start.copy_from_slice(text.as_bytes());
    bytes
}

const CLOSED_ON_SWITCH: &CStr = c"the counters are closed to applications: put \
    enable_user_pmu_access=1 under [exosphere] in the SD card's exosphere.ini, and restart";

/// Gives each code its message. An error of the Rust library is listed by an example value, and
/// keeps that library's message.
macro_rules! codes {
    (
        own { $($own:ident => $words:literal,)* }
        Error { $($refused:ident => $error:ident $(($($fields:tt)*))? $({$($named:tt)*})?,)* }
        ParseErrorKind { $($malformed:ident => $kind:ident $(($($values:tt)*))?,)* }
    ) => {
        fn code_of_error(error: Error) -> Status {
            match error {
                $(Error::$error { .. } => $refused,)*
                _ => TICKMARK_ERROR_OTHER,
            }
        }

        fn code_of_kind(kind: ParseErrorKind) -> Status {
            match kind {
                $(ParseErrorKind::$kind { .. } => $malformed,)*
                _ => TICKMARK_ERROR_OTHER,
            }
        }

        pub(crate) fn message(status: Status) -> &'static CStr {
            match status {
                TICKMARK_ERROR_ACCESS_CLOSED if cfg!(platform = "switch") => CLOSED_ON_SWITCH,
                $($own => c_string!($words),)*
                $($refused => c_string!((Error::$error $(($($fields)*))? $({$($named)*})?).message()),)*
                $($malformed => c_string!((ParseErrorKind::$kind $(($($values)*))?).message()),)*
                _ => c"unknown status",
            }
        }
    };
}

codes! {
    own {
        TICKMARK_OK => "success",
        TICKMARK_ERROR_NULL => "a pointer is null",
        TICKMARK_ERROR_MISALIGNED => "a pointer is not aligned for its type",
        TICKMARK_ERROR_NOT_OPEN => "the handle is not open, or has been moved",
        TICKMARK_ERROR_ALREADY_OPEN => "the handle is open already",
        TICKMARK_ERROR_BAD_FLAGS => "this platform does not take these flags",
        TICKMARK_ERROR_UNKNOWN_CORE => "this archive has no core of that name",
        TICKMARK_ERROR_CORE_NEEDED => "user mode cannot identify the core: name it",
        TICKMARK_ERROR_MODULE_NEEDED => "load ScePerf, then call tickmark_open_vita",
        TICKMARK_ERROR_NOT_ON_PLATFORM => "this platform does not offer that call",
        TICKMARK_ERROR_NO_EVENTS => "no events are chosen: call tickmark_select first",
        TICKMARK_ERROR_COUNTERS_IN_USE => "the counters are in use for totals, regions or sampling",
        TICKMARK_ERROR_NO_REGIONS => "regions have not begun: call tickmark_regions_begin first",
        TICKMARK_ERROR_NO_BUFFER => "samples have no room: call tickmark_sampling_buffer first",
        TICKMARK_ERROR_SAMPLES_WAITING => "earlier samples are waiting: drain or log them first",
        TICKMARK_ERROR_NO_LOG => "no log has begun: call tickmark_log_begin first",
        TICKMARK_ERROR_NO_SUCH_INDEX => "no region or event has that number",
        TICKMARK_ERROR_WRITE => "the write callback gave up",
        TICKMARK_ERROR_NOT_TEXT => "the string is not UTF-8",
        TICKMARK_ERROR_OTHER => "the call was refused",
        TICKMARK_ERROR_NO_HISTORY => "frames are not being kept: call tickmark_history_begin first",
        TICKMARK_ERROR_CLOCK_NEEDED => "a clock needs its tick function: call tickmark_open_clock",
        TICKMARK_ERROR_CLOCK_STOPPED => "the clock does not tick: is it enabled?",
        TICKMARK_ERROR_NO_CAPTURE => "no capture has begun: call tickmark_capture_begin",
        TICKMARK_ERROR_CLOCK_ERRATIC => "the clock runs the wrong way, or beyond its top",
        TICKMARK_ERROR_NO_FILE => "cannot create the capture's file: is its device mounted, and its folder there?",
        TICKMARK_ERROR_BAD_ADDRESS => "the host needs an address such as 192.168.1.20, and a port that is not 0",
        TICKMARK_ERROR_NO_NETWORK => "the network does not start: is the console connected?",
        TICKMARK_ERROR_NO_LISTENER => "cannot connect to the host: run tickmark top --tcp 0.0.0.0:PORT there first",
        TICKMARK_ERROR_NO_LOADER => "the host is unknown, since neither 3dslink nor nxlink sent the program",
        TICKMARK_ERROR_NO_GECKO => "no USB Gecko answers in that slot: 0 is A, and 1 is B",
    }
    Error {
        TICKMARK_ERROR_WRONG_CORE => WrongCore(0),
        TICKMARK_ERROR_NO_COUNTERS => NoCounters,
        TICKMARK_ERROR_TOO_FEW_COUNTERS => TooFewCounters { expected: 0, found: 0 },
        TICKMARK_ERROR_ACCESS_CLOSED => AccessClosed,
        TICKMARK_ERROR_UNPRIVILEGED => Unprivileged,
        TICKMARK_ERROR_ERROR_LEVEL => ErrorLevel,
        TICKMARK_ERROR_LACKS => Lacks(Feature::Preset),
        TICKMARK_ERROR_NO_SUCH_COUNTER => NoSuchCounter(CounterId::CYCLES),
        TICKMARK_ERROR_CANNOT_COUNT => CannotCount(CounterId::CYCLES),
        TICKMARK_ERROR_DOES_NOT_FIT => DoesNotFit(0),
        TICKMARK_ERROR_TOO_MANY_EVENTS => TooManyEvents(0),
        TICKMARK_ERROR_VALUE_TOO_WIDE => ValueTooWide(0),
        TICKMARK_ERROR_OUT_OF_RANGE => OutOfRange,
        TICKMARK_ERROR_NO_MODE => NoMode,
        TICKMARK_ERROR_MIXED_MODES => MixedModes,
        TICKMARK_ERROR_CONFLICTING_CONTROLS => ConflictingControls,
        TICKMARK_ERROR_INTERRUPT_ERRATUM => InterruptErratum,
        TICKMARK_ERROR_EVENT_REFUSED => EventRefused(0),
        TICKMARK_ERROR_SYSTEM => System(0),
        TICKMARK_ERROR_DISTURBED => Disturbed,
        TICKMARK_ERROR_STORAGE_TOO_SMALL => StorageTooSmall(0),
        TICKMARK_ERROR_BUSY => Busy,
        TICKMARK_ERROR_OUT_OF_ORDER => OutOfOrder,
        TICKMARK_ERROR_OTHER_THREAD => OtherThread,
        TICKMARK_ERROR_CORE_IN_USE => CoreInUse,
    }
    ParseErrorKind {
        TICKMARK_ERROR_TOO_LONG => TooLong,
        TICKMARK_ERROR_UNEXPECTED_LIST => UnexpectedList,
        TICKMARK_ERROR_OTHER_CORE => OtherCore,
        TICKMARK_ERROR_MISSING_EVENT => MissingEvent,
        TICKMARK_ERROR_UNKNOWN_EVENT => UnknownEvent,
        TICKMARK_ERROR_CODE_TOO_WIDE => CodeTooWide(0),
        TICKMARK_ERROR_COUNTER_NEEDED => CounterNeeded,
        TICKMARK_ERROR_UNKNOWN_MODIFIER => UnknownModifier(None),
        TICKMARK_ERROR_BAD_VALUE => BadValue,
        TICKMARK_ERROR_CONFLICTING_MODIFIER => ConflictingModifier,
        TICKMARK_ERROR_NO_MODE_FILTER => NoModeFilter,
    }
}
