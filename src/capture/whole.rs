//! A whole capture in one static, for firmware.

#![allow(unsafe_code)]

use core::cell::UnsafeCell;
use core::fmt::{self, Write};
use core::mem::MaybeUninit;
use core::ops::Deref;
use core::slice;

use super::{Drain, Feed, Link, Samples, feed_words};
use crate::profile::{Clock, Frame, History, Route, Setup, StaticProfiler, Ticket};
use crate::report::log::{Log, Program, Sampling, Source};
use crate::sync::{Word, fence};
use crate::{Error, Pmu};

/// Profiles a program, and sends each frame to `W` as it ends. The [module](super) has an example.
///
/// It has room for `PATHS` call paths and `EVENTS` events, which may take turns in up to `GROUPS`
/// groups. It derefs to its [`StaticProfiler`], for [`trace`](StaticProfiler::trace) and the rest. With the
/// monitor [`Nothing`](crate::clock::Nothing) it is switched off, as that is.
///
/// It never waits for the writer, which must take all of a line or none: see [`Link`].
///
/// # Errors
/// Its methods give [`Error::NotInstalled`] before [`begin`](Self::begin), [`Error::OtherThread`] on any
/// thread but the one that began it, and [`Error::Busy`] from within the writer.
#[repr(C)]
pub struct Capture<
    P: Pmu + 'static,
    W: 'static,
    const PATHS: usize,
    const EVENTS: usize,
    const GROUPS: usize = 1,
> {
    profiler: StaticProfiler<P, PATHS, true, GROUPS>,
    /// Whether `parts` are written, and no call is using them.
    is_ready: Word,
    parts: UnsafeCell<MaybeUninit<Parts<P, W, GROUPS>>>,
    frames: UnsafeCell<Frames<PATHS, EVENTS, GROUPS>>,
}

struct Parts<P: Pmu + 'static, W: 'static, const GROUPS: usize> {
    log: Option<Log<P::Core, W>>,
    link: Link,
    feed: Feed<'static>,
    history: History<'static, 'static, P, GROUPS>,
    sampler: Option<Sampler<P::Core, W>>,
    table: Option<Sampling>,
}

