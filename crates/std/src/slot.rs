//! One thread's place in a capture. When the thread ends, another of its name may take it over.

#![allow(unsafe_code)]

use std::io;
use std::ptr::NonNull;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64};

use tickmark::profile::{Name, RegionId, Ticket};
use tickmark::{Error, Event, region};

use crate::local::{self, IGNORED};
use crate::lock::Lock;
use crate::monitor::Monitor;
use crate::recorder::Recorder;

static LATEST_SERIAL: AtomicU64 = AtomicU64::new(0);

/// What a thread asks of its own slot, whatever the monitor.
pub trait AnyThreadSlot: Send + Sync {
    /// `None` once the capture has ended.
    fn enter(&self, name: &'static str) -> Option<Ticket>;

    fn exit(&self, ticket: Ticket);

    /// [`enter`](Self::enter) for a region that is known by a number, and has no guard to keep its ticket.
    #[cfg(feature = "tracing")]
    fn enter_span(&self, span: u64, name: &'static str) -> Option<()>;

    /// Tells whether the span was open here.
    #[cfg(feature = "tracing")]
    fn exit_span(&self, span: u64) -> bool;

    fn is_outside_regions(&self) -> bool;

    /// Ends any calls that are open, and leaves the slot to others. Returns its serial number.
    fn vacate(&self) -> u64;
}

// On a cache line of its own, since its thread writes the lock at every probe.
#[repr(align(128))]
pub struct ThreadSlot<M: Monitor> {
    /// `None` once the capture has ended. The thread may keep its slot for long after that.
    contents: Lock<Option<Contents<M>>>,
    is_vacant: AtomicBool,
    pub serial: u64,
}

struct Contents<M: Monitor> {
    recorder: Recorder<M>,
    /// The spans that are open, outermost first.
    spans: Vec<(u64, Ticket)>,
}

impl<M: Monitor> ThreadSlot<M> {
    /// A slot for the calling thread, with its probes measured as `region!` reaches them.
    pub fn new(events: &[Event<M::Core>], paths: usize) -> io::Result<Self> {
        let recorder = Recorder::<M>::new(events, paths)?;
        let profiler = NonNull::from(recorder.profiler());
        let slot = Self {
            contents: Lock::new(Some(Contents {
                recorder,
                spans: Vec::new(),
            })),
            is_vacant: AtomicBool::new(false),
            serial: LATEST_SERIAL.fetch_add(1, Relaxed) + 1,
        };
        static OUTER: &str = "outer";
        let empty = || {
            region!(OUTER);
        };
        let nested = || {
            region!(OUTER);
            region!("inner");
        };
        // SAFETY: the profiler stays where it is, and no other thread knows of the slot yet.
        let calibrate = || unsafe { profiler.as_ref() }.calibrate_wrappers(empty, nested);
        local::with_own_slot(Some(&slot), calibrate).map_err(io::Error::other)?;
        Ok(slot)
    }

    pub fn is_vacant(&self) -> bool {
        self.is_vacant.load(Acquire)
    }

    pub fn occupy(&self) {
        self.is_vacant.store(false, Release);
    }

    /// Lends the recorder to the holder of the session's lock, until the slot is closed.
    #[inline]
    pub fn visit<R>(&self, body: impl FnOnce(&mut Recorder<M>) -> R) -> Option<R> {
        (self.contents).as_visitor(|contents| Some(body(&mut contents.as_mut()?.recorder)))?
    }

    /// Takes the recorder away, for the holder of the session's lock.
    pub fn close(&self) -> Option<Recorder<M>> {
        Some(self.contents.as_visitor(Option::take)??.recorder)
    }

    /// Counts the caller, which has taken the slot over.
    pub fn pass_on(&self) -> Result<(), Error> {
        let pass_on = |contents: &mut Contents<M>| M::pass_on(contents.recorder.profiler());
        self.own(Err(Error::Busy), pass_on).unwrap_or(Ok(()))
    }

    /// Ends a span that another thread has left, and tells whether it was open here.
    #[cfg(feature = "tracing")]
    pub fn abandon_span(&self, span: u64) -> bool {
        let abandon = |contents: &mut Option<Contents<M>>| {
            let contents = contents.as_mut()?;
            let ticket = contents.take_span(span)?;
            contents.recorder.profiler().abandon(ticket);
            Some(())
        };
        self.contents.as_visitor(abandon).flatten().is_some()
    }

    /// `None` if it is closed, and `in_use` if the thread has come back from within another call.
    #[inline(always)]
    fn own<R>(&self, in_use: R, body: impl FnOnce(&mut Contents<M>) -> R) -> Option<R> {
        let outcome = self.contents.as_owner(
            #[inline(always)]
            |contents| contents.as_mut().map(body),
        );
        outcome.unwrap_or(Some(in_use))
    }
}

impl<M: Monitor> Contents<M> {
    #[inline(always)]
    fn enter(&mut self, name: &'static str) -> Ticket {
        // SAFETY: whoever has the contents has the lock.
        unsafe { self.recorder.profiler().enter_shared(Name::new(name)) }
    }

    #[cfg(feature = "tracing")]
    fn take_span(&mut self, span: u64) -> Option<Ticket> {
        let position = self.spans.iter().rposition(|(open, _)| *open == span)?;
        Some(self.spans.remove(position).1)
    }
}

impl<M: Monitor> AnyThreadSlot for ThreadSlot<M> {
    fn enter(&self, name: &'static str) -> Option<Ticket> {
        self.own(IGNORED, |contents| contents.enter(name))
    }

    fn exit(&self, ticket: Ticket) {
        self.own((), |contents| {
            contents.recorder.profiler().exit_inline(ticket)
        });
    }

    #[cfg(feature = "tracing")]
    fn enter_span(&self, span: u64, name: &'static str) -> Option<()> {
        self.own((), |contents| {
            contents.spans.reserve(1);
            let ticket = contents.enter(name);
            contents.spans.push((span, ticket));
        })
    }

    #[cfg(feature = "tracing")]
    fn exit_span(&self, span: u64) -> bool {
        let exit = |contents: &mut Contents<M>| {
            let ticket = contents.take_span(span);
            ticket
                .map(|ticket| contents.recorder.profiler().exit(ticket))
                .is_some()
        };
        self.own(true, exit) == Some(true)
    }

    fn is_outside_regions(&self) -> bool {
        let is_outside =
            |contents: &mut Contents<M>| contents.recorder.profiler().current() == RegionId::NONE;
        self.own(false, is_outside) != Some(false)
    }

    fn vacate(&self) -> u64 {
        self.own((), |contents| {
            let profiler = contents.recorder.profiler();
            profiler.abandon_all();
            // What follows is no thread's, and is rewound to here.
            profiler.uncounted(|| ());
            contents.spans.clear();
        });
        self.is_vacant.store(true, Release);
        self.serial
    }
}
