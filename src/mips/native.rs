//! The real coprocessor 0.

#![allow(unsafe_code)]

use core::arch::{asm, global_asm};
use core::marker::PhantomData;

use super::{Coprocessor, MipsCore, Monitor, Native, Pair, Register, Span};
use crate::driver::Call;
use crate::{Error, InterruptMask};

/// `asm!` in MIPS32r2, so that it assembles for older targets too, and with `$at` usable, since the
/// compiler may hand it over as an operand.
macro_rules! r2 {
    ($($line:expr),+; $($operands:tt)*) => {
        asm!(
            ".set push", ".set mips32r2", ".set noat", ".set noreorder",
            $($line,)+
            ".set pop",
            $($operands)*
        )
    };
}

/// Calls `$access!(register number, select)` for a counter register, else gives `$other`.
macro_rules! by_coordinates {
    ($register:expr, $access:ident, $($other:tt)*) => {
        match $register {
            Register::PerfCtl(Pair::P0) => $access!(25, 0),
            Register::PerfCnt(Pair::P0) => $access!(25, 1),
            Register::PerfCtl(Pair::P1) => $access!(25, 2),
            Register::PerfCnt(Pair::P1) => $access!(25, 3),
            Register::PerfCtl(Pair::P2) => $access!(25, 4),
            Register::PerfCnt(Pair::P2) => $access!(25, 5),
            Register::PerfCtl(Pair::P3) => $access!(25, 6),
            Register::PerfCnt(Pair::P3) => $access!(25, 7),
            $($other)*
        }
    };
}

const STATUS_INTERRUPTS_ON: u32 = 1;

impl Native {
    /// Coprocessor 0 of the core that this code runs on.
    ///
    /// # Safety
    /// The caller must be in kernel mode or have Status.CU0 set, on a MIPS32r2 core that has each
    /// register that is used. The value must stay on this VPE, and nothing else there may depend
    /// on the counters.
    #[inline(always)]
    pub const unsafe fn new() -> Self {
        Self(PhantomData)
    }
}

impl<C: MipsCore> Monitor<C> {
    /// Takes this core's monitor, as [`new`](Self::new) does.
    ///
    /// # Errors
    /// As for `new`.
    ///
    /// # Safety
    /// The caller must be in kernel mode, or in user mode with Status.CU0 set, and stay on this
    /// VPE. Nothing else there may use the counters.
    #[inline]
    pub unsafe fn native() -> Result<Self, Error> {
        // SAFETY: the caller's promise; `new` checks the core before it touches the monitor.
        Self::new(unsafe { Native::new() })
    }
}

impl InterruptMask for Native {
    #[inline(always)]
    fn masked<R>(self, body: impl FnOnce() -> R) -> R {
        let status: u32;
        // SAFETY: CP0 is in reach, and masking is harmless.
        unsafe { r2!("di {}", "ehb"; out(reg) status, options(nostack)) };
        let result = body();
        if status & STATUS_INTERRUPTS_ON != 0 {
            // SAFETY: interrupts were on before.
            unsafe { r2!("ei", "ehb"; options(nostack)) };
        }
        result
    }
}

impl Coprocessor for Native {
    #[inline(always)]
    fn read(self, register: Register) -> u32 {
        let value: u32;
        macro_rules! mfc0 {
            ($number:literal, $select:literal) => {
                r2!("mfc0 {}, ${}, {}"; out(reg) value, const $number, const $select, options(nostack))
            };
        }
        // SAFETY: `Native::new` was promised that these are in reach.
        unsafe {
            by_coordinates!(register, mfc0,
                Register::Count => mfc0!(9, 0),
                Register::Status => mfc0!(12, 0),
                Register::PrId => mfc0!(15, 0),
                Register::Config1 => mfc0!(16, 1),
                Register::Config2 => mfc0!(16, 2),
                Register::Config3 => mfc0!(16, 3),
                Register::Config7 => mfc0!(16, 7),
                Register::TcBind => mfc0!(2, 2),
            );
        }
        value
    }

    #[inline(always)]
    fn write(self, register: Register, value: u32) {
        macro_rules! mtc0 {
            ($number:literal, $select:literal) => {
                r2!("mtc0 {}, ${}, {}"; in(reg) value, const $number, const $select, options(nostack))
            };
        }
        // SAFETY: `new`'s caller vouches for the access, and these registers affect only the counters.
        unsafe { by_coordinates!(register, mtc0, _ => {}) }
    }