type Sampler<C, W> = (&'static dyn Drain<C, W>, Source<C>);

/// Room for [`feed_words`] words. An array's length cannot be such an expression in stable Rust.
#[repr(C)]
struct Frames<const PATHS: usize, const EVENTS: usize, const GROUPS: usize>(
    [FrameRoom<PATHS, EVENTS>; 4],
    [FrameRoom<PATHS, EVENTS>; GROUPS],
);
#[repr(C)]
struct FrameRoom<const PATHS: usize, const EVENTS: usize>(
    [Row<EVENTS>; PATHS],
    Row<EVENTS>,
    [u64; 7],
);
#[repr(C)]
struct Row<const EVENTS: usize>(u64, [u64; EVENTS]);

// SAFETY: the profiler is `Sync`, and the rest is reached only after it has accepted the caller as the
// thread that began it.
unsafe impl<P: Pmu, W, const PATHS: usize, const EVENTS: usize, const GROUPS: usize> Sync
    for Capture<P, W, PATHS, EVENTS, GROUPS>
{
}

impl<P: Pmu, W: Write, const PATHS: usize, const EVENTS: usize, const GROUPS: usize>
    Capture<P, W, PATHS, EVENTS, GROUPS>
{
    /// Whether the capture is compiled in: false if the monitor switches it off.
    pub const IS_ON: bool = P::IS_ON;

    /// A capture that has yet to begin. It is all zeroes, so it adds nothing to an image.
    pub const fn new() -> Self {
        Self {
            profiler: StaticProfiler::new(),
            is_ready: Word::new(),
            parts: UnsafeCell::new(MaybeUninit::uninit()),
            // SAFETY: it is only integers.
            frames: unsafe { core::mem::zeroed() },
        }
    }

    /// Starts counting for the calling thread, begins the log, and identifies the program in it.
    ///
    /// # Errors
    /// As for [`StaticProfiler::install`], and [`Error::StorageTooSmall`] if more than `EVENTS` events
    /// are counted together.
    ///
    /// # Safety
    /// The conditions of [`StaticProfiler::install`] apply, and those of [`Program::linked`], since
    /// it reads the program's code.
    #[inline]
    pub unsafe fn begin<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
        out: W,
    ) -> Result<(), Error> {
        if !P::IS_ON {
            return Ok(());
        }
        let words = const {
            let words = feed_words(PATHS, EVENTS, GROUPS);
            assert!(size_of::<Frames<PATHS, EVENTS, GROUPS>>() == words * size_of::<u64>());
            words
        };
        let (profiler, parts) = (
            &self.profiler.profiler,
            self.parts.get().cast::<Parts<P, W, GROUPS>>(),
        );
        let member = pmu.member();
        // SAFETY: the caller keeps other threads away, and vouches that the code is readable. An
        // install succeeds only when the last capture has ended, so nothing refers to the parts or
        // the frames. The parts are written one by one, to spare the stack.
        unsafe {
            self.profiler.install(pmu, setup)?;
            let storage = slice::from_raw_parts_mut(self.frames.get().cast(), words);
            (&raw mut (*parts).feed).write(Feed::default());
            let history = (*parts).feed.begin(profiler, storage, "capture");
            (&raw mut (*parts).history).write(history.inspect_err(|_| _ = profiler.finish())?);
            (&raw mut (*parts).sampler).write(None);
            (&raw mut (*parts).table).write(None);
            (&raw mut (*parts).log).write(None);
            profiler.while_logging(|| {
                (&raw mut (*parts).link).write(Link::begin(
                    &mut (*parts).log,
                    out,
                    Program::linked(),
                    member,
                ));
            });
            (*parts).link.learn_clock(&(*parts).history, None);
        }
        fence();
        self.is_ready.set(1);
        Ok(())
    }

    /// Ends a frame, and sends what the writer will take of it and of any samples.
    ///
    /// # Errors
    /// As for [`Link::frame`].
    #[inline]
    pub fn frame(&self) -> Result<(), Error> {
        self.with_parts(|parts| parts.send(Link::frame))
    }

    /// Sends all that is left, ends the log, and drops the writer and the monitor. It may then begin again.
    ///
    /// # Errors
    /// As for [`Link::end`]. The capture is over all the same.
    #[inline]
    pub fn end(&self) -> Result<(), Error> {
        let mut ended = Ok(());
        self.with_parts(|parts| {
            ended = parts.send(Link::end);
            parts.log = None;
            Ok(())
        })?;
        if P::IS_ON {
            self.is_ready.set(0);
            self.profiler.profiler.finish()?;
        }
        ended
    }

    /// Sets the core's cycles in a second, where the monitor does not know them.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for 0.
    #[inline]
    pub fn set_clock(&self, hz: u64) -> Result<(), Error> {
        self.with_parts(|parts| parts.link.set_clock(hz))
    }

    /// Times frames by this clock, and measures the core's rate against it unless that is known.
    ///
    /// # Errors
    /// As for [`History::use_clock`].
    #[inline]
    pub fn use_clock(&self, clock: Clock) -> Result<(), Error> {
        self.with_parts(|parts| {
            parts.history.use_clock(clock)?;
            parts.link.learn_clock(&parts.history, Some(clock));
            Ok(())
        })
    }

    /// Keeps the log to so many bytes a second, as for a writer that blocks. 0 lifts the limit.
    ///
    /// # Errors
    /// As for [`Link::limit`].
    #[inline]
    pub fn limit(&self, bytes_per_second: u32) -> Result<(), Error> {
        self.with_parts(|parts| parts.link.limit(&parts.history, bytes_per_second))
    }

    /// Sends this sampler's samples too, from the next frame on. Start one that takes a counter before
    /// the capture begins.
    #[inline]
    pub fn send_samples(
        &self,
        sampler: &'static dyn Drain<P::Core, W>,
        source: Source<P::Core>,
    ) -> Result<(), Error> {
        self.with_parts(|parts| {
            (parts.sampler, parts.table) = (Some((sampler, source)), None);
            Ok(())
        })
    }

    /// Lends the log, for other records or for its [writer](Log::writer). Nothing is charged for that.
    ///
    /// # Errors
    /// [`Error::Write`] if `write` fails, as a record does while the link is behind.
    #[inline]
    pub fn log(
        &self,
        write: impl FnOnce(&mut Log<P::Core, W>) -> fmt::Result,
    ) -> Result<(), Error> {
        self.with_parts(|parts| {
            let log = parts.log.as_mut().ok_or(Error::NotInstalled)?;
            Ok(self.profiler.profiler.while_logging(|| write(log))?)
        })
    }

    /// Gives `read` the frame that ended last, if one has, for an overlay.
    #[inline]
    pub fn read_last(&self, read: impl FnOnce(Frame<'_, 'static, P::Core>)) -> Result<(), Error> {
        self.with_parts(|parts| {
            parts.history.last().map(read);
            Ok(())
        })
    }

    #[inline(always)]
    fn with_parts(
        &self,
        body: impl FnOnce(&mut Parts<P, W, GROUPS>) -> Result<(), Error>,
    ) -> Result<(), Error> {
        /// Gives the parts back, even after a writer's panic.
        struct Lent<'w>(&'w Word);

        impl Drop for Lent<'_> {
            fn drop(&mut self) {
                fence();
                self.0.set(1);
            }
        }

        if !P::IS_ON {
            return Ok(());
        }
        self.profiler.profiler.check_caller()?;
        Error::Busy.unless(self.is_ready.is_set())?;
        // A handler that lands before this runs to its end, and leaves the flag as it was.
        self.is_ready.set(0);
        fence();
        let _lent = Lent(&self.is_ready);
        // SAFETY: they are written, this is the thread that did so, and no other call has them.
        body(unsafe { (*self.parts.get()).assume_init_mut() })
    }
}

