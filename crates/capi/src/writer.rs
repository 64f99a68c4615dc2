//! The program's write callback, as a `fmt::Write`.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Display, Write};
use core::mem;

use crate::failure::Outcome;
use crate::status::TICKMARK_ERROR_NULL;
use crate::types::WriteFn;

/// How much of a table goes to the callback at once, unless a line ends sooner.
const BATCH: usize = 80;

#[derive(Clone, Copy)]
pub(crate) struct Writer {
    write: unsafe extern "C" fn(*mut c_void, *const c_char, u32) -> i32,
    context: *mut c_void,
}

impl Writer {
    /// # Safety
    /// `write` must take `context` for as long as the writer is used.
    pub(crate) unsafe fn new(write: WriteFn, context: *mut c_void) -> Outcome<Self> {
        let write = write.ok_or(TICKMARK_ERROR_NULL)?;
        Ok(Self { write, context })
    }

    #[inline(always)]
    pub(crate) fn line(self, text: &impl Display) -> Outcome {
        let mut batched = Batched {
            writer: self,
            len: 0,
            bytes: [0; BATCH],
        };
        Ok(writeln!(batched, "{text}")?)
    }

    fn send(&self, bytes: &[u8]) -> fmt::Result {
        let length: u32 = bytes.len().try_into().map_err(|_| fmt::Error)?;
        if length == 0 {
            return Ok(());
        }
        // SAFETY: `new` was promised this.
        match unsafe { (self.write)(self.context, bytes.as_ptr().cast(), length) } {
            0 => Ok(()),
            _ => Err(fmt::Error),
        }
    }
}

/// Gathers the pieces of a line, many of which are single characters.
struct Batched {
    writer: Writer,
    len: usize,
    bytes: [u8; BATCH],
}

impl Batched {
    fn flush(&mut self) -> fmt::Result {
        let len = mem::take(&mut self.len);
        self.writer.send(self.bytes.get(..len).unwrap_or_default())
    }
}

impl Write for Batched {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            // No character is split between two calls.
            let is_first_byte = byte & 0xC0 != 0x80;
            if is_first_byte && self.len + size_of::<char>() > BATCH {
                self.flush()?;
            }
            *self.bytes.get_mut(self.len).ok_or(fmt::Error)? = byte;
            self.len += 1;
            if byte == b'\n' {
                self.flush()?;
            }
        }
        Ok(())
    }
}

impl Write for Writer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.send(text.as_bytes())
    }
}
