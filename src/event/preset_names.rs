//! The presets' names, end to end. A slice for each would take half as much room again.

use core::{slice, str};

use super::Preset;

/// The cache events beyond the basic ones come last. A parser reads those word by word, so it need
/// not link their names.
const LISTS: (&[&str], &[&str]) = Preset::NAMES.split_at(Preset::L1DcacheStores as usize);
const FIRST: &[u8] = &joined::<{ total_len(LISTS.0) }>(LISTS.0);
const LAST: &[u8] = &joined::<{ total_len(LISTS.1) }>(LISTS.1);

/// Where each name starts, and where the last ends, as if `LAST` followed `FIRST`.
const BOUNDS: &[u16; Preset::NAMES.len() + 1] = &{
    let (mut bounds, mut count) = ([0; Preset::NAMES.len() + 1], 0);
    while count < bounds.len() {
        bounds[count] = total_len(Preset::NAMES.split_at(count).0) as u16;
        count += 1;
    }
    bounds
};

impl Preset {
    /// Its name in event strings and reports.
    #[allow(unsafe_code)]
    pub const fn name(self) -> &'static str {
        let (start, end) = self.bounds();
        let (text, at) = match start.checked_sub(FIRST.len()) {
            None => (FIRST, start),
            Some(at) => (LAST, at),
        };
        // SAFETY: these are the bounds of one of the strings that `text` was joined from.
        unsafe {
            str::from_utf8_unchecked(slice::from_raw_parts(text.as_ptr().add(at), end - start))
        }
    }

    /// Its name, unless a parser reads that word by word.
    #[inline]
    pub(crate) fn whole_name(self) -> Option<&'static [u8]> {
        let (start, end) = self.bounds();
        FIRST.get(start..end)
    }

    #[inline(always)]
    const fn bounds(self) -> (usize, usize) {
        (
            BOUNDS[self as usize] as usize,
            BOUNDS[self as usize + 1] as usize,
        )
    }
}

const fn total_len(mut names: &[&str]) -> usize {
    let mut len = 0;
    while let [name, rest @ ..] = names {
        (len, names) = (len + name.len(), rest);
    }
    len
}

const fn joined<const N: usize>(mut names: &[&str]) -> [u8; N] {
    let (mut text, mut at) = ([0; N], 0);
    while let [name, rest @ ..] = names {
        let mut letters = name.as_bytes();
        while let [letter, others @ ..] = letters {
            (text[at], at, letters) = (*letter, at + 1, others);
        }
        names = rest;
    }
    text
}
