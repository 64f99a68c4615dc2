//! One ARM11 MPCore core on ARM's RealView Emulation Baseboard.

use tickmark::{Error, armv6};

use super::pl011;

pub use super::pl011::write;
pub use super::semihosting::exit;

/// The board's name on the command line.
pub const NAME: &str = "mpcore";
/// Cycles in a second: those of a 3DS, the machine that this board stands in for.
pub const CLOCK_HZ: u32 = 268_111_856;
/// The board's core.
pub type Core = armv6::Arm11MpCore;
/// Its monitor.
pub type Monitor = armv6::Monitor<Core>;

pub(super) const UART_BASE: usize = 0x1000_9000;

pub unsafe fn init() {
    pl011::init::<24_000_000>();
}

pub unsafe fn open() -> Result<Monitor, Error> {
    // SAFETY: the firmware is privileged, and the caller makes this the only handle.
    unsafe { Monitor::native() }
}
