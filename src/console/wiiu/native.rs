//! The real coreinit, which the application links.

#![allow(unsafe_code)]

use super::{Monitor, System};
use crate::{Error, powerpc};

unsafe extern "C" {
    fn OSSetPerformanceMonitor(
        mask: u32,
        mmcr0: u32,
        mmcr1: u32,
        pmc1: u32,
        pmc2: u32,
        pmc3: u32,
        pmc4: u32,
    );
}

/// The Wii U's system. It takes no space, and only a [`Monitor`] ever holds one.
#[derive(Clone, Copy, Debug)]
pub struct Native(powerpc::Native);

impl System for Native {
    type Core = powerpc::Native;

    #[inline(always)]
    fn core(self) -> powerpc::Native {
        self.0
    }

    #[inline(always)]
    fn set_performance_monitor(self, arguments: [u32; 7]) {
        let [mask, mmcr0, mmcr1, pmc1, pmc2, pmc3, pmc4] = arguments;
        // SAFETY: the constructor's caller vouched for the import, and the monitor never enables
        // the interrupt.
        unsafe { OSSetPerformanceMonitor(mask, mmcr0, mmcr1, pmc1, pmc2, pmc3, pmc4) }
    }
}

/// The [`Monitor`] of a real Wii U.
pub type NativeMonitor = Monitor<Native>;

impl Monitor<Native> {
    /// The counters of the calling thread's core: see [`new`](Self::new).
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// The program must run on a Wii U, or an emulator of one. The thread must be pinned to one
    /// core, where nothing else uses the counters.
    #[inline]
    pub unsafe fn native() -> Result<Self, Error> {
        // SAFETY: the monitor reads only the mirrors and the time base, as user mode may.
        Self::new(Native(unsafe { powerpc::Native::new() }))
    }
}
