//! A record's framing, which the writer and readers share.

use core::fmt::{self, Write};

use super::Origin;
use super::line::{Cursor, Line, crc_step};
use crate::Marks;
use crate::profile::Sample;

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
    (Marks::PREEMPTED, "preempted"),
];

/// The checksum of a record, given its bytes from the marker to the space before the `*`.
///
/// ```
/// assert_eq!(tickmark::report::log::checksum(b"123456789"), 0xCBF4_3926);
/// ```
pub fn checksum(bytes: &[u8]) -> u32 {
    !bytes.iter().copied().fold(!0, crc_step)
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
    pub(super) line: Line,
}

impl Run {
    pub(super) const fn new(origin: Option<Origin>) -> Self {
        Self {
            origin,
            sequence: 0,
            sum: 0,
            line: Line::EMPTY,
        }
    }
}

/// A record that is being written. Not generic, so that firmware links it once.
pub(super) struct Record<'w> {
    out: &'w mut dyn Write,
    run: &'w mut Run,
}

impl<'w> Record<'w> {
    pub(super) fn begin(
        out: &'w mut dyn Write,
        run: &'w mut Run,
        kind: &str,
    ) -> Result<Self, fmt::Error> {
        const { assert!(VERSION == 1 && matches!(MARKER.as_bytes(), b"@tm")) };
        run.line.restart(out)?;
        let (sequence, origin) = (run.sequence, run.origin);
        run.sequence = sequence.wrapping_add(1);
        let mut record = Self { out, run };
        record.write(
            #[inline(always)]
            |cursor| {
                cursor.push(b'@');
                cursor.push(b't');
                cursor.push(b'm');
                cursor.push(b'1');
                cursor.push(b' ');
            },
        )?;
        record.decimal(sequence)?;
        record.word(kind, None)?;
        if let Some(Origin { cpu, run }) = origin {
            record.number("cpu", cpu.into())?;
            record.number("run", run.into())?;
        }
        Ok(record)
    }

    #[inline(always)]
    pub(super) fn write(&mut self, add: impl FnOnce(&mut Cursor<'_>)) -> fmt::Result {
        self.run.line.write(self.out, add)
    }

    /// Writes a space, a short word that needs no escapes, and any sign.
    // A PC has the room for copies of this and of `pack`, which save 4% of a small frame.
    #[cfg_attr(target_arch = "x86_64", inline(always))]
    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
    fn word(&mut self, word: &str, sign: Option<u8>) -> fmt::Result {
        self.write(|cursor| {
            cursor.push(b' ');
            cursor.append(word.as_bytes());
            if let Some(sign) = sign {
                cursor.push(sign);
            }
        })
    }

    /// Starts a field, whose value the caller writes.
    #[inline]
    pub(super) fn key(&mut self, key: &str) -> fmt::Result {
        self.word(key, Some(b'='))
    }

    #[inline]
    pub(super) fn number(&mut self, key: &str, value: u64) -> fmt::Result {
        self.key(key)?;
        self.decimal(value)
    }

    #[inline(never)]
    pub(super) fn decimal(&mut self, value: u64) -> fmt::Result {
        let Ok(value) = u32::try_from(value) else {
            return self.wide_decimal(value);
        };
        self.write(|cursor| cursor.decimal(value))
    }

    #[cold]
    #[inline(never)]
    fn wide_decimal(&mut self, value: u64) -> fmt::Result {
        write!(self, "{value}")
    }

    pub(super) fn bytes(&mut self, key: &str, value: &[u8]) -> fmt::Result {
        self.key(key)?;
        Escaped(self).write_bytes(value)
    }

    pub(super) fn text(&mut self, key: &str, value: &dyn fmt::Display) -> fmt::Result {
        self.key(key)?;
        write!(Escaped(self), "{value}")
    }

    /// Starts the field of packed numbers, which comes last.
    pub(super) fn begin_packed(&mut self) -> fmt::Result {
        self.key("p")
    }

    #[cfg_attr(target_arch = "x86_64", inline(always))]
    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
    pub(super) fn pack(&mut self, numbers: &[u64]) -> fmt::Result {
        numbers.iter().try_for_each(|number| self.pack_one(*number))
    }

    #[cfg_attr(target_arch = "x86_64", inline(always))]
    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
    pub(super) fn pack_one(&mut self, number: u64) -> fmt::Result {
        self.write(
            #[inline(always)]
            |cursor| cursor.packed(number),
        )
    }

    #[inline(always)]
    pub(super) fn pack_each(&mut self, numbers: impl Iterator<Item = u64>) -> fmt::Result {
        self.run.line.write_each(
            self.out,
            numbers,
            #[inline(always)]
            |cursor, number| cursor.packed(number),
        )
    }

    #[inline(always)]
    pub(super) fn has_room_for(&self, numbers: usize) -> bool {
        self.run.line.has_room_for(numbers)
    }

    /// A list of samples. `written` counts them, even if the writer then fails.
    #[inline(always)]
    pub(super) fn samples(
        &mut self,
        samples: impl Iterator<Item = Sample>,
        written: &mut u64,
    ) -> fmt::Result {
        let (mut count, mut last_address) = (0u32, 0);
        let outcome = self.run.line.write_each(
            self.out,
            samples,
            #[inline(always)]
            |cursor, sample| {
                cursor.sample(sample, 0, &mut last_address);
                count += 1;
            },
        );
        *written = written.saturating_add(count.into());
        outcome
    }

    pub(super) fn finish(mut self) -> fmt::Result {
        let mut checksum = 0;
        self.write(|cursor| checksum = cursor.end())?;
        self.run.sum = self.run.sum.wrapping_add(checksum);
        self.run.line.send(self.out)
    }
}

impl Write for Record<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut pieces = text.as_bytes().chunks(Cursor::ROOM);
        pieces.try_for_each(|piece| self.write(|cursor| cursor.append(piece)))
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
