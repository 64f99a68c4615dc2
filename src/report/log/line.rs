//! The text of a record on its way to the writer, and its checksum.
//!
//! Samples are many, so this does without `core::fmt`.

use core::fmt::{self, Write};
use core::mem;

use super::packed::{MOST_DIGITS, pack};
use crate::profile::Sample;

/// A line of this length reaches the writer in one call. Only long names and deep stacks need more.
const WHOLE: usize = 768;
const ROOM: usize = WHOLE + Cursor::ROOM;
/// The space, the checksum and the newline.
const END: usize = 11;
const HEX: &[u8; 16] = b"0123456789abcdef";

/// Adds a byte to the state of a CRC-32, which is the checksum's complement.
#[inline(always)]
pub(super) fn crc_step(state: u32, byte: u8) -> u32 {
    static TABLE: [u32; 256] = {
        let (mut table, mut step) = ([0; 256], 0);
        while step < 256 * 8 {
            let entry = if step % 8 == 0 {
                step as u32 / 8
            } else {
                table[step / 8]
            };
            table[step / 8] = (entry >> 1) ^ (0xEDB8_8320 * (entry & 1));
            step += 1;
        }
        table
    };
    (state >> 8) ^ TABLE[usize::from(state as u8 ^ byte)]
}

/// How a capture's lines go out. One that cannot go yet is held, and the next record waits for it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pace {
    /// The bytes that may be written. A line may go while there are any, and overdraw them.
    pub(crate) credit: i32,
    /// Whether the writer has taken any text, and refused any, since these were cleared.
    pub(crate) has_taken: bool,
    pub(crate) has_refused: bool,
}

/// ASCII text that has yet to be written.
#[derive(Debug)]
pub(super) struct Line {
    len: usize,
    crc_state: u32,
    is_held: bool,
    pub(super) pace: Option<Pace>,
    bytes: [u8; ROOM],
}

impl Line {
    pub(super) const EMPTY: Self = Self {
        len: 0,
        crc_state: !0,
        is_held: false,
        pace: None,
        bytes: [0; ROOM],
    };

    /// Begins another line, unless the last is held and still cannot go.
    #[inline(always)]
    pub(super) fn restart(&mut self, out: &mut dyn Write) -> fmt::Result {
        if self.is_held {
            self.send_held(out)?;
        }
        (self.len, self.crc_state) = (0, !0);
        Ok(())
    }

    /// Writes the line, which has ended. With a pace, it is held if that fails.
    #[inline(always)]
    pub(super) fn send(&mut self, out: &mut dyn Write) -> fmt::Result {
        match self.pace {
            Some(_) => self.send_held(out).or(Ok(())),
            None => self.flush(out),
        }
    }

    #[inline(never)]
    fn send_held(&mut self, out: &mut dyn Write) -> fmt::Result {
        self.is_held = self.pace.is_some_and(|pace| pace.credit <= 0) || self.flush(out).is_err();
        if self.is_held {
            Err(fmt::Error)
        } else {
            Ok(())
        }
    }

    /// Whether so many more packed numbers, and then the record's end, are sure to fit.
    #[inline(always)]
    pub(super) fn has_room_for(&self, numbers: usize) -> bool {
        self.len + MOST_DIGITS * numbers + END <= WHOLE
    }

    #[allow(unsafe_code)]
    #[inline(never)]
    fn flush(&mut self, out: &mut dyn Write) -> fmt::Result {
        let bytes = self.bytes.get(..self.len).unwrap_or_default();
        // SAFETY: only ASCII is ever stored.
        let outcome = out.write_str(unsafe { core::str::from_utf8_unchecked(bytes) });
        match &mut self.pace {
            Some(pace) if outcome.is_ok() => {
                (pace.credit, pace.has_taken) = (pace.credit.saturating_sub(self.len as i32), true);
            }
            Some(pace) => pace.has_refused = true,
            None => {}
        }
        outcome.map(|()| self.len = 0)
    }

