//! The Linux system calls that a program with no C library needs under `qemu-user`.

#![allow(dead_code, reason = "each program uses a part")]

use core::arch::asm;
use core::ptr;

const STANDARD_OUTPUT: usize = 1;
const SIGILL: usize = 4;
const INSTRUCTION_BYTES: usize = 4;

#[cfg(target_arch = "arm")]
mod abi {
    pub const EXIT: usize = 1;
    pub const WRITE: usize = 4;
    pub const SIGACTION: usize = 174;
    pub const SIGNAL_SET_BYTES: usize = 8;
    pub const SA_SIGINFO: usize = 4;
    /// The index of the word of `ucontext_t` that holds the interrupted address.
    pub const PC: usize = 23;
}

#[cfg(target_arch = "aarch64")]
mod abi {
    pub const EXIT: usize = 93;
    pub const WRITE: usize = 64;
    pub const SIGACTION: usize = 134;
    pub const SIGNAL_SET_BYTES: usize = 8;
    pub const SA_SIGINFO: usize = 4;
    pub const PC: usize = 55;
}

#[cfg(target_arch = "powerpc")]
mod abi {
    pub const EXIT: usize = 1;
    pub const WRITE: usize = 4;
    pub const SIGACTION: usize = 173;
    pub const SIGNAL_SET_BYTES: usize = 8;
    pub const SA_SIGINFO: usize = 4;
    /// The index of the word of `ucontext_t` that points to the registers.
    pub const REGISTERS: usize = 12;
    pub const PC: usize = 32;
}

#[cfg(target_arch = "mips")]
mod abi {
    pub const EXIT: usize = 4001;
    pub const WRITE: usize = 4004;
    pub const SIGACTION: usize = 4194;
    pub const SIGNAL_SET_BYTES: usize = 16;
    pub const SA_SIGINFO: usize = 8;
    pub const PC: usize = if cfg!(target_endian = "big") { 9 } else { 8 };
}

pub fn exit(status: u32) {
    // SAFETY: it takes no pointer.
    unsafe { system_call(abi::EXIT, [status as usize, 0, 0, 0]) };
}

pub fn write(bytes: &[u8]) {
    let arguments = [STANDARD_OUTPUT, bytes.as_ptr() as usize, bytes.len(), 0];
    // SAFETY: it only reads the slice.
    unsafe { system_call(abi::WRITE, arguments) };
}

/// Makes each privileged instruction do nothing.
pub fn step_over_illegal_instructions() {
    const HANDLER: *const () = step as *const ();
    const FLAGS: *const () = ptr::without_provenance(abi::SA_SIGINFO);
    const NONE: *const () = ptr::null();
    // A constant, since LLVM fails to build it on the stack where NEON meets soft floats.
    let action = match cfg!(target_arch = "mips") {
        true => &[FLAGS, HANDLER, NONE, NONE, NONE, NONE],
        false => &[HANDLER, FLAGS, NONE, NONE, NONE, NONE],
    };
    let arguments = [SIGILL, action.as_ptr() as usize, 0, abi::SIGNAL_SET_BYTES];
    // SAFETY: `action` has the kernel's layout, with an empty mask.
    unsafe { system_call(abi::SIGACTION, arguments) };
}

unsafe extern "C" fn step(_signal: i32, _info: *const (), context: *mut usize) {
    // SAFETY: the kernel passes a whole `ucontext_t`.
    unsafe {
        #[cfg(target_arch = "powerpc")]
        let context = *context.add(abi::REGISTERS) as *mut usize;
        *context.add(abi::PC) += INSTRUCTION_BYTES;
    }
}

/// # Safety
/// The arguments must suit the call.
unsafe fn system_call(number: usize, [a, b, c, d]: [usize; 4]) {
    // SAFETY: the caller's promise. Each block names all that its kernel may change.
    unsafe {
        // r7 may be the frame pointer, which cannot be an operand.
        #[cfg(target_arch = "arm")]
        asm!(
            "push {{r7}}", "mov r7, r4", "svc 0", "pop {{r7}}",
            in("r4") number, inout("r0") a => _, in("r1") b, in("r2") c, in("r3") d,
        );
        #[cfg(target_arch = "aarch64")]
        asm!("svc 0", in("x8") number, inout("x0") a => _, in("x1") b, in("x2") c, in("x3") d);
        #[cfg(target_arch = "powerpc")]
        asm!(
            "sc",
            inout("r0") number => _, inout("r3") a => _, inout("r4") b => _, inout("r5") c => _,
            inout("r6") d => _, out("r7") _, out("r8") _, out("r9") _, out("r10") _, out("r11") _,
            out("r12") _, out("cr0") _,
        );
        #[cfg(target_arch = "mips")]
        asm!(
            "syscall",
            inout("$2") number => _, in("$4") a, in("$5") b, in("$6") c, inout("$7") d => _,
            out("$3") _, out("$8") _, out("$9") _, out("$10") _, out("$11") _, out("$12") _,
            out("$13") _, out("$14") _, out("$15") _, out("$24") _, out("$25") _,
        );
    }
}
