//! The one cell that handlers and probes share with the thread outside the handle's lock.

use core::cell::UnsafeCell;
use core::mem::MaybeUninit;

use tickmark::driver::fence;

/// An `Option` that a handler sees either whole or not at all. It never drops its value.
#[repr(C)]
pub(crate) struct Published<T> {
    present: UnsafeCell<bool>,
    value: UnsafeCell<MaybeUninit<T>>,
}

impl<T> Published<T> {
    /// Makes an empty one in place, since the value may be too large for a small stack.
    ///
    /// # Safety
    /// `place` must be valid for writes.
    pub(crate) unsafe fn init(place: *mut Self) {
        // SAFETY: `place` is valid for writes, and no reference to the unwritten value is made.
        unsafe { (&raw mut (*place).present).write(UnsafeCell::new(false)) };
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<&T> {
        // SAFETY: the flag is only ever read and written whole.
        let present = unsafe { self.present.get().read_volatile() };
        fence();
        // SAFETY: the flag is set only after the value is written.
        present.then(|| unsafe { (*self.value.get()).assume_init_ref() })
    }

    /// # Safety
    /// No reference from [`get`](Self::get) may be in use, here or in interrupted code.
    pub(crate) unsafe fn publish(&self, value: T) -> &T {
        self.withdraw();
        // SAFETY: no reference to the value is in use, and from now on `get` gives none.
        let written = unsafe { (*self.value.get()).write(value) };
        self.set_present(true);
        written
    }

    pub(crate) fn withdraw(&self) {
        self.set_present(false);
    }

    fn set_present(&self, present: bool) {
        fence();
        // SAFETY: the flag is a written `bool`, which a handler on this core reads whole.
        unsafe { self.present.get().write_volatile(present) };
        fence();
    }
}
