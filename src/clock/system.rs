//! The clock of `std`.

extern crate std;

use std::sync::LazyLock;
use std::time::Instant;

use super::{Monitor, Timer};
use crate::Error;

/// One for all monitors, so that the frames of different threads line up.
static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

impl Monitor {
    /// A monitor over [`Instant`]. It needs the `std` feature.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn system() -> Result<Self, Error> {
        Self::new(|| EPOCH.elapsed().as_nanos() as u64, Timer::NANOSECONDS)
    }
}
