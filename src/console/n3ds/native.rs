//! The real system call.

#![allow(unsafe_code)]

use core::arch::asm;

use super::{Monitor, System};
use crate::Error;
use crate::armv6::{self, Coprocessor};

/// The 3DS kernel. It takes no space, and cannot leave its thread.
#[derive(Clone, Copy, Debug)]
pub struct Native(armv6::Native);

impl Native {
    /// The kernel, for a [`Lock`](super::Lock).
    ///
    /// # Safety
    /// The program must run on a 3DS, or an emulator of one, and be allowed system call 0x3E.
    #[inline]
    pub unsafe fn new() -> Self {
        // SAFETY: only its known loop is used, which touches no coprocessor.
        Self(unsafe { armv6::Native::new() })
    }
}

impl System for Native {
    #[inline(always)]
    fn svc(self, registers: [u32; 4]) -> [u32; 3] {
        let [mut r0, mut r1, mut r2, r3] = registers;
        // SAFETY: `new`'s caller vouched for the call. It takes no pointer, and changes only these
        // registers and the flags.
        unsafe {
            asm!(
                "svc 0x3E",
                inout("r0") r0,
                inout("r1") r1,
                inout("r2") r2,
                inout("r3") r3 => _,
                out("r12") _,
                options(nostack),
            );
        }
        [r0, r1, r2]
    }

    #[inline(always)]
    fn spin(self, turns: u32) {
        self.0.spin(turns);
    }
}

/// The [`Monitor`] of a real 3DS.
pub type NativeMonitor = Monitor<Native>;

impl Monitor<Native> {
    /// The counters of the calling thread's core: see [`new`](Self::new).
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// As for [`Native::new`].
    #[inline]
    pub unsafe fn native() -> Result<Self, Error> {
        // SAFETY: the caller's contract is the same.
        Self::new(unsafe { Native::new() })
    }
}
