//! The assembly that ARM11 and ARMv7 have in common.
//!
//! No block in this crate is `pure` or `nomem`: with either, the compiler could merge two reads or
//! move the measured work out from between them.

#![allow(unsafe_code)]

use core::arch::asm;

/// Inlines each function, except in Thumb-1. That has no `mrc`, so there it is a call to A32 code.
macro_rules! a32 {
    ($($function:item)*) => {$(
        #[cfg_attr(thumb1, instruction_set(arm::a32), inline(never))]
        #[cfg_attr(not(thumb1), inline(always))]
        $function
    )*};
}
pub(crate) use a32;

/// Every mode but user has one of these bits of the CPSR.
const PRIVILEGED_MODES: u32 = 0xF;

a32! {
    /// Reads a CP15 register.
    ///
    /// # Safety
    /// The core must have the register, and let this mode read it.
    pub(crate) unsafe fn mrc<const CRN: u8, const CRM: u8, const OP2: u8>() -> u32 {
        let value: u32;
        // SAFETY: the caller's promise; a read has no other effect.
        unsafe {
            asm!(
                "mrc p15, 0, {value}, c{crn}, c{crm}, {op2}",
                value = out(reg) value, crn = const CRN, crm = const CRM, op2 = const OP2,
                options(nostack, preserves_flags),
            );
        }
        value
    }

    /// Writes a CP15 register.
    ///
    /// # Safety
    /// The core must have the register and let this mode write it, and the write must be harmless.
    pub(crate) unsafe fn mcr<const CRN: u8, const CRM: u8, const OP2: u8>(value: u32) {
        // SAFETY: the caller vouches that the register exists, and that this write is allowed and harmless.
        unsafe {
            asm!(
                "mcr p15, 0, {value}, c{crn}, c{crm}, {op2}",
                value = in(reg) value, crn = const CRN, crm = const CRM, op2 = const OP2,
                options(nostack, preserves_flags),
            );
        }
    }

    /// Whether the CPSR shows any mode but user.
    pub(crate) fn is_privileged() -> bool {
        let cpsr: u32;
        // SAFETY: every mode may read the CPSR.
        unsafe { asm!("mrs {}, cpsr", out(reg) cpsr, options(nostack, preserves_flags)) };
        cpsr & PRIVILEGED_MODES != 0
    }

    /// Runs `turns` turns of a load, a subtraction and a branch.
    pub(crate) fn spin(turns: u32) {
        if turns == 0 {
            return;
        }
        // SAFETY: it only loads from a live local.
        unsafe {
            asm!(
                "2: ldr {scratch}, [{word}]",
                "subs {left}, {left}, #1",
                "bne 2b",
                word = in(reg) &raw const turns, left = inout(reg) turns => _, scratch = out(reg) _,
                options(nostack),
            );
        }
    }

    fn mask_interrupts() -> u32 {
        let cpsr: u32;
        // SAFETY: masking is harmless, and does nothing in user mode.
        unsafe { asm!("mrs {}, cpsr", "cpsid if", out(reg) cpsr, options(nostack, preserves_flags)) };
        cpsr
    }

    /// # Safety
    /// `cpsr` must come from the matching `mask_interrupts`.
    unsafe fn restore_interrupts(cpsr: u32) {
        // SAFETY: the mode is the one that we are in, and the masks are as they were.
        unsafe { asm!("msr cpsr_c, {}", in(reg) cpsr, options(nostack, preserves_flags)) };
    }
}

/// Runs `body` with IRQ and FIQ masked.
#[inline(always)]
pub(crate) fn masked<R>(body: impl FnOnce() -> R) -> R {
    let cpsr = mask_interrupts();
    let result = body();
    // SAFETY: `cpsr` is from just above.
    unsafe { restore_interrupts(cpsr) };
    result
}

/// The `Coprocessor` methods that are the same in both families. They need `windows!`.
macro_rules! common_methods {
    () => {
        #[inline(always)]
        fn is_privileged(self) -> bool {
            $crate::arm::native::is_privileged()
        }

        #[inline(always)]
        fn spin(self, turns: u32) {
            $crate::arm::native::spin(turns);
        }

        #[inline(always)]
        fn open(self, start: u32, stop: u32) -> u32 {
            open(self, start, stop)
        }

        #[inline(always)]
        fn enclose<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> R {
            enclose(self, start, stop, work).0
        }

        #[inline(always)]
        fn enclose_and_read<R>(self, start: u32, stop: u32, work: impl FnOnce() -> R) -> (R, u32) {
            enclose(self, start, stop, work)
        }
    };
}
pub(crate) use common_methods;
