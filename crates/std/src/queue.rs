//! The lines on their way to the writer, which has a thread of its own so that the game never waits.

use std::io::{self, ErrorKind, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, mem, thread};

use crate::local;

/// The bytes that may wait for a quick writer, and for the slowest.
const MOST_ROOM: usize = 4 << 20;
const LEAST_ROOM: usize = 2 << 10;
/// So many bytes wake the writer early.
const CHUNK: usize = 64 << 10;
/// The most that the writer is given in one call, so that a slow one shows its progress. A pipe
/// keeps this whole.
const PIECE: usize = 4 << 10;
/// How often the writer looks for lines. To wake it at each frame would cost a system call.
const PERIOD: Duration = Duration::from_millis(20);
/// A slow writer is left this much work. Beyond that, frames are added up.
const BACKLOG: Duration = Duration::from_millis(250);
/// A batch that is written this soon shows a quick writer, however short it is.
const QUICK: Duration = Duration::from_millis(1);
/// How long the start waits to learn the writer's speed.
const TRIAL: Duration = Duration::from_millis(50);
const RETRY: Duration = Duration::from_millis(100);
/// A writer that takes nothing for this long is dead.
const TIMEOUT: Duration = Duration::from_secs(2);

pub struct Queue {
    state: Mutex<State>,
    /// Signalled when there is work for the writer, and when it has done some.
    has_work: Condvar,
    has_done: Condvar,
    /// Whether `State::unreported` holds anything.
    has_unreported: AtomicBool,
}

struct State {
    lines: Vec<u8>,
    /// `None` until the first batch has shown the writer's speed.
    room: Option<usize>,
    /// When the writer last made progress, while it has a batch.
    progress: Option<Instant>,
    /// Why the link is dead, while it is, and whether the program has yet to hear of that.
    failure: Option<(ErrorKind, String)>,
    unreported: Option<io::Error>,
    takes_all: bool,
    is_closed: bool,
    /// True, too, until the writer's thread has been started.
    has_ended: bool,
}

impl State {
    fn has_room(&self) -> bool {
        self.takes_all || self.lines.len() < self.room.unwrap_or(CHUNK)
    }

    /// A writer may have seemed quick only until its buffer filled, so the room shrinks at once.
    fn note_progress(&mut self, bytes: usize) {
        let now = Instant::now();
        let time = now - self.progress.replace(now).unwrap_or(now);
        if time >= BACKLOG {
            self.room = Some(room_after(None, bytes, time));
        }
    }
}

/// The log's end of a queue. It takes all of a line or none.
pub struct Lines(pub Arc<Queue>);

impl fmt::Write for Lines {
    fn write_str(&mut self, line: &str) -> fmt::Result {
        let mut state = self.0.lock();
        let before = state.lines.len();
        if !state.has_room() {
            return Err(fmt::Error);
        }
        state.lines.extend_from_slice(line.as_bytes());
        drop(state);
        if before < CHUNK && before + line.len() >= CHUNK {
            self.0.has_work.notify_one();
        }
        Ok(())
    }
}

impl Queue {
    pub fn new() -> Arc<Self> {
        Arc::new(Self {
            state: Mutex::new(State {
                lines: Vec::new(),
                room: None,
                progress: None,
                failure: None,
                unreported: None,
                takes_all: false,
                is_closed: false,
                has_ended: true,
            }),
            has_work: Condvar::new(),
            has_done: Condvar::new(),
            has_unreported: AtomicBool::new(false),
        })
    }

    /// Starts the writer's thread, and gives it a moment with the lines that are waiting.
    pub fn start(self: &Arc<Self>, mut out: impl Write + Send + 'static) -> io::Result<()> {
        let queue = Arc::clone(self);
        let work = move || {
            let work = || {
                queue.serve(&mut out);
                drop(out);
            };
            if panic::catch_unwind(AssertUnwindSafe(work)).is_err() {
                queue.fail(io::Error::other("the writer panicked"));
            }
            queue.lock().has_ended = true;
            queue.has_done.notify_all();
        };
        let builder = thread::Builder::new().name("tickmark".into());
        let mut state = self.lock();
        builder.spawn(|| local::unprofiled(work))?;
        state.has_ended = false;
        let is_untried = |state: &mut State| state.room.is_none() && state.failure.is_none();
        drop((self.has_done).wait_timeout_while(state, TRIAL, is_untried));
        Ok(())
    }

    /// Why the link has died, once for each time that it does.
    #[inline]
    pub fn take_error(&self) -> Option<io::Error> {
        self.has_unreported.load(Relaxed).then(|| {
            let mut state = self.lock();
            self.has_unreported.store(false, Relaxed);
            state.unreported.take()
        })?
    }

