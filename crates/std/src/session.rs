//! All that one capture's threads share: the log, and who is in it.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use tickmark::capture::Link;
use tickmark::profile::RegionId;
use tickmark::report::log::Program;
use tickmark::{Error, Event};

use crate::local;
use crate::monitor::Monitor;
use crate::options::because;
use crate::queue::{Lines, Queue};
use crate::recorder::Recorder;
use crate::slot::{AnyThreadSlot, ThreadSlot};
use crate::threads::{LogOf, Thread};

/// So many slots are kept for threads that may come again under the same names.
const MOST_VACANT: usize = 32;
/// With every byte escaped, this still fits a line.
const LONGEST_NAME: usize = 200;
const UNNAMED: &str = "unnamed";
/// For threads with new names, while the writer is too far behind to let the old ones go.
const OTHERS: &str = "other threads";
/// Looking for a stuck writer takes a lock and a reading of the clock.
const CHECK_EVERY: u64 = 32;

pub enum JoiningThread<'n> {
    Named(Option<&'n str>),
    /// The thread is ending, and has had the slot with this serial number.
    Back(u64),
}

/// A session, whatever its monitor. Only [`local::unprofiled`] work may call these.
pub trait AnySession: Send + Sync {
    /// A slot for the calling thread.
    fn join(&self, joining: JoiningThread<'_>) -> Option<Arc<dyn AnyThreadSlot>>;

    /// Starts the first frame again, so that it does not hold the capture's own beginning.
    fn start(&self);

    /// Ends the frame for all. `own` is the address of the caller's slot.
    fn frame(&self, own: Option<*const ()>);

    /// Closes every slot, queues the rest of the log, and [waits](Queue::close) for the writer.
    fn end(&self) -> io::Result<()>;

    /// The first failure to count a thread, once.
    fn take_error(&self) -> Option<io::Error>;

    /// Ends a span in whichever thread has it open.
    #[cfg(feature = "tracing")]
    fn abandon_span(&self, span: u64);
}

pub struct Session<M: Monitor> {
    /// `None` once it has ended. Whoever holds this may visit the slots.
    state: Mutex<Option<State<M>>>,
    queue: Arc<Queue>,
    events: Vec<Event<M::Core>>,
    paths: usize,
    has_failed: AtomicBool,
    unreported: Mutex<Option<io::Error>>,
}

struct State<M: Monitor> {
    log: LogOf<M>,
    link: Link,
    /// The number of the frame that is running.
    frame: u64,
    /// The thread that began the capture. Its frames go through the link, even after it has ended.
    first: Thread<M>,
    /// Whether the log has yet to take some of those.
    is_behind: bool,
    /// Counts the frames in which the log had room for the others, to choose which goes first.
    turn: usize,
    /// The other threads, oldest first.
    others: Vec<Thread<M>>,
}

impl<M: Monitor> Session<M> {
    /// Begins a log, and gives the calling thread a slot.
    pub fn begin(
        queue: &Arc<Queue>,
        events: &[Event<M::Core>],
        paths: usize,
    ) -> io::Result<Arc<dyn AnySession>> {
        let slot = Arc::new(ThreadSlot::<M>::new(events, paths)?);
        let first = Thread::begin(Arc::clone(&slot), 0, logged(thread::current().name()), 0);
        let mut first = first.map_err(io::Error::other)?;
        // Nothing is queued before this, so another monitor may still be tried.
        let mut log = None;
        let link = Link::begin(&mut log, Lines(Arc::clone(queue)), Program::by_id(), 0);
        let mut log = log.ok_or_else(|| io::Error::other(Error::Write))?;
        // The commands show tables in the order that they open.
        _ = first.write_name(0, &mut log);
        slot.visit(|recorder| {
            recorder
                .frames()
                .map(|(feed, history)| feed.send(history, &mut log))
        });
        local::set_slot(slot);
        Ok(Arc::new(Self {
            state: Mutex::new(Some(State {
                log,
                link,
                frame: 0,
                first,
                is_behind: false,
                turn: 0,
                others: Vec::new(),
            })),
            queue: Arc::clone(queue),
            events: events.to_vec(),
            paths,
            has_failed: AtomicBool::new(false),
            unreported: Mutex::new(None),
        }))
    }

