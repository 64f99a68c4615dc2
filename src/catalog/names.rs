//! How names are compared, and hash tables of them that are built while compiling.

/// A place in a hash table. A table's length is a power of two, and it must keep a place free.
pub(super) type Slot<T> = Option<(&'static str, T)>;

/// Whether `text` is `name`, in either case and with `-` for `_`.
pub(super) const fn spells(mut text: &[u8], name: &str) -> bool {
    let mut name: &[u8] = name.as_bytes();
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

/// The byte that this one stands for. A table does it in a third of the instructions.
pub(super) const fn fold(byte: u8) -> u8 {
    const FOLDED: &[u8; 256] = &{
        let mut folded: [u8; 256] = [0; 256];
        let mut byte: usize = 0;
        while byte < folded.len() {
            folded[byte] = match byte as u8 {
                b'-' => b'_',
                b'.' => b':',
                other => other.to_ascii_uppercase(),
            };
            byte += 1;
        }
        folded
    };
    FOLDED[byte as usize]
}

/// The same for every spelling of a name.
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

/// Enters `value` under a name and its aliases. Runs only while compiling.
pub(super) const fn insert<T: Copy>(
    slots: &mut [Slot<T>],
    name: &'static str,
    aliases: &[&'static str],
    value: T,
) {
    let mut at: usize = hash(name.as_bytes());
    while slots[at % slots.len()].is_some() {
        at += 1;
    }
    slots[at % slots.len()] = Some((name, value));
    if let [alias, others @ ..] = aliases {
        insert(slots, alias, others, value);
    }
}

/// The value under the name that `text` is exactly, or else under the first one that it spells.
#[inline]
pub(super) fn find<T: Copy>(slots: &[Slot<T>], text: &[u8]) -> Option<T> {
    let mut found: Option<T> = None;
    let mut at: usize = hash(text);
    while let Some(Some((name, value))) = slots.get(at & slots.len().wrapping_sub(1)) {
        if text == name.as_bytes() {
            return Some(*value);
        }
        if found.is_none() && spells(text, name) {
            found = Some(*value);
        }
        at = at.wrapping_add(1);
    }
    found
}
