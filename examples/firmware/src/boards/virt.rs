//! QEMU's `virt` machine with any of its cores.

use core::arch::asm;

use tickmark::profile::Registers;

use super::mmio::registers;
use super::{generic_timer, pl011, vectors};

pub use super::pl011::write;
pub use super::semihosting::exit;

pub const CLOCK_HZ: u32 = 1_000_000_000;

#[cfg(feature = "virt-a7")]
pub type Monitor = tickmark::armv7::Monitor<tickmark::armv7::CortexA7>;
#[cfg(feature = "virt-a15")]
pub type Monitor = tickmark::armv7::Monitor<tickmark::armv7::CortexA15>;
#[cfg(feature = "virt-a53-32")]
pub type Monitor = tickmark::armv7::Monitor<tickmark::armv7::CortexA53>;
#[cfg(feature = "virt-a53")]
pub type Monitor = tickmark::aarch64::Monitor<tickmark::aarch64::CortexA53>;
#[cfg(feature = "virt-a72")]
pub type Monitor = tickmark::aarch64::Monitor<tickmark::aarch64::CortexA72>;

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
    // SAFETY: the core starts in supervisor mode, or at EL1 or EL2.
    unsafe { vectors::install() };
}

/// Each core has its own vectors, and its own copy of the controller's registers that `enable` needs.
#[cfg(feature = "second-core")]
pub unsafe fn init_second_core() {
    // SAFETY: the core starts as the first did, and the caller has set the handler.
    unsafe {
        vectors::install();
        route_overflow();
    }
}

/// Lets an interrupt through the controller, as far as the core's own mask.
fn enable(interrupt: u32) {
    GICD_ISENABLER0.write(1 << interrupt);
    GICD_CTLR.write(1);
    GICC_PMR.write(0xFF);
    GICC_CTLR.write(1);
}

pub unsafe fn route_overflow() {
    enable(PMU_INTERRUPT);
    // SAFETY: the vectors are in place, and the caller has set the handler.
    unsafe { unmask() };
}

pub unsafe fn unmask() {
    // SAFETY: the caller's promise.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("cpsie i", options(nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("msr daifclr, #2", options(nostack, preserves_flags));
    }
}

#[unsafe(no_mangle)]
extern "C" fn board_irq(pc: usize, lr: usize, sp: usize, fp: usize) {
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
    enable(TIMER_INTERRUPT);
}

/// Has the virtual timer interrupt in a tenth of a millisecond.
pub unsafe fn restart_timer() {
    // SAFETY: nothing else uses that timer.
    unsafe { generic_timer::start(generic_timer::rate() / 10_000) };
}
