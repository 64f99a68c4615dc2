//! Checks what C passes, as far as a pointer can be checked.

use core::ffi::c_char;
use core::mem::MaybeUninit;
use core::{slice, str};

use tickmark::Error;
use tickmark::catalog::MAX_LEN;

use crate::failure::{Failure, Outcome, require};
use crate::status::*;

#[inline(always)]
pub(crate) fn check<T>(pointer: *const T) -> Outcome {
    require(!pointer.is_null(), TICKMARK_ERROR_NULL)?;
    require(pointer.is_aligned(), TICKMARK_ERROR_MISALIGNED)
}

/// Checks a pointer through which C takes one result.
///
/// # Safety
/// Unless null or misaligned, the pointer must be to a `T` that nothing else uses for `'a`.
pub(crate) unsafe fn place<'a, T>(pointer: *mut T) -> Outcome<&'a mut MaybeUninit<T>> {
    // SAFETY: the pointer is aligned and not null, so it is to a `T` that the caller lends.
    check(pointer).map(|()| unsafe { &mut *pointer.cast() })
}

/// Checks an array of `count` items of `S`, and returns it as room for as many `T` as fit.
///
/// # Safety
/// Unless null or misaligned, the pointer must be to that many, which nothing else uses for `'a`.
#[inline(always)]
pub(crate) unsafe fn places<'a, S, T>(
    start: *mut S,
    count: u32,
) -> Outcome<&'a mut [MaybeUninit<T>]> {
    const { assert!(size_of::<T>() <= size_of::<S>() && align_of::<T>() <= align_of::<S>()) };
    check(start)?;
    let count = count as usize;
    require(
        count <= isize::MAX as usize / size_of::<S>(),
        Error::OutOfRange,
    )?;
    let len = match size_of::<S>() % size_of::<T>() {
        0 => count * (size_of::<S>() / size_of::<T>()),
        _ => count * size_of::<S>() / size_of::<T>(),
    };
    // SAFETY: `len` values take no more bytes than the caller lends.
    Ok(unsafe { slice::from_raw_parts_mut(start.cast(), len) })
}

/// Initialises every item of `places`.
pub(crate) fn fill<T>(places: &mut [MaybeUninit<T>], item: impl Fn() -> T) -> &mut [T] {
    places.fill_with(|| MaybeUninit::new(item()));
    // SAFETY: each is written, and `MaybeUninit` has the layout of its content.
    unsafe { slice::from_raw_parts_mut(places.as_mut_ptr().cast(), places.len()) }
}

/// A C string of at most [`MAX_LEN`] bytes.
///
/// # Safety
/// Unless null, the pointer must be to a string that stays unchanged for `'a`.
pub(crate) unsafe fn text<'a>(start: *const c_char) -> Outcome<&'a str> {
    check(start)?;
    // SAFETY: this reads no further than the NUL.
    let len = (0..=MAX_LEN).find(|at| unsafe { start.add(*at).read() } == 0);
    let len = len.ok_or(Failure::Byte(TICKMARK_ERROR_TOO_LONG, MAX_LEN))?;
    // SAFETY: those bytes have just been read.
    let bytes = unsafe { slice::from_raw_parts(start.cast::<u8>(), len) };
    str::from_utf8(bytes)
        .map_err(|error| Failure::Byte(TICKMARK_ERROR_NOT_TEXT, error.valid_up_to()))
}
