//! The real module. The application chooses the stub library that these imports link against.

#![allow(unsafe_code)]

use super::{Module, Monitor, ScePerf, System};
use crate::Error;
use crate::armv7::{self, Coprocessor, Register};

/// The loaded ScePerf module. It takes no space, and cannot leave its thread.
///
/// No value of it is ever handed out, so each call goes through the checks of [`ScePerf`].
#[derive(Clone, Copy, Debug)]
pub struct Native(armv7::Native);

macro_rules! imports {
    ($($method:ident($($name:ident: $type:ty),*) -> $result:ty = $symbol:ident;)*) => {$(
        #[inline(always)]
        fn $method(self $(, $name: $type)*) -> $result {
            unsafe extern "C" {
                fn $symbol($($name: $type),*) -> $result;
            }
            // SAFETY: the constructor's caller vouched for the import, which checks its arguments.
            unsafe { $symbol($($name),*) }
        }
    )*};
}

impl System for Native {
    imports! {
        reset(thread: i32) -> i32 = scePerfArmPmonReset;
        select_event(thread: i32, counter: u32, event: u8) -> i32 = scePerfArmPmonSelectEvent;
        start(thread: i32) -> i32 = scePerfArmPmonStart;
        stop(thread: i32) -> i32 = scePerfArmPmonStop;
        get_counter_value(thread: i32, counter: u32, value: &mut u32) -> i32
            = scePerfArmPmonGetCounterValue;
        set_counter_value(thread: i32, counter: u32, value: u32) -> i32
            = scePerfArmPmonSetCounterValue;
        software_increment(mask: u32) -> i32 = scePerfArmPmonSoftwareIncrement;
        time_base_value() -> u64 = scePerfGetTimebaseValue;
        time_base_frequency() -> u32 = scePerfGetTimebaseFrequency;
    }

    #[inline(always)]
    fn pmuserenr(self) -> u32 {
        self.0.read(Register::Pmuserenr)
    }

    #[inline(always)]
    fn enables(self) -> Option<[u32; 2]> {
        Some([
            self.0.read(Register::Pmcr),
            self.0.read(Register::Pmcntenset),
        ])
    }

    #[inline]
    fn event_type(self, counter: u32) -> Option<u32> {
        self.0.write(Register::Pmselr, counter);
        self.0.barrier();
        Some(self.0.read(Register::Pmxevtyper))
    }

    #[inline(always)]
    fn spin(self, turns: u32) {
        self.0.spin(turns);
    }
}

impl ScePerf<Native> {
    /// The real module's calls: see [`new`](Self::new).
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// `module` must come from a real load of ScePerf and be true to it, and the module must stay
    /// loaded while this value or a copy is in use.
    #[inline]
    pub unsafe fn native(module: Module) -> Result<Self, Error> {
        // SAFETY: every mode may read PMUSERENR, and `new` fails unless that opens the others.
        Self::new(Native(unsafe { armv7::Native::new() }), module)
    }
}

/// The [`Monitor`] of a real Vita.
pub type NativeMonitor = Monitor<Native>;

impl Monitor<Native> {
    /// The calling thread's counters: see [`new`](Self::new).
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// As for [`ScePerf::native`].
    #[inline]
    pub unsafe fn native(module: Module) -> Result<Self, Error> {
        // SAFETY: the caller's contract is the same.
        Self::new(unsafe { ScePerf::native(module) }?.system, module)
    }
}
