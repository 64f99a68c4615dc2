//! Small cells that a handler may read while the thread writes them.

use core::cell::{Cell, UnsafeCell};
use core::mem::MaybeUninit;
use core::{fmt, slice};

use super::fence;
use crate::CounterId;
use crate::event::{Words, high_index};

/// Each word as a cell of its own. The high halves of wide words follow all the low ones.
#[inline(always)]
fn each_word<W: Words>(words: &Cell<W>) -> &[Cell<u32>] {
    // SAFETY: `Words` is sealed to types that begin with this many `u32`s, and a cell has the layout
    // of its content.
    unsafe { slice::from_raw_parts(words.as_ptr().cast(), 2 * W::LEN - W::FIRST_WIDE) }
}

/// [`Words::wide_of`] within a cell, which reads no other word.
#[inline(always)]
pub(crate) fn word_of<W: Words>(words: &Cell<W>, id: CounterId) -> u64 {
    let at = |index: usize| each_word(words).get(index).map_or(0, Cell::get);
    let high = high_index::<W>(id).map_or(0, |high| at(W::LEN + high));
    u64::from(high) << 32 | u64::from(at(W::index(id)))
}

/// [`Words::set_wide`] within a cell, which touches no other word.
#[inline(always)]
pub(crate) fn set_word<W: Words>(words: &Cell<W>, id: CounterId, value: u64) {
    if let Some(low) = each_word(words).get(W::index(id)) {
        low.set(value as u32);
    }
    if let Some(at) = high_index::<W>(id) {
        if let Some(high) = each_word(words).get(W::LEN + at) {
            high.set((value >> 32) as u32);
        }
    }
}

/// A cell of at most one word, which a handler sees either before a write or after it.
pub(crate) struct Volatile<T>(UnsafeCell<T>);

impl<T: Copy> Volatile<T> {
    pub(crate) const fn new(value: T) -> Self {
        const { assert!(size_of::<T>() <= size_of::<usize>()) };
        Self(UnsafeCell::new(value))
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> T {
        // SAFETY: the cell is not `Sync`, and lends no reference to its content.
        unsafe { self.0.get().read_volatile() }
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: T) {
        // SAFETY: the cell is not `Sync`, and no reference to its content exists.
        unsafe { self.0.get().write_volatile(value) }
    }
}

impl<T: Copy + fmt::Debug> fmt::Debug for Volatile<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.get().fmt(f)
    }
}

/// An optional value of any size, which a handler sees whole or not at all.
#[repr(C)]
pub(crate) struct Published<T> {
    is_set: Volatile<bool>,
    value: Cell<MaybeUninit<T>>,
}

impl<T: Copy> Published<T> {
    pub(crate) const fn none() -> Self {
        Self {
            is_set: Volatile::new(false),
            value: Cell::new(MaybeUninit::uninit()),
        }
    }

    #[inline(always)]
    pub(crate) fn get(&self) -> Option<T> {
        if !self.is_set.get() {
            return None;
        }
        fence();
        // SAFETY: `is_set` is raised only after the value is written.
        Some(unsafe { self.value.get().assume_init() })
    }

    #[inline(always)]
    pub(crate) fn set(&self, value: Option<T>) {
        self.is_set.set(false);
        fence();
        if let Some(value) = value {
            self.value.set(MaybeUninit::new(value));
            fence();
            self.is_set.set(true);
        }
    }
}
