//! A Wii U application.

use tickmark::console::wiiu;
use tickmark::{Error, powerpc};

/// The board's name on the command line.
pub const NAME: &str = "wiiu";
/// Cycles in a second.
pub const CLOCK_HZ: u32 = 1_243_125_000;
/// The board's core.
pub type Core = powerpc::Espresso;
/// Its monitor.
pub type Monitor = wiiu::Monitor<wiiu::Native>;

super::imports::stubs! {
    ".balign 4", "blr";
    OSSetPerformanceMonitor OSConsoleWrite _Exit
}

unsafe extern "C" {
    fn OSConsoleWrite(text: *const u8, size: usize);
    safe fn _Exit(status: i32) -> !;
}

pub unsafe fn init() {}

pub unsafe fn open() -> Result<Monitor, Error> {
    // SAFETY: the one thread stays on its core, and the caller makes this the only handle.
    unsafe { Monitor::native() }
}

pub fn write(bytes: &[u8]) {
    // SAFETY: it only reads the text.
    unsafe { OSConsoleWrite(bytes.as_ptr(), bytes.len()) };
}

pub fn exit() -> ! {
    _Exit(0)
}
