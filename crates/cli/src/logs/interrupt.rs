//! Holds Ctrl-C back until a half-written file has been cleared away.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

/// While it lives, a signal only makes writing fail. Dropping it lets the signal end the process.
/// A process can hold signals once: afterwards they act at once for good.
#[derive(Default)]
pub struct DeferredSignals {
    /// The signal that came, or 0.
    signal: Arc<AtomicUsize>,
    is_released: Arc<AtomicBool>,
}

impl DeferredSignals {
    pub fn new() -> io::Result<Self> {
        let signals = Self::default();
        // Not SIGHUP: a handler would undo `nohup`.
        for signal in [SIGINT, SIGTERM] {
            flag::register_usize(signal, Arc::clone(&signals.signal), signal as usize)?;
            // Removing a handler would leave its signal ignored.
            flag::register_conditional_default(signal, Arc::clone(&signals.is_released))?;
        }
        Ok(signals)
    }

    pub fn check(&self) -> io::Result<()> {
        match self.signal.load(SeqCst) {
            0 => Ok(()),
            // Not `ErrorKind::Interrupted`, which writers retry.
            _ => Err(io::Error::other("interrupted")),
        }
    }

    /// A writer that fails once a signal has come.
    pub fn watch(&self, out: impl Write) -> impl Write {
        Watched { signals: self, out }
    }
}

impl Drop for DeferredSignals {
    fn drop(&mut self) {
        self.is_released.store(true, SeqCst);
        if let signal @ 1.. = self.signal.load(SeqCst) {
            // A shell stops its script only if the command died of the signal itself.
            let _ = low_level::emulate_default_handler(signal as _);
        }
    }
}

struct Watched<'h, W> {
    signals: &'h DeferredSignals,
    out: W,
}

impl<W: Write> Write for Watched<'_, W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.signals.check()?;
        self.out.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
