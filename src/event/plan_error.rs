//! Why a list of events cannot be counted together.

use core::fmt;

use super::assignment::Misfit;
use super::{Core, Event};
use crate::counter::MOST_COUNTERS;
use crate::{CounterId, Error};

/// Why a list of events cannot be counted together, and which events are at fault.
///
/// `?` turns it into its [`cause`](Self::cause), which links no names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PlanError<C: Core> {
    cause: Error,
    /// A conflict is one event for each full counter, and the one left over.
    events: [Option<Event<C>>; MOST_COUNTERS + 1],
}

impl<C: Core> PlanError<C> {
    pub(crate) const fn new(cause: Error) -> Self {
        Self {
            cause,
            events: [None; MOST_COUNTERS + 1],
        }
    }

    pub(crate) const fn naming(mut self, event: Event<C>) -> Self {
        let mut free: &mut [Option<Event<C>>] = &mut self.events;
        while let [place, rest @ ..] = free {
            if place.is_none() {
                *place = Some(event);
                break;
            }
            free = rest;
        }
        self
    }

    /// Names the events of a misfit, given the counters that they had by then.
    pub(super) const fn of(
        misfit: &Misfit,
        events: &[Event<C>],
        counters: &[Option<CounterId>],
    ) -> Self {
        let mut error = Self::new(misfit.cause);
        let mut position = 0;
        while position < events.len() && position < counters.len() {
            // The first event set the filter that the other conflicts with.
            let set_filter = matches!(misfit.cause, Error::MixedModes)
                && error.events[0].is_none()
                && events[position].is_supported();
            let is_in_way = matches!(counters[position], Some(id) if misfit.full.has(id));
            if position == misfit.position || set_filter || is_in_way {
                error = error.naming(events[position]);
            }
            position += 1;
        }
        error
    }

    /// What is wrong.
    pub const fn cause(&self) -> Error {
        self.cause
    }

    /// The events at fault.
    pub fn events(&self) -> impl Iterator<Item = Event<C>> {
        self.events.iter().flatten().copied()
    }

    /// The message for a compile error, where `Display` cannot run.
    #[doc(hidden)]
    pub const fn const_message<'t>(&self, text: &'t mut [u8]) -> &'t str {
        let mut len = append(text, 0, self.cause.message());
        let mut separator = ": ";
        let mut events: &[Option<Event<C>>] = &self.events;
        while let [Some(event), rest @ ..] = events {
            let name = match event.name() {
                Some(name) => name,
                None => "a raw event",
            };
            len = append(text, len, separator);
            len = append(text, len, name);
            (separator, events) = (", ", rest);
        }
        match core::str::from_utf8(text.split_at(len).0) {
            Ok(message) => message,
            Err(_) => self.cause.message(),
        }
    }
}

/// Copies as much of `piece` as fits to `text[len..]`, and returns the new length.
const fn append(text: &mut [u8], mut len: usize, piece: &str) -> usize {
    let mut bytes = piece.as_bytes();
    while let ([byte, rest @ ..], true) = (bytes, len < text.len()) {
        text[len] = *byte;
        (len, bytes) = (len + 1, rest);
    }
    len
}

impl<C: Core> fmt::Display for PlanError<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.events().next().is_none() {
            return self.cause.fmt(f);
        }
        f.write_str(self.cause.message())?;
        self.events().enumerate().try_for_each(|(index, event)| {
            write!(f, "{} {event}", if index == 0 { ':' } else { ',' })
        })
    }
}

impl<C: Core> core::error::Error for PlanError<C> {}

impl<C: Core> From<PlanError<C>> for Error {
    fn from(error: PlanError<C>) -> Self {
        error.cause
    }
}
