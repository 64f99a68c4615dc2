//! Turns what a terminal saved into numbered lines of printable ASCII.
//!
//! A record is printable ASCII and has a checksum, so every other byte can go. That reads UTF-8,
//! UTF-16 and UTF-32 in either byte order, with or without a mark, even mixed in one file or put
//! out of step by a stray byte, where a decoder would lose the rest.

use std::io::{self, BufRead, ErrorKind};

/// The longest line that is kept, in bytes other than NUL.
pub const LONGEST_LINE: usize = 1 << 20;

const ESC: u8 = 0x1B;
const BEL: u8 = 0x07;

pub struct Line<'l> {
    /// From 1, as an editor shows it.
    pub number: u64,
    /// `None` if the line is too long.
    pub text: Option<&'l [u8]>,
}

/// Hands each line that is not empty to `visit`, until that fails.
pub fn for_each<E: From<io::Error>>(
    mut input: impl BufRead,
    mut visit: impl FnMut(Line<'_>) -> Result<(), E>,
) -> Result<(), E> {
    let mut units = Units::Start;
    let mut splitter = Splitter::default();
    loop {
        let chunk = match input.fill_buf() {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            chunk => chunk?,
        };
        if chunk.is_empty() {
            break;
        }
        for &byte in chunk {
            if units == Units::Bytes {
                splitter.push(byte, &mut visit)?;
            } else {
                let pair = units.take(byte);
                splitter.push(pair[0], &mut visit)?;
                splitter.push(pair[1], &mut visit)?;
            }
        }
        let length = chunk.len();
        input.consume(length);
    }
    if let Units::First(byte) | Units::Half(byte) = units {
        splitter.push(byte, &mut visit)?;
    }
    splitter.end_line(&mut visit)
}

/// Keeps half of a UTF-16 letter, such as U+4E0A, from passing for a line end.
#[derive(Clone, Copy, PartialEq)]
enum Units {
    Start,
    First(u8),
    Bytes,
    Pairs,
    Half(u8),
}

impl Units {
    /// The bytes to pass on, with NUL for none.
    fn take(&mut self, byte: u8) -> [u8; 2] {
        let mask = |half: u8| if b"\r\n".contains(&half) { 0 } else { half };
        let (next, bytes) = match (*self, byte) {
            (Self::Start, _) => (Self::First(byte), [0, 0]),
            (Self::First(0xFF), 0xFE) | (Self::First(0xFE), 0xFF) => (Self::Pairs, [0, 0]),
            (Self::First(first), _) => (Self::Bytes, [first, byte]),
            (Self::Bytes, _) => (Self::Bytes, [0, byte]),
            (Self::Pairs, _) => (Self::Half(byte), [0, 0]),
            (Self::Half(half @ 1..), 1..) => (Self::Pairs, [mask(half), mask(byte)]),
            (Self::Half(half), _) => (Self::Pairs, [half, byte]),
        };
        *self = next;
        bytes
    }
}

/// Where the text is within a terminal's escape sequence.
#[derive(Clone, Copy, Default, PartialEq)]
enum Escape {
    #[default]
    Outside,
    Begun,
    /// Colours and cursor moves.
    Control,
    /// Window titles and links.
    Command,
    Charset,
}

impl Escape {
    /// Whether `byte` is text. A marker always is, so that a stray ESC cannot swallow a record.
    fn lets_pass(&mut self, byte: u8) -> bool {
        let (next, is_text) = match (*self, byte) {
            (_, ESC) => (Self::Begun, false),
            (Self::Outside, _) | (_, b'@') => (Self::Outside, true),
            (Self::Begun, b'[') => (Self::Control, false),
            (Self::Begun, b']') => (Self::Command, false),
            (Self::Begun, b'(' | b')') => (Self::Charset, false),
            (Self::Begun, b'\\') | (Self::Charset, _) => (Self::Outside, false),
            (Self::Begun, _) => (Self::Outside, true),
            (Self::Control, b'A'..=b'~') | (Self::Command, BEL) => (Self::Outside, false),
            (Self::Control | Self::Command, _) => (*self, false),
        };
        *self = next;
        is_text && matches!(byte, b' '..=b'~')
    }
}

/// LF ends a line together with the CRs next to it. Any other CR ends one by itself.
#[derive(Default)]
struct Splitter {
    text: Vec<u8>,
    length: usize,
    escape: Escape,
    lines_ended: u64,
    /// The CRs since the last byte of text or LF.
    returns: u64,
    after_feed: bool,
}

impl Splitter {
    #[inline]
    fn push<E>(
        &mut self,
        byte: u8,
        visit: &mut impl FnMut(Line<'_>) -> Result<(), E>,
    ) -> Result<(), E> {
        match byte {
            0 => {}
            b'\n' => {
                self.end_line(visit)?;
                self.lines_ended += 1;
                (self.returns, self.after_feed) = (0, true);
            }
            b'\r' => {
                self.end_line(visit)?;
                self.returns += u64::from(!self.after_feed);
            }
            _ => {
                self.lines_ended += self.returns;
                (self.returns, self.after_feed) = (0, false);
                self.length = self.length.saturating_add(1);
                if self.length <= LONGEST_LINE && self.escape.lets_pass(byte) {
                    self.text.push(byte);
                }
            }
        }
        Ok(())
    }

    fn end_line<E>(&mut self, visit: &mut impl FnMut(Line<'_>) -> Result<(), E>) -> Result<(), E> {
        if self.length > 0 {
            visit(Line {
                number: self.lines_ended + 1,
                text: (self.length <= LONGEST_LINE).then_some(&self.text),
            })?;
        }
        self.text.clear();
        (self.length, self.escape) = (0, Escape::Outside);
        Ok(())
    }
}
