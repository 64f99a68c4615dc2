//! Checks that a short string is UTF-8, in a fifth of the bytes that `str::from_utf8` links.

/// The text, or else the offset of the first character that is malformed.
pub(crate) fn checked(bytes: &[u8]) -> Result<&str, usize> {
    let mut rest = bytes;
    while !rest.is_empty() {
        rest = after_character(rest).ok_or(bytes.len() - rest.len())?;
    }
    // SAFETY: the bytes are a run of well-formed characters.
    Ok(unsafe { core::str::from_utf8_unchecked(bytes) })
}

fn after_character(bytes: &[u8]) -> Option<&[u8]> {
    let (first, rest) = bytes.split_first()?;
    let len = first.leading_ones() as usize;
    if len == 0 {
        return Some(rest);
    }
    let (others, rest) = rest.split_at_checked(len - 1)?;
    let mut code = u32::from(*first) & 0x7F >> len;
    for byte in others {
        code = code << 6 | u32::from(Some(byte ^ 0x80).filter(|bits| *bits < 0x40)?);
    }
    // A character has only its shortest form.
    (len > 1 && char::from_u32(code)?.len_utf8() == len).then_some(rest)
}
