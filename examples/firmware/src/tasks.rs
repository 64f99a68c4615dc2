//! The smallest preemptive scheduler: a timer's interrupt swaps the main program and one more task.

use core::arch::global_asm;

use crate::boards;

const STACK_WORDS: usize = 4096;

#[repr(align(16))]
struct Stack([usize; STACK_WORDS]);

static mut STACK: Stack = Stack([0; STACK_WORDS]);
/// The stack pointer of the task that is not running.
static mut WAITING: *mut usize = core::ptr::null_mut();
static mut RUNNING: u32 = 0;
static mut HOOK: Option<fn(u32)> = None;
static mut SECOND: fn() = || ();

unsafe extern "C" {
    /// Saves what a call preserves, and goes on where the other task last called this.
    fn board_swap(waiting: *mut *mut usize);
}

cfg_if::cfg_if! {
    if #[cfg(target_arch = "arm")] {
        /// The words that `board_swap` pops, and the place of its return address.
        const FRAME: (usize, usize) = (10, 9);

        global_asm!(
            ".pushsection .text.board_swap, \"ax\"",
            ".arm",
            ".global board_swap",
            "board_swap: push {{r3-r11, lr}}",
            "ldr r1, [r0]",
            "str sp, [r0]",
            "mov sp, r1",
            "pop {{r3-r11, pc}}",
            ".popsection",
        );

        use boards::unmask;
    } else if #[cfg(target_arch = "aarch64")] {
        /// The words that `board_swap` pops, and the place of its return address.
        const FRAME: (usize, usize) = (12, 11);

        global_asm!(
            r#"
            .pushsection .text.board_swap, "ax"
            .macro preserved move
            \move x19, x20, [sp]
            \move x21, x22, [sp, #16]
            \move x23, x24, [sp, #32]
            \move x25, x26, [sp, #48]
            \move x27, x28, [sp, #64]
            \move x29, x30, [sp, #80]
            .endm
            .balign 4
            .global board_swap
        board_swap:
            sub sp, sp, #96
            preserved stp
            ldr x1, [x0]
            mov x2, sp
            str x2, [x0]
            mov sp, x1
            preserved ldp
            add sp, sp, #96
            ret
            .purgem preserved
            .popsection
            "#
        );

        use boards::unmask;
    } else {
        /// The words that `board_swap` pops, with the header of the frame above, and the place of
        /// its return address.
        const FRAME: (usize, usize) = (68, 2);

        // The exception's entry code keeps the interrupted task's registers in SPRG0 to SPRG2.
        global_asm!(
            r#"
            .pushsection .text.board_swap, "ax"
            .macro preserved multiple, double
            \multiple 14, 32(1)
            .irp n, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
            \double \n, 8 * \n(1)
            .endr
            .endm
            .global board_swap
        board_swap:
            stwu 1, -256(1)
            preserved stmw, stfd
            mflr 27
            mfcr 28
            mfsprg 29, 0
            mfsprg 30, 1
            mfsprg 31, 2
            stmw 27, 8(1)
            lwz 4, 0(3)
            stw 1, 0(3)
            mr 1, 4
            lmw 27, 8(1)
            mtlr 27
            mtcr 28
            mtsprg 0, 29
            mtsprg 1, 30
            mtsprg 2, 31
            preserved lmw, lfd
            addi 1, 1, 256
            blr
            .purgem preserved
            .popsection
            "#
        );

        unsafe fn unmask() {
            // SAFETY: the caller's promise.
            unsafe { core::arch::asm!("mfmsr {0}", "ori {0}, {0}, 0x8000", "mtmsr {0}", out(reg) _, options(nostack)) };
        }
    }
}

/// Runs `second` as task 1, in turns of a tenth of a millisecond with the caller, which is task 0.
///
/// Before each switch, the timer's handler calls `hook` with the task that runs next.
///
/// # Safety
/// Call it once, and install no other handler. From then on either task may be preempted anywhere.
pub unsafe fn start(second: fn(), hook: fn(u32)) {
    // SAFETY: no interrupt reads these before the timer is routed, and the frame is within the stack.
    unsafe {
        let (words, return_address) = FRAME;
        let frame = (&raw mut STACK.0).cast::<usize>().add(STACK_WORDS - words);
        frame
            .add(return_address)
            .cast::<extern "C" fn() -> !>()
            .write(begin);
        (WAITING, SECOND, HOOK) = (frame, second, Some(hook));
        boards::restart_timer();
        crate::interrupt::install(|_| tick());
        boards::route_timer();
    }
}

/// Lets the calling task run for good.
pub fn stop() {
    // SAFETY: the handler reads it whole, and only between two instructions.
    unsafe { (&raw mut HOOK).write_volatile(None) };
}

extern "C" fn begin() -> ! {
    // SAFETY: the handler has ended its interrupt, and `start` wrote the function.
    unsafe {
        unmask();
        SECOND();
    }
    loop {
        core::hint::spin_loop();
    }
}

/// The timer's handler.
pub(crate) fn tick() {
    // SAFETY: interrupts are masked, and `WAITING` is a frame of `board_swap`.
    unsafe {
        boards::restart_timer();
        if let Some(hook) = (&raw const HOOK).read_volatile() {
            RUNNING ^= 1;
            hook(RUNNING);
            board_swap(&raw mut WAITING);
        }
    }
}
