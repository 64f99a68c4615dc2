//! A cell that refuses re-entry at the cost of one store.

use core::cell::UnsafeCell;
use core::mem::{self, MaybeUninit};
use core::ops::{Deref, DerefMut};

use super::{Volatile, fence};

/// A value that only the holder of a key may use.
///
/// The key is a reference that every user must load and store anyway, so refusing re-entry costs
/// one more store, where [`Shared`](crate::Shared) tests two flags and writes one twice.
#[repr(C)]
pub(crate) struct Gate<'k, K, T> {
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
    pub(crate) const fn empty() -> Self {
        Self {
            key: Volatile::new(None),
            filled: Volatile::new(false),
            value: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    pub(crate) fn is_filled(&self) -> bool {
        self.filled.get()
    }

    /// Stores a value and its first key, unless the gate is filled already. The value is made in
    /// place, since it may be too large for a small stack.
    #[inline(always)]
    pub(crate) fn fill(&self, key: &'k K, value: impl FnOnce() -> T) {
        if !self.is_filled() {
            // SAFETY: there is no key, so nothing refers to the value.
            unsafe { (*self.value.get()).write(value()) };
            self.filled.set(true);
            fence();
            self.key.set(Some(key));
        }
    }

    /// The key, unless it is held. A handler may call this.
    #[inline(always)]
    pub(crate) fn key(&self) -> Option<&'k K> {
        self.key.get()
    }

    /// Takes the key, unless it is held. An empty gate is only read.
    #[inline(always)]
    pub(crate) fn hold(&self) -> Option<GateGuard<'_, 'k, K, T>> {
        self.key.get().map(|key| self.take(key))
    }

    /// Takes the key if `find` finds something through it.
    #[inline(always)]
    pub(crate) fn hold_with<F>(
        &self,
        find: impl FnOnce(&'k K) -> Option<F>,
    ) -> Option<(GateGuard<'_, 'k, K, T>, F)> {
        let key = self.key.get()?;
        find(key).map(|found| (self.take(key), found))
    }

    /// Takes the key if it passes a test.
    #[inline(always)]
    pub(crate) fn hold_if(&self, test: impl FnOnce(&K) -> bool) -> Option<GateGuard<'_, 'k, K, T>> {
        Some(self.hold_with(|key| test(key).then_some(()))?.0)
    }

    #[inline(always)]
    fn take(&self, key: &'k K) -> GateGuard<'_, 'k, K, T> {
        self.key.set(None);
        GateGuard { gate: self, key }
    }
}

/// Exclusive access to a gate's value. Dropping it puts `key` back, whatever that is by then.
pub(crate) struct GateGuard<'g, 'k, K, T> {
    gate: &'g Gate<'k, K, T>,
    pub(crate) key: &'k K,
}

impl<'k, K, T> GateGuard<'_, 'k, K, T> {
    /// Puts another key back. `None` shuts the gate for good.
    #[inline(always)]
    pub(crate) fn release(self, key: Option<&'k K>) {
        self.gate.key.set(key);
        mem::forget(self);
    }

    /// Drops the value, and leaves the gate as it was before it was filled.
    pub(crate) fn empty(self) {
        // SAFETY: `self` has the only key, which is not put back.
        unsafe { (*self.gate.value.get()).assume_init_drop() };
        self.gate.filled.set(false);
        mem::forget(self);
    }
}

impl<K, T> Deref for GateGuard<'_, '_, K, T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        // SAFETY: a key exists only once the value is written, and `self` has the only one.
        unsafe { (*self.gate.value.get()).assume_init_ref() }
    }
}

impl<K, T> DerefMut for GateGuard<'_, '_, K, T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        // SAFETY: as for `deref`.
        unsafe { (*self.gate.value.get()).assume_init_mut() }
    }
}

impl<K, T> Drop for GateGuard<'_, '_, K, T> {
    #[inline(always)]
    fn drop(&mut self) {
        self.gate.key.set(Some(self.key));
    }
}
