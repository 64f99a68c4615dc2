//! The real special-purpose registers. They go by number: assemblers get the mnemonics wrong.

#![allow(unsafe_code)]

use core::arch::asm;
use core::marker::PhantomData;

use super::{Coprocessor, Mirrors, Mmcrs, Monitor, Native, PowerPcCore, Register};
use crate::driver::Call;
use crate::{Error, InterruptMask};

const MSR_EXTERNAL_INTERRUPTS: u32 = 0x8000;
const HID0_ICACHE_ON: u32 = 0x8000;
const HID0_ICACHE_LOCKED: u32 = 0x2000;
const HID0_EMPTY_ICACHE: u32 = 0x0800;
const HID0_EMPTY_DCACHE: u32 = 0x0400;

impl Native {
    /// The registers of the core that this code runs on.
    ///
    /// # Safety
    /// The core must be of the 750 family, and in supervisor mode for all but the mirrors and the
    /// time base. The value must stay on this core, and nothing else there may depend on the
    /// counters that it writes.
    #[inline(always)]
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }
}

impl<C: PowerPcCore> Monitor<C> {
    /// Takes this core's monitor, as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// The caller must be in supervisor mode, as GameCube and Wii programs are, and stay on this
    /// core. Nothing else there may use the counters.
    #[inline]
    pub unsafe fn native() -> Result<Self, Error> {
        // SAFETY: the caller's promise; `new` checks the core before it touches the monitor.
        Self::new(unsafe { Native::new() })
    }
}

impl Mirrors {
    /// The mirrors of the core that this code runs on, from any mode.
    ///
    /// # Safety
    /// The core must be of the 750 family: user mode cannot check.
    #[inline(always)]
    pub const unsafe fn native() -> Self {
        // SAFETY: the caller's promise; `Mirrors` only reads what every mode may.
        Self::new(unsafe { Native::new() })
    }
}

impl InterruptMask for Native {
    #[inline(always)]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        let msr: u32;
        // SAFETY: supervisor mode was promised, and only the interrupt enable changes.
        unsafe {
            asm!("mfmsr {}", out(reg) msr, options(nostack, preserves_flags));
            asm!("mtmsr {}", in(reg) msr & !MSR_EXTERNAL_INTERRUPTS, options(nostack, preserves_flags));
        }
        let result = body();
        // SAFETY: this only unmasks what was unmasked. The MSR is read again, since the system may have enabled the FPU.
        unsafe {
            let now: u32;
            asm!("mfmsr {}", out(reg) now, options(nostack, preserves_flags));
            asm!("mtmsr {}", in(reg) now | msr & MSR_EXTERNAL_INTERRUPTS, options(nostack, preserves_flags));
        }
        result
    }
}

impl Coprocessor for Native {
    #[inline(always)]
    fn read(self, register: Register) -> u32 {
        let value: u32;
        macro_rules! read {
            ($($name:ident)*) => {
                match register {
                    $(Register::$name => asm!(
                        "mfspr {}, {}", out(reg) value, const Register::$name as u32,
                        options(nostack, preserves_flags),
                    ),)*
                    // `mftb` and `mftbu`, which LLVM would assemble as an `mfspr` of later cores.
                    Register::Tbl => asm!(".long 0x7C0C42E6 | ({} << 21)", out(reg) value, options(nostack, preserves_flags)),
                    Register::Tbu => asm!(".long 0x7C0D42E6 | ({} << 21)", out(reg) value, options(nostack, preserves_flags)),
                }
            };
        }
        // SAFETY: `Native::new` was promised that these are in reach.
        unsafe {
            read!(Mmcr0 Mmcr1 Pmc1 Pmc2 Pmc3 Pmc4 Sia Ummcr0 Ummcr1 Upmc1 Upmc2 Upmc3 Upmc4 Usia Pvr);
        }
        value
    }

    #[inline(always)]
    fn write(self, register: Register, value: u32) {
        macro_rules! write {
            ($($name:ident)*) => {
                match register {
                    $(Register::$name => asm!(
                        "mtspr {}, {}", const Register::$name as u32, in(reg) value,
                        options(nostack, preserves_flags),
                    ),)*
                    _ => {}
                }
            };
        }
        // SAFETY: `new`'s caller vouches for the access, and these registers affect only the counters.
        unsafe { write!(Mmcr0 Mmcr1 Pmc1 Pmc2 Pmc3 Pmc4 Sia) }
    }

    #[inline(always)]
    fn barrier(self) {
        // SAFETY: `isync` only waits.
        unsafe { asm!("isync", options(nostack, preserves_flags)) };
    }

    fn refetch_code(self) {
        self.masked(|| {
            let hid0: u32;
            // SAFETY: supervisor mode was promised, and a read changes nothing.
            unsafe { asm!("mfspr {}, 1008", out(reg) hid0, options(nostack, preserves_flags)) };
            if hid0 & (HID0_ICACHE_ON | HID0_ICACHE_LOCKED) == HID0_ICACHE_ON {
                let emptying = hid0 & !HID0_EMPTY_DCACHE | HID0_EMPTY_ICACHE;
                // SAFETY: an unlocked instruction cache holds only copies, and the bit clears
                // itself. No handler can change the other bits in between.
                unsafe {
                    asm!("isync", "mtspr 1008, {}", "isync", in(reg) emptying, options(nostack, preserves_flags));
                }
            }
        });
    }

