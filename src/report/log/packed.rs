//! Numbers as short runs of digits that need no separators.

use core::iter;

/// The digits that carry five bits of a number, lowest first, and then those that end it. None is
/// special to a record, to `printf` or within a quoted string, or changes in Dolphin's Shift JIS.
const DIGITS: &[u8; 86] =
    b"!#$&'()+-./:;<>?[]^_`{|}stuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqr";
const BITS: u32 = 5;
const CONTINUING: u32 = 1 << BITS;
const ENDING: u32 = DIGITS.len() as u32 - CONTINUING;

pub(super) const MOST_DIGITS: usize = u64::BITS.div_ceil(BITS) as usize;

/// Gives `put` each digit of a number.
#[inline(always)]
pub(super) fn pack(mut number: u64, mut put: impl FnMut(u8)) {
    // Most numbers fit one register, and skip this.
    while number >> u32::BITS != 0 {
        put(DIGITS[(number as u32 % CONTINUING) as usize]);
        number >>= BITS;
    }
    let mut rest = number as u32;
    while rest >= ENDING {
        put(DIGITS[(rest % CONTINUING) as usize]);
        rest >>= BITS;
    }
    put(DIGITS[(CONTINUING + rest) as usize]);
}

/// The numbers in a packed value, with `None` for one that is malformed or too large.
///
/// ```
/// use tickmark::report::log::unpack;
///
/// assert_eq!(unpack(b"7#2").collect::<Option<Vec<u64>>>(), Some(vec![7, 65]));
/// assert_eq!(unpack(b"7#").collect::<Option<Vec<u64>>>(), None);
/// ```
pub fn unpack(text: &[u8]) -> impl Iterator<Item = Option<u64>> + Clone {
    const VALUES: [Option<u8>; 256] = {
        let (mut values, mut value) = ([None; 256], 0);
        while value < DIGITS.len() {
            values[DIGITS[value] as usize] = Some(value as u8);
            value += 1;
        }
        values
    };
    let mut bytes = text.iter().peekable();
    iter::from_fn(move || {
        bytes.peek()?;
        let (mut number, mut weight) = (0_u64, 1_u64);
        let mut next = || loop {
            let digit = u32::from(VALUES[usize::from(*bytes.next()?)]?);
            let ending = digit.checked_sub(CONTINUING);
            number = number.checked_add(weight.checked_mul(ending.unwrap_or(digit).into())?)?;
            if ending.is_some() {
                return Some(number);
            }
            weight = weight.checked_mul(CONTINUING.into())?;
        };
        Some(next())
    })
}

#[cfg(test)]
mod tests {
    extern crate std;

    use std::vec::Vec;

    use super::*;

    #[test]
    fn numbers_of_every_length_come_back() {
        let edges = (0..64).flat_map(|bits| [1 << bits, u64::MAX >> bits, 54 << (bits % 58)]);
        let numbers = Vec::from_iter((0..2000).chain(edges));
        let mut text = Vec::new();
        (numbers.iter()).for_each(|number| pack(*number, |digit| text.push(digit)));
        assert_eq!(unpack(&text).collect::<Option<Vec<_>>>(), Some(numbers));
        assert!(
            text.iter()
                .all(|digit| digit.is_ascii_graphic() && !b"%@*=,~\"\\".contains(digit))
        );
    }

    #[test]
    fn a_number_beyond_64_bits_is_refused() {
        assert_eq!(unpack(b"zzzzzzzzzzzzF").next(), Some(Some(u64::MAX)));
        for text in ["zzzzzzzzzzzzG", "!!!!!!!!!!!!!1", "~"] {
            assert_eq!(unpack(text.as_bytes()).next(), Some(None), "{text}");
        }
    }
}
