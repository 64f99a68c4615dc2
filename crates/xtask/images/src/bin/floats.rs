//! Holds a float in every register while `measure` runs work that overwrites them all.
//!
//! It runs under `qemu-user`, where each access to the monitor traps and is stepped over. Its exit
//! status is 0 if nothing was lost.

#![no_std]
#![no_main]
#![cfg_attr(
    any(target_arch = "mips", target_arch = "powerpc"),
    feature(asm_experimental_arch)
)]
#![allow(stable_features, unused_features)]

use core::hint::black_box;
use core::ptr;

#[path = "../linux.rs"]
mod linux;

const TURNS: u32 = 5;
/// The sum of 1 to 32.
const SUM: f64 = 528.0;

static FLOATS: [f64; 32] = {
    let (mut floats, mut index) = ([0.0; 32], 0);
    while index < floats.len() {
        floats[index] = index as f64 + 1.0;
        index += 1;
    }
    floats
};
/// No atomic, since the PlayStation has none.
static mut WORKED: u32 = 0;

images::entry!(main);

/// Loads 32 floats, runs `$between`, and adds them up. Volatile loads cannot be put off.
macro_rules! sum_across {
    ($floats:expr, $between:expr) => {
        sum_across!($floats, $between;
            a b c d e f g h i j k l m n o p q r s t u v w x y z aa bb cc dd ee ff)
    };
    ($floats:expr, $between:expr; $($name:ident)*) => {{
        let [$($name),*] = $floats;
        // SAFETY: each is a reference.
        $(let $name = unsafe { ptr::read_volatile($name) };)*
        $between;
        // SAFETY: it is a reference. No addition can come before this load.
        (unsafe { ptr::read_volatile(&0.0) }) $(+ $name)*
    }};
}

#[inline(never)]
fn overwrite_floats() {
    black_box(sum_across!(black_box(&[-7.5_f64; 32]), black_box(())));
    // SAFETY: the program has one thread.
    unsafe { WORKED += 1 };
}

/// Calls through a pointer, which on PowerPC overwrites the count register too.
#[inline(always)]
fn work() {
    black_box(overwrite_floats as fn())();
}

/// Whether a loop of windows keeps its floats and its count of turns. It calls nothing else, so it
/// returns only if the window accounts for the link register.
macro_rules! survives {
    ($family:ident, $($argument:expr),+) => {{
        #[inline(never)]
        fn sum_bits(floats: &[f64; 32], turns: u32) -> u64 {
            use tickmark::$family::{Coprocessor, Native};
            // SAFETY: no access takes effect.
            let coprocessor = unsafe { Native::new() };
            let sum = sum_across!(floats, for _ in 0..turns {
                coprocessor.enclose($($argument,)+ work);
            });
            sum.to_bits()
        }
        // SAFETY: the program has one thread.
        unsafe { WORKED = 0 };
        let sum = sum_bits(black_box(&FLOATS), black_box(TURNS));
        // SAFETY: the program has one thread.
        sum == SUM.to_bits() && unsafe { WORKED } == TURNS
    }};
}

fn main() {
    linux::step_over_illegal_instructions();
    #[cfg(target_arch = "arm")]
    let survived = survives!(armv6, 1, 0) && survives!(armv7, 1, 0);
    #[cfg(target_arch = "aarch64")]
    let survived = survives!(aarch64, 1, 0);
    #[cfg(target_arch = "powerpc")]
    let survived = {
        const WORDS: tickmark::powerpc::Mmcrs = tickmark::powerpc::Mmcrs { mmcr0: 0, mmcr1: 0 };
        survives!(powerpc, WORDS, WORDS)
    };
    #[cfg(target_arch = "mips")]
    let survived = survives!(mips, tickmark::mips::Span::All);
    linux::exit(u32::from(!survived));
}
