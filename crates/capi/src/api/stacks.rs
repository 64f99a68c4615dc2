//! Samples with stacks and threads, and the record that identifies the program.

use core::ffi::{c_char, c_void};
use core::ops::Range;
use core::ptr;

use tickmark::Error;
use tickmark::profile::{Interrupted, RegionId, Registers, Stack, StackSampler, Walk};
use tickmark::report::log::{Log, Program};

use crate::backend::{self, Backend};
use crate::failure::{Outcome, require};
use crate::pointers::{check, places, text};
use crate::ring::{StackSamplerOf, Stacks};
use crate::session::Session;
use crate::status::*;
use crate::types::*;

/// Finds callers in the target's usual way: the back chain on PowerPC, frame pointers on ARM and
/// AArch64, and elsewhere the link register.
pub const TICKMARK_WALK_NATIVE: u32 = 0;
/// Reads no memory, and so finds one caller at most.
pub const TICKMARK_WALK_LINK_REGISTER: u32 = 1;
/// Follows PowerPC's back chain.
pub const TICKMARK_WALK_BACK_CHAIN: u32 = 2;
/// Follows frame pointers, for which gcc needs `-marm -fno-omit-frame-pointer` on 32-bit ARM.
pub const TICKMARK_WALK_FRAME_POINTERS: u32 = 3;
/// Copies the top of the stack, for the host to unwind. It suits MIPS and gcc's Thumb code.
pub const TICKMARK_WALK_COPY: u32 = 4;

/// What a handler knows of the code that it interrupted. Set what it does not know to 0.
#[repr(C)]
pub struct CInterrupted {
    /// The address of the interrupted instruction: on AArch64, ELR_EL1 or ELR_EL2.
    pub(crate) pc: usize,
    /// The link register.
    lr: usize,
    /// The stack pointer.
    sp: usize,
    /// The frame pointer: on ARM r11, or r7 if the code is Thumb; x29 on AArch64; r31 on PowerPC; s8
    /// on MIPS.
    fp: usize,
    /// 0 for the thread that uses the handle, and any other number for each other thread.
    thread: u32,
    /// The lowest address of the thread's stack. Nothing outside it is read.
    stack_start: *const c_void,
    /// The address just past the top of the thread's stack.
    stack_end: *const c_void,
}

impl CInterrupted {
    #[inline(always)]
    pub(crate) const fn at(pc: usize) -> Self {
        Self {
            pc,
            lr: 0,
            sp: 0,
            fp: 0,
            thread: 0,
            stack_start: ptr::null(),
            stack_end: ptr::null(),
        }
    }

    /// Whether it is of the thread that has this region.
    #[inline(always)]
    pub(crate) fn is_in(&self, region: RegionId<'_>) -> bool {
        self.thread == 0 || self.thread == region.thread()
    }
}

/// Gives the sampler an empty ring for samples that keep their threads and stacks, in place of
/// `tickmark_sampling_buffer`. The library keeps it until it gets another or is closed.
///
/// `walk` is a `TICKMARK_WALK_` value. `depth`, from 1 to 65535, is the most frames to follow or
/// words to copy. A sample with a stack takes three slots, and half a slot for each of those.
/// `tickmark_sampling_drain` gives only addresses and regions: the log has the rest.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_stack_buffer(
    tm: *mut Handle,
    slots: *mut Slot,
    count: u32,
    walk: u32,
    depth: u32,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `slots` to be `count` items. No sampling
    // runs, so no handler looks at the settings.
    unsafe {
        locked!(tm, |call| {
            require(!call.state.is_sampling, Error::OutOfOrder)?;
            let stacks = Stacks::new(walk, depth)?;
            call.set_ring(places(slots, count)?, Some(stacks))
        })
    }
}

/// Handles a counter's overflow interrupt, and records a sample with its thread and its stack. It
/// returns as `tickmark_sample_overflow` does, and the two may not interrupt each other.
///
/// Without `tickmark_stack_buffer` it keeps only the address, and for thread 0 the region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_overflow_from(
    tm: *mut Handle,
    interrupted: *const CInterrupted,
) -> u32 {
    // SAFETY: the header requires `tm` to be a handle, and the stack in `interrupted` to be
    // readable.
    u32::from(unsafe { unlocked!(tm, |session| session.sample(interrupted, true), else false) })
}

