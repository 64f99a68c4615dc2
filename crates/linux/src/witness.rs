//! Notices `prctl`, which switches every event of a thread and leaves no word in their reports.

use std::cell::Cell;

use tickmark::Modes;

use crate::kernel::{Failure, Kernel, Request};

/// The reads over which a time must stand still for its event to be taken as off.
const PATIENCE: usize = 32;
/// A clock serves only if it moves within this many reads, time after time.
const PROMPT: usize = 4;

/// Two clocks that only `prctl` switches: one that should be on, and one that should be off.
#[derive(Debug)]
pub struct Witness<K: Kernel> {
    on: K::File,
    /// In the other's group, so that one read gives both.
    off: K::File,
    /// What that one had counted when it was last switched off.
    rested_at: Cell<u64>,
}

impl<K: Kernel> Witness<K> {
    /// `None` where the kernel has no clock that could tell.
    pub fn open(kernel: &K) -> Result<Option<Self>, Failure> {
        let clock = Request::new(Request::SOFTWARE, Request::TASK_CLOCK, Modes::USER);
        let on = match kernel.open(clock, None) {
            Err(Failure::Rejected) => return Ok(None),
            outcome => outcome?,
        };
        let witness = Self {
            off: kernel.open(clock, Some(&on))?,
            on,
            rested_at: Cell::new(0),
        };
        witness.arm(kernel)?;
        for _ in 0..PROMPT {
            if witness.count_once_moved(kernel, PROMPT)?.is_none() {
                return Ok(None);
            }
        }
        Ok(Some(witness))
    }

    /// Whether the thread's events were switched, either way, since the last call. The clocks of a
    /// thread that is not the caller's `own` also stand still while it sleeps, so that shows nothing.
    pub fn saw_switch(&self, kernel: &K, is_own: bool) -> Result<bool, Failure> {
        let count = match is_own {
            true => self.count_once_moved(kernel, PATIENCE)?,
            false => Some(self.read(kernel)?.1),
        };
        if count == Some(self.rested_at.get()) {
            return Ok(false);
        }
        self.arm(kernel).map(|()| true)
    }

    fn arm(&self, kernel: &K) -> Result<(), Failure> {
        kernel.enable(&self.on)?;
        kernel.disable(&self.off)?;
        let (_, count) = self.read(kernel)?;
        self.rested_at.set(count);
        Ok(())
    }

    /// The second clock's count, or `None` if the first stands still over this many more reads.
    fn count_once_moved(&self, kernel: &K, reads: usize) -> Result<Option<u64>, Failure> {
        let (first, _) = self.read(kernel)?;
        for _ in 0..reads {
            let (time, count) = self.read(kernel)?;
            if time != first {
                return Ok(Some(count));
            }
        }
        Ok(None)
    }

    /// The first clock's time on, and the second's count.
    fn read(&self, kernel: &K) -> Result<(u64, u64), Failure> {
        let mut words = [0; 5];
        kernel.read(&self.on, &mut words)?;
        let [_, enabled, _, _, count] = words;
        Ok((enabled, count))
    }
}
