//! Linux's system calls.

use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::{fs, io};

use tickmark::Modes;

use super::sys::{bindings, ioctls, perf_event_open};
use crate::kernel::{Failure, Kernel, Request};

/// How many forks lie between the first process that opened an event and this one.
static GENERATION: AtomicU32 = AtomicU32::new(0);

/// The system that the program runs on.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Native;

impl Kernel for Native {
    type File = OwnedFd;

    fn open(&self, request: Request, leader: Option<&OwnedFd>) -> Result<OwnedFd, Failure> {
        const THIS_THREAD: libc::pid_t = 0;
        const ANY_PROCESSOR: libc::c_int = -1;
        watch_for_forks()?;
        let mut attr = attributes(request, leader.is_none());
        let leader = leader.map_or(-1, AsRawFd::as_raw_fd);
        let flags = bindings::PERF_FLAG_FD_CLOEXEC.into();
        // SAFETY: `attr` is at least as large as it says.
        let file = unsafe { perf_event_open(&mut attr, THIS_THREAD, ANY_PROCESSOR, leader, flags) };
        check(file >= 0)?;
        // SAFETY: the descriptor is new, so nothing else owns it.
        Ok(unsafe { OwnedFd::from_raw_fd(file) })
    }

    #[inline]
    fn enable(&self, leader: &OwnedFd) -> Result<(), Failure> {
        // The members are on already, unless `prctl` has switched off every event of the thread.
        // SAFETY: it takes no pointer.
        check(unsafe { ioctls::ENABLE(leader.as_raw_fd(), bindings::PERF_IOC_FLAG_GROUP) } == 0)
    }

    #[inline]
    fn disable(&self, event: &OwnedFd) -> Result<(), Failure> {
        // SAFETY: it takes no pointer.
        check(unsafe { ioctls::DISABLE(event.as_raw_fd(), 0) } == 0)
    }

    #[inline]
    fn read(&self, leader: &OwnedFd, words: &mut [u64]) -> Result<(), Failure> {
        let size = size_of_val(words);
        // SAFETY: it writes no more than `size` bytes, and any bytes make a word.
        let written = unsafe { libc::read(leader.as_raw_fd(), words.as_mut_ptr().cast(), size) };
        check(written >= 0)?;
        // A group shrinks or reads as empty if its driver has gone.
        match written.unsigned_abs() == size {
            true => Ok(()),
            false => Err(Failure::Other(libc::ENODATA)),
        }
    }

    #[inline]
    fn generation(&self) -> u32 {
        GENERATION.load(Ordering::Relaxed)
    }

    fn text(&self, path: &str) -> Option<String> {
        Some(String::from_utf8_lossy(&fs::read(path).ok()?).into_owned())
    }

    fn names(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        Vec::from_iter(entries.filter_map(|entry| entry.file_name().into_string().ok()))
    }

    fn spin(&self, turns: u32) {
        crate::spin::spin(turns);
    }
}

fn attributes(request: Request, leads: bool) -> bindings::perf_event_attr {
    let mut attr = bindings::perf_event_attr::default();
    (attr.type_, attr.config) = (request.kind, request.config);
    attr.size = bindings::PERF_ATTR_SIZE_VER0;
    attr.read_format = u64::from(
        bindings::PERF_FORMAT_GROUP
            | bindings::PERF_FORMAT_TOTAL_TIME_ENABLED
            | bindings::PERF_FORMAT_TOTAL_TIME_RUNNING,
    );
    attr.set_disabled(leads.into());
    // Without this, ARM's driver leaves a leader that is off out of its test of whether a group
    // fits, and takes one that can never run. It does nothing else, since an `exec` closes the file.
    attr.set_enable_on_exec(leads.into());
    let lacks = |mode| u64::from(!request.modes.contains(mode));
    attr.set_exclude_user(lacks(Modes::USER));
    attr.set_exclude_kernel(lacks(Modes::KERNEL));
    attr.set_exclude_hv(lacks(Modes::KERNEL));
    attr.set_exclude_guest(request.excludes_guests.into());
    attr
}

/// Asking for the process's ID instead would add a system call to every probe.
fn watch_for_forks() -> Result<(), Failure> {
    extern "C" fn in_child() {
        GENERATION.fetch_add(1, Ordering::Relaxed);
    }
    static OUTCOME: OnceLock<libc::c_int> = OnceLock::new();
    // SAFETY: the handler only adds to an atomic, which the child of any thread may do.
    match *OUTCOME.get_or_init(|| unsafe { libc::pthread_atfork(None, None, Some(in_child)) }) {
        0 => Ok(()),
        number => Err(Failure::Other(number)),
    }
}

#[inline]
fn check(succeeded: bool) -> Result<(), Failure> {
    if succeeded { Ok(()) } else { Err(failure()) }
}

#[cold]
fn failure() -> Failure {
    match io::Error::last_os_error().raw_os_error().unwrap_or(0) {
        libc::EACCES => Failure::Denied,
        libc::EPERM => Failure::NotPermitted,
        libc::ENOSYS => Failure::NoSuchCall,
        libc::EMFILE | libc::ENFILE => Failure::TooManyFiles,
        libc::ENOENT | libc::ENODEV | libc::ENXIO => Failure::Rejected,
        libc::EINVAL | libc::EOPNOTSUPP | libc::ENOSPC => Failure::Rejected,
        number => Failure::Other(number),
    }
}
