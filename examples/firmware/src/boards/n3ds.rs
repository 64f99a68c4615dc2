//! A 3DS application, with no SDK: it makes its system calls itself.

use core::arch::asm;

use tickmark::console::n3ds;

pub const CLOCK_HZ: u32 = 268_111_856;
pub type Monitor = n3ds::Monitor<n3ds::Native>;

pub unsafe fn init() {}

pub fn write(bytes: &[u8]) {
    // SAFETY: svcOutputDebugString only reads the text.
    unsafe {
        asm!(
            "svc 0x3D",
            inout("r0") bytes.as_ptr() => _,
            inout("r1") bytes.len() => _,
            out("r2") _,
            out("r3") _,
            out("r12") _,
            options(nostack),
        );
    }
}

pub fn exit() -> ! {
    // SAFETY: svcExitProcess does not return.
    unsafe { asm!("svc 0x03", options(noreturn, nostack)) }
}
