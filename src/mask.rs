//! Masking interrupts.

/// A way to keep this core's interrupts out for a moment.
///
/// Each family's coprocessor is one: get it from [`Interrupts::mask`](crate::Interrupts::mask).
pub trait InterruptMask: Copy {
    /// Runs `body` with interrupts masked, then puts the mask back as it was.
    fn masked<R>(self, body: impl FnOnce() -> R) -> R;
}

/// Masks nothing. A handler that lands inside [`Shared::with`](crate::Shared::with) then gets
/// [`Error::Busy`](crate::Error::Busy).
#[derive(Clone, Copy, Debug, Default)]
pub struct Unmasked;

impl InterruptMask for Unmasked {
    #[inline(always)]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        body()
    }
}

/// Masks through the application's `critical-section` implementation.
#[cfg(feature = "critical-section")]
#[derive(Clone, Copy, Debug, Default)]
pub struct CriticalSection;

#[cfg(feature = "critical-section")]
impl InterruptMask for CriticalSection {
    #[inline]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        critical_section::with(|_| body())
    }
}
