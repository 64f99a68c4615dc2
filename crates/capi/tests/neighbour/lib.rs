//! Another Rust archive, with its own `core`, panic handler and `memcpy`, to link beside ours.

#![cfg_attr(not(target_os = "linux"), no_std)]

use core::fmt::{self, Write};

struct Length(u64);

impl Write for Length {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0 += text.len() as u64;
        Ok(())
    }
}

/// Formats, divides and can panic.
#[unsafe(no_mangle)]
pub extern "C" fn neighbour_digits(dividend: u64, divisor: u64) -> u64 {
    let mut length: Length = Length(0);
    write!(length, "{}", dividend / divisor).map_or(0, |()| length.0)
}

#[cfg(not(target_os = "linux"))]
#[panic_handler]
fn halt(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {}
}
