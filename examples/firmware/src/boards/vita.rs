//! A Vita application on a unit whose ScePerf module has started.

use tickmark::Error;
use tickmark::console::vita;

pub const CLOCK_HZ: u32 = 444_000_000;
pub type Monitor = vita::Monitor<vita::Native>;

// ARM code, as on the console, so calls from Thumb-2 must switch state.
super::imports::stubs! {
    ".arm", "bx lr";
    scePerfArmPmonReset scePerfArmPmonStart scePerfArmPmonStop scePerfArmPmonSelectEvent
    scePerfArmPmonGetCounterValue scePerfArmPmonSetCounterValue scePerfArmPmonSoftwareIncrement
    scePerfGetTimebaseValue scePerfGetTimebaseFrequency
    sceIoWrite sceKernelExitProcess
}

unsafe extern "C" {
    fn sceIoWrite(file: i32, data: *const u8, size: usize) -> i32;
    safe fn sceKernelExitProcess(status: i32) -> !;
}

pub unsafe fn init() {}

pub unsafe fn open() -> Result<Monitor, Error> {
    // What loading the module would have returned.
    let (module_id, start_status) = (1, 0);
    // SAFETY: every import is bound, and the caller opens no other monitor.
    unsafe { Monitor::native(vita::Module::started(module_id, start_status)?.with_time_base()) }
}

pub fn write(bytes: &[u8]) {
    const STANDARD_OUTPUT: i32 = 1;
    // SAFETY: it only reads the text.
    unsafe { sceIoWrite(STANDARD_OUTPUT, bytes.as_ptr(), bytes.len()) };
}

pub fn exit() -> ! {
    sceKernelExitProcess(0)
}
