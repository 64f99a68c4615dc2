//! A writer that carries records over `defmt`.

use core::{fmt, mem, str};

/// A writer for a [`Log`](super::Log) that sends each record as one `defmt` frame, so that other
/// messages cannot land within it. The `tickmark` command reads what the decoder prints.
///
/// 768 bytes hold any record, but for long names and deep stacks, which take up to seven bytes a word,
/// or 13 in 64-bit code. One that does not fit is not sent: the call fails, and a reader counts the record as lost.
///
/// ```no_run
/// use tickmark::{armv6::Arm1176, report::log::{Log, OverDefmt}};
///
/// fn log() -> core::fmt::Result {
///     let mut line = [0; 768];
///     let mut log = Log::<Arm1176, _>::begin(OverDefmt::new(&mut line))?;
///     log.clock(700_000_000)?;
///     log.end().map(drop)
/// }
/// ```
#[derive(Debug)]
pub struct OverDefmt<'a> {
    line: &'a mut [u8],
    len: usize,
}

impl<'a> OverDefmt<'a> {
    /// A writer that gathers each line here.
    pub fn new(line: &'a mut [u8]) -> Self {
        Self { line, len: 0 }
    }
}

impl fmt::Write for OverDefmt<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for byte in text.bytes() {
            // A failure leaves it empty, ready for the next record.
            let len = mem::take(&mut self.len);
            if byte == b'\n' {
                let line = self
                    .line
                    .get(..len)
                    .and_then(|bytes| str::from_utf8(bytes).ok());
                // No log level can filter this out.
                defmt::println!("{=str}", line.ok_or(fmt::Error)?);
            } else {
                *self.line.get_mut(len).ok_or(fmt::Error)? = byte;
                self.len = len + 1;
            }
        }
        Ok(())
    }
}
