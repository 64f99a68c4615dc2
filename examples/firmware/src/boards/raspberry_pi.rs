//! The devices that the Pi 1 and the Pi 3 both have.

use super::mmio::registers;
use super::{PERIPHERALS, pl011};

pub(super) const UART_BASE: usize = PERIPHERALS + 0x20_1000;

registers! {
    GPFSEL1: u32 = PERIPHERALS + 0x20_0004;
    PM_RSTC: u32 = PERIPHERALS + 0x10_001C;
    PM_RSTS: u32 = PERIPHERALS + 0x10_0020;
    PM_WDOG: u32 = PERIPHERALS + 0x10_0024;
}

pub fn init_uart() {
    // GPIO 14 becomes the UART's output: function 0b100, in the fifth field of three bits.
    GPFSEL1.write(GPFSEL1.read() & !(0b111 << 12) | 0b100 << 12);
    pl011::init::<48_000_000>();
}

/// Has the watchdog reset the board into partition 63, which the boot code takes to mean "halt".
pub fn exit() -> ! {
    const PASSWORD: u32 = 0x5A00_0000;
    const PARTITION_63: u32 = 0x555;
    const FULL_RESET: u32 = 0x20;
    PM_RSTS.write(PASSWORD | PARTITION_63);
    PM_WDOG.write(PASSWORD | 10);
    PM_RSTC.write(PASSWORD | FULL_RESET);
    loop {
        core::hint::spin_loop();
    }
}
