//! The first and only program under a Linux kernel on QEMU.

use std::ffi::{CStr, c_int};
use std::io::{self, Write};
use std::{fs, panic, process, ptr};

use tickmark::Error;

use crate::{println, verdict};

pub const CLOCK_HZ: u32 = 1_000_000_000;
pub type Monitor = tickmark_linux::Monitor;

/// The C library starts the program.
#[unsafe(no_mangle)]
extern "C" fn main() -> c_int {
    unsafe extern "C" {
        safe fn firmware_main() -> !;
    }
    firmware_main()
}

pub unsafe fn init() {
    // It mounts file systems, may change the kernel's settings, and switches the machine off.
    if process::id() != 1 {
        println!("this program is a guest's /init: start it with `cargo xtask run`");
        process::exit(1);
    }
    panic::set_hook(Box::new(|info| {
        println!("{info}");
        verdict::finish(false)
    }));
    mount(c"proc", c"/proc");
    mount(c"sysfs", c"/sys");
}

fn mount(kind: &CStr, place: &CStr) {
    fs::create_dir(&*place.to_string_lossy()).unwrap();
    // SAFETY: each name ends in a zero, and these file systems take no data.
    let result =
        unsafe { libc::mount(kind.as_ptr(), place.as_ptr(), kind.as_ptr(), 0, ptr::null()) };
    assert_eq!(result, 0, "{}", io::Error::last_os_error());
}

pub unsafe fn open() -> Result<Monitor, Error> {
    Ok(Monitor::native()?)
}

pub fn write(bytes: &[u8]) {
    // There is nowhere else to tell of a failure, and the verdict will be missing.
    let _ = io::stdout().write_all(bytes);
}

pub fn exit() -> ! {
    // SAFETY: neither call takes a pointer.
    unsafe {
        libc::tcdrain(libc::STDOUT_FILENO);
        libc::reboot(libc::RB_POWER_OFF);
    }
    process::exit(1)
}
