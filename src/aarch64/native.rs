//! The real system registers.
//!
//! No block is `pure` or `nomem`: with either, the compiler could merge two reads or move the
//! measured work out from between them.

#![allow(unsafe_code)]

use core::arch::asm;
use core::marker::PhantomData;

use super::{Aarch64Core, Coprocessor, EventCounter, Monitor, Native, Register};
use crate::driver::Call;
use crate::{Error, InterruptMask};

/// A program for an operating system runs at EL0.
const IS_APPLICATION: bool = cfg!(any(unix, windows, target_os = "horizon"));

impl Native {
    /// The coprocessor of the core that this code runs on.
    ///
    /// # Safety
    /// The core must have PMUv3, and let this level reach each register that is used. The value
    /// must stay on this core, and nothing else there may depend on the counters.
    #[inline(always)]
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }
}

impl<C: Aarch64Core> Monitor<C> {
    /// Takes this core's monitor from EL1 or above, as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// Nothing else on this core may use the counters, and the caller must stay on this core. On
    /// bare metal it must not run at EL0, where the first read traps.
    #[inline]
    pub unsafe fn native() -> Result<Self, Error> {
        // SAFETY: `new` checks the core and the monitor's version before it touches the monitor.
        Self::new(unsafe { Native::new() })
    }

    /// Takes this core's monitor from EL0, if a higher level has opened it.
    ///
    /// # Errors
    /// As for [`user_mode`](Self::user_mode).
    ///
    /// # Safety
    /// Nothing else on this core may use the counters, and the caller must stay on it: pin the
    /// thread. The core must be a `C` with PMUv3. On bare metal, the monitor's
    /// [`mask`](crate::Interrupts::mask) traps at EL0.
    #[inline]
    pub unsafe fn native_user_mode() -> Result<Self, Error> {
        // SAFETY: the caller's promise; `user_mode` checks the access first.
        Self::user_mode(unsafe { Native::new() })
    }
}

impl InterruptMask for Native {
    /// Masks IRQ and FIQ, except in an application, which may not.
    #[inline(always)]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        if IS_APPLICATION {
            return body();
        }
        let daif: u64;
        // SAFETY: masking is harmless.
        unsafe {
            asm!("mrs {}, daif", "msr daifset, #3", out(reg) daif, options(nostack, preserves_flags))
        };
        let result = body();
        // SAFETY: the masks are as they were.
        unsafe { asm!("msr daif, {}", in(reg) daif, options(nostack, preserves_flags)) };
        result
    }
}

/// Defines `read` and `write` from each register's name in assembly.
macro_rules! accessors {
    (
        read_write { $($both:pat => $both_name:literal,)* }
        read_only { $($read:pat => $read_name:literal,)* }
        write_only { $written:pat => $written_name:literal, }
    ) => {
        #[inline(always)]
        fn read(self, register: Register) -> u64 {
            let value;
            // SAFETY: `Native::new` was promised that these are in reach.
            unsafe {
                match register {
                    $($both => asm!(concat!("mrs {}, ", $both_name), out(reg) value, options(nostack, preserves_flags)),)*
                    $($read => asm!(concat!("mrs {}, ", $read_name), out(reg) value, options(nostack, preserves_flags)),)*
                    $written => value = 0,
                }
            }
            value
        }

        #[inline(always)]
        fn write(self, register: Register, value: u64) {
            // SAFETY: `new`'s caller vouches for the access, and these registers affect only the counters and debugging.
            unsafe {
                match register {
                    $($both => asm!(concat!("msr ", $both_name, ", {}"), in(reg) value, options(nostack, preserves_flags)),)*
                    $written => asm!(concat!("msr ", $written_name, ", {}"), in(reg) value, options(nostack, preserves_flags)),
                    $($read)|* => {}
                }
            }
        }
    };
}

impl Coprocessor for Native {
    const HAS_KERNEL: bool = !cfg!(target_os = "none");

    accessors! {
        read_write {
            Register::Pmcr => "pmcr_el0",
            Register::Pmcntenset => "pmcntenset_el0",
            Register::Pmcntenclr => "pmcntenclr_el0",
            Register::Pmovsclr => "pmovsclr_el0",
            Register::Pmovsset => "pmovsset_el0",
            Register::Pmselr => "pmselr_el0",
            Register::Pmxevtyper => "pmxevtyper_el0",
            Register::Pmxevcntr => "pmxevcntr_el0",
            Register::Pmccntr => "pmccntr_el0",
            Register::Pmccfiltr => "pmccfiltr_el0",
            Register::Pmevcntr(EventCounter::C0) => "pmevcntr0_el0",
            Register::Pmevcntr(EventCounter::C1) => "pmevcntr1_el0",
            Register::Pmevcntr(EventCounter::C2) => "pmevcntr2_el0",
            Register::Pmevcntr(EventCounter::C3) => "pmevcntr3_el0",
            Register::Pmevcntr(EventCounter::C4) => "pmevcntr4_el0",
            Register::Pmevcntr(EventCounter::C5) => "pmevcntr5_el0",
            Register::Pmevtyper(EventCounter::C0) => "pmevtyper0_el0",
            Register::Pmevtyper(EventCounter::C1) => "pmevtyper1_el0",
            Register::Pmevtyper(EventCounter::C2) => "pmevtyper2_el0",
            Register::Pmevtyper(EventCounter::C3) => "pmevtyper3_el0",
            Register::Pmevtyper(EventCounter::C4) => "pmevtyper4_el0",
            Register::Pmevtyper(EventCounter::C5) => "pmevtyper5_el0",
            Register::Pmuserenr => "pmuserenr_el0",
            Register::Pmintenset => "pmintenset_el1",
            Register::Pmintenclr => "pmintenclr_el1",
            Register::MdcrEl2 => "mdcr_el2",
        }
        read_only {
            Register::Pmceid0 => "pmceid0_el0",
            Register::Pmceid1 => "pmceid1_el0",
            Register::Midr => "midr_el1",
            Register::IdAa64dfr0 => "id_aa64dfr0_el1",
            Register::CurrentEl => "currentel",
        }
        write_only {
            Register::Pmswinc => "pmswinc_el0",
        }
    }