    /// Adds up to [`Cursor::ROOM`] bytes.
    #[inline(always)]
    pub(super) fn write(
        &mut self,
        out: &mut dyn Write,
        add: impl FnOnce(&mut Cursor<'_>),
    ) -> fmt::Result {
        let mut start = self.len;
        if start > ROOM - Cursor::ROOM {
            self.flush(out)?;
            start = 0;
        }
        let room = self.bytes.get_mut(start..);
        let mut cursor = Cursor {
            places: room.and_then(<[u8]>::first_chunk_mut).ok_or(fmt::Error)?,
            len: 0,
            crc_state: self.crc_state,
        };
        add(&mut cursor);
        (self.len, self.crc_state) = (start + cursor.len, cursor.crc_state);
        Ok(())
    }

    /// [`write`](Self::write) for each item, in fewer instructions.
    #[inline(always)]
    pub(super) fn write_each<T>(
        &mut self,
        out: &mut dyn Write,
        mut items: impl Iterator<Item = T>,
        mut add: impl FnMut(&mut Cursor<'_>, T),
    ) -> fmt::Result {
        loop {
            let (mut len, mut crc_state) = (self.len, self.crc_state);
            while let Some(places) = self.bytes.get_mut(len..).and_then(<[u8]>::first_chunk_mut) {
                let Some(item) = items.next() else {
                    (self.len, self.crc_state) = (len, crc_state);
                    return Ok(());
                };
                let mut cursor = Cursor {
                    places,
                    len: 0,
                    crc_state,
                };
                add(&mut cursor, item);
                (len, crc_state) = (len + cursor.len, cursor.crc_state);
            }
            (self.len, self.crc_state) = (len, crc_state);
            self.flush(out)?;
        }
    }
}

/// Appends bytes to a line. Being a local, its state stays in registers while they are stored.
pub(super) struct Cursor<'l> {
    places: &'l mut [u8; Cursor::ROOM],
    len: usize,
    crc_state: u32,
}

impl Cursor<'_> {
    pub(super) const ROOM: usize = 32;

    #[inline(always)]
    fn put(&mut self, ascii: u8) {
        self.places[self.len % Self::ROOM] = ascii;
        self.len += 1;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, byte: u8) {
        self.put(byte & 0x7F);
        self.crc_state = crc_step(self.crc_state, byte & 0x7F);
    }

    #[inline(always)]
    pub(super) fn append(&mut self, text: &[u8]) {
        let places = self.places.iter_mut().skip(self.len);
        for (place, byte) in places.zip(text) {
            *place = byte & 0x7F;
            self.crc_state = crc_step(self.crc_state, *place);
        }
        self.len = (self.len + text.len()).min(Self::ROOM);
    }

    /// Appends a number in decimal, which takes up to 10 digits.
    #[inline(always)]
    pub(super) fn decimal(&mut self, mut number: u32) {
        // Division gives the last digit first, so they are stacked in a word, four bits each, under
        // a 1 that marks the end.
        let mut waiting = 1u64;
        while number >= 10 {
            (waiting, number) = (waiting << 4 | u64::from(number % 10), number / 10);
        }
        self.push(b'0' + number as u8);
        while waiting > 1 {
            self.push(b'0' + waiting as u8 % 16);
            waiting >>= 4;
        }
    }

    #[inline(always)]
    pub(super) fn packed(&mut self, number: u64) {
        pack(
            number,
            #[inline(always)]
            |digit| {
                self.put(digit);
                self.crc_state = crc_step(self.crc_state, digit);
            },
        );
    }

    /// The start of a sample: its region, what `follows`, and where its address differs from the last.
    #[inline(always)]
    pub(super) fn sample(&mut self, sample: Sample, follows: u32, last_address: &mut usize) {
        self.packed((sample.region.number() << 2 | follows).into());
        self.packed((mem::replace(last_address, sample.address) ^ sample.address) as u64);
    }

    /// Ends the record, and returns its checksum.
    #[inline(always)]
    pub(super) fn end(&mut self) -> u32 {
        self.push(b' ');
        let checksum = !self.crc_state;
        self.put(b'*');
        for shift in [28, 24, 20, 16, 12, 8, 4, 0] {
            self.put(HEX[(checksum >> shift) as usize % 16]);
        }
        self.put(b'\n');
        checksum
    }
}
