//! A profiler and its feed, with the memory that they borrow.

#![allow(unsafe_code)]

use std::io;
use std::ptr::NonNull;

use tickmark::capture::{Feed, feed_words};
use tickmark::clock::Source;
use tickmark::profile::{self, History, Node, Profiler, Setup};
use tickmark::{Error, Event};

use crate::clock::Clock;
use crate::monitor::Monitor;

/// Recursion takes a path for each level, so it is cut off here.
const DEEPEST: usize = 64;
/// The nodes that a profiler keeps for itself.
const RESERVED: usize = 2;

/// Each field borrows from those below it, which are dropped later.
pub struct Recorder<M: Monitor> {
    frames: Option<Box<Frames<M>>>,
    profiler: Pinned<Profiler<'static, M>>,
    _nodes: Pinned<[Node<'static, M::Core>]>,
    /// The words of storage that the frames will take.
    words: usize,
}

struct Frames<M: Monitor> {
    feed: Feed<'static>,
    history: History<'static, 'static, M>,
    _borrowed: (Pinned<[u64]>, Pinned<str>),
}

// SAFETY: it owns all that it points at, and `Monitor` promises the rest.
unsafe impl<M: Monitor> Send for Recorder<M> {}

impl<M: Monitor> Recorder<M> {
    /// Starts a profiler that counts the calling thread.
    pub fn new(events: &[Event<M::Core>], paths: usize) -> io::Result<Self> {
        let nodes = Pinned::new((0..paths + RESERVED).map(|_| Node::EMPTY).collect());
        let setup = Setup::new(events).max_depth(DEEPEST);
        // SAFETY: only the profiler has the nodes, and it goes first.
        let profiler = Profiler::new(M::for_caller()?, unsafe { &mut *nodes.0.as_ptr() }, setup);
        let profiler = profiler.map_err(|error| match error {
            Error::StorageTooSmall(_) => {
                io::Error::other("the events do not fit the counters together")
            }
            _ => io::Error::other(error),
        })?;
        Ok(Self {
            frames: None,
            profiler: Pinned::new(Box::new(profiler)),
            _nodes: nodes,
            words: feed_words(paths, events.len(), 1),
        })
    }

    /// Begins the frames of the log's thread with this number and name, from this frame on.
    pub fn begin(&mut self, thread: u32, name: &str, frame: u64) -> Result<(), Error> {
        let (words, label) = (
            Pinned::new(vec![0; self.words].into()),
            Pinned::<str>::new(name.into()),
        );
        let mut feed = Feed::default();
        // SAFETY: a recorder is not `Sync`, and lends these only for as long as it is borrowed. The feed
        // and its history alone have the words, and go first.
        let mut history = unsafe {
            let profiler = self.profiler.0.as_ref();
            profiler.share(thread)?;
            feed.begin(profiler, &mut *words.0.as_ptr(), label.0.as_ref())?
        };
        if history.tick_rate().is_none() {
            history.use_clock(profile::Clock::new(
                || Clock::get().ticks(),
                Clock::get().hz(),
            ))?;
        }
        history.skip_to(frame)?;
        self.frames = Some(Box::new(Frames {
            feed,
            history,
            _borrowed: (words, label),
        }));
        Ok(())
    }

    #[inline(always)]
    pub fn profiler(&self) -> &Profiler<'static, M> {
        // SAFETY: it lives as long as the recorder, and nothing has it mutably.
        unsafe { self.profiler.0.as_ref() }
    }

    /// The feed and its history: `None` until they have begun.
    pub fn frames(&mut self) -> Option<(&mut Feed<'static>, &mut History<'static, 'static, M>)> {
        let frames = self.frames.as_deref_mut()?;
        Some((&mut frames.feed, &mut frames.history))
    }
}

/// A box that may move while its contents are borrowed.
struct Pinned<T: ?Sized>(NonNull<T>);

impl<T: ?Sized> Pinned<T> {
    fn new(boxed: Box<T>) -> Self {
        Self(Box::leak(boxed).into())
    }
}

impl<T: ?Sized> Drop for Pinned<T> {
    fn drop(&mut self) {
        // SAFETY: it came from a box, and whatever borrowed it has been dropped.
        drop(unsafe { Box::from_raw(self.0.as_ptr()) });
    }
}
