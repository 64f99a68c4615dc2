//! The program's write callback, as a `fmt::Write`.

use core::ffi::{c_char, c_void};
use core::fmt::{self, Display, Write};

use crate::failure::Outcome;
use crate::status::TICKMARK_ERROR_NULL;
use crate::types::WriteFn;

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
    pub(crate) fn line(mut self, text: &impl Display) -> Outcome {
        Ok(writeln!(self, "{text}")?)
    }
}

impl Write for Writer {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let length: u32 = text.len().try_into().map_err(|_| fmt::Error)?;
        // SAFETY: `new` was promised this.
        if length == 0 || unsafe { (self.write)(self.context, text.as_ptr().cast(), length) } == 0 {
            Ok(())
        } else {
            Err(fmt::Error)
        }
    }
}
