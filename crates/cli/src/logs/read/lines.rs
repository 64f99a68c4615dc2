//! Turns what a terminal saved into numbered lines of printable ASCII.
//!
//! A record is printable ASCII and has a checksum, so every other byte can be dropped. That reads
//! UTF-8, UTF-16 and UTF-32 in either byte order with no decoder, even if one file mixes them.

use std::borrow::Cow;
use std::io::BufRead;

use anstream::adapter::strip_str;
use anyhow::Result;
use itertools::{Itertools, chain};

/// The longest line that is kept, in bytes other than NUL.
pub const LONGEST_LINE: usize = 1 << 20;

const ESC: char = '\x1b';
const BEL: char = '\x07';

/// Calls `visit` with each line that is not empty: its number from 1, and its text or `None` if it
/// is too long. An LF ends a line together with the CRs next to it, and any other CR by itself.
pub fn for_each(
    input: impl BufRead,
    mut visit: impl FnMut(u64, Option<&str>) -> Result<()>,
) -> Result<()> {
    let (mut line, mut length, mut number) = (String::new(), 0_usize, 1);
    // The CRs since the last text, which count as lines unless an LF is next to them.
    let (mut returns, mut after_feed) = (0, false);
    for byte in input.bytes().chain([Ok(b'\n')]) {
        match char::from(byte?) {
            '\0' => {}
            end @ ('\r' | '\n') => {
                if length > 0 {
                    let text = (length <= LONGEST_LINE).then(|| without_escapes(&line));
                    visit(number, text.as_deref())?;
                }
                line.clear();
                length = 0;
                after_feed |= end == '\n';
                number += u64::from(end == '\n');
                returns = if after_feed { 0 } else { returns + 1 };
            }
            letter => {
                number += returns;
                (length, returns, after_feed) = (length.saturating_add(1), 0, false);
                if length <= LONGEST_LINE && matches!(letter, ' '..='~' | ESC | BEL) {
                    line.push(letter);
                }
            }
        }
    }
    Ok(())
}

/// Strips colours, cursor moves, titles and links. A sequence ends at the next `@` at the latest,
/// and an ESC that opens none of these is dropped alone, so that noise cannot swallow a record.
fn without_escapes(line: &str) -> Cow<'_, str> {
    if !line.contains(ESC) && !line.contains(BEL) {
        return line.into();
    }
    let starts = line.match_indices(['@', ESC]).map(|(at, _)| at);
    let bounds = chain!([0], starts, [line.len()]).tuple_windows();
    let pieces = bounds.map(|(start, end)| match line[start..end].strip_prefix(ESC) {
        Some(rest) if !rest.starts_with(['[', ']', '(', ')', '\\']) => rest,
        _ => &line[start..end],
    });
    pieces.flat_map(strip_str).collect()
}
