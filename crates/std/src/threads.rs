//! The threads of a log: their slots, their numbers and names, and their frames.

use std::sync::Arc;
use std::{fmt, ptr};

use tickmark::Error;
use tickmark::report::log::Log;

use crate::monitor::Monitor;
use crate::queue::Lines;
use crate::recorder::Recorder;
use crate::slot::ThreadSlot;

/// A late viewer learns a thread's name within so many frames.
const NAME_EVERY: u64 = 256;

pub type LogOf<M> = Log<<M as tickmark::Pmu>::Core, Lines>;

pub struct Thread<M: Monitor> {
    pub slot: Arc<ThreadSlot<M>>,
    pub number: u32,
    pub name: String,
    /// The frame from which its name should be written, or written again.
    name_due: u64,
    /// Whether it is vacant and all its frames are in the log, so that it skips frames.
    pub is_drained: bool,
}

impl<M: Monitor> Thread<M> {
    /// Begins a slot's frames, from this one on.
    pub fn begin(
        slot: Arc<ThreadSlot<M>>,
        number: u32,
        name: &str,
        frame: u64,
    ) -> Result<Self, Error> {
        let begun = slot.visit(|recorder| recorder.begin(number, name, frame));
        begun.unwrap_or(Err(Error::NotInstalled)).map(|()| Self {
            slot,
            number,
            name: name.into(),
            name_due: frame,
            is_drained: false,
        })
    }

    pub fn is_at(&self, slot: Option<*const ()>) -> bool {
        slot.is_some_and(|slot| ptr::addr_eq(Arc::as_ptr(&self.slot), slot))
    }

    /// Gives the vacant slot to another thread, in this frame.
    pub fn reoccupy(&mut self, frame: u64) -> Result<Arc<ThreadSlot<M>>, Error> {
        if self.is_drained {
            let skip = |recorder: &mut Recorder<M>| Some(recorder.frames()?.1.skip_to(frame));
            self.slot.visit(skip).flatten().transpose()?;
        } else {
            self.forget_vacancy()?;
        }
        self.is_drained = false;
        self.slot.occupy();
        Ok(Arc::clone(&self.slot))
    }

    /// Ends its frame, and sends what waits if there is a log.
    pub fn frame(&mut self, frame: u64, log: Option<&mut LogOf<M>>) -> Result<(), Error> {
        // A thread that ends after this may do so in the next frame.
        let is_vacant = self.slot.is_vacant();
        if is_vacant {
            self.forget_vacancy()?;
        }
        let log = log.and_then(|log| self.write_name(frame, log).ok().map(|()| log));
        let ended = self.slot.visit(|recorder| {
            let (feed, history) = recorder.frames()?;
            // The thread runs on, so it is not paused for the sending.
            let ended = feed.frame(history, |_, _| ());
            match log {
                Some(log) if is_vacant => self.is_drained = feed.send_all(history, log).is_ok(),
                Some(log) => _ = feed.send(history, log),
                None => {}
            }
            Some(ended)
        });
        ended.flatten().unwrap_or(Ok(()))
    }

    /// Leaves out the time since its thread ended. Thread 0 keeps it, since its frames are the program's.
    pub fn forget_vacancy(&self) -> Result<(), Error> {
        if self.number == 0 {
            return Ok(());
        }
        let rewind = |recorder: &mut Recorder<M>| recorder.profiler().rewind();
        self.slot.visit(rewind).unwrap_or(Ok(()))
    }

    /// Writes its name if that is due. Its table must not open before this has succeeded.
    #[inline]
    pub fn write_name(&mut self, frame: u64, log: &mut LogOf<M>) -> fmt::Result {
        if frame >= self.name_due {
            log.thread(self.number, &self.name)?;
            self.name_due = frame + NAME_EVERY;
        }
        Ok(())
    }
}
