//! The library's own check of UTF-8, which C cannot compare with the standard one.

#![allow(unsafe_code)]

#[path = "../src/utf8.rs"]
mod utf8;

/// Only a character's first two bytes have rules of their own, so a few values do for the rest.
#[test]
fn it_agrees_with_the_standard_check() {
    for [first, second] in (0..=u16::MAX).map(u16::to_be_bytes) {
        for tail in [[0x80, 0xBF], [0xBF, 0x7F], [0xC0, 0x80], [0x80, 0xC3]] {
            let bytes = [
                b'a', first, second, tail[0], tail[1], 0x80, 0x80, 0x80, 0x80,
            ];
            for text in [3, 4, 5, 9].map(|len| &bytes[..len]) {
                let expected = core::str::from_utf8(text).map_err(|error| error.valid_up_to());
                assert_eq!(utf8::checked(text), expected, "{text:x?}");
            }
        }
    }
}
