//! The choices that are made before a capture begins.

use std::fmt;
use std::fs::File;
use std::io::{self, Write};
use std::net::ToSocketAddrs;
use std::path::Path;

use tickmark::Event;
use tickmark_linux::Generic;

use crate::Capture;
use crate::socket::Socket;

pub(crate) type Handler = Box<dyn Fn(&io::Error) + Send + Sync>;

/// The settings of a [`Capture`], for when the defaults do not suit.
///
/// ```no_run
/// let capture = tickmark_std::Options::new().time_only().paths(5000).to_file("game.log")?;
/// # Ok::<(), std::io::Error>(())
/// ```
#[must_use]
pub struct Options {
    pub(crate) counting: Counting,
    pub(crate) paths: usize,
    pub(crate) on_error: Handler,
}

#[derive(Debug)]
pub(crate) enum Counting {
    Best,
    Time,
    Events(Vec<Event<Generic>>),
}

impl Options {
    /// The default settings, which [`Capture::to_file`] uses.
    pub fn new() -> Self {
        Self {
            counting: Counting::Best,
            paths: 1024,
            on_error: Box::new(|error| _ = writeln!(io::stderr(), "tickmark: {error}")),
        }
    }

    /// Counts by the clock even where Linux has counters, which take a system call at each end of a
    /// region.
    pub fn time_only(mut self) -> Self {
        self.counting = Counting::Time;
        self
    }

    /// Counts these events, in place of cycles, instructions and `task-clock`. They must fit the
    /// counters together, and the capture fails to begin where Linux will count nothing.
    pub fn events(mut self, events: &[Event<Generic>]) -> Self {
        self.counting = Counting::Events(events.to_vec());
        self
    }

    /// Gives each thread room for this many call paths, from 1 to 100,000, in place of 1,024. Calls of further paths are
    /// counted as dropped, and their cost stays with their callers.
    pub fn paths(mut self, paths: usize) -> Self {
        self.paths = paths;
        self
    }

    /// Reports a failed writer, or a thread that cannot be counted, to `handler` and not on
    /// standard error. It is called from [`Capture::frame`], or as the capture is dropped.
    pub fn on_error(mut self, handler: impl Fn(&io::Error) + Send + Sync + 'static) -> Self {
        self.on_error = Box::new(handler);
        self
    }

    /// Begins a capture with these settings, in a new file, which replaces any that is there.
    ///
    /// # Errors
    /// As for [`Capture::to_file`].
    pub fn to_file(self, path: impl AsRef<Path>) -> io::Result<Capture> {
        let path = path.as_ref();
        let explain = |error| because(format_args!("cannot create {}", path.display()), &error);
        Capture::begin(self, || File::create(path).map_err(explain))
    }

    /// Begins a capture with these settings, over TCP, as to `tickmark top --tcp`.
    ///
    /// # Errors
    /// As for [`Capture::to_address`].
    pub fn to_address(self, address: impl ToSocketAddrs) -> io::Result<Capture> {
        let explain = |error| {
            because(
                "cannot reach a viewer, such as `tickmark top --tcp`",
                &error,
            )
        };
        Capture::begin(self, || Socket::connect(address).map_err(explain))
    }

    /// Begins a capture with these settings, to any writer.
    ///
    /// # Errors
    /// As for [`Capture::to_writer`].
    pub fn to_writer(self, writer: impl Write + Send + 'static) -> io::Result<Capture> {
        Capture::begin(self, || Ok(writer))
    }
}

impl Default for Options {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for Options {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Options")
            .field("counting", &self.counting)
            .field("paths", &self.paths)
            .finish_non_exhaustive()
    }
}

/// An error of the same kind that says what it has prevented.
pub(crate) fn because(what: impl fmt::Display, cause: &io::Error) -> io::Error {
    io::Error::new(cause.kind(), format!("{what}: {cause}"))
}
