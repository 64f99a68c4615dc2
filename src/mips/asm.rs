//! The real coprocessor 0.

#![allow(unsafe_code)]

use core::arch::asm;
use core::marker::PhantomData;

use super::{Coprocessor, MipsCore, Monitor, Native, Pair, Register, Span};
use crate::driver::trampoline::Call;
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
        let result: R = body();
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
        // SAFETY: as for `read`; these registers affect nothing but the counters.
        unsafe { by_coordinates!(register, mtc0, _ => {}) }
    }

    #[inline(always)]
    fn clear(self, register: Register) {
        macro_rules! mtc0_zero {
            ($number:literal, $select:literal) => {
                r2!("mtc0 $0, ${}, {}"; const $number, const $select, options(nostack))
            };
        }
        // SAFETY: as for `write`.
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
        match span {
            Span::First => enclose::<0b0001, _, _>(self, work),
            Span::Lower => enclose::<0b0011, _, _>(self, work),
            Span::Three => enclose::<0b0111, _, _>(self, work),
            Span::Upper => enclose::<0b1100, _, _>(self, work),
            Span::All => enclose::<0b1111, _, _>(self, work),
        }
    }
}

/// `PAIRS` has a bit for each pair. The counts of the others are junk.
#[inline(always)]
fn enclose<const PAIRS: u32, F: FnOnce() -> R, R>(_: Native, work: F) -> (R, [u32; 4]) {
    let mut call: Call<F, R> = Call::new(work);
    let run: unsafe extern "C" fn(&mut Call<F, R>) = Call::run;
    let mut counts: [u32; 4] = [0; 4];
    // SAFETY: as for `write`. The block calls `run` once by the o32 ABI: through $25, with 16 bytes
    // of stack for the callee. It declares every register that a call may change, but for HI, LO,
    // $gp and $ra, which cannot be declared and so are saved.
    unsafe {
        r2!(
            "addiu $sp, $sp, -32",
            "mfhi $2", "sw $2, 16($sp)", "mflo $2", "sw $2, 20($sp)",
            "sw $gp, 24($sp)", "sw $ra, 28($sp)",
            ".if {pairs} & 1", "mtc0 $0, $25, 1", ".endif",
            ".if {pairs} & 2", "mtc0 $0, $25, 3", ".endif",
            ".if {pairs} & 4", "mtc0 $0, $25, 5", ".endif",
            ".if {pairs} & 8", "mtc0 $0, $25, 7", ".endif",
            "jalr $25", "nop",
            ".if {pairs} & 1", "mfc0 $4, $25, 1", ".endif",
            ".if {pairs} & 2", "mfc0 $5, $25, 3", ".endif",
            ".if {pairs} & 4", "mfc0 $6, $25, 5", ".endif",
            ".if {pairs} & 8", "mfc0 $7, $25, 7", ".endif",
            "lw $2, 16($sp)", "lw $3, 20($sp)", "lw $gp, 24($sp)", "lw $ra, 28($sp)",
            "mthi $2", "mtlo $3",
            "addiu $sp, $sp, 32";
            pairs = const PAIRS,
            inout("$4") &raw mut call as usize as u32 => counts[0], out("$5") counts[1],
            out("$6") counts[2], out("$7") counts[3], inout("$25") run => _,
            out("$2") _, out("$3") _, out("$8") _, out("$9") _, out("$10") _, out("$11") _,
            out("$12") _, out("$13") _, out("$14") _, out("$15") _, out("$24") _,
            out("$f0") _, out("$f1") _, out("$f2") _, out("$f3") _, out("$f4") _, out("$f5") _,
            out("$f6") _, out("$f7") _, out("$f8") _, out("$f9") _, out("$f10") _, out("$f11") _,
            out("$f12") _, out("$f13") _, out("$f14") _, out("$f15") _, out("$f16") _,
            out("$f17") _, out("$f18") _, out("$f19") _, out("$f21") _, out("$f23") _,
            out("$f25") _, out("$f27") _, out("$f29") _, out("$f31") _,
        );
        (call.finish(), counts)
    }
}