impl<P: Pmu, W: Write, const GROUPS: usize> Parts<P, W, GROUPS> {
    /// Calls [`Link::frame`] or [`Link::end`].
    #[inline(always)]
    fn send(
        &mut self,
        method: impl FnOnce(
            &mut Link,
            &mut Log<P::Core, W>,
            (
                &mut Feed<'static>,
                &mut History<'static, 'static, P, GROUPS>,
            ),
            Option<Samples<'_, P::Core, W>>,
        ) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (log, table) = (
            self.log.as_mut().ok_or(Error::NotInstalled)?,
            &mut self.table,
        );
        let samples = self.sampler.map(|(sampler, source)| Samples {
            sampler,
            source,
            table,
        });
        method(
            &mut self.link,
            log,
            (&mut self.feed, &mut self.history),
            samples,
        )
    }
}

#[cfg(feature = "global")]
impl<P: Pmu, W: Write, const PATHS: usize, const EVENTS: usize, const GROUPS: usize>
    crate::profile::Global<Capture<P, W, PATHS, EVENTS, GROUPS>>
{
    /// Begins the capture as [`Capture::begin`] does, and measures the probes as `region!("name")`
    /// reaches them.
    ///
    /// # Errors
    /// As for [`Capture::begin`].
    ///
    /// # Safety
    /// The conditions of [`Capture::begin`] apply, to every library's regions too.
    pub unsafe fn begin<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
        out: W,
    ) -> Result<(), Error> {
        // SAFETY: the caller keeps other threads away, and vouches that the code is readable.
        unsafe { Capture::begin(self, pmu, setup, out) }?;
        (self.profiler.profiler).calibrate_route(&crate::profile::Chosen)
    }
}

impl<P: Pmu, W, const PATHS: usize, const EVENTS: usize, const GROUPS: usize> Deref
    for Capture<P, W, PATHS, EVENTS, GROUPS>
{
    type Target = StaticProfiler<P, PATHS, true, GROUPS>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        &self.profiler
    }
}

impl<P: Pmu, W, const PATHS: usize, const EVENTS: usize, const GROUPS: usize> Route
    for Capture<P, W, PATHS, EVENTS, GROUPS>
{
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        self.profiler.enter(name)
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        self.profiler.exit(ticket);
    }
}

impl<P: Pmu, W: Write, const PATHS: usize, const EVENTS: usize, const GROUPS: usize> Default
    for Capture<P, W, PATHS, EVENTS, GROUPS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Pmu, W, const PATHS: usize, const EVENTS: usize, const GROUPS: usize> fmt::Debug
    for Capture<P, W, PATHS, EVENTS, GROUPS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Capture").field(&self.profiler).finish()
    }
}
