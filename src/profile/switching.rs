//! Saves a profiler's counters while its thread does not run, for a scheduler's switch hook.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;

use super::Profiler;
use crate::driver::{Overflow, Words};
use crate::{Counter, Counters, Error, Pmu};

/// What is saved while a profiler's thread does not run.
pub(super) struct SavedThread<P: Pmu> {
    /// The profiler's key, which is 0 if the thread was using it.
    key: usize,
    /// `None` if the monitor could not be saved.
    state: Option<P::State>,
    /// A sampler's counters, which serve every thread.
    interrupting: Counters,
}

impl<P: Pmu> Clone for SavedThread<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P: Pmu> Copy for SavedThread<P> {}

impl<P: Pmu, const GROUPS: usize> Profiler<'_, P, GROUPS> {
    /// Saves the counters as the profiler's thread stops running, for a scheduler's switch hook.
    /// Until [`thread_returns`] nothing is counted for it, and any region is another thread's. A
    /// repeat does nothing.
    ///
    /// It may land anywhere in the thread, even within a probe or a report, so it takes another monitor
    /// of the same core. A sampler goes on.
    ///
    /// [`thread_returns`]: Self::thread_returns
    ///
    /// # Errors
    /// As for [`Pmu::save`] and [`Pmu::restore`]. The frame is then marked disturbed.
    ///
    /// # Safety
    /// Interrupts must be masked, and the hook must hear of every switch to or from the thread.
    pub unsafe fn thread_leaves(&self, pmu: &mut P) -> Result<(), Error> {
        let access = &self.access;
        if self.is_idle() || access.is_away.is_set() {
            return Ok(());
        }
        let (interrupting, state) = (pmu.interrupting(), pmu.save());
        self.saved.set(MaybeUninit::new(SavedThread {
            key: access.key.get(),
            state: state.ok(),
            interrupting,
        }));
        access.key.set(0);
        access.follow_switches();
        access.is_away.set(1);
        match interrupting.is_empty() {
            true => state.map(drop),
            false => pmu.restore(&state?),
        }
    }

    /// Restores the counters as the profiler's thread runs again, for a scheduler's switch hook. A
    /// repeat does nothing.
    ///
    /// # Errors
    /// As for [`thread_leaves`](Self::thread_leaves).
    ///
    /// # Safety
    /// Interrupts must be masked, and the hook must hear of every switch to or from the thread.
    /// Until the next switch, only the thread or a stand-in for it may run.
    pub unsafe fn thread_returns(&self, pmu: &mut P) -> Result<(), Error> {
        let access = &self.access;
        access.follow_switches();
        if !access.is_away.is_set() {
            return Ok(());
        }
        // SAFETY: `thread_leaves` wrote it before it set the flag.
        let saved = unsafe { self.saved.get().assume_init() };
        // Restoring would undo the start or the stop of a sampler that came meanwhile.
        let state = saved
            .state
            .filter(|_| saved.interrupting == pmu.interrupting());
        let outcome = state.map(|state| restore_beside_sampler(pmu, &state, saved.interrupting));
        if outcome != Some(Ok(())) {
            access.lost_counts.set(1);
        }
        access.is_away.set(0);
        access.open(saved.key);
        outcome.unwrap_or(Ok(()))
    }
}

/// Restores all but the values of these counters.
fn restore_beside_sampler<P: Pmu>(
    pmu: &mut P,
    state: &P::State,
    kept: Counters,
) -> Result<(), Error> {
    if kept.is_empty() {
        return pmu.restore(state);
    }
    let has_flags = P::OVERFLOW == Overflow::Flag;
    let (values, due) = (pmu.peek(kept)?, pmu.overflowed()?);
    pmu.restore(state)?;
    if has_flags {
        pmu.clear_overflow(kept)?;
    }
    kept.ids().try_for_each(|id| {
        let mut counter = pmu.counter(id)?;
        // No flag can be written, so a sample that is due comes at the next event.
        counter.write(match has_flags && due.has(id) {
            true => u64::MAX >> (u64::BITS - counter.width()),
            false => values.wide_of(id),
        })
    })
}
