//! Asks the emulator to print or to end the run, through ARM semihosting.

use core::arch::asm;

const SYS_EXIT: usize = 0x18;
const APPLICATION_EXIT: usize = 0x2_0026;

/// # Safety
/// `argument` must be what the operation takes.
#[cfg_attr(target_arch = "arm", instruction_set(arm::a32))]
unsafe fn call(operation: usize, argument: usize) {
    // SAFETY: the caller's promise. A debugger may serve the SVC as an exception, which sets lr.
    #[cfg(target_arch = "arm")]
    unsafe {
        asm!("svc 0x123456", inout("r0") operation => _, in("r1") argument, out("lr") _, options(nostack));
    }
    // SAFETY: the caller's promise.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        asm!("hlt 0xF000", inout("x0") operation => _, in("x1") argument, options(nostack));
    }
}

#[cfg(feature = "cortex-r5")]
pub fn write(bytes: &[u8]) {
    const SYS_WRITEC: usize = 0x03;
    for byte in bytes {
        // SAFETY: it takes the address of a byte.
        unsafe { call(SYS_WRITEC, &raw const *byte as usize) };
    }
}

pub fn exit() -> ! {
    let reason_and_status = [APPLICATION_EXIT, 0];
    let argument = match cfg!(target_arch = "aarch64") {
        true => reason_and_status.as_ptr() as usize,
        false => APPLICATION_EXIT,
    };
    loop {
        // SAFETY: a 64-bit core passes the address of the two, and a 32-bit one the reason.
        unsafe { call(SYS_EXIT, argument) };
    }
}
