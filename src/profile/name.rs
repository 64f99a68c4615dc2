//! A region's name: text from Rust or from C, or an address.

#![allow(unsafe_code)]

use core::ffi::c_char;
use core::fmt::{self, Write};
use core::{ptr, slice};

use super::tree::SPREAD;

/// The prefix that makes a region a wait, which [`wait!`](crate::wait) adds. It is a character that
/// Unicode keeps out of text, and is no part of the name.
const WAIT: &str = "\u{FFFF}";

/// A region's name: a static string from Rust or from C, or a function's address.
///
/// It prints with control characters and invalid UTF-8 escaped, so that it stays text in a
/// terminal.
#[derive(Clone, Copy)]
pub struct Name {
    /// Null for the root's name, so that a table of unused nodes is all zeroes.
    start: *const u8,
    len: usize,
}

// SAFETY: a name stands for a `&'static [u8]`.
unsafe impl Send for Name {}
// SAFETY: nothing is written through it.
unsafe impl Sync for Name {}

impl Name {
    /// Stands for the length of a C string, which a probe has no time to measure.
    const UP_TO_NUL: usize = usize::MAX;
    /// Stands for the length where `start` is a function's address, and is never read.
    const FUNCTION: usize = usize::MAX - 1;

    /// A name from a Rust string.
    #[inline(always)]
    pub const fn new(text: &'static str) -> Self {
        Self {
            start: text.as_ptr(),
            len: text.len(),
        }
    }

    /// A name from a C string. Null opens no region.
    ///
    /// # Safety
    /// The string must end in a NUL, and stay unchanged for as long as the name or a profiler
    /// that was given it is used.
    #[inline(always)]
    pub const unsafe fn from_c(text: *const c_char) -> Self {
        Self {
            start: text.cast(),
            len: Self::UP_TO_NUL,
        }
    }

    /// The name of the function at this address, which the `tickmark` command looks up in the ELF
    /// file. It prints as the address.
    #[inline(always)]
    pub const fn from_function(address: usize) -> Self {
        Self {
            start: ptr::without_provenance(address),
            len: Self::FUNCTION,
        }
    }

    /// The function's address, if the name is from [`from_function`](Self::from_function).
    #[inline]
    pub(crate) fn as_function(self) -> Option<usize> {
        (self.len == Self::FUNCTION).then(|| self.address())
    }

    #[inline(always)]
    pub(super) fn is_null(self) -> bool {
        self.len == Self::UP_TO_NUL && self.start.is_null()
    }

    /// The name as a C string, if it is from [`from_c`](Self::from_c).
    #[inline]
    pub fn as_c(self) -> Option<*const c_char> {
        (self.len == Self::UP_TO_NUL).then(|| self.start.wrapping_add(self.prefix()).cast())
    }

    /// Whether the region is a [wait](crate::wait), and so is left out of a frame's cost.
    #[inline]
    pub fn is_wait(self) -> bool {
        self.prefix() != 0
    }

    /// The length of [`WAIT`] if the text begins with that, or else 0.
    #[inline(always)]
    fn prefix(self) -> usize {
        let is_text = !self.start.is_null() && self.len != Self::FUNCTION && self.len >= WAIT.len();
        // SAFETY: text has a first byte, if only C's NUL.
        match is_text && unsafe { self.start.read() } == WAIT.as_bytes()[0] {
            true => self.whole_prefix(),
            false => 0,
        }
    }

    /// Compares all of the prefix. The text must be as long as that, or end with a NUL.
    #[cold]
    #[inline(never)]
    fn whole_prefix(self) -> usize {
        // SAFETY: Rust's text is that long. C's has a NUL, which differs and so ends the reading.
        let is_same = |(at, byte)| unsafe { self.start.add(at).read() } == byte;
        match WAIT.bytes().enumerate().all(is_same) {
            true => WAIT.len(),
            false => 0,
        }
    }

    /// The name's bytes, which from C need not be UTF-8. A function's name has none.
    pub fn as_bytes(&self) -> &[u8] {
        if self.start.is_null() || self.len == Self::FUNCTION {
            return &[];
        }
        let mut len = self.len;
        if len == Self::UP_TO_NUL {
            len = 0;
            // SAFETY: `from_c`'s caller promised a NUL. A plain read would become a call to
            // `strlen`, which firmware may lack.
            while unsafe { self.start.add(len).read_volatile() } != 0 {
                len += 1;
            }
        }
        // SAFETY: these bytes are a `&'static str`, or what `from_c`'s caller vouched for.
        let bytes = unsafe { slice::from_raw_parts(self.start, len) };
        bytes.get(self.prefix()..).unwrap_or_default()
    }

    #[inline(always)]
    pub(super) fn address(self) -> usize {
        self.start.addr()
    }

    /// A hash of its text, or a function's address.
    pub(super) fn hash(self) -> u32 {
        (self.as_function()).map_or_else(|| hash(self.as_bytes()), |address| address as u32)
    }

    /// [`hash`](Self::hash) in one pass, if it is a C string, whose text may have changed.
    #[inline(always)]
    pub(super) fn hash_of_c(self) -> Option<u32> {
        let start = self.as_c().filter(|start| !start.is_null())?;
        // SAFETY: `from_c`'s caller promised a NUL, and this reads no further.
        let bytes = (0..).map(|at| unsafe { start.cast::<u8>().add(at).read() });
        Some(hash_each(bytes.take_while(|byte| *byte != 0)))
    }

    /// Whether both are the very same string. Equal names may lie at different addresses.
    #[inline(always)]
    pub(super) fn is(self, other: Self) -> bool {
        self.start == other.start && self.len == other.len
    }
}

pub(super) fn hash(text: &[u8]) -> u32 {
    hash_each(text.iter().copied())
}

/// FNV-1a, but with a multiplier that spreads each byte into the high bits.
#[inline(always)]
fn hash_each(bytes: impl Iterator<Item = u8>) -> u32 {
    bytes.fold(SPREAD, |hash, byte| {
        (hash ^ u32::from(byte)).wrapping_mul(SPREAD)
    })
}

impl From<&'static str> for Name {
    #[inline(always)]
    fn from(text: &'static str) -> Self {
        Self::new(text)
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.as_function() == other.as_function() && self.as_bytes() == other.as_bytes()
    }
}

impl Eq for Name {}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(address) = self.as_function() {
            // By hand, since `core`'s hexadecimal would add to every image that prints a name.
            f.write_str("0x")?;
            let digits = (usize::BITS - address.leading_zeros()).div_ceil(4).max(8);
            let digit = |place: u32| char::from_digit((address >> (4 * place)) as u32 & 15, 16);
            return ((0..digits).rev().filter_map(digit))
                .try_for_each(|letter| f.write_char(letter));
        }
        for chunk in self.as_bytes().utf8_chunks() {
            for letter in chunk.valid().chars() {
                if letter.is_control() {
                    write!(f, "\\x{:02x}", u32::from(letter))?;
                } else {
                    f.write_char(letter)?;
                }
            }
            for byte in chunk.invalid() {
                write!(f, "\\x{byte:02x}")?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{self}\"")
    }
}
