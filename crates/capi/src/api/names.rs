//! Region names that are made at run time.

use core::ffi::c_char;
use core::{ptr, slice};

use tickmark::Error;
use tickmark::profile::Names;

use crate::failure::{Outcome, require};
use crate::pointers::{fill, places};
use crate::status::*;
use crate::types::*;

/// Gives `tickmark_name` room for up to `names` names, in `words` words.
///
/// `TICKMARK_NAME_WORDS` gives a number of `words`. They are the library's until
/// `tickmark_close`, or until it gets others, which is refused while regions have begun.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_names_buffer(
    tm: *mut Handle,
    storage: *mut u64,
    words: u32,
    names: u32,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `storage` to be `words` words.
    unsafe {
        locked!(tm, |call| {
            let is_in_use = call.state.names.is_some() && call.profiler().is_ok();
            require(!is_in_use, Error::OutOfOrder)?;
            call.state.names = Some(carve(storage, words, names)?);
            Ok(())
        })
    }
}

/// Returns a lasting copy of these `length` bytes, to name a region with. Equal texts share one
/// copy.
///
/// A name that finds no room, or no buffer, is "(no room for the name)". If `text` is null or the
/// handle cannot be used, this gives null, which opens no region. The search takes time in
/// `length`, and is counted like any other code, so keep the result where you can.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_name(
    tm: *mut Handle,
    text: *const c_char,
    length: u32,
) -> *const c_char {
    let mut name = ptr::null();
    // SAFETY: the header requires `tm` to be a handle, and `text` to be `length` bytes.
    unsafe {
        locked!(tm, |call| {
            require(!text.is_null(), TICKMARK_ERROR_NULL)?;
            let text = slice::from_raw_parts(text.cast(), length as usize);
            let copy = (call.state.names.as_mut()).and_then(|names| names.keep_bytes(text));
            name = copy.map_or(c_string!(Names::NO_ROOM).as_ptr(), |bytes| {
                bytes.as_ptr().cast()
            });
            Ok(())
        });
    }
    name
}

/// Splits the storage into an index for this many names, and room for their text.
///
/// # Safety
/// Unless null or misaligned, `storage` must be `words` words, which nothing else uses from now on.
unsafe fn carve(storage: *mut u64, words: u32, names: u32) -> Outcome<Names<'static>> {
    type Entry = Option<&'static [u8]>;
    const ENTRY_WORDS: u64 = size_of::<Entry>().div_ceil(size_of::<u64>()) as u64;
    let entries = u64::from(names) + u64::from(names.div_ceil(3));
    let least = entries * ENTRY_WORDS + 1;
    let too_small = Error::StorageTooSmall(least.try_into().unwrap_or(usize::MAX));
    // SAFETY: the caller gives these words to the library. The two parts do not overlap.
    unsafe {
        places::<_, u8>(storage, words)?;
        require(least <= words.into(), too_small)?;
        let index_words = least as u32 - 1;
        let bytes = places::<_, u8>(storage, index_words)?;
        let index =
            slice::from_raw_parts_mut(bytes.as_mut_ptr().cast(), bytes.len() / size_of::<Entry>());
        let text = places(storage.add(index_words as usize), words - index_words)?;
        Ok(Names::new(fill(index, || None), fill(text, || 0)))
    }
}
