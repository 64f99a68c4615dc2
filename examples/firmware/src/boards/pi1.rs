//! A Raspberry Pi 1 or Zero, whose boot code starts `kernel.img` at 0x8000 in Secure supervisor
//! mode, with the caches off.

use core::arch::asm;

use tickmark::armv6;

use super::{raspberry_pi, vectors};

pub use super::pl011::write;
pub(super) use super::raspberry_pi::UART_BASE;
pub use super::raspberry_pi::exit;

pub const CLOCK_HZ: u32 = 700_000_000;
pub type Monitor = armv6::Monitor<armv6::Arm1176>;

pub(super) const PERIPHERALS: usize = 0x2000_0000;

pub unsafe fn init() {
    raspberry_pi::init_uart();
    // SAFETY: the core is privileged, and this is the only call.
    unsafe {
        vectors::install();
        enable_caches();
    }
}

/// The data cache works only behind the MMU, so every megabyte is mapped to itself.
#[instruction_set(arm::a32)]
unsafe fn enable_caches() {
    const SECTION_READ_WRITE: u32 = 0b11 << 10 | 0b10;
    const WRITE_BACK: u32 = 0b11 << 2;
    const NEVER_EXECUTE: u32 = 1 << 4;
    /// M, C, Z, I and XP: the MMU, the data cache, branch prediction, the instruction cache, and
    /// ARMv6 page tables.
    const CONTROL: u32 = 1 | 1 << 2 | 1 << 11 | 1 << 12 | 1 << 23;

    #[repr(align(16384))]
    struct Table([u32; 4096]);
    static mut TABLE: Table = Table([0; 4096]);

    // SAFETY: nothing else uses the table. As the map is flat, no address changes its meaning.
    unsafe {
        let table = (&raw mut TABLE.0).cast::<u32>();
        for megabyte in 0..4096 {
            let address = megabyte << 20;
            let kind = if address < PERIPHERALS {
                WRITE_BACK
            } else {
                NEVER_EXECUTE
            };
            table
                .add(megabyte)
                .write(address as u32 | SECTION_READ_WRITE | kind);
        }
        asm!(
            "mcr p15, 0, {zero}, c7, c7, 0",  // Invalidate the caches,
            "mcr p15, 0, {zero}, c8, c7, 0",  // and the TLBs.
            "mcr p15, 0, {zero}, c7, c10, 4", // Let the table reach memory.
            "mcr p15, 0, {zero}, c2, c0, 2",  // One table serves all addresses,
            "mcr p15, 0, {table}, c2, c0, 0", // this one,
            "mcr p15, 0, {client}, c3, c0, 0", // and its permissions hold.
            "mrc p15, 0, {table}, c1, c0, 0",
            "orr {table}, {table}, {control}",
            "mcr p15, 0, {table}, c1, c0, 0",
            "mcr p15, 0, {zero}, c7, c5, 4",  // Fetch anew.
            zero = in(reg) 0,
            client = in(reg) 1,
            control = in(reg) CONTROL,
            table = inout(reg) table => _,
            options(nostack, preserves_flags),
        );
    }
}
