//! A static cell that one core's code shares with its interrupt handlers, without atomics.

use core::cell::{Cell, UnsafeCell};
use core::fmt;
use core::mem::MaybeUninit;

use super::fence;
use crate::{Error, InterruptMask, Unmasked};

/// A cell for a `static`, through which a handler and the code it interrupts share a monitor.
///
/// ```
/// use tickmark::{Error, Shared, Unmasked};
///
/// static FRAMES: Shared<u32> = Shared::new();
///
/// assert_eq!(FRAMES.with(|frames| *frames), Err(Error::NotInstalled));
/// // SAFETY: only this thread uses the cell.
/// unsafe { FRAMES.install(0, Unmasked) }?;
/// FRAMES.with(|frames| *frames += 1)?;
/// assert_eq!(FRAMES.with(|_| FRAMES.with(|_| ()))?, Err(Error::Busy));
/// # Ok::<(), Error>(())
/// ```
pub struct Shared<T, M: InterruptMask = Unmasked> {
    /// `None` until `value` is written, and never changed after.
    mask: Cell<Option<M>>,
    busy: Cell<bool>,
    value: UnsafeCell<MaybeUninit<T>>,
}

// SAFETY: until `install` the cell is only read, and `install`'s caller confines it to one core.
unsafe impl<T, M: InterruptMask> Sync for Shared<T, M> {}

impl<T, M: InterruptMask> Shared<T, M> {
    /// An empty cell.
    pub const fn new() -> Self {
        Self {
            mask: Cell::new(None),
            busy: Cell::new(false),
            value: UnsafeCell::new(MaybeUninit::uninit()),
        }
    }

    /// Fills the cell for good: the value is never dropped.
    ///
    /// # Errors
    /// [`Error::AlreadyInstalled`] the second time.
    ///
    /// # Safety
    /// Nothing else may use the cell during this call. After it, only this core may: one thread
    /// and the handlers that interrupt it, or several threads if `mask` keeps the scheduler out.
    pub unsafe fn install(&self, value: T, mask: M) -> Result<(), Error> {
        if self.mask.get().is_some() {
            return Err(Error::AlreadyInstalled);
        }
        // SAFETY: `with` does not touch the value while `mask` is `None`.
        unsafe { (*self.value.get()).write(value) };
        self.mask.set(Some(mask));
        fence();
        Ok(())
    }

    /// Lends the value to `body`, with interrupts masked.
    ///
    /// # Errors
    /// [`Error::NotInstalled`], or [`Error::Busy`] from within another `with` on this cell.
    #[inline(always)]
    pub fn with<R>(&self, body: impl FnOnce(&mut T) -> R) -> Result<R, Error> {
        self.mask.get().ok_or(Error::NotInstalled)?.masked(|| {
            // A handler between this test and set runs to its end, and leaves the flag clear.
            if self.busy.replace(true) {
                return Err(Error::Busy);
            }
            fence();
            // SAFETY: `mask` shows that the value is written, and `busy` that nobody holds it.
            let result = body(unsafe { (*self.value.get()).assume_init_mut() });
            fence();
            self.busy.set(false);
            Ok(result)
        })
    }
}

impl<T, M: InterruptMask> Default for Shared<T, M> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, M: InterruptMask> fmt::Debug for Shared<T, M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shared").finish_non_exhaustive()
    }
}
