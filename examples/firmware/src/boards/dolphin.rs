//! A GameCube or a Wii, as Dolphin boots an ELF.

use core::arch::{asm, global_asm};

use tickmark::powerpc;

use super::mmio::registers;

const IS_WII: bool = cfg!(feature = "wii");

pub const CLOCK_HZ: u32 = if IS_WII { 729_000_000 } else { 486_000_000 };
#[cfg(feature = "gamecube")]
pub type Monitor = powerpc::Monitor<powerpc::Gekko>;
#[cfg(feature = "wii")]
pub type Monitor = powerpc::Monitor<powerpc::Broadway>;

registers! {
    EXI_STATUS: u32 = 0xCC00_6800;
    EXI_CONTROL: u32 = 0xCC00_680C;
    EXI_DATA: u32 = 0xCC00_6810;
}

pub unsafe fn init() {}

/// Sends text to the boot ROM's UART, which Dolphin logs at each carriage return.
pub fn write(bytes: &[u8]) {
    const SELECT_BOOT_ROM: u32 = 0x130;
    const WRITE_TO_UART: u32 = 0xA001_0000;
    EXI_STATUS.write(SELECT_BOOT_ROM);
    transfer(WRITE_TO_UART, 4);
    for &byte in bytes {
        let byte = if byte == b'\n' { b'\r' } else { byte };
        transfer(u32::from(byte) << 24, 1);
    }
    EXI_STATUS.write(0);
}

/// Sends the top `length` bytes of `data`.
fn transfer(data: u32, length: u32) {
    const START: u32 = 1;
    const WRITE: u32 = 1 << 2;
    EXI_DATA.write(data);
    EXI_CONTROL.write((length - 1) << 4 | WRITE | START);
    while EXI_CONTROL.read() & START != 0 {}
}

pub fn exit() -> ! {
    const RETURN_TO_LOADER: u32 = 0x8000_1800;
    // SAFETY: a loader leaves its return stub there, and Dolphin ends the run.
    unsafe { asm!("mtctr {}", "bctr", in(reg) RETURN_TO_LOADER, options(noreturn, nostack)) }
}

global_asm!(
    r#"
    .pushsection .text.overflow, "ax"
    # Copied to 0xF00, where it runs untranslated: it goes on at 1f with translation and the FPU on.
    .global __overflow_vector
__overflow_vector:
    mtsprg 0, 3
    mfsrr0 3
    mtsprg 1, 3
    mfsrr1 3
    mtsprg 2, 3
    lis 3, 1f@ha
    addi 3, 3, 1f@l
    mtsrr0 3
    mfmsr 3
    ori 3, 3, 0x2030
    mtsrr1 3
    rfi

    # Moves r0, r4 to r12 and f0 to f13, which a function may change, to or from the frame.
    .macro volatiles word, double
    .irp n, 0, 4, 5, 6, 7, 8, 9, 10, 11, 12
    \word \n, 8 + 4 * \n(1)
    .endr
    .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13
    \double \n, 88 + 8 * \n(1)
    .endr
    .endm

1:  stwu 1, -208(1)
    volatiles stw, stfd
    mflr 4
    mfctr 5
    mfxer 6
    mfcr 7
    mffs 0
    stw 4, 64(1)
    stw 5, 68(1)
    stw 6, 72(1)
    stw 7, 76(1)
    stfd 0, 80(1)
    mfsprg 3, 1
    bl {dispatch}
    lwz 4, 64(1)
    lwz 5, 68(1)
    lwz 6, 72(1)
    lwz 7, 76(1)
    lfd 0, 80(1)
    mtlr 4
    mtctr 5
    mtxer 6
    mtcr 7
    mtfsf 255, 0
    volatiles lwz, lfd
    addi 1, 1, 208
    mfsprg 3, 1
    mtsrr0 3
    mfsprg 3, 2
    mtsrr1 3
    mfsprg 3, 0
    rfi
    .purgem volatiles
    .popsection
    "#,
    dispatch = sym crate::interrupt::dispatch,
);

pub unsafe fn route_overflow() {
    const RFI: u32 = 0x4C00_0064;
    unsafe extern "C" {
        safe static __overflow_vector: [u32; 12];
    }
    // SAFETY: the vectors lie below the image, and nothing is taken until MSR[EE] is set last.
    unsafe {
        patch(0x8000_0F00, &__overflow_vector);
        // The decrementer is unmasked along with the monitor, and has nothing to do.
        patch(0x8000_0900, &[RFI]);
        asm!("mfmsr {0}", "ori {0}, {0}, 0x8000", "mtmsr {0}", out(reg) _, options(nostack));
    }
}

/// Writes instructions, and has the caches fetch them anew.
unsafe fn patch(address: usize, code: &[u32]) {
    for (index, &instruction) in code.iter().enumerate() {
        // SAFETY: the caller gives up that memory.
        unsafe {
            asm!(
                "stw {instruction}, 0({at})",
                "dcbst 0, {at}",
                "sync",
                "icbi 0, {at}",
                "isync",
                instruction = in(reg) instruction,
                at = in(reg_nonzero) address + 4 * index,
                options(nostack, preserves_flags),
            );
        }
    }
}
