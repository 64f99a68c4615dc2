//! A Malta board with a MIPS 74K, as its boot monitor leaves it.

use tickmark::mips;

use super::mmio::registers;

/// The clock of QEMU's Malta.
pub const CLOCK_HZ: u32 = 320_000_000;
pub type Monitor = mips::Monitor<mips::Mips74k>;

registers! {
    UART_DATA: u8 = 0xB800_03F8;
    UART_STATUS: u8 = 0xB800_03FD;
    SOFT_RESET: u32 = 0xBF00_0500;
}

pub unsafe fn init() {}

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
