//! When to repeat the records that a late viewer needs.

use core::fmt;

/// The frames from the end of one round to the start of the next, and those that a round takes on a
/// free link. A viewer may need all of one round and most of another, and has 300 frames.
const QUIET: u64 = 224;
const SPREAD: usize = 16;

/// A list of records that is first written whole, and then repeated in rounds, a few at each frame.
#[derive(Debug, Default)]
pub(super) struct Reminder {
    /// The frame after which the next round begins, or `None` in the first.
    rest_until: Option<u64>,
    /// The records of this round that have been written.
    written: usize,
}

impl Reminder {
    pub(super) fn is_first_round(&self) -> bool {
        self.rest_until.is_none()
    }

    /// Has `write` write those of the `len` records that are due by the frame `now`.
    #[inline(always)]
    pub(super) fn send(
        &mut self,
        now: u64,
        len: usize,
        mut write: impl FnMut(usize) -> fmt::Result,
    ) -> fmt::Result {
        let frames = (self.rest_until).map_or(u64::MAX, |until| now.saturating_sub(until));
        let due = frames.min(SPREAD as u64) as usize * len.div_ceil(SPREAD);
        while self.written < due.min(len) {
            write(self.written)?;
            self.written += 1;
        }
        if self.written >= len {
            (self.rest_until, self.written) = (Some(now.saturating_add(QUIET)), 0);
        }
        Ok(())
    }
}
