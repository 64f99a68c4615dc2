//! Assembly that calls a function, and tells the compiler which registers that costs.

/// Declares a function that holds a [`calling_asm!`] block.
///
/// Where `build.rs` cannot tell which float registers are in use, the function is not inlined. Its
/// callers then see a real call, and it has no floats of its own to lose.
macro_rules! calling_fn {
    ($function:item) => {
        #[cfg_attr(thumb1, instruction_set(arm::a32))]
        #[cfg_attr(float = "unknown", inline(never))]
        #[cfg_attr(not(float = "unknown"), inline(always))]
        $function
    };
}
pub(crate) use calling_fn;

/// `asm!` for a block that calls a C function with `$call` in r0, and has `$start` in r1 and
/// `$stop` in r4, which the call preserves. It leaves `$found` in r1.
///
/// `clobber_abi` is never wrong, but LLVM refuses it where floats are soft and warns where there
/// are only 16 registers. There the clobbers are spelled out. The q registers are ignored without
/// NEON, and cover a caller that turns it on.
macro_rules! calling_asm {
    (@with [$($floats:tt)*] $($line:expr),+; $run:path, $call:expr, $start:expr, $stop:expr => $found:ident) => {
        asm!(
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