    fn lock(&self) -> MutexGuard<'_, Option<State<M>>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    #[cold]
    fn fail(&self, error: &io::Error) {
        let mut unreported = self
            .unreported
            .lock()
            .unwrap_or_else(PoisonError::into_inner);
        if !self.has_failed.swap(true, Relaxed) {
            *unreported = Some(because("cannot count a thread", error));
        }
    }

    /// Finds or makes a slot for the caller: `None` if the session has ended.
    fn slot_for(&self, joining: JoiningThread<'_>) -> io::Result<Option<Arc<ThreadSlot<M>>>> {
        let mut guard = self.lock();
        let Some(state) = &mut *guard else {
            return Ok(None);
        };
        let mut name = match joining {
            JoiningThread::Named(name) => logged(name),
            JoiningThread::Back(serial) => {
                (state.threads().find(|thread| thread.slot.serial == serial))
                    .map_or(OTHERS, |thread| &thread.name)
            }
        }
        .to_owned();
        if state.vacant(&name).is_none() && !state.make_room(&self.queue) {
            name = OTHERS.into();
        }
        let frame = state.frame;
        let slot = state.vacant(&name).map(|thread| thread.reoccupy(frame));
        // What follows takes system calls or a calibration, for which no frame should wait.
        drop(guard);
        if let Some(slot) = slot.transpose().map_err(io::Error::other)? {
            let passed = slot.pass_on().inspect_err(|_| _ = slot.vacate());
            return passed.map(|()| Some(slot)).map_err(io::Error::other);
        }
        let slot = Arc::new(ThreadSlot::new(&self.events, self.paths)?);
        let Some(state) = &mut *self.lock() else {
            return Ok(None);
        };
        let thread = Thread::begin(Arc::clone(&slot), state.free_number(), &name, state.frame);
        state.others.push(thread.map_err(io::Error::other)?);
        Ok(Some(slot))
    }
}

impl<M: Monitor> AnySession for Session<M> {
    fn join(&self, joining: JoiningThread<'_>) -> Option<Arc<dyn AnyThreadSlot>> {
        let slot = self.slot_for(joining).inspect_err(|error| self.fail(error));
        Some(slot.ok()??)
    }

    fn start(&self) {
        if let Some(state) = &*self.lock() {
            (state.first.slot).visit(|recorder| Some(recorder.frames()?.1.skip_to(0)));
        }
    }

    fn frame(&self, own: Option<*const ()>) {
        let Some(state) = &mut *self.lock() else {
            return;
        };
        if let Err(error) = state.end_frame(own) {
            self.fail(&io::Error::other(error));
        }
        if state.frame % CHECK_EVERY == 0 {
            self.queue.check_progress();
        }
    }

    fn end(&self) -> io::Result<()> {
        // The lock is held throughout, so that no other visitor meets a slot as it closes.
        let mut guard = self.lock();
        if let Some(state) = guard.take() {
            self.queue.taking_all(|| state.end());
        }
        drop(guard);
        self.queue.close()
    }

    fn take_error(&self) -> Option<io::Error> {
        let unreported = || {
            self.unreported
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .take()
        };
        self.has_failed.load(Relaxed).then(unreported)?
    }

    #[cfg(feature = "tracing")]
    fn abandon_span(&self, span: u64) {
        if let Some(state) = &mut *self.lock() {
            state.threads().any(|thread| thread.slot.abandon_span(span));
        }
    }
}

impl<M: Monitor> State<M> {
    fn threads(&mut self) -> impl Iterator<Item = &mut Thread<M>> {
        [&mut self.first].into_iter().chain(&mut self.others)
    }

    fn vacant(&mut self, name: &str) -> Option<&mut Thread<M>> {
        self.threads()
            .find(|thread| thread.slot.is_vacant() && thread.name == name)
    }

    fn free_number(&mut self) -> u32 {
        let mut taken = Vec::from_iter(self.threads().map(|thread| thread.number));
        taken.sort_unstable();
        (0..)
            .zip(taken)
            .take_while(|(number, taken)| number == taken)
            .count() as u32
    }

    /// Lets vacant slots go until another may be made, and tells whether it could.
    fn make_room(&mut self, queue: &Queue) -> bool {
        let is_vacant = |thread: &Thread<M>| thread.slot.is_vacant();
        while self
            .others
            .iter()
            .filter(|thread| is_vacant(thread))
            .count()
            >= MOST_VACANT
        {
            let drained = self.others.iter().position(|thread| thread.is_drained);
            let waiting = || {
                self.others
                    .iter()
                    .position(is_vacant)
                    .filter(|_| queue.has_room())
            };
            let Some(position) = drained.or_else(waiting) else {
                return false;
            };
            let mut thread = self.others.remove(position);
            if !thread.is_drained {
                // Its part of this frame is over.
                _ = queue.taking_all(|| thread.frame(self.frame, Some(&mut self.log)));
            }
        }
        true
    }

