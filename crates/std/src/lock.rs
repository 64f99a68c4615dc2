//! The lock between a thread's probes and whoever ends its frames.

#![allow(unsafe_code)]

use std::cell::UnsafeCell;
use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::time::Duration;
use std::{hint, thread};

const FREE: u8 = 0;
const OWNER: u8 = 1;
const VISITOR: u8 = 2;

/// The tries that a waiter spins for. A holder that takes longer has lost its processor.
const SPINS: u32 = 1000;
/// Unlike a yield, a sleep lets a holder of lower priority run.
const SLEEP: Duration = Duration::from_micros(20);

/// A lock that one thread takes all the time, and others seldom.
///
/// It costs one atomic exchange where a `Mutex` takes two, and it turns its owner away instead of
/// hanging, when an allocator that has regions comes back into it.
pub struct Lock<T> {
    holder: AtomicU8,
    value: UnsafeCell<T>,
}

// SAFETY: one thread at a time reaches the value.
unsafe impl<T: Send> Sync for Lock<T> {}

impl<T> Lock<T> {
    pub const fn new(value: T) -> Self {
        Self {
            holder: AtomicU8::new(FREE),
            value: UnsafeCell::new(value),
        }
    }

    /// Runs `body` for the owner, unless that has the lock already.
    #[inline(always)]
    pub fn as_owner<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        (self.try_take(OWNER) || self.wait(OWNER)).then(
            #[inline(always)]
            || self.lend(body),
        )
    }

    /// Runs `body` for any other caller. No two may try at once.
    #[inline]
    pub fn as_visitor<R>(&self, body: impl FnOnce(&mut T) -> R) -> Option<R> {
        (self.try_take(VISITOR) || self.wait(VISITOR)).then(|| self.lend(body))
    }

    #[inline(always)]
    fn try_take(&self, taker: u8) -> bool {
        (self.holder.compare_exchange(FREE, taker, Acquire, Relaxed)).is_ok()
    }

    /// Takes the lock once it is free, or gives false if the taker is the one that has it.
    #[cold]
    fn wait(&self, taker: u8) -> bool {
        let mut spins = 0..SPINS;
        loop {
            match self.holder.load(Relaxed) {
                FREE if self.try_take(taker) => return true,
                holder if holder == taker => return false,
                _ if spins.next().is_some() => hint::spin_loop(),
                _ => thread::sleep(SLEEP),
            }
        }
    }

    /// Runs `body` and unlocks. The caller must have taken the lock.
    #[inline(always)]
    fn lend<R>(&self, body: impl FnOnce(&mut T) -> R) -> R {
        struct Unlock<'l>(&'l AtomicU8);

        impl Drop for Unlock<'_> {
            #[inline(always)]
            fn drop(&mut self) {
                self.0.store(FREE, Release);
            }
        }

        let _unlock = Unlock(&self.holder);
        // SAFETY: the caller has the lock, until `_unlock` is dropped.
        body(unsafe { &mut *self.value.get() })
    }
}
