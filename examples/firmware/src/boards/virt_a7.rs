//! QEMU's `virt` machine with a Cortex-A7.

use core::arch::asm;

use tickmark::armv7;
use tickmark::profile::Registers;

use super::mmio::registers;
use super::{arm_vectors, pl011};

pub use super::pl011::write;
pub use super::semihosting::exit;

pub const CLOCK_HZ: u32 = 1_000_000_000;
pub type Monitor = armv7::Monitor<armv7::CortexA7>;

pub(super) const UART_BASE: usize = 0x0900_0000;
const PMU_INTERRUPT: u32 = 23;
const TIMER_INTERRUPT: u32 = 27;
const SPURIOUS_INTERRUPT: u32 = 1023;

registers! {
    GICD_CTLR: u32 = 0x0800_0000;
    GICD_ISENABLER0: u32 = 0x0800_0100;
    GICC_CTLR: u32 = 0x0801_0000;
    GICC_PMR: u32 = 0x0801_0004;
    GICC_IAR: u32 = 0x0801_000C;
    GICC_EOIR: u32 = 0x0801_0010;
}

pub unsafe fn init() {
    pl011::init::<24_000_000>();
    // SAFETY: QEMU starts the core in supervisor mode.
    unsafe { arm_vectors::install() };
}

pub unsafe fn route_overflow() {
    GICD_ISENABLER0.write(1 << PMU_INTERRUPT);
    GICD_CTLR.write(1);
    GICC_PMR.write(0xFF);
    GICC_CTLR.write(1);
    // SAFETY: the vectors are in place, and the caller has set the handler.
    unsafe { asm!("cpsie i", options(nostack, preserves_flags)) };
}

#[unsafe(no_mangle)]
extern "C" fn board_irq(pc: u32, lr: u32, sp: u32, fp: u32) {
    let interrupt = GICC_IAR.read();
    if interrupt == PMU_INTERRUPT {
        crate::interrupt::dispatch(Registers { pc, lr, sp, fp });
    }
    if interrupt != SPURIOUS_INTERRUPT {
        GICC_EOIR.write(interrupt);
    }
    // After the end of interrupt, since this may not return until the next.
    if interrupt == TIMER_INTERRUPT {
        crate::tasks::tick();
    }
}

pub unsafe fn route_timer() {
    GICD_ISENABLER0.write(1 << TIMER_INTERRUPT);
}

/// Has the virtual timer interrupt in a tenth of a millisecond.
pub unsafe fn restart_timer() {
    // SAFETY: nothing else uses that timer.
    unsafe {
        let hz: u32;
        asm!("mrc p15, 0, {}, c14, c0, 0", out(reg) hz, options(nostack));
        asm!("mcr p15, 0, {}, c14, c3, 0", in(reg) hz / 10_000, options(nostack));
        asm!("mcr p15, 0, {}, c14, c3, 1", "isb", in(reg) 1, options(nostack));
    }
}
