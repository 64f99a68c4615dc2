//! The sampler and the log for `main.c`, and the same work as it has, for LLVM to compile.

#![no_std]

use core::fmt::{self, Write};
use core::hint::black_box;

use tickmark::armv7::CortexA7;
use tickmark::profile::{Interrupted, Registers, Stack, StackSampler, TimerStackSampler, Walk};
use tickmark::report::log::{Log, Program};

static SAMPLER: TimerStackSampler<200_000> = StackSampler::new();

unsafe extern "C" {
    safe fn abort() -> !;
    safe fn putchar(byte: i32) -> i32;
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    abort()
}

struct Output;

impl Write for Output {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let is_written = text.bytes().all(|byte| putchar(byte.into()) >= 0);
        is_written.then_some(()).ok_or(fmt::Error)
    }
}

#[unsafe(no_mangle)]
extern "C" fn install() {
    // SAFETY: the program has one thread, and its signal is blocked within the handler.
    unsafe { SAMPLER.install() }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sample(pc: usize, lr: usize, sp: usize, fp: usize, top: usize, copies: bool) {
    let walk = if copies { Walk::Copy } else { Walk::NATIVE };
    // SAFETY: the caller gives the part of its stack that is in use.
    let stack = unsafe { Stack::new(sp..top) }
        .with_walk(walk)
        .with_depth(256);
    SAMPLER.record(&Interrupted::new(Registers { pc, lr, sp, fp }, stack));
}

#[unsafe(no_mangle)]
extern "C" fn print_log() -> bool {
    let print = || {
        // Only a timer is used, so the core is no more than a name.
        let mut log = Log::<CortexA7, _>::begin(Output)?;
        // SAFETY: the program's code lies in one piece.
        log.program(unsafe { Program::linked() })?;
        let mut table = log.timer_sampling(5000)?;
        log.stacks(&mut table, &SAMPLER)?;
        log.end()
    };
    print().is_ok() && SAMPLER.lost() == 0
}

#[inline(never)]
fn leaf(seed: u64) -> u64 {
    black_box(seed) * 3 + 1
}

/// It leaves early, before it has a frame, or else by a tail call.
#[inline(never)]
fn relay(seed: u64) -> u64 {
    if seed & 1 == 0 {
        return seed;
    }
    leaf(leaf(seed) ^ seed)
}

/// Its frame is too large for one instruction to make.
#[inline(never)]
fn heavy(seed: u64) -> u64 {
    black_box(&mut core::mem::MaybeUninit::<[u8; 600]>::uninit());
    leaf(seed) ^ leaf(seed + 1) ^ seed
}

#[inline(never)]
fn light(seed: u64) -> u64 {
    black_box(relay as fn(u64) -> u64)(seed) + seed
}

#[inline(never)]
fn frame(seed: u64) -> u64 {
    heavy(seed) + light(seed)
}

#[unsafe(no_mangle)]
extern "C" fn work_in_rust(seed: u64) -> u64 {
    frame(seed) + 1
}
