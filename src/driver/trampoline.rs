//! Lets a block of assembly call a closure.

#![allow(unsafe_code)]

use core::mem::ManuallyDrop;

/// Holds a closure for a block of assembly to call, and then its result.
#[allow(
    missing_debug_implementations,
    reason = "a union cannot tell what it holds"
)]
pub union Call<F, R> {
    work: ManuallyDrop<F>,
    result: ManuallyDrop<R>,
}

impl<F: FnOnce() -> R, R> Call<F, R> {
    /// Holds `work` until [`run`](Self::run). If that never comes, `work` is leaked.
    #[inline(always)]
    pub const fn new(work: F) -> Self {
        Self {
            work: ManuallyDrop::new(work),
        }
    }

    /// What to pass to [`run`](Self::run). Without captures or a result, that needs no stack.
    #[inline(always)]
    pub fn address(&mut self) -> *mut Self {
        match size_of::<Self>() {
            0 => core::ptr::dangling_mut(),
            _ => self,
        }
    }

    /// Runs the closure. As `extern "C"`, it aborts rather than unwind through the assembly.
    ///
    /// # Safety
    /// Call it once only.
    pub unsafe extern "C" fn run(&mut self) {
        // SAFETY: this is the only call, so the closure has not been taken.
        unsafe { self.run_unwinding() }
    }

    /// [`run`](Self::run), for a caller that is not assembly.
    #[inline(always)]
    unsafe fn run_unwinding(&mut self) {
        // SAFETY: on the first call the union holds the closure.
        let work = unsafe { ManuallyDrop::take(&mut self.work) };
        self.result = ManuallyDrop::new(work());
    }

    /// The closure's result.
    ///
    /// # Safety
    /// [`run`](Self::run) must have returned.
    #[inline(always)]
    pub unsafe fn finish(self) -> R {
        // SAFETY: `run` left the result there.
        ManuallyDrop::into_inner(unsafe { self.result })
    }
}

/// A closure with its type erased, so that the same instructions call every closure.
pub(crate) struct Erased<'c> {
    run: unsafe fn(*mut ()),
    call: *mut (),
    ran: &'c mut bool,
}

impl Erased<'_> {
    /// Lends `work` to `body`, and returns its result too if `body` ran it.
    #[inline(always)]
    pub(crate) fn lend<F: FnOnce() -> R, R, T>(
        work: F,
        body: impl FnOnce(Erased<'_>) -> T,
    ) -> (Option<R>, T) {
        let mut call = Call::new(work);
        let mut ran = false;
        let outcome = body(Erased {
            // SAFETY: `Erased::run` passes `call` back, and consumes its only handle.
            run: |call| unsafe { (*call.cast::<Call<F, R>>()).run_unwinding() },
            call: (&raw mut call).cast(),
            ran: &mut ran,
        });
        // SAFETY: the union holds the result if the closure ran, and else the closure.
        unsafe {
            if ran {
                return (Some(call.finish()), outcome);
            }
            ManuallyDrop::drop(&mut call.work);
        }
        (None, outcome)
    }

    #[inline(always)]
    pub(crate) fn run(self) {
        // SAFETY: `lend` made the two for each other, and keeps the call alive.
        unsafe { (self.run)(self.call) };
        *self.ran = true;
    }
}
