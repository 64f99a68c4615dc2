//! Samples with stacks and threads, and the record that identifies the program.

use core::ffi::{c_char, c_void};
use core::fmt;
use core::ops::Range;

use tickmark::profile::{self, Interrupted, RegionId, Registers, Stack, Walk, WideRegisters};
use tickmark::report::log::{Log, Program, Sampling};
use tickmark::{Error, Pmu};

use crate::backend::{Backend, StackSamplerOf};
use crate::failure::{Outcome, require};
use crate::pointers::{check, places, text};
use crate::session::Session;
use crate::status::*;
use crate::types::*;
use crate::writer::Writer;

/// The back chain on PowerPC, frame pointers on ARM and AArch64, and elsewhere the link register.
pub const TICKMARK_WALK_NATIVE: u32 = 0;
/// Reads no memory, and so finds one caller at most.
pub const TICKMARK_WALK_LINK_REGISTER: u32 = 1;
/// Follows PowerPC's back chain.
pub const TICKMARK_WALK_BACK_CHAIN: u32 = 2;
/// Follows frame pointers, for which gcc needs `-marm -fno-omit-frame-pointer` on 32-bit ARM.
pub const TICKMARK_WALK_FRAME_POINTERS: u32 = 3;
/// Copies the top of the stack, for the host to unwind. It suits MIPS and gcc's Thumb code.
pub const TICKMARK_WALK_COPY: u32 = 4;

/// What a handler knows of the 32-bit code that it interrupted. Set what it does not know to 0.
#[repr(C)]
pub struct CInterrupted {
    /// The address of the interrupted instruction.
    pc: u32,
    /// The link register.
    lr: u32,
    /// The stack pointer.
    sp: u32,
    /// The frame pointer: on ARM r11, or r7 if the code is Thumb; r31 on PowerPC; s8 on MIPS.
    fp: u32,
    /// 0 for the thread that uses the handle, and any other number for each other thread.
    thread: u32,
    /// The lowest address of the thread's stack. Nothing outside it is read.
    stack_start: *const c_void,
    /// The address after its highest.
    stack_end: *const c_void,
}

/// A `tickmark_interrupted` whose registers and stack words are as wide as a pointer.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct CWideInterrupted {
    /// The address of the interrupted instruction: on AArch64, ELR_EL1 or ELR_EL2.
    pc: usize,
    /// The link register: on AArch64, x30.
    lr: usize,
    /// The stack pointer.
    sp: usize,
    /// The frame pointer: on AArch64, x29.
    fp: usize,
    /// 0 for the thread that uses the handle, and any other number for each other thread.
    thread: u32,
    /// The lowest address of the thread's stack. Nothing outside it is read.
    stack_start: *const c_void,
    /// The address after its highest.
    stack_end: *const c_void,
}

/// Either description of interrupted code.
trait Description {
    const IS_WIDE: bool;

    fn widened(&self) -> CWideInterrupted;
}

impl Description for CInterrupted {
    const IS_WIDE: bool = false;

    fn widened(&self) -> CWideInterrupted {
        CWideInterrupted {
            pc: self.pc as usize,
            lr: self.lr as usize,
            sp: self.sp as usize,
            fp: self.fp as usize,
            thread: self.thread,
            stack_start: self.stack_start,
            stack_end: self.stack_end,
        }
    }
}

impl Description for CWideInterrupted {
    const IS_WIDE: bool = true;

    fn widened(&self) -> Self {
        *self
    }
}

type LogStacks<B> =
    fn(&mut Log<<B as Pmu>::Core, Writer>, &mut Sampling, &StackSamplerOf<B>) -> fmt::Result;

/// How stacks are sampled. The functions are pointers, so that only a program with stacks links them.
pub(crate) struct Stacks<B: Backend> {
    walk: Walk,
    depth: u16,
    record: unsafe fn(&Self, &StackSamplerOf<B>, &CWideInterrupted, bool, RegionId),
    pub(super) log: LogStacks<B>,
    pub(super) take: fn(&StackSamplerOf<B>) -> Option<profile::Sample>,
}

/// As `tickmark_sampling_buffer`, for samples that keep their threads and stacks.
///
/// `walk` is a `TICKMARK_WALK_` value. `depth`, from 1 to 65535, is the most frames to follow or
/// words to copy. A sample takes two slots, and with a stack one more and half a slot for each of
/// those. In 64-bit code it takes three, and with a stack two more and one for each.
/// `tickmark_sampling_drain` gives only addresses and regions: the log has the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_stack_buffer(
    tm: *mut Handle,
    slots: *mut Slot,
    count: u32,
    walk: u32,
    depth: u32,
) -> Status {
    // SAFETY: the header's contract. No sampling runs, so no handler looks at the settings.
    unsafe {
        locked!(tm, |call| {
            require(!call.state.is_sampling, Error::OutOfOrder)?;
            let stacks = Stacks::new(walk, depth)?;
            call.set_ring(places(slots, count)?)?;
            call.session.stacks.publish(stacks);
            Ok(())
        })
    }
}

/// As `tickmark_sample_overflow`, with a thread and a stack. The two may not interrupt each other.
///
/// Without `tickmark_stack_buffer` it keeps only the address, and for thread 0 the region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_overflow_from(
    tm: *mut Handle,
    interrupted: *const CInterrupted,
) -> u32 {
    // SAFETY: the header's contract.
    u32::from(unsafe { unlocked!(tm, |session| session.sample(interrupted, true), else false) })
}

