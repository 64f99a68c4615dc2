//! One ARM11 MPCore core on ARM's RealView Emulation Baseboard.

use tickmark::armv6;

use super::pl011;

pub use super::pl011::write;
pub use super::semihosting::exit;

/// The clock of a 3DS, the machine that this board stands in for.
pub const CLOCK_HZ: u32 = 268_111_856;
pub type Monitor = armv6::Monitor<armv6::Arm11MpCore>;

pub(super) const UART_BASE: usize = 0x1000_9000;

pub unsafe fn init() {
    pl011::init::<24_000_000>();
}
