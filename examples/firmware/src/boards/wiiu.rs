//! A Wii U application.

use tickmark::console::wiiu;

pub const CLOCK_HZ: u32 = 1_243_125_000;
pub type Monitor = wiiu::Monitor<wiiu::Native>;

super::imports::stubs! {
    ".balign 4", "blr";
    OSSetPerformanceMonitor OSGetCurrentThread OSGetCoreId OSConsoleWrite _Exit
}

unsafe extern "C" {
    fn OSConsoleWrite(text: *const u8, size: usize);
    safe fn _Exit(status: i32) -> !;
}

pub unsafe fn init() {}

pub fn write(bytes: &[u8]) {
    // SAFETY: it only reads the text.
    unsafe { OSConsoleWrite(bytes.as_ptr(), bytes.len()) };
}

pub fn exit() -> ! {
    _Exit(0)
}
