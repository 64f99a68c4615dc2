//! How names are compared, and hash tables of them that are built while compiling.

use core::num::NonZeroU16;

/// One more than a name's number. A table's length is a power of two, and it keeps a bucket free.
pub(super) type Bucket = Option<NonZeroU16>;

/// Whether `text` is `name`, in either case and with `-` for `_`.
#[inline(always)]
pub(super) const fn spells(text: &[u8], name: &str) -> bool {
    is_spelt_alike(text, name.as_bytes())
}

// Firmware is short of bytes, and keeps one copy.
#[cfg_attr(not(target_arch = "x86_64"), inline(never))]
pub(super) const fn is_spelt_alike(mut text: &[u8], mut name: &[u8]) -> bool {
    if text.len() != name.len() {
        return false;
    }
    while let ([one, text_rest @ ..], [other, name_rest @ ..]) = (text, name) {
        if fold(*one) != fold(*other) {
            return false;
        }
        (text, name) = (text_rest, name_rest);
    }
    true
}

/// Maps a byte to upper case, `-` to `_` and `.` to `:`.
pub(super) const fn fold(byte: u8) -> u8 {
    const fn by_comparing(byte: u8) -> u8 {
        match byte {
            b'-' => b'_',
            b'.' => b':',
            other => other.to_ascii_uppercase(),
        }
    }
    const FOLDED: &[u8; 256] = &{
        let mut folded = [0; 256];
        let mut byte = 0;
        while byte < folded.len() {
            folded[byte] = by_comparing(byte as u8);
            byte += 1;
        }
        folded
    };
    // A table takes a third of the instructions, but firmware is short of bytes.
    match cfg!(target_arch = "x86_64") {
        true => FOLDED[byte as usize],
        false => by_comparing(byte),
    }
}

/// A hash that is the same for every spelling of a name.
const fn hash(mut text: &[u8]) -> usize {
    // The bits in which neither a letter's two cases differ, nor `-` from `_`.
    const COMMON_BITS: u8 = !(b'a' ^ b'A') & !(b'-' ^ b'_');
    let mut hash: u32 = 0;
    while let [byte, rest @ ..] = text {
        hash = hash
            .wrapping_mul(9)
            .wrapping_add((*byte & COMMON_BITS) as u32);
        text = rest;
    }
    (hash.wrapping_mul(0x9E37_79B1) >> 16) as usize
}

/// Enters a name with this number. Runs only while compiling.
pub(super) const fn insert(buckets: &mut [Bucket], name: &str, number: usize) {
    let mut at = hash(name.as_bytes());
    while buckets[at % buckets.len()].is_some() {
        at += 1;
    }
    buckets[at % buckets.len()] = NonZeroU16::new(number as u16 + 1);
}

/// The number of the name that `text` is exactly, or else of the first one that it spells. `name_of`
/// gives the name that has a number.
#[inline(always)]
pub(super) fn find(
    buckets: &[Bucket],
    text: &[u8],
    name_of: impl Fn(usize) -> &'static str,
) -> Option<usize> {
    let mut found = None;
    let mut at = hash(text);
    while let Some(Some(entry)) = buckets.get(at & buckets.len().wrapping_sub(1)) {
        let number = usize::from(entry.get()) - 1;
        let name = name_of(number);
        if text == name.as_bytes() {
            return Some(number);
        }
        if found.is_none() && spells(text, name) {
            found = Some(number);
        }
        at = at.wrapping_add(1);
    }
    found
}
