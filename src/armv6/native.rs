//! The real CP15 c15 monitor.

#![allow(unsafe_code)]

use core::marker::PhantomData;

use super::regs::ACCESS_CONTROL;
use super::{Arm11Core, Coprocessor, Monitor, Native, Register};
use crate::arm::calling::windows;
use crate::arm::native::{self as arm, mcr, mrc};
use crate::{Error, InterruptMask};

impl Native {
    /// The coprocessor of the core that this code runs on.
    ///
    /// # Safety
    /// The core must be an ARM11 on which this mode may reach each register that is used. The
    /// value must stay on this core, and nothing else there may depend on the counters.
    #[inline(always)]
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }
}

impl<C: Arm11Core> Monitor<C> {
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

    /// Takes this core's monitor from user mode, as a Linux program on a Pi does.
    ///
    /// # Errors
    /// As for [`user_mode`](Self::user_mode).
    ///
    /// # Safety
    /// As for [`native`](Self::native). Also, the core must be a `C` on which privileged code has
    /// opened user access. User mode can check neither, and meets an undefined instruction.
    #[inline]
    pub unsafe fn native_user_mode() -> Result<Self, Error> {
        // SAFETY: the caller vouches for the core, and that user access has been opened.
        Self::user_mode(unsafe { Native::new() })
    }
}

impl<C: Arm11Core, const TUNABLE: bool> Monitor<C, Native, TUNABLE> {
    /// Opens the monitor to user mode, or closes it again.
    ///
    /// # Errors
    /// [`Error::AccessClosed`] on a core that has no user access, or [`Error::Unprivileged`].
    ///
    /// # Safety
    /// The core must be in the Secure state. Opening also lets user code reach registers that
    /// reset the core, so all user code must be trusted.
    pub unsafe fn set_user_access(&mut self, open: bool) -> Result<(), Error> {
        if !C::HAS_USER_ACCESS {
            return Err(Error::AccessClosed);
        }
        if !arm::is_privileged() {
            return Err(Error::Unprivileged);
        }
        // SAFETY: this is a privileged ARM1176, and the rest is the caller's promise.
        unsafe { mcr::<15, 9, 0>(ACCESS_CONTROL::V.val(open.into()).value) };
        Ok(())
    }
}

impl InterruptMask for Native {
    #[inline(always)]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        arm::masked(body)
    }
}

impl Coprocessor for Native {
    #[inline(always)]
    fn read(self, register: Register) -> u32 {
        // SAFETY: `Native::new` was promised that these are in reach.
        unsafe {
            match register {
                Register::Pmcr => mrc::<15, 12, 0>(),
                Register::Ccnt => mrc::<15, 12, 1>(),
                Register::Pmn0 => mrc::<15, 12, 2>(),
                Register::Pmn1 => mrc::<15, 12, 3>(),
                Register::AccessControl => mrc::<15, 9, 0>(),
                Register::Midr => mrc::<0, 0, 0>(),
            }
        }
    }

    #[inline(always)]
    fn write(self, register: Register, value: u32) {
        // SAFETY: `new`'s caller vouches for the access, and these registers affect only the counters.
        unsafe {
            match register {
                Register::Pmcr => mcr::<15, 12, 0>(value),
                Register::Ccnt => mcr::<15, 12, 1>(value),
                Register::Pmn0 => mcr::<15, 12, 2>(value),
                Register::Pmn1 => mcr::<15, 12, 3>(value),
                Register::AccessControl | Register::Midr => {}
            }
        }
    }

    arm::common_methods!();
}

windows!("c15, c12, 0");
