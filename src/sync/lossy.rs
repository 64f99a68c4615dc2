//! A count that any thread or core may raise.

cfg_if::cfg_if! {
    if #[cfg(target_has_atomic = "32")] {
        use core::sync::atomic::{AtomicU32 as Word, Ordering::Relaxed};
    } else {
        // A target without atomics has one core.
        type Word = super::Volatile<u32>;
    }
}

/// It takes a plain load and store, so two that meet may count as one. It never falls to 0.
pub(crate) struct LossyCount(Word);

impl LossyCount {
    pub(crate) const fn new() -> Self {
        Self(Word::new(0))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> u32 {
        #[cfg(target_has_atomic = "32")]
        return self.0.load(Relaxed);
        #[cfg(not(target_has_atomic = "32"))]
        return self.0.get();
    }

    #[inline(always)]
    pub(crate) fn add_one(&self) {
        let more = self.get().saturating_add(1);
        #[cfg(target_has_atomic = "32")]
        self.0.store(more, Relaxed);
        #[cfg(not(target_has_atomic = "32"))]
        self.0.set(more);
    }
}
