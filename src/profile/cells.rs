//! Cells that a thread shares with its handlers, without atomics.

#![allow(unsafe_code)]

use core::cell::{Cell, UnsafeCell};
use core::mem::{self, MaybeUninit};
use core::ops::{Deref, DerefMut};
use core::sync::atomic::{Ordering, compiler_fence};
use core::{fmt, slice};

use crate::driver::Words;

/// Each word as a cell of its own.
#[inline(always)]
pub(super) fn each_word<W: Words>(words: &Cell<W>) -> &[Cell<u32>] {
    // SAFETY: `Words` is sealed to `[u32; LEN]`, and a cell has the layout of its content.
    unsafe { slice::from_raw_parts(words.as_ptr().cast(), W::LEN) }
}

/// A cell of at most one word, which a handler sees either before a write or after it.
pub(super) struct Volatile<T>(UnsafeCell<T>);

impl<T: Copy> Volatile<T> {
    pub(super) const fn new(value: T) -> Self {
        const { assert!(size_of::<T>() <= size_of::<usize>()) };
        Self(UnsafeCell::new(value))
    }

    #[inline(always)]
    pub(super) fn get(&self) -> T {
        // SAFETY: the cell is not `Sync`, and lends no reference to its content.
        unsafe { self.0.get().read_volatile() }
    }

    #[inline(always)]
    pub(super) fn set(&self, value: T) {
        // SAFETY: as for `get`.
        unsafe { self.0.get().write_volatile(value) }
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Volatile<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// A value that only the holder of a key may use.
///
/// The key is a reference that every user must load and store anyway, so refusing re-entry costs
/// one more store, where [`Shared`](crate::Shared) tests two flags and writes one twice.
#[repr(C)]
pub(super) struct Gate<'k, K, T> {
    /// `None` until the value is written, and while it is held.
    key: Volatile<Option<&'k K>>,
    filled: Volatile<bool>,
    value: UnsafeCell<MaybeUninit<T>>,
}

impl<K, T> Drop for Gate<'_, K, T> {
    fn drop(&mut self) {
        if self.filled.get() {
            // SAFETY: `filled` shows that the value was written and not moved out.
            unsafe { self.value.get_mut().assume_init_drop() }
        }
    }
}

impl<'k, K, T> Gate<'k, K, T> {
    pub(super) const fn empty() -> Self {
        Self {
            key: Volatile::new(None),
            filled: Volatile::new(false),
            value: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    pub(super) fn is_filled(&self) -> bool {
        self.filled.get()
    }

    /// Stores a value and its first key, unless the gate is filled already. The value is made in
    /// place, since it may be too large for a small stack.
    #[inline(always)]
    pub(super) fn fill(&self, key: &'k K, value: impl FnOnce() -> T) {
        if !self.is_filled() {
            // SAFETY: there is no key, so nothing refers to the value.
            unsafe { (*self.value.get()).write(value()) };
            self.filled.set(true);
            compiler_fence(Ordering::SeqCst);
            self.key.set(Some(key));
        }
    }

    /// The key, unless it is held. A handler may call this.
    #[inline(always)]
    pub(super) fn key(&self) -> Option<&'k K> {
        self.key.get()
    }

    /// Takes the key, unless it is held. An empty gate is only read.
    #[inline(always)]
    pub(super) fn hold(&self) -> Option<Held<'_, 'k, K, T>> {
        self.key.get().map(|key| self.take(key))
    }

    /// Takes the key if `find` finds something through it.
    #[inline(always)]
    pub(super) fn hold_with<F>(
        &self,
        find: impl FnOnce(&'k K) -> Option<F>,
    ) -> Option<(Held<'_, 'k, K, T>, F)> {
        let key = self.key.get()?;
        find(key).map(|found| (self.take(key), found))
    }

    /// Takes the key if it passes a test.
    #[inline(always)]
    pub(super) fn hold_if(&self, test: impl FnOnce(&K) -> bool) -> Option<Held<'_, 'k, K, T>> {
        Some(self.hold_with(|key| test(key).then_some(()))?.0)
    }

    #[inline(always)]
    fn take(&self, key: &'k K) -> Held<'_, 'k, K, T> {
        self.key.set(None);
        Held { gate: self, key }
    }
}

/// The sole use of a gate's value. Dropping it puts `key` back, whatever that is by then.
pub(super) struct Held<'g, 'k, K, T> {
    gate: &'g Gate<'k, K, T>,
    pub(super) key: &'k K,
}

impl<'k, K, T> Held<'_, 'k, K, T> {
    /// Puts another key back. `None` shuts the gate for good.
    #[inline(always)]
    pub(super) fn release(self, key: Option<&'k K>) {
        self.gate.key.set(key);
        mem::forget(self);
    }

    /// Drops the value, and leaves the gate as it was before it was filled.
    pub(super) fn empty(self) {
        // SAFETY: `self` has the only key, which is not put back.
        unsafe { (*self.gate.value.get()).assume_init_drop() };
        self.gate.filled.set(false);
        mem::forget(self);
    }
}

impl<K, T> Deref for Held<'_, '_, K, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a key exists only once the value is written, and `self` has the only one.
        unsafe { (*self.gate.value.get()).assume_init_ref() }
    }
}

impl<K, T> DerefMut for Held<'_, '_, K, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { (*self.gate.value.get()).assume_init_mut() }
    }
}

impl<K, T> Drop for Held<'_, '_, K, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.gate.key.set(Some(self.key));
    }
}
