//! Remembers that a clock stepped back.

use core::cell::Cell;

/// How far a clock has stepped back, or 0.
///
/// A clock that is made of a timer and a count of its laps reads a lap low until the count catches
/// up. The step with which it comes right again is as wrong as the step back.
#[derive(Debug, Default)]
pub(crate) struct Setback(Cell<u64>);

impl Setback {
    #[inline]
    pub(crate) fn set(&self, ticks: u64) {
        self.0.set(ticks);
    }

    /// This step forward, unless it may be the one that undoes the setback.
    #[inline]
    pub(crate) fn check(&self, step: u64) -> Option<u64> {
        if self.0.get() == 0 || step < self.0.get() {
            return Some(step);
        }
        self.0.set(0);
        None
    }
}
