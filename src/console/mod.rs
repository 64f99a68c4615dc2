//! Counters from inside a 3DS, Vita or Wii U application, which has to ask the system for them.
//!
//! Each module's `Monitor` implements [`Pmu`](crate::Pmu) over that system's calls, and takes the
//! events of the console's core. None can interrupt, and any call to one can fail. GameCube and Wii
//! programs run privileged and use [`powerpc`](crate::powerpc) instead.

pub mod n3ds;
pub mod vita;
pub mod wiiu;
mod window;

pub use window::Token;

use crate::Error;

/// On the 3DS and the Vita a negative result is a failure.
const fn check(result: i32) -> Result<(), Error> {
    if result < 0 {
        Err(Error::System(result))
    } else {
        Ok(())
    }
}
