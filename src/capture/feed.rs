//! One profiler's frames on their way to a log.

use core::fmt::{self, Write};

use super::reminder::Reminder;
use crate::profile::{Backlog, History, Profiler};
use crate::report::log::{FrameTable, Log, Progress};
use crate::{Error, Pmu};

/// The fewest words for a [`Feed`] whose profiler has room for `paths` call paths, and counts
/// `events` events in up to `groups` groups. With more, the writer can stall for longer before
/// frames are added up.
pub const fn feed_words(paths: usize, events: usize, groups: usize) -> usize {
    Backlog::words_for(paths, events, groups)
}

/// Sends a [`History`]'s frames as fast as a [`Link`](super::Link)'s log takes them, and loses none.
///
/// Frames that the history's ring has no room for are added up, but for the slowest of them. The
/// events and the regions are named again and again, for a viewer that joins late.
#[derive(Debug, Default)]
pub struct Feed<'h> {
    label: &'h str,
    backlog: Backlog<'h>,
    /// Present once it has been opened.
    table: Option<FrameTable>,
    reminder: Reminder,
    /// How much has been written of the ring's oldest frame, once all that comes before it has.
    progress: Option<Progress>,
    /// The number of the frame that ended last.
    pub(super) now: u64,
    /// Whether samples have had to be written apart from their frames.
    pub(super) was_behind: bool,
}

impl<'h> Feed<'h> {
    /// Begins a history in `storage`, which [`feed_words`] sizes, and feeds from that from now on. Its
    /// frames must end through this feed, and nothing else may take them out of it.
    ///
    /// # Errors
    /// As for [`Profiler::history`].
    #[inline(always)]
    pub fn begin<'a, P: Pmu, const GROUPS: usize>(
        &mut self,
        profiler: &'h Profiler<'a, P, GROUPS>,
        storage: &'h mut [u64],
        label: &'h str,
    ) -> Result<History<'h, 'a, P, GROUPS>, Error> {
        *self = Self {
            label,
            ..Self::default()
        };
        self.backlog.begin(profiler, storage)
    }

    /// Ends a frame, and runs `between` before the next begins, as to [`send`](Self::send). That is
    /// charged to nothing, and the regions and samples within it are left out.
    ///
    /// # Errors
    /// As for [`History::frame`].
    #[inline(always)]
    pub fn frame<'a, P: Pmu, const GROUPS: usize>(
        &mut self,
        history: &mut History<'h, 'a, P, GROUPS>,
        between: impl FnOnce(&mut Self, &mut History<'h, 'a, P, GROUPS>),
    ) -> Result<(), Error> {
        let Some(pause) = history.close_frame(&mut self.backlog)? else {
            return Ok(());
        };
        self.now = history.last().map_or(self.now, |frame| frame.number());
        pause.run_until_next_frame(|| between(self, history))
    }

    /// Writes the names that are due, and the frames in the history's ring.
    ///
    /// # Errors
    /// If the log takes no more for now. A later call goes on from there.
    #[inline(never)]
    pub fn send<P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        history: &mut History<'h, '_, P, GROUPS>,
        log: &mut Log<P::Core, W>,
    ) -> fmt::Result {
        self.send_names(history, log)?;
        let Some(table) = &mut self.table else {
            return Ok(());
        };
        while let Some(frame) = history.oldest() {
            let progress = match &mut self.progress {
                Some(progress) => progress,
                None => {
                    log.frame_updates(table, history, self.was_behind)?;
                    self.progress.insert(Progress::default())
                }
            };
            let summed = frame.summed();
            log.frame(table, &frame, summed, progress)?;
            let frames = summed.map_or(1, |summed| summed.frames);
            table.frames = table.frames.saturating_add(frames.into());
            self.progress = None;
            history.pop();
        }
        Ok(())
    }

    /// Writes all that is left of a history that has ended, including the frames that were added
    /// up.
    ///
    /// # Errors
    /// If the log takes no more for now. A later call goes on from there.
    pub fn send_all<P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        history: &mut History<'h, '_, P, GROUPS>,
        log: &mut Log<P::Core, W>,
    ) -> fmt::Result {
        loop {
            history.catch_up(&mut self.backlog);
            if history.waiting() == 0 {
                return Ok(());
            }
            self.send(history, log)?;
        }
    }

    /// Opens the table, or writes what is due of its description again.
    #[inline(never)]
    pub(super) fn send_names<P: Pmu, W: Write, const GROUPS: usize>(
        &mut self,
        history: &History<'h, '_, P, GROUPS>,
        log: &mut Log<P::Core, W>,
    ) -> fmt::Result {
        let (label, events) = (self.label, history.events());
        let regions = self.table.as_ref().map_or(0, |table| table.regions);
        let (table, len) = (&mut self.table, 1 + events.len() + regions as usize);
        self.reminder.send(self.now, len, |index| match &*table {
            Some(table) if index > events.len() => {
                (log.frame_region(table, history, (index - events.len()) as u32)).map(drop)
            }
            Some(table) if index > 0 => log.frame_event(table, events, index - 1),
            known => {
                let new = log.next_frame_table();
                log.write_frame_table(label, history, known.as_ref())?;
                // A late viewer needs the losses too, so they are written again.
                table.get_or_insert(new).losses = Default::default();
                Ok(())
            }
        })
    }
}
