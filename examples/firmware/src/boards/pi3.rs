//! A Raspberry Pi 3, whose boot code starts `kernel8.img` at 0x80000 at EL2, with the caches off.
//!
//! Until the MMU is on, an unaligned access faults. The target's code makes none.

use core::arch::asm;

use tickmark::aarch64;

use super::{raspberry_pi, vectors};

pub use super::pl011::write;
pub(super) use super::raspberry_pi::UART_BASE;
pub use super::raspberry_pi::exit;

/// As `arm_freq=600` in `config.txt` sets it, where the boot code would otherwise choose.
pub const CLOCK_HZ: u32 = 600_000_000;
pub type Monitor = aarch64::Monitor<aarch64::CortexA53>;

pub(super) const PERIPHERALS: usize = 0x3F00_0000;

pub unsafe fn init() {
    raspberry_pi::init_uart();
    // SAFETY: the core is at EL2, and this is the only call. The other cores read memory
    // uncached, so they are sent off before the caches come on.
    unsafe {
        vectors::install();
        park_other_cores();
        enable_caches();
    }
}

/// The boot code has cores 1 to 3 poll a word each for an address. `_start` puts them to sleep.
unsafe fn park_other_cores() {
    // SAFETY: the boot code keeps these words for this purpose.
    unsafe {
        asm!(
            "adr {start}, _start",
            "stp {start}, {start}, [{words}]",
            "str {start}, [{words}, #16]",
            "dsb sy",
            "sev",
            // QEMU runs one core at a time, and would count the others' work as this one's.
            ".rept 4",
            "yield",
            ".endr",
            start = out(reg) _,
            words = in(reg) 0xE0_usize,
            options(nostack, preserves_flags),
        );
    }
}

/// The data cache works only behind the MMU, so the first gigabyte is mapped to itself.
unsafe fn enable_caches() {
    /// Attribute 0 is write-back memory, and 1 a device.
    const ATTRIBUTES: u64 = 0x00_FF;
    /// A block that may be written and has been accessed. Bit 6 is fixed at EL2.
    const BLOCK: u64 = 1 << 10 | 1 << 6 | 0b01;
    const INNER_SHAREABLE: u64 = 0b11 << 8;
    const DEVICE_NEVER_EXECUTE: u64 = 1 << 54 | 1 << 2;
    /// Two fixed bits, cached walks, and addresses of 30 bits, which one table covers.
    const TRANSLATION: u64 = 1 << 31 | 1 << 23 | 0b11_01_01 << 8 | (64 - 30);
    /// The fixed bits, then M, C and I: the MMU and the two caches.
    const CONTROL: u64 = 0x30C5_0830 | 1 | 1 << 2 | 1 << 12;

    #[repr(align(4096))]
    struct Table([u64; 512]);
    static TABLE: Table = {
        let mut table = Table([0; 512]);
        let mut block = 0;
        while block < table.0.len() {
            let address = block << 21;
            let kind = match address < PERIPHERALS {
                true => INNER_SHAREABLE,
                false => DEVICE_NEVER_EXECUTE,
            };
            table.0[block] = address as u64 | BLOCK | kind;
            block += 1;
        }
        table
    };

    // SAFETY: as the map is flat, no address changes its meaning. A reset empties this core's caches.
    unsafe {
        asm!(
            "msr mair_el2, {attributes}",
            "msr tcr_el2, {translation}",
            "msr ttbr0_el2, {table}",
            "tlbi alle2",
            "dsb sy",
            "isb",
            "msr sctlr_el2, {control}",
            "isb",
            attributes = in(reg) ATTRIBUTES,
            translation = in(reg) TRANSLATION,
            table = in(reg) &raw const TABLE,
            control = in(reg) CONTROL,
            options(nostack, preserves_flags),
        );
    }
}