    /// Takes the link for dead if the writer is stuck, and tells whether it is.
    pub fn check_progress(&self) -> bool {
        let is_stuck = (self.lock().progress).is_some_and(|then| then.elapsed() >= TIMEOUT);
        if is_stuck {
            let cause = "the writer has taken nothing for two seconds";
            self.fail(io::Error::new(ErrorKind::TimedOut, cause));
        }
        is_stuck
    }

    pub fn has_room(&self) -> bool {
        self.lock().has_room()
    }

    /// Runs `send`, and refuses none of its lines.
    pub fn taking_all<R>(&self, send: impl FnOnce() -> R) -> R {
        self.lock().takes_all = true;
        let sent = send();
        self.lock().takes_all = false;
        sent
    }

    /// Waits for the writer to finish, for as long as it makes progress.
    ///
    /// # Errors
    /// If some of the log was not written.
    pub fn close(&self) -> io::Result<()> {
        self.lock().is_closed = true;
        self.has_work.notify_one();
        loop {
            let waited =
                (self.has_done).wait_timeout_while(self.lock(), RETRY, |state| !state.has_ended);
            let has_ended = waited.unwrap_or_else(PoisonError::into_inner).0.has_ended;
            if has_ended || self.check_progress() {
                let failure = self.lock().failure.clone();
                return failure.map_or(Ok(()), |(kind, text)| Err(io::Error::new(kind, text)));
            }
        }
    }

    fn lock(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn fail(&self, error: io::Error) {
        let mut state = self.lock();
        if state.failure.is_none() {
            state.failure = Some((error.kind(), error.to_string()));
            state.unreported = Some(error);
            self.has_unreported.store(true, Relaxed);
        }
        self.has_done.notify_all();
    }

    /// Writes batch after batch, until the queue is closed.
    fn serve(&self, out: &mut impl Write) {
        let mut batch = Vec::new();
        loop {
            let mut state = self.lock();
            mem::swap(&mut state.lines, &mut batch);
            let (is_last, room, began) = (state.is_closed, state.room, Instant::now());
            state.progress = Some(began);
            drop(state);
            let chunk = room.unwrap_or(LEAST_ROOM).min(CHUNK);
            if !batch.is_empty() && !self.write(out, &batch) || is_last {
                return;
            }

            let mut state = self.lock();
            state.progress = None;
            if !batch.is_empty() {
                state.room = Some(room_after(state.room, batch.len(), began.elapsed()));
                batch.clear();
            }
            if room.is_none() {
                self.has_done.notify_all();
            }
            let can_rest = |state: &mut State| state.lines.len() < chunk && !state.is_closed;
            drop(self.has_work.wait_timeout_while(state, PERIOD, can_rest));
        }
    }

    /// Writes and flushes a batch, trying again until the queue is closed. Tells whether it did.
    fn write(&self, out: &mut impl Write, mut rest: &[u8]) -> bool {
        loop {
            let is_last_try = self.lock().is_closed;
            let outcome = match whole_lines(rest, PIECE) {
                [] => out.flush().map(|()| None),
                lines => match out.write(lines) {
                    Ok(0) => Err(ErrorKind::WriteZero.into()),
                    outcome => outcome.map(Some),
                },
            };
            match outcome {
                Ok(Some(written)) => {
                    rest = rest.get(written..).unwrap_or_default();
                    self.lock().note_progress(written);
                }
                Ok(None) => {
                    self.lock().failure = None;
                    return true;
                }
                Err(error)
                    if matches!(error.kind(), ErrorKind::Interrupted | ErrorKind::WouldBlock) =>
                {
                    if self.check_progress() && is_last_try {
                        return false;
                    }
                    thread::sleep(QUICK);
                }
                Err(error) => {
                    self.fail(error);
                    if is_last_try {
                        return false;
                    }
                    let is_open = |state: &mut State| !state.is_closed;
                    drop(
                        self.has_work
                            .wait_timeout_while(self.lock(), RETRY, is_open),
                    );
                    // The wait must not count against the next try.
                    self.lock().progress = Some(Instant::now());
                }
            }
        }
    }
}

/// Up to `most` bytes that end with a line, so that a writer which others print to keeps lines whole.
fn whole_lines(bytes: &[u8], most: usize) -> &[u8] {
    let part = &bytes[..bytes.len().min(most)];
    let end = part.iter().rposition(|byte| *byte == b'\n');
    end.map_or(part, |end| &part[..=end])
}

/// The bytes that may wait, now that a batch has taken this long.
fn room_after(before: Option<usize>, bytes: usize, time: Duration) -> usize {
    let in_backlog = (bytes as f64 * BACKLOG.div_duration_f64(time)) as usize;
    let room = match before {
        _ if time < QUICK => MOST_ROOM,
        // The thread may only have waited for a processor.
        Some(before) if time < BACKLOG => before.max(in_backlog),
        _ => in_backlog,
    };
    room.clamp(LEAST_ROOM, MOST_ROOM)
}