    #[inline(always)]
    fn clear(self, register: Register) {
        macro_rules! mtc0_zero {
            ($number:literal, $select:literal) => {
                r2!("mtc0 $0, ${}, {}"; const $number, const $select, options(nostack))
            };
        }
        // SAFETY: `new`'s caller vouches for the access, and these registers affect only the counters.
        unsafe { by_coordinates!(register, mtc0_zero, _ => {}) }
    }

    #[inline(always)]
    fn barrier(self) {
        // SAFETY: `ehb` only waits.
        unsafe { r2!("ehb"; options(nostack)) };
    }

    #[inline(always)]
    fn spin(self, turns: u32) {
        if turns == 0 {
            return;
        }
        // SAFETY: it only loads from a live local.
        unsafe {
            r2!(
                "2: addiu {left}, {left}, -1", "bnez {left}, 2b", "lw {scratch}, 0({word})";
                word = in(reg) &raw const turns, left = inout(reg) turns => _, scratch = out(reg) _,
                options(nostack),
            );
        }
    }

    #[inline(always)]
    fn enclose<R>(self, span: Span, work: impl FnOnce() -> R) -> (R, [u32; 4]) {
        enclose(self, span, work)
    }
}

/// The symbol of a window. It has the version in it, so that two versions can be linked together.
macro_rules! symbol {
    ($name:ident) => {
        concat!(
            "__tickmark_",
            env!("CARGO_PKG_VERSION"),
            "_window_",
            stringify!($name)
        )
    };
}

/// Defines functions that zero the counts of the pairs whose bits are in `$pairs`, call
/// `run(call)`, and store the counts. They are functions because `asm!` cannot declare what a MIPS
/// call clobbers, and global assembly because Rust 1.85 spells naked functions in another way.
macro_rules! windows {
    ($($name:ident = $pairs:literal),+) => {$(
        unsafe extern "C" {
            #[link_name = symbol!($name)]
            fn $name(call: *mut (), run: *const (), counts: &mut [u32; 4]);
        }
        global_asm!(
            concat!(".pushsection .text.", symbol!($name), ", \"ax\", @progbits"),
            concat!(".weak ", symbol!($name)), concat!(".type ", symbol!($name), ", @function"),
            ".set push", ".set mips32r2", ".set noreorder", ".balign 4",
            concat!(symbol!($name), ":"),
            // The o32 ABI gives the callee 16 bytes of stack, and its own address in $25.
            "addiu $sp, $sp, -24", "sw $ra, 20($sp)", "sw $6, 16($sp)", "move $25, $5",
            ".if {pairs} & 1", "mtc0 $0, $25, 1", ".endif",
            ".if {pairs} & 2", "mtc0 $0, $25, 3", ".endif",
            ".if {pairs} & 4", "mtc0 $0, $25, 5", ".endif",
            ".if {pairs} & 8", "mtc0 $0, $25, 7", ".endif",
            "jalr $25", "nop",
            ".if {pairs} & 1", "mfc0 $8, $25, 1", ".endif",
            ".if {pairs} & 2", "mfc0 $9, $25, 3", ".endif",
            ".if {pairs} & 4", "mfc0 $10, $25, 5", ".endif",
            ".if {pairs} & 8", "mfc0 $11, $25, 7", ".endif",
            "lw $6, 16($sp)", "lw $ra, 20($sp)",
            ".if {pairs} & 1", "sw $8, 0($6)", ".endif",
            ".if {pairs} & 2", "sw $9, 4($6)", ".endif",
            ".if {pairs} & 4", "sw $10, 8($6)", ".endif",
            ".if {pairs} & 8", "sw $11, 12($6)", ".endif",
            "jr $ra", "addiu $sp, $sp, 24",
            concat!(".size ", symbol!($name), ", . - ", symbol!($name)),
            ".set pop", ".popsection",
            pairs = const $pairs,
        );
    )+};
}

windows!(
    first = 0b0001,
    lower = 0b0011,
    three = 0b0111,
    upper = 0b1100,
    all = 0b1111
);

#[inline(always)]
fn enclose<F: FnOnce() -> R, R>(_: Native, span: Span, work: F) -> (R, [u32; 4]) {
    let window = match span {
        Span::First => first,
        Span::Lower => lower,
        Span::Three => three,
        Span::Upper => upper,
        Span::All => all,
    };
    let mut call = Call::new(work);
    let mut counts = [0; 4];
    // SAFETY: the registers affect only the counters. `window` calls `run` once, on its own `Call`.
    unsafe {
        window(
            call.address().cast(),
            Call::<F, R>::run as *const (),
            &mut counts,
        );
        (call.finish(), counts)
    }
}
