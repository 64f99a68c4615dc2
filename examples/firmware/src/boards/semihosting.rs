//! Ends an emulator's run through ARM semihosting.

use core::arch::asm;

const SYS_EXIT: u32 = 0x18;
const APPLICATION_EXIT: u32 = 0x2_0026;

#[instruction_set(arm::a32)]
pub fn exit() -> ! {
    // SAFETY: the emulator ends the run here.
    unsafe {
        asm!(
            "2: svc 0x123456",
            "b 2b",
            in("r0") SYS_EXIT,
            in("r1") APPLICATION_EXIT,
            options(noreturn, nostack),
        )
    }
}