    #[inline(always)]
    fn spin(self, turns: u32) {
        if turns == 0 {
            return;
        }
        // SAFETY: it only loads from a live local.
        unsafe {
            asm!(
                "2: lwz {scratch}, 0({word})",
                "addic. {left}, {left}, -1",
                "bne 2b",
                word = in(reg_nonzero) &raw const turns, left = inout(reg) turns => _,
                scratch = out(reg) _, out("cr0") _, out("xer") _,
                options(nostack),
            );
        }
    }

    /// Passing `stop` through the block keeps the compiler from building it inside the window.
    #[inline(always)]
    fn open(self, start: Mmcrs, mut stop: Mmcrs) -> Mmcrs {
        // SAFETY: `new`'s caller vouches for the access, and the MMCRs affect only the counters.
        unsafe {
            asm!(
                "mtspr 956, {start1}", "isync", "mtspr 952, {start0}", "isync /* {stop0} {stop1} */",
                start0 = in(reg) start.mmcr0, start1 = in(reg) start.mmcr1,
                stop0 = inout(reg) stop.mmcr0, stop1 = inout(reg) stop.mmcr1,
                options(nostack, preserves_flags),
            );
        }
        stop
    }

    #[inline(always)]
    fn enclose<R>(self, start: Mmcrs, stop: Mmcrs, work: impl FnOnce() -> R) -> R {
        enclose(self, start, stop, work).0
    }

    #[inline(always)]
    fn enclose_and_read<R>(
        self,
        start: Mmcrs,
        stop: Mmcrs,
        work: impl FnOnce() -> R,
    ) -> (R, Mmcrs) {
        enclose(self, start, stop, work)
    }
}

/// `asm!` that calls `$run($call)` inside the window, from a frame where the callee may save the
/// link register. The call preserves r27 and r28. `$found` gets the control registers as
/// the call left them.
macro_rules! calling_asm {
    ($run:path, $call:expr, $start:expr, $stop:expr => $found:ident; [$($before:literal),*] [$($after:literal),*] $($clobbers:tt)*) => {
        asm!(
            "stwu 1, -16(1)", $($before,)*
            "mtspr 956, 5", "isync", "mtspr 952, 4", "isync",
            "bl {run}",
            "mfspr 4, 952", "mfspr 5, 956",
            "isync", "mtspr 952, 27", "isync", "mtspr 956, 28",
            $($after,)* "addi 1, 1, 16",
            run = sym $run,
            inout("r3") $call => _,
            inout("r4") $start.mmcr0 => $found.mmcr0, inout("r5") $start.mmcr1 => $found.mmcr1,
            in("r27") $stop.mmcr0, in("r28") $stop.mmcr1,
            out("r0") _, out("r6") _, out("r7") _, out("r8") _, out("r9") _, out("r10") _,
            out("r11") _, out("r12") _, out("xer") _,
            out("cr0") _, out("cr1") _, out("cr5") _, out("cr6") _, out("cr7") _,
            $($clobbers)*
        )
    };
}

/// Where `asm!` cannot name all that a call clobbers, this is not inlined. Its callers then see a
/// real call, and it has only its own link register to keep.
#[cfg_attr(float = "unknown", inline(never))]
#[cfg_attr(not(float = "unknown"), inline(always))]
fn enclose<F: FnOnce() -> R, R>(_: Native, start: Mmcrs, stop: Mmcrs, work: F) -> (R, Mmcrs) {
    let mut call = Call::<F, R>::new(work);
    let mut found = Mmcrs::default();
    // SAFETY: the MMCRs affect only the counters. The block calls `run` once by the C ABI. The clobbers are the ABI's,
    // by name: `clobber_abi` would also have all the callee-saved float registers stored. vs0 to
    // vs13 overlap f0 to f13, which LLVM fails on by those names where floats are soft.
    unsafe {
        #[cfg(not(float = "unknown"))]
        calling_asm!(
            Call::<F, R>::run, call.address(), start, stop => found; [] []
            out("lr") _, out("ctr") _,
            out("vs0") _, out("vs1") _, out("vs2") _, out("vs3") _, out("vs4") _, out("vs5") _,
            out("vs6") _, out("vs7") _, out("vs8") _, out("vs9") _, out("vs10") _, out("vs11") _,
            out("vs12") _, out("vs13") _,
            out("v0") _, out("v1") _, out("v2") _, out("v3") _, out("v4") _, out("v5") _,
            out("v6") _, out("v7") _, out("v8") _, out("v9") _, out("v10") _, out("v11") _,
            out("v12") _, out("v13") _, out("v14") _, out("v15") _, out("v16") _, out("v17") _,
            out("v18") _, out("v19") _,
        );
        #[cfg(float = "unknown")]
        calling_asm!(
            Call::<F, R>::run, call.address(), start, stop => found;
            ["mflr 0", "stw 0, 8(1)"] ["lwz 0, 8(1)", "mtlr 0"]
        );
        (call.finish(), found)
    }
}
