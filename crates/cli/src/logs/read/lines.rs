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
    let mut splitter = Splitter::default();
    for byte in input.bytes().chain([Ok(b'\n')]) {
        splitter.push(byte?, &mut visit)?;
    }
    Ok(())
}

/// The state of [`for_each`], for bytes that arrive a few at a time.
#[derive(Default)]
pub struct Splitter {
    line: String,
    length: usize,
    /// The lines before this one.
    before: u64,
    /// The CRs since the last text, which count as lines unless an LF is next to them.
    returns: u64,
    after_feed: bool,
}

impl Splitter {
    #[inline]
    pub fn push(
        &mut self,
        byte: u8,
        mut visit: impl FnMut(u64, Option<&str>) -> Result<()>,
    ) -> Result<()> {
        match char::from(byte) {
            '\0' => {}
            end @ ('\r' | '\n') => {
                let mut outcome = Ok(());
                if self.length > 0 {
                    let text = (self.length <= LONGEST_LINE).then(|| without_escapes(&self.line));
                    outcome = visit(self.before + 1, text.as_deref());
                }
                self.line.clear();
                self.length = 0;
                self.after_feed |= end == '\n';
                self.before += u64::from(end == '\n');
                self.returns = if self.after_feed { 0 } else { self.returns + 1 };
                return outcome;
            }
            letter => {
                self.before += self.returns;
                self.length = self.length.saturating_add(1);
                (self.returns, self.after_feed) = (0, false);
                if self.length <= LONGEST_LINE && matches!(letter, ' '..='~' | ESC | BEL) {
                    self.line.push(letter);
                }
            }
        }
        Ok(())
    }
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
