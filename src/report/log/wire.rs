//! A record's framing, which the writer and readers share.

use core::fmt::{self, Write};

use super::Origin;
use crate::Marks;

/// The version of the format that [`Log`](super::Log) writes.
pub const VERSION: u32 = 1;

/// The text that begins every record, in every version.
pub const MARKER: &str = "@tm";

/// Each mark with its name in a record.
pub const MARK_NAMES: &[(Marks, &str)] = &[
    (Marks::SCALED, "scaled"),
    (Marks::APPROXIMATE, "approximate"),
    (Marks::POSSIBLY_WRAPPED, "possibly-wrapped"),
    (Marks::NOT_COUNTING, "not-counting"),
    (Marks::NOT_SCHEDULED, "not-scheduled"),
    (Marks::UNSUPPORTED, "unsupported"),
    (Marks::WRAP_UNKNOWN, "wrap-unknown"),
    (Marks::DISTURBED, "disturbed"),
];

/// The checksum of a record, given its bytes from the marker to the space before the `*`.
///
/// ```
/// assert_eq!(tickmark::report::log::checksum(b"123456789"), 0xCBF4_3926);
/// ```
pub fn checksum(bytes: &[u8]) -> u32 {
    extend(0, bytes)
}

/// The CRC-32 of the bytes that gave `crc`, followed by these.
fn extend(crc: u32, bytes: &[u8]) -> u32 {
    // Four bits a step keeps the table to 64 bytes.
    const TABLE: [u32; 16] = {
        let mut table = [0; 16];
        let mut step = 0;
        while step < 16 * 4 {
            let entry = if step % 4 == 0 {
                step as u32 / 4
            } else {
                table[step / 4]
            };
            table[step / 4] = (entry >> 1) ^ (0xEDB8_8320 * (entry & 1));
            step += 1;
        }
        table
    };
    let nibble = |state: u32| (state >> 4) ^ TABLE[state as usize & 0xF];
    !bytes
        .iter()
        .fold(!crc, |state, byte| nibble(nibble(state ^ u32::from(*byte))))
}

/// The bytes that a text value stands for, with `None` for a malformed escape.
///
/// ```
/// use tickmark::report::log::unescape;
///
/// assert_eq!(unescape(b"a%20b").collect::<Option<Vec<u8>>>(), Some(b"a b".to_vec()));
/// assert_eq!(unescape(b"100%").collect::<Option<Vec<u8>>>(), None);
/// ```
pub fn unescape(text: &[u8]) -> impl Iterator<Item = Option<u8>> {
    let mut bytes = text.iter().copied();
    core::iter::from_fn(move || {
        let first = bytes.next()?;
        let mut digit = || -> Option<u8> { Some(char::from(bytes.next()?).to_digit(16)? as u8) };
        Some(match first {
            b'%' => digit().and_then(|high| Some(high << 4 | digit()?)),
            plain => Some(plain),
        })
    })
}

/// The state that a log carries from one record to the next.
#[derive(Debug)]
pub(super) struct Run {
    pub(super) origin: Option<Origin>,
    /// The next record's number.
    pub(super) sequence: u64,
    /// The wrapping sum of the records' checksums so far.
    pub(super) sum: u32,
}

/// A record that is being written. Not generic, so that firmware links it once.
pub(super) struct Record<'w> {
    out: &'w mut dyn Write,
    crc: u32,
    sum: &'w mut u32,
}

impl<'w> Record<'w> {
    pub(super) fn begin(
        out: &'w mut dyn Write,
        run: &'w mut Run,
        kind: &str,
    ) -> Result<Self, fmt::Error> {
        let sequence = run.sequence;
        run.sequence = sequence.wrapping_add(1);
        let sum = &mut run.sum;
        let mut record = Self { out, crc: 0, sum };
        write!(record, "{MARKER}{VERSION} {sequence} {kind}")?;
        if let Some(Origin { cpu, run }) = run.origin {
            record.number("cpu", cpu.into())?;
            record.number("run", run.into())?;
        }
        Ok(record)
    }

    /// Starts a field, whose value the caller writes.
    pub(super) fn key(&mut self, key: &str) -> fmt::Result {
        write!(self, " {key}=")
    }

    pub(super) fn number(&mut self, key: &str, value: u64) -> fmt::Result {
        write!(self, " {key}={value}")
    }

    pub(super) fn bytes(&mut self, key: &str, value: &[u8]) -> fmt::Result {
        self.key(key)?;
        Escaped(self).write_bytes(value)
    }

    pub(super) fn text(&mut self, key: &str, value: &dyn fmt::Display) -> fmt::Result {
        self.key(key)?;
        write!(Escaped(self), "{value}")
    }

    pub(super) fn finish(mut self) -> fmt::Result {
        self.write_str(" ")?;
        *self.sum = self.sum.wrapping_add(self.crc);
        writeln!(self.out, "*{:08x}", self.crc)
    }
}

impl Write for Record<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.crc = extend(self.crc, text.as_bytes());
        self.out.write_str(text)
    }
}

struct Escaped<'r, 'w>(&'r mut Record<'w>);

impl Escaped<'_, '_> {
    fn write_bytes(&mut self, bytes: &[u8]) -> fmt::Result {
        bytes.iter().try_for_each(|byte| match byte {
            b'%' | b'@' | b'*' | b'=' | b',' | ..=b' ' | 0x7F.. => write!(self.0, "%{byte:02X}"),
            _ => self.0.write_char(char::from(*byte)),
        })
    }
}

impl Write for Escaped<'_, '_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.write_bytes(text.as_bytes())
    }
}