/// Records a sample with its thread and its stack, from a timer's handler, while timer sampling
/// runs. It and `tickmark_sample` may not interrupt each other.
///
/// Without `tickmark_stack_buffer` it keeps only the address, and for thread 0 the region.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_sample_from(tm: *mut Handle, interrupted: *const CInterrupted) {
    // SAFETY: the header requires `tm` to be a handle, and the stack in `interrupted` to be
    // readable.
    unsafe { unlocked!(tm, |session| session.sample(interrupted, false), else false) };
}

/// Names a thread in the log, by the number that its samples have.
///
/// Another name for the number starts another thread, so log the old one's samples first.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_thread(
    tm: *mut Handle,
    thread: u32,
    name: *const c_char,
) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and `name` to end in a NUL.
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
/// readable. It ignores an address that is 0, or more than 64 MiB from the library. It also logs
/// the GNU build ID, if the program has one.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn tickmark_log_program(tm: *mut Handle, start: usize, end: usize) -> Status {
    // SAFETY: the header requires `tm` to be a handle, and the code from `start` to `end` to be
    // readable.
    unsafe {
        let program = backend::unhooked(Program::spanning(&[start, end]));
        locked!(tm, |call| call
            .uncounted(|call| Ok(call.state.log()?.program(program)?)))
    }
}

impl<B: Backend> Stacks<B> {
    pub(super) fn new(walk: u32, depth: u32) -> Outcome<Self> {
        let depth = u16::try_from(depth).ok().filter(|depth| *depth > 0);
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
            waiting: StackSampler::waiting,
        })
    }

    /// # Safety
    /// The stack must be readable.
    unsafe fn record(
        &self,
        sampler: &StackSamplerOf<B>,
        from: &CInterrupted,
        region: RegionId<'_>,
    ) {
        let &CInterrupted { pc, lr, sp, fp, .. } = from;
        let stack = match from.stack_start as usize..from.stack_end as usize {
            Range { start: 0, end: 0 } => (lr != 0).then_some(Stack::NONE),
            bounds => {
                // SAFETY: the caller guarantees that the stack is readable.
                let stack = unsafe { Stack::new(bounds) };
                Some(stack.with_walk(self.walk).with_depth(self.depth))
            }
        };
        // A host's tests may describe 32-bit code.
        let is_narrow = cfg!(platform = "host") && u32::try_from(pc | sp).is_ok();
        let interrupted = match stack {
            None => Interrupted::at(pc),
            Some(stack) if is_narrow => {
                let (pc, lr, sp, fp) = (pc as u32, lr as u32, sp as u32, fp as u32);
                Interrupted::new(Registers { pc, lr, sp, fp }, stack)
            }
            Some(stack) => Interrupted::new(Registers { pc, lr, sp, fp }, stack),
        };
        let thread = if from.is_in(region) {
            region.thread()
        } else {
            from.thread
        };
        sampler.record(&interrupted.in_region(region).on_thread(thread));
    }
}

impl<B: Backend> Session<B> {
    /// Takes a sample, if the interrupt is that of the sampling that runs. Says whether it was.
    ///
    /// # Safety
    /// Unless null or misaligned, the pointer must be to a description whose stack is readable.
    unsafe fn sample(&self, from: *const CInterrupted, is_overflow: bool) -> bool {
        let Some(ring) = self.ring_for(is_overflow) else {
            return false;
        };
        // A bad pointer must not leave the interrupt unacknowledged. Its sample is at address 0.
        // SAFETY: `check` has passed before `from` is read, and the caller guarantees that its
        // stack is readable.
        unsafe {
            let nowhere = CInterrupted::at(0);
            ring.record_from(
                check(from).map_or(&nowhere, |()| &*from),
                self.profiler.current(),
            );
        }
        true
    }
}
