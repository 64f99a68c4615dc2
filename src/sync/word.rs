//! A word that any thread, core or handler may read and write.

use core::ptr;

cfg_if::cfg_if! {
    if #[cfg(target_has_atomic = "ptr")] {
        use core::sync::atomic::{AtomicUsize as Inner, Ordering::Relaxed};
    } else {
        type Inner = super::Volatile<usize>;

        // SAFETY: a target without atomics has one core, which reads and writes a word whole.
        unsafe impl Sync for Word {}
    }
}

/// A shared word. Reading and writing it take a plain load and store, and order nothing else.
#[repr(transparent)]
pub(crate) struct Word(Inner);

impl Word {
    pub(crate) const fn new() -> Self {
        Self(Inner::new(0))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> usize {
        #[cfg(target_has_atomic = "ptr")]
        return self.0.load(Relaxed);
        #[cfg(not(target_has_atomic = "ptr"))]
        return self.0.get();
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: usize) {
        #[cfg(target_has_atomic = "ptr")]
        self.0.store(value, Relaxed);
        #[cfg(not(target_has_atomic = "ptr"))]
        self.0.set(value);
    }

    #[inline(always)]
    pub(crate) fn is_set(&self) -> bool {
        self.get() != 0
    }

    #[inline(always)]
    pub(crate) fn pointer<T>(&self) -> *const T {
        ptr::with_exposed_provenance(self.get())
    }

    #[inline(always)]
    pub(crate) fn point_at<T>(&self, target: Option<&T>) {
        self.set(target.map_or(0, |target| ptr::from_ref(target).expose_provenance()));
    }

    /// Writes `new` if the word holds `old`, and says whether it did.
    ///
    /// Exclusive accesses may fault or never succeed while the MMU is off, so on bare metal this is
    /// a load and a store, which another core may come between.
    #[inline]
    pub(crate) fn replace(&self, old: usize, new: usize) -> bool {
        cfg_if::cfg_if! {
            if #[cfg(all(target_has_atomic = "ptr", not(target_os = "none")))] {
                self.0.compare_exchange(old, new, Relaxed, Relaxed).is_ok()
            } else {
                (self.get() == old).then(|| self.set(new)).is_some()
            }
        }
    }

    /// Adds one, and returns what it held.
    #[inline]
    pub(crate) fn add_one(&self) -> usize {
        loop {
            let old = self.get();
            if self.replace(old, old.saturating_add(1)) {
                return old;
            }
        }
    }
}
