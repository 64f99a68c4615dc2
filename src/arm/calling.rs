//! The assembly that opens a window on ARM, or calls a closure inside one.

/// `asm!` for a block that calls a C function with `$call` in r0, and has `$start` in r1 and
/// `$stop` in r4, which the call preserves. It leaves `$found` in r1.
///
/// `clobber_abi` is never wrong, but LLVM refuses it where floats are soft and warns where there
/// are only 16 registers. There the clobbers are spelled out. The q registers are ignored without
/// NEON, and cover a caller that turns it on.
macro_rules! calling_asm {
    (@with [$($floats:tt)*] $($line:expr),+; $run:path, $call:expr, $start:expr, $stop:expr => $found:ident) => {
        core::arch::asm!(
            $($line,)+ run = sym $run, inout("r0") $call => _, inout("r1") $start => $found,
            in("r4") $stop, out("r2") _, out("r3") _, out("r12") _, out("lr") _, $($floats)*
        )
    };
    (@with_neon [$($floats:tt)*] $($block:tt)*) => {
        calling_asm!(@with [
            $($floats)*
            out("q8") _, out("q9") _, out("q10") _, out("q11") _,
            out("q12") _, out("q13") _, out("q14") _, out("q15") _,
        ] $($block)*)
    };
    ($($block:tt)*) => {{
        #[cfg(float = "unknown")]
        calling_asm!(@with [] $($block)*);
        #[cfg(float = "soft")]
        calling_asm!(@with_neon [out("q0") _, out("q1") _, out("q2") _, out("q3") _,] $($block)*);
        #[cfg(float = "d16")]
        calling_asm!(@with_neon [
            out("d0") _, out("d1") _, out("d2") _, out("d3") _,
            out("d4") _, out("d5") _, out("d6") _, out("d7") _,
        ] $($block)*);
        #[cfg(not(any(float = "unknown", float = "soft", float = "d16")))]
        calling_asm!(@with [clobber_abi("C"),] $($block)*);
    }};
}
pub(crate) use calling_asm;

/// Defines `open` and `enclose` for the `Native` in scope. PMCR is at `$pmcr`, and any `$barrier`
/// goes on both sides of each write to it.
macro_rules! windows {
    ($pmcr:literal $(, $barrier:expr)?) => {
        use $crate::arm::calling::calling_asm;
        use $crate::driver::Call;

        $crate::arm::native::a32! {
            /// Passing `stop` through the block keeps the compiler from building it in the window.
            fn open(_: Native, start: u32, mut stop: u32) -> u32 {
                // SAFETY: `Native::new` was promised PMCR, which affects nothing but the counters.
                unsafe {
                    core::arch::asm!(
                        $($barrier,)? concat!("mcr p15, 0, {start}, ", $pmcr, " /* {stop} */"), $($barrier,)?
                        start = in(reg) start, stop = inout(reg) stop,
                        options(nostack, preserves_flags),
                    );
                }
                stop
            }
        }

        /// Where `build.rs` cannot tell which float registers are in use, this is not inlined. Its
        /// callers then see a real call, and it has no floats of its own to lose.
        #[cfg_attr(thumb1, instruction_set(arm::a32))]
        #[cfg_attr(float = "unknown", inline(never))]
        #[cfg_attr(not(float = "unknown"), inline(always))]
        fn enclose<F: FnOnce() -> R, R>(_: Native, start: u32, stop: u32, work: F) -> (R, u32) {
            let mut call = Call::new(work);
            let pmcr;
            // SAFETY: the control register affects only the counters. The block calls `run` once by the C ABI.
            unsafe {
                calling_asm!(
                    $($barrier,)? concat!("mcr p15, 0, r1, ", $pmcr), $($barrier,)?
                    "bl {run}",
                    concat!("mrc p15, 0, r1, ", $pmcr),
                    $($barrier,)? concat!("mcr p15, 0, r4, ", $pmcr) $(, $barrier)?;
                    Call::<F, R>::run, call.address(), start, stop => pmcr
                );
                (call.finish(), pmcr)
            }
        }
    };
}
pub(crate) use windows;