    fn end_frame(&mut self, own: Option<*const ()>) -> Result<(), Error> {
        let ended = match self.others.iter().position(|thread| thread.is_at(own)) {
            _ if self.others.is_empty() => self.end_first(),
            None if self.first.is_at(own) => {
                let slot = Arc::clone(&self.first.slot);
                uncounted(&slot, || self.end_others(None)).and(self.end_first())
            }
            None => self.end_others(None).and(self.end_first()),
            Some(own) => {
                let slot = Arc::clone(&self.others[own].slot);
                let rest = uncounted(&slot, || self.end_others(Some(own)).and(self.end_first()));
                rest.and(self.others[own].frame(self.frame, Some(&mut self.log)))
            }
        };
        self.frame += 1;
        ended
    }

    /// While the log takes only a little, the first thread has its turn and then the others take theirs.
    fn end_others(&mut self, but: Option<usize>) -> Result<(), Error> {
        let (mut ended, len) = (Ok(()), self.others.len());
        let start = self.turn % len.max(1);
        let has_room = !self.is_behind && self.log.writer().0.has_room();
        self.turn = self.turn.wrapping_add(has_room.into());
        for position in (start..len).chain(0..start) {
            let thread = &mut self.others[position];
            if !thread.is_drained && Some(position) != but {
                let log = (!self.is_behind).then_some(&mut self.log);
                ended = ended.and(thread.frame(self.frame, log));
            }
        }
        ended
    }

    fn end_first(&mut self) -> Result<(), Error> {
        _ = self.first.write_name(self.frame, &mut self.log);
        let ended = self.first.slot.visit(|recorder| {
            let (feed, history) = recorder.frames()?;
            let ended = self.link.frame(&mut self.log, (feed, history), None);
            self.is_behind = history.waiting() > 0;
            Some(ended)
        });
        match ended.flatten() {
            // The link calls a writer dead after some frames, which here may pass before the
            // writer's thread has run. The queue judges by time instead.
            None | Some(Err(Error::Write)) => Ok(()),
            Some(ended) => ended,
        }
    }

    /// Ends a last frame if any thread has something for it, and then the log. No line may be refused.
    fn end(mut self) {
        let close = |thread: &mut Thread<M>| {
            if thread.slot.is_vacant() {
                _ = thread.forget_vacancy();
            }
            thread.slot.close().filter(|_| !thread.is_drained)
        };
        let mut recorders = Vec::from_iter(self.threads().map(close));
        let has_work = recorders.iter_mut().flatten().any(|recorder| {
            recorder.profiler().current() != RegionId::NONE
                || recorder
                    .frames()
                    .is_some_and(|(_, history)| history.has_unkept_work())
        });
        let mut all = Vec::from_iter(
            recorders
                .iter_mut()
                .map(|recorder| Recorder::frames(recorder.as_mut()?)),
        );
        for (feed, history) in all.iter_mut().flatten().filter(|_| has_work) {
            _ = feed.frame(history, |_, _| ());
        }
        let mut all = all.into_iter();
        let first = all.next().flatten();
        for (thread, frames) in self.others.iter_mut().zip(all) {
            if let Some((feed, history)) = frames {
                _ = thread.write_name(self.frame, &mut self.log);
                _ = feed.send_all(history, &mut self.log);
            }
        }
        first.map(|first| self.link.end(&mut self.log, first, None));
    }
}

/// Runs `work` with this slot's profiler paused.
fn uncounted<M: Monitor>(
    slot: &ThreadSlot<M>,
    work: impl FnOnce() -> Result<(), Error>,
) -> Result<(), Error> {
    (slot.visit(|recorder| recorder.profiler().uncounted(work))).unwrap_or(Ok(()))
}

/// The name that a thread has in the log.
fn logged(name: Option<&str>) -> &str {
    let name = name.unwrap_or(UNNAMED);
    let end = (0..=name.len().min(LONGEST_NAME)).rfind(|end| name.is_char_boundary(*end));
    &name[..end.unwrap_or(0)]
}