/// As `tickmark_sample`, with a thread and a stack, in the same way.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_from(tm: *mut Handle, interrupted: *const CInterrupted) {
    // SAFETY: the header's contract.
    unsafe { unlocked!(tm, |session| session.sample(interrupted, false), else false) };
}

/// `tickmark_sample_overflow_from` for code of any width.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_overflow_from_wide(
    tm: *mut Handle,
    interrupted: *const CWideInterrupted,
) -> u32 {
    // SAFETY: the header's contract.
    u32::from(unsafe { unlocked!(tm, |session| session.sample(interrupted, true), else false) })
}

/// `tickmark_sample_from` for code of any width.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_from_wide(
    tm: *mut Handle,
    interrupted: *const CWideInterrupted,
) {
    // SAFETY: the header's contract.
    unsafe { unlocked!(tm, |session| session.sample(interrupted, false), else false) };
}

/// Names a thread in the log, by the number that its samples have.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_thread(
    tm: *mut Handle,
    thread: u32,
    name: *const c_char,
) -> Status {
    // SAFETY: the header's contract.
    unsafe {
        locked!(tm, |call| call.uncounted(|call| {
            let name = text(name)?;
            Ok(call.state.log()?.thread(thread, name)?)
        }))
    }
}

/// Identifies this build in the log, and where it was loaded. `TICKMARK_LOG_PROGRAM` calls it.
///
/// It reads the least memory that holds the library's code, `start` and `end`, all of which must be
/// readable. It ignores an address that is 0, or more than 64 MiB from the library.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_program(tm: *mut Handle, start: usize, end: usize) -> Status {
    // SAFETY: the header's contract, and the caller's promise above.
    unsafe {
        let program = Program::spanning(&[start, end]);
        locked!(tm, |call| call
            .uncounted(|call| Ok(call.state.log()?.program(program)?)))
    }
}

impl<B: Backend> Stacks<B> {
    fn new(walk: u32, depth: u32) -> Outcome<Self> {
        let depth = u16::try_from(depth).ok().filter(|it| *it > 0);
        Ok(Self {
            walk: match walk {
                TICKMARK_WALK_NATIVE => Walk::NATIVE,
                TICKMARK_WALK_LINK_REGISTER => Walk::LinkRegister,
                TICKMARK_WALK_BACK_CHAIN => Walk::BackChain,
                TICKMARK_WALK_FRAME_POINTERS => Walk::FramePointers,
                TICKMARK_WALK_COPY => Walk::Copy,
                _ => return Err(Error::OutOfRange.into()),
            },
            depth: depth.ok_or(Error::OutOfRange)?,
            record: Self::record,
            log: Log::stacks,
            take: |sampler| sampler.drain().next(),
        })
    }

    /// # Safety
    /// The stack must be readable.
    unsafe fn record(
        &self,
        sampler: &StackSamplerOf<B>,
        from: &CWideInterrupted,
        is_wide: bool,
        region: RegionId,
    ) {
        let &CWideInterrupted { pc, lr, sp, fp, .. } = from;
        let stack = match from.stack_start as usize..from.stack_end as usize {
            Range { start: 0, end: 0 } => (lr != 0).then_some(Stack::NONE),
            bounds => {
                // SAFETY: the caller's promise.
                let stack = unsafe { Stack::new(bounds) };
                Some(stack.with_walk(self.walk).with_depth(self.depth))
            }
        };
        let interrupted = match stack {
            None => Interrupted::at_wide(pc),
            Some(stack) if is_wide => {
                Interrupted::new_wide(WideRegisters { pc, lr, sp, fp }, stack)
            }
            Some(stack) => {
                // They were widened from 32 bits.
                let (pc, lr, sp, fp) = (pc as u32, lr as u32, sp as u32, fp as u32);
                Interrupted::new(Registers { pc, lr, sp, fp }, stack)
            }
        };
        sampler.record(&interrupted.in_region(region).on_thread(from.thread));
    }
}

impl<B: Backend> Session<B> {
    /// Takes a sample, if the interrupt is that of the sampling that runs. Says whether it was.
    ///
    /// # Safety
    /// Unless null or misaligned, the pointer must be to a description whose stack is readable.
    unsafe fn sample<D: Description>(&self, from: *const D, is_overflow: bool) -> bool {
        let Some(sampler) = self.sampler.get() else {
            return false;
        };
        let is_ours = match is_overflow {
            true => sampler.acknowledge(),
            false => self.timer.get().is_some(),
        };
        if !is_ours {
            return false;
        }
        // A bad pointer must not leave the interrupt unacknowledged. Its sample is at address 0.
        // SAFETY: the caller's promise.
        let from = check(from).ok().map(|()| unsafe { &*from }.widened());
        let (pc, thread) = from.map_or((0, 0), |it| (it.pc, it.thread));
        let region = if thread == 0 {
            self.region()
        } else {
            RegionId::NONE
        };
        match self.stacks.get().zip(from) {
            // SAFETY: the caller's promise.
            Some((stacks, from)) => unsafe {
                (stacks.record)(stacks, sampler, &from, D::IS_WIDE, region)
            },
            None => sampler.as_plain().record_wide(pc, region),
        }
        true
    }
}
