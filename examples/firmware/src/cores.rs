//! A second core, which QEMU's `virt` machine starts through PSCI.

use core::arch::{asm, global_asm};

use crate::{Outcome, boards, ensure};

const CPU_ON: usize = if cfg!(target_arch = "aarch64") {
    0xC400_0003
} else {
    0x8400_0003
};
const STACK_BYTES: usize = 64 * 1024;

#[repr(align(16))]
struct Stack(#[allow(dead_code, reason = "only core 1's calls use it")] [u8; STACK_BYTES]);

static mut STACK: Stack = Stack([0; STACK_BYTES]);

/// Core 1's first code. PSCI leaves our argument in the first register, where `run` takes it.
macro_rules! second_start {
    ($scratch:literal) => {
        global_asm!(
            ".pushsection .text.board_second_start, \"ax\"",
            ".balign 4",
            ".global board_second_start",
            "board_second_start:",
            concat!("ldr ", $scratch, ", ={stack} + {bytes}"),
            concat!("mov sp, ", $scratch),
            "b {run}",
            ".ltorg",
            ".popsection",
            stack = sym STACK,
            bytes = const STACK_BYTES,
            run = sym run,
        );
    };
}
#[cfg(target_arch = "arm")]
second_start!("r1");
#[cfg(target_arch = "aarch64")]
second_start!("x1");

/// The number of the calling core.
pub fn number() -> usize {
    let mpidr: usize;
    // SAFETY: the firmware is privileged, and the read has no effect.
    unsafe {
        #[cfg(target_arch = "arm")]
        asm!("mrc p15, 0, {}, c0, c0, 5", out(reg) mpidr, options(nomem, nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("mrs {}, mpidr_el1", out(reg) mpidr, options(nomem, nostack));
    }
    mpidr & 0xFF
}

/// For a loop that waits. QEMU's cores take turns and count each other's cycles, so one that merely
/// spins uses up every period of the other's sampler.
pub fn give_way() {
    // SAFETY: it is only a hint.
    unsafe { asm!("yield", options(nomem, nostack, preserves_flags)) };
}

/// Runs `main` on core 1, whose overflow interrupt goes to the same handler as this core's.
///
/// # Errors
/// If the machine has no such core, or it is running already.
///
/// # Safety
/// The [handler](crate::interrupt::install) must be installed, and fit to run on both cores at once.
pub unsafe fn start_second(main: extern "C" fn()) -> Outcome {
    unsafe extern "C" {
        fn board_second_start();
    }
    let entry: unsafe extern "C" fn() = board_second_start;
    let status: isize;
    macro_rules! cpu_on {
        ($call:literal, $first:tt, $core:tt, $entry:tt, $argument:tt) => {
            // SAFETY: QEMU serves the call, and changes only the first register. It starts the core
            // once at most, so that has the stack to itself.
            unsafe {
                asm!(
                    $call,
                    inout($first) CPU_ON => status,
                    in($core) 1_usize,
                    in($entry) entry,
                    in($argument) main,
                )
            }
        };
    }
    #[cfg(target_arch = "arm")]
    cpu_on!(".arch_extension virt; hvc #0", "r0", "r1", "r2", "r3");
    #[cfg(feature = "virt-a53")]
    cpu_on!("hvc #0", "x0", "x1", "x2", "x3");
    // At EL2, `hvc` would come to our own vectors.
    #[cfg(feature = "virt-a72")]
    cpu_on!("smc #0", "x0", "x1", "x2", "x3");
    ensure!(status == 0, "core 1 did not start: PSCI gave {status}");
    Ok(())
}

extern "C" fn run(main: extern "C" fn()) -> ! {
    // SAFETY: the core starts as privileged as the first, which has set the handler.
    unsafe { boards::init_second_core() };
    main();
    loop {
        // SAFETY: it only waits.
        unsafe { asm!("wfi", options(nomem, nostack)) };
    }
}
