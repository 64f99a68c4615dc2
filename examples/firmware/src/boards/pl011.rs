//! ARM's PL011 UART.

use super::UART_BASE;
use super::mmio::registers;

registers! {
    DATA: u32 = UART_BASE;
    FLAGS: u32 = UART_BASE + 0x18;
    WHOLE_DIVISOR: u32 = UART_BASE + 0x24;
    FRACTIONAL_DIVISOR: u32 = UART_BASE + 0x28;
    LINE_CONTROL: u32 = UART_BASE + 0x2C;
    CONTROL: u32 = UART_BASE + 0x30;
}

const BAUD: u32 = 115_200;
const BUSY: u32 = 1 << 3;
const TRANSMIT_FULL: u32 = 1 << 5;
const EIGHT_BITS_WITH_FIFO: u32 = 0b111 << 4;
const ENABLE_AND_TRANSMIT: u32 = 1 | 1 << 8;

/// Sets 115,200 baud, 8N1.
pub fn init<const CLOCK_HZ: u32>() {
    let sixty_fourths = const { (4 * CLOCK_HZ + BAUD / 2) / BAUD };
    CONTROL.write(0);
    WHOLE_DIVISOR.write(sixty_fourths / 64);
    FRACTIONAL_DIVISOR.write(sixty_fourths % 64);
    // This write latches the divisors.
    LINE_CONTROL.write(EIGHT_BITS_WITH_FIFO);
    CONTROL.write(ENABLE_AND_TRANSMIT);
}

/// Sends text with the line ends that a terminal wants, and waits until it has left.
pub fn write(bytes: &[u8]) {
    for &byte in bytes {
        if byte == b'\n' {
            put(b'\r');
        }
        put(byte);
    }
    while FLAGS.read() & BUSY != 0 {}
}

fn put(byte: u8) {
    while FLAGS.read() & TRANSMIT_FULL != 0 {}
    DATA.write(byte.into());
}
