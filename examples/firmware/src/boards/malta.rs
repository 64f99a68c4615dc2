//! A Malta board with a MIPS 74K, as its boot monitor leaves it.

use tickmark::{Error, mips};

use super::mmio::registers;

/// The board's name on the command line.
pub const NAME: &str = "malta-74k";
/// Cycles in a second: those of QEMU's Malta.
pub const CLOCK_HZ: u32 = 320_000_000;
/// The board's core.
pub type Core = mips::Mips74k;
/// Its monitor.
pub type Monitor = mips::Monitor<Core>;

registers! {
    UART_DATA: u8 = 0xB800_03F8;
    UART_STATUS: u8 = 0xB800_03FD;
    SOFT_RESET: u32 = 0xBF00_0500;
}

pub unsafe fn init() {}

pub unsafe fn open() -> Result<Monitor, Error> {
    // SAFETY: the firmware is privileged, and the caller makes this the only handle.
    unsafe { Monitor::native() }
}

pub fn write(bytes: &[u8]) {
    const TRANSMIT_EMPTY: u8 = 1 << 5;
    for &byte in bytes {
        while UART_STATUS.read() & TRANSMIT_EMPTY == 0 {}
        UART_DATA.write(byte);
    }
}

pub fn exit() -> ! {
    SOFT_RESET.write(0x42);
    loop {
        core::hint::spin_loop();
    }
}
