//! The few items of `perf-event-open-sys` that the monitor uses, for targets that it has no bindings
//! for, such as 32-bit ARM. A test holds the two together.

#![allow(non_camel_case_types, non_snake_case, reason = "they are its names")]
#![cfg_attr(test, allow(dead_code))]

use libc::{c_int, c_ulong, pid_t};

pub mod bindings {
    pub const PERF_ATTR_SIZE_VER0: u32 = 64;
    pub const PERF_FLAG_FD_CLOEXEC: u32 = 1 << 3;
    pub const PERF_FORMAT_TOTAL_TIME_ENABLED: u32 = 1 << 0;
    pub const PERF_FORMAT_TOTAL_TIME_RUNNING: u32 = 1 << 1;
    pub const PERF_FORMAT_GROUP: u32 = 1 << 3;
    pub const PERF_IOC_FLAG_GROUP: u32 = 1;
    pub const ENABLE: libc::Ioctl = libc::_IO(b'$' as u32, 0);
    pub const DISABLE: libc::Ioctl = libc::_IO(b'$' as u32, 1);

    /// Its first published form, which every kernel takes.
    #[derive(Default)]
    #[repr(C)]
    pub struct perf_event_attr {
        pub type_: u32,
        pub size: u32,
        pub config: u64,
        sampling: [u64; 2],
        pub read_format: u64,
        flags: u64,
        rest: [u64; 2],
    }

    macro_rules! flags {
        ($($setter:ident = $bit:literal,)*) => {
            impl perf_event_attr {$(
                pub fn $setter(&mut self, value: u64) {
                    // C fills a bit field from the end that comes first in memory.
                    let shift = if cfg!(target_endian = "big") { 63 - $bit } else { $bit };
                    self.flags = self.flags & !(1 << shift) | value << shift;
                }
            )*}
        };
    }

    flags! {
        set_disabled = 0,
        set_exclude_user = 4,
        set_exclude_kernel = 5,
        set_exclude_hv = 6,
        set_enable_on_exec = 12,
        set_exclude_guest = 20,
    }
}

/// # Safety
/// `attr` must be as large as its `size` says.
pub unsafe fn perf_event_open(
    attr: *mut bindings::perf_event_attr,
    pid: pid_t,
    cpu: c_int,
    leader: c_int,
    flags: c_ulong,
) -> c_int {
    // SAFETY: `attr` is valid for the size that it states, and the kernel checks the rest.
    unsafe { libc::syscall(libc::SYS_perf_event_open, attr, pid, cpu, leader, flags) as c_int }
}

pub mod ioctls {
    use libc::{c_int, c_uint};

    /// # Safety
    /// `file` must be an open event.
    pub unsafe fn ENABLE(file: c_int, flags: c_uint) -> c_int {
        // SAFETY: `file` is an open event, and this request takes no pointer.
        unsafe { libc::ioctl(file, super::bindings::ENABLE, flags) }
    }

    /// # Safety
    /// `file` must be an open event.
    pub unsafe fn DISABLE(file: c_int, flags: c_uint) -> c_int {
        // SAFETY: `file` is an open event, and this request takes no pointer.
        unsafe { libc::ioctl(file, super::bindings::DISABLE, flags) }
    }
}
