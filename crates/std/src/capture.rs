//! The handle that the program holds.

use std::io::{self, ErrorKind, Write};
use std::net::ToSocketAddrs;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Acquire, Release};
use std::{fmt, mem};

use tickmark::Event;
use tickmark::clock::TIME;

use crate::monitor::{Counters, Timer};
use crate::options::{Counting, Handler, because};
use crate::queue::Queue;
use crate::session::{AnySession, Session};
use crate::{Options, exit, local};

/// As many as a profiler holds on any target.
const MOST_PATHS: usize = 100_000;

/// Whether a capture exists, or is being made.
static IS_CLAIMED: AtomicBool = AtomicBool::new(false);

/// Logs every thread's `region!("name")`, frame by frame, until it is dropped.
///
/// A thread of its own does the writing, so the game never waits for the writer. While that is behind,
/// frames are added up, and the totals stay exact. If it fails or takes nothing for two seconds, one
/// line on standard error [says so](Options::on_error), and the log goes on once it recovers.
///
/// Any thread may have the capture. The one that begins it is the log's thread 0.
#[must_use = "the log ends as soon as this is dropped"]
pub struct Capture {
    session: Arc<dyn AnySession>,
    queue: Arc<Queue>,
    on_error: Handler,
    /// `None` once it has ended.
    claim: Option<Claim>,
}

impl Capture {
    /// Begins a log in a new file, which replaces any that is there.
    ///
    /// # Errors
    /// If the file cannot be made, and as for [`to_writer`](Self::to_writer).
    pub fn to_file(path: impl AsRef<Path>) -> io::Result<Self> {
        Options::new().to_file(path)
    }

    /// Begins a log over TCP, as to `tickmark top --tcp`. If the viewer goes, it connects again.
    ///
    /// # Errors
    /// If nothing listens there now, and as for [`to_writer`](Self::to_writer).
    pub fn to_address(address: impl ToSocketAddrs) -> io::Result<Self> {
        Options::new().to_address(address)
    }

    /// Begins a log to any writer. That needs no buffer, and its own regions are ignored.
    ///
    /// # Errors
    /// [`ErrorKind::ResourceBusy`] while another capture runs.
    pub fn to_writer(writer: impl Write + Send + 'static) -> io::Result<Self> {
        Options::new().to_writer(writer)
    }

    /// Ends the frame in every thread. Regions that are open go on into the next.
    pub fn frame(&self) {
        local::for_frame(|own| self.session.frame(own));
        self.report_errors();
    }

    /// Ends the log as dropping does, and tells whether all of it was written. It waits for the
    /// writer for as long as that makes progress.
    ///
    /// # Errors
    /// The writer's, if it has not recovered, or [`ErrorKind::TimedOut`] if it is stuck.
    pub fn end(mut self) -> io::Result<()> {
        self.finish()
    }

    /// Begins a capture. `open` is called only once the rest has succeeded, so that a second
    /// capture spoils no file.
    pub(crate) fn begin<W: Write + Send + 'static>(
        options: Options,
        open: impl FnOnce() -> io::Result<W>,
    ) -> io::Result<Self> {
        if !(1..=MOST_PATHS).contains(&options.paths) {
            let cause = format!("a thread takes from 1 to {MOST_PATHS} paths");
            return Err(io::Error::new(ErrorKind::InvalidInput, cause));
        }
        let (claim, queue, paths) = (Claim::new()?, Queue::new(), options.paths);
        let by_time = || Session::<Timer>::begin(&queue, &[TIME], paths);
        let by_events = |events: &[_]| Session::<Counters>::begin(&queue, events, paths);
        let session = match &options.counting {
            Counting::Events(events) => by_events(events),
            Counting::Best if Counters::native().is_ok() => {
                by_events(&[Event::CYCLES, Event::INSTRUCTIONS, Event::TASK_CLOCK])
                    .or_else(|_| by_time())
            }
            Counting::Best | Counting::Time => by_time(),
        }?;
        if let Err(error) = open().and_then(|out| queue.start(out)) {
            _ = local::unprofiled(|| session.end());
            return Err(error);
        }
        local::unprofiled(|| session.start());
        local::publish(Some(Arc::clone(&session)));
        exit::watch();
        Ok(Self {
            session,
            queue,
            on_error: options.on_error,
            claim: Some(claim),
        })
    }

    #[inline]
    fn report_errors(&self) {
        if let Some(error) = self.queue.take_error() {
            (self.on_error)(&because("cannot write the log", &error));
        }
        if let Some(error) = self.session.take_error() {
            (self.on_error)(&error);
        }
    }

    fn finish(&mut self) -> io::Result<()> {
        let Some(_claim) = mem::take(&mut self.claim) else {
            return Ok(());
        };
        local::unprofiled(|| {
            local::publish(None);
            self.session.end()
        })
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        if self.claim.is_some() {
            // A failure that the program has not heard of yet is reported next.
            _ = self.finish();
            self.report_errors();
        }
    }
}

impl fmt::Debug for Capture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Capture").finish_non_exhaustive()
    }
}

/// The right to be the program's one capture.
struct Claim;

impl Claim {
    fn new() -> io::Result<Self> {
        match IS_CLAIMED.swap(true, Acquire) {
            true => Err(io::Error::new(
                ErrorKind::ResourceBusy,
                "a capture is running already: drop it first",
            )),
            false => Ok(Self),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        IS_CLAIMED.store(false, Release);
    }
}
