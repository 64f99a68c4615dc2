//! The monitors of 3DS, Vita and Wii U applications, which reach the counters by system calls.
//!
//! Each module's `Monitor` implements [`Pmu`](crate::Pmu) over that system's calls, and takes the
//! events of the console's core. None can interrupt, and any call to one can fail. GameCube and Wii
//! programs run privileged and use [`powerpc`](crate::powerpc) instead.
//!
//! On the console, `Monitor::native` gives a `NativeMonitor`. Only a model implements `System`.

pub mod n3ds;
pub mod vita;
pub mod wiiu;

pub use crate::driver::Token;

use crate::Error;

/// On the 3DS and the Vita a negative result is a failure.
const fn check(result: i32) -> Result<(), Error> {
    if result < 0 {
        Err(Error::System(result))
    } else {
        Ok(())
    }
}