    #[inline(always)]
    fn barrier(self) {
        // SAFETY: it only waits.
        unsafe { asm!("isb", options(nostack, preserves_flags)) };
    }

    #[inline(always)]
    fn is_privileged(self) -> bool {
        !IS_APPLICATION
    }

    #[inline(always)]
    fn spin(self, turns: u32) {
        if turns == 0 {
            return;
        }
        // SAFETY: it only loads from a live local.
        unsafe {
            asm!(
                "2: ldr {scratch:w}, [{word}]",
                "subs {left:w}, {left:w}, #1",
                "b.ne 2b",
                word = in(reg) &raw const turns, left = inout(reg) turns => _, scratch = out(reg) _,
                options(nostack),
            );
        }
    }

    #[inline(always)]
    fn hold(self, mut word: u64) -> u64 {
        // SAFETY: the block is empty.
        unsafe { asm!("/* {} */", inout(reg) word, options(nostack, preserves_flags)) };
        word
    }

    /// Passing `stop` through the block keeps the compiler from building it in the window.
    #[inline(always)]
    fn open(self, start: u64, mut stop: u64) -> u64 {
        // SAFETY: `Native::new` was promised PMCR, which affects nothing but the counters.
        unsafe {
            asm!(
                "isb", "msr pmcr_el0, {start} /* {stop} */", "isb",
                start = in(reg) start, stop = inout(reg) stop,
                options(nostack, preserves_flags),
            );
        }
        stop
    }

    #[inline(always)]
    fn enclose<R>(self, start: u64, stop: u64, work: impl FnOnce() -> R) -> (R, u64) {
        enclose(start, stop, work)
    }
}

/// `asm!` for a block that calls a C function, with arguments in x0 and x1.
#[cfg(not(target_feature = "neon"))]
macro_rules! calling_asm {
    ($($line:literal),+; $($operands:tt)*) => { asm!($($line,)+ $($operands)* clobber_abi("C")) };
}

/// In a caller with SVE, `clobber_abi` names FFR and LLVM warns of it, so the clobbers are spelled
/// out. Some systems forbid x18 among them, so x21 keeps it.
#[cfg(target_feature = "neon")]
macro_rules! calling_asm {
    (@but [$($clobbered:tt)*] $($block:tt)*) => { asm!($($block)* $(out($clobbered) _,)*) };
    ($($line:literal),+; $($operands:tt)*) => {
        calling_asm!(@but [
            "x2" "x3" "x4" "x5" "x6" "x7" "x8" "x9" "x10" "x11" "x12" "x13" "x14" "x15" "x16" "x17"
            "x21" "x30"
            "z0" "z1" "z2" "z3" "z4" "z5" "z6" "z7" "z8" "z9" "z10" "z11" "z12" "z13" "z14" "z15"
            "z16" "z17" "z18" "z19" "z20" "z21" "z22" "z23" "z24" "z25" "z26" "z27" "z28" "z29"
            "z30" "z31"
            "p0" "p1" "p2" "p3" "p4" "p5" "p6" "p7" "p8" "p9" "p10" "p11" "p12" "p13" "p14" "p15"
        ] "mov x21, x18", $($line,)+ "mov x18, x21", $($operands)*)
    };
}

#[inline(always)]
fn enclose<F: FnOnce() -> R, R>(start: u64, stop: u64, work: F) -> (R, u64) {
    let mut call = Call::new(work);
    let pmcr;
    // SAFETY: PMCR affects only the counters. The block calls `run` once by the C ABI, which preserves x20.
    unsafe {
        calling_asm!(
            "isb", "msr pmcr_el0, x1", "isb",
            "bl {run}",
            "mrs x1, pmcr_el0",
            "isb", "msr pmcr_el0, x20", "isb";
            run = sym Call::<F, R>::run,
            inout("x0") call.address() => _, inout("x1") start => pmcr, in("x20") stop,
        );
        (call.finish(), pmcr)
    }
}
