//! The real CP15 c9 monitor.

#![allow(unsafe_code)]

use core::arch::asm;
use core::marker::PhantomData;

use super::{Armv7Core, Coprocessor, Monitor, Native, Register};
use crate::arm::calling::windows;
use crate::arm::native::{self as arm, a32, mcr, mrc};
use crate::{Error, InterruptMask};

cfg_if::cfg_if! {
    if #[cfg(has_isb)] {
        macro_rules! isb { () => { "isb" }; }
    } else if #[cfg(thumb2)] {
        macro_rules! isb { () => { ".inst.w 0xF3BF8F6F" }; }
    } else {
        // A program built for the Pi 1 also runs on the Pi 2, but its assembler has no `isb`.
        macro_rules! isb { () => { ".inst 0xF57FF06F" }; }
    }
}

impl Native {
    /// The coprocessor of the core that this code runs on.
    ///
    /// # Safety
    /// The core must have the ARMv7 monitor, and let this mode reach each register that is used.
    /// The value must stay on this core, and nothing else there may depend on the counters.
    #[inline(always)]
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }
}

impl<C: Armv7Core> Monitor<C> {
    /// Takes this core's monitor from a privileged mode, as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// Nothing else on this core may use the counters, and the caller must stay on this core.
    #[inline]
    pub unsafe fn native() -> Result<Self, Error> {
        // SAFETY: `new` checks the mode and the core before it touches the monitor.
        Self::new(unsafe { Native::new() })
    }

    /// Takes this core's monitor from user mode, if privileged code has opened it.
    ///
    /// # Errors
    /// As for [`user_mode`](Self::user_mode).
    ///
    /// # Safety
    /// As for [`native`](Self::native): pin the thread. Also, the core must be a `C`.
    #[inline]
    pub unsafe fn native_user_mode() -> Result<Self, Error> {
        // SAFETY: the caller's promise; `user_mode` checks the access first.
        Self::user_mode(unsafe { Native::new() })
    }
}

impl InterruptMask for Native {
    #[inline(always)]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        arm::masked(body)
    }
}

impl Coprocessor for Native {
    const HAS_KERNEL: bool = !cfg!(target_os = "none");

    #[inline(always)]
    fn read(self, register: Register) -> u32 {
        // SAFETY: `Native::new` was promised that these are in reach.
        unsafe {
            match register {
                Register::Pmcr => mrc::<9, 12, 0>(),
                Register::Pmcntenset => mrc::<9, 12, 1>(),
                Register::Pmcntenclr => mrc::<9, 12, 2>(),
                Register::Pmovsr => mrc::<9, 12, 3>(),
                Register::Pmswinc => 0,
                Register::Pmselr => mrc::<9, 12, 5>(),
                Register::Pmccntr => mrc::<9, 13, 0>(),
                Register::Pmxevtyper => mrc::<9, 13, 1>(),
                Register::Pmxevcntr => mrc::<9, 13, 2>(),
                Register::Pmuserenr => mrc::<9, 14, 0>(),
                Register::Pmintenset => mrc::<9, 14, 1>(),
                Register::Pmintenclr => mrc::<9, 14, 2>(),
                Register::Midr => mrc::<0, 0, 0>(),
            }
        }
    }

    #[inline(always)]
    fn write(self, register: Register, value: u32) {
        // SAFETY: `new`'s caller vouches for the access, and these registers affect only the counters.
        unsafe {
            match register {
                Register::Pmcr => mcr::<9, 12, 0>(value),
                Register::Pmcntenset => mcr::<9, 12, 1>(value),
                Register::Pmcntenclr => mcr::<9, 12, 2>(value),
                Register::Pmovsr => mcr::<9, 12, 3>(value),
                Register::Pmswinc => mcr::<9, 12, 4>(value),
                Register::Pmselr => mcr::<9, 12, 5>(value),
                Register::Pmccntr => mcr::<9, 13, 0>(value),
                Register::Pmxevtyper => mcr::<9, 13, 1>(value),
                Register::Pmxevcntr => mcr::<9, 13, 2>(value),
                Register::Pmuserenr => mcr::<9, 14, 0>(value),
                Register::Pmintenset => mcr::<9, 14, 1>(value),
                Register::Pmintenclr => mcr::<9, 14, 2>(value),
                Register::Midr => {}
            }
        }
    }

    #[inline(always)]
    fn barrier(self) {
        barrier(self);
    }

    arm::common_methods!();
}

a32! {
    fn barrier(_: Native) {
        // SAFETY: a core with this monitor has `isb`.
        unsafe { asm!(isb!(), options(nostack, preserves_flags)) };
    }
}

windows!("c9, c12, 0", isb!());
