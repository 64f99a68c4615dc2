//! A trap entry that gives a sampler the interrupted code's registers.

/// RV32E has only 16.
#[doc(hidden)]
pub const HAS_32_REGISTERS: bool = !cfg!(rv32e);

/// Defines the trap entry `$name`. For interrupt `$cause` it calls `$handler`, a `fn(Registers<usize>)`,
/// and returns. Any other trap goes on to the entry `$other`, with every register as it was.
///
/// The machine timer's cause is 7, and a counter's overflow 13. The handler must use no floats, whose
/// registers are not saved.
///
/// ```ignore
/// // With riscv-rt, whose own entry is the last of these.
/// tickmark::riscv::trap_entry!(_start_trap, 7 => on_timer, else _default_start_trap);
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __riscv_trap_entry {
    ($name:ident, $cause:expr => $handler:path, else $other:ident) => {
        #[allow(non_snake_case)]
        mod $name {
            use super::*;

            extern "C" fn enter(pc: usize, lr: usize, sp: usize, fp: usize) {
                $handler($crate::profile::Registers { pc, lr, sp, fp });
            }

            ::core::arch::global_asm!(
                ".macro tickmark_move wide, narrow, first, registers:vararg",
                ".set .Ltickmark_place, \\first",
                ".irp register, \\registers",
                ".if {word} == 8", "\\wide \\register, .Ltickmark_place * 8(sp)",
                ".else", "\\narrow \\register, .Ltickmark_place * 4(sp)", ".endif",
                ".set .Ltickmark_place, .Ltickmark_place + 1",
                ".endr",
                ".endm",
                concat!(".pushsection .text.", stringify!($name), ", \"ax\""),
                ".balign 4",
                concat!(".global ", stringify!($name)),
                concat!(stringify!($name), ":"),
                "addi sp, sp, -16 * {word}",
                "tickmark_move sd, sw, 0, t0",
                "csrr t0, mcause", "bgez t0, 2f", "andi t0, t0, 0x7FF", "addi t0, t0, -{cause}", "bnez t0, 2f",
                "tickmark_move sd, sw, 1, ra, t1, t2, a0, a1, a2, a3, a4, a5",
                ".if {has_32}", "tickmark_move sd, sw, 10, a6, a7, t3, t4, t5, t6", ".endif",
                "csrr a0, mepc", "mv a1, ra", "addi a2, sp, 16 * {word}", "mv a3, s0",
                "call {enter}",
                "tickmark_move ld, lw, 0, t0, ra, t1, t2, a0, a1, a2, a3, a4, a5",
                ".if {has_32}", "tickmark_move ld, lw, 10, a6, a7, t3, t4, t5, t6", ".endif",
                "addi sp, sp, 16 * {word}",
                "mret",
                "2: tickmark_move ld, lw, 0, t0",
                "addi sp, sp, 16 * {word}",
                concat!("j ", stringify!($other)),
                ".popsection",
                ".purgem tickmark_move",
                word = const ::core::mem::size_of::<usize>(),
                has_32 = const $crate::riscv::HAS_32_REGISTERS as u8,
                cause = const $cause,
                enter = sym enter,
            );
        }
    };
}
