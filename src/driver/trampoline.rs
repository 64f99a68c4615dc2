//! Lets a block of assembly call a closure.

#![allow(unsafe_code)]

use core::mem::ManuallyDrop;

/// A closure on its way in, and its result on the way out.
pub(crate) union Call<F, R> {
    work: ManuallyDrop<F>,
    result: ManuallyDrop<R>,
}

impl<F: FnOnce() -> R, R> Call<F, R> {
    #[inline(always)]
    pub(crate) const fn new(work: F) -> Self {
        Self {
            work: ManuallyDrop::new(work),
        }
    }

    /// Runs the closure. As `extern "C"`, it aborts rather than unwind through the assembly.
    ///
    /// # Safety
    /// Call it once only.
    pub(crate) unsafe extern "C" fn run(&mut self) {
        // SAFETY: on the first call the union holds the closure.
        let work: F = unsafe { ManuallyDrop::take(&mut self.work) };
        self.result = ManuallyDrop::new(work());
    }

    /// The closure's result.
    ///
    /// # Safety
    /// [`run`](Self::run) must have returned.
    #[inline(always)]
    pub(crate) unsafe fn finish(self) -> R {
        // SAFETY: `run` left the result there.
        ManuallyDrop::into_inner(unsafe { self.result })
    }
}
