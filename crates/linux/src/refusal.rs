//! Why Linux will not count, and what to do about it.

use std::{fmt, io};

use tickmark::{Error, Modes};

use crate::kernel::{Failure, Kernel};

/// Why Linux will not count. It prints as the cause and its cure.
///
/// A constructor returns one. A method of [`Pmu`](tickmark::Pmu) returns the [`Error`] that `?` makes
/// of one, which prints the same words.
#[derive(Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Refusal {
    /// `perf_event_paranoid` has this value, which on Debian, Ubuntu and Android closes all counting.
    Paranoid(i32),
    /// `perf_event_paranoid` has this value, and an event is to count kernel mode.
    KernelMode(i32),
    /// A seccomp filter blocks the system call, as a container's does.
    Seccomp,
    /// Something else forbids it, such as SELinux.
    Policy,
    /// The kernel has no `perf_event_open`.
    NoPerf,
    /// This is a virtual machine whose host gives it no counters.
    VirtualMachine,
    /// The kernel has no driver for this machine's counters.
    NoDriver,
    /// The core counts in all modes or none, as ARM11 and the Cortex-A8 and A9 do.
    NoModeFilter,
    /// The process or the system has too many open files.
    TooManyFiles,
    /// The machine has another core than the one named, with this MIDR.
    WrongCore(u32),
    /// A core was named, but /proc/cpuinfo shows no ARM core.
    NotArm,
    /// This system is not Linux.
    NotLinux,
    /// A system call failed with this error number.
    System(i32),
}

impl Refusal {
    /// Looks for the cause of a failure to open an event in these modes.
    pub(crate) fn explain(kernel: &impl Kernel, failure: Failure, modes: Modes) -> Self {
        let level = kernel.text("/proc/sys/kernel/perf_event_paranoid");
        let level = level.and_then(|text| text.trim().parse().ok());
        match (failure, level) {
            // Docker's filter gives the first, and Podman's either.
            (Failure::NotPermitted, _) | (Failure::NoSuchCall, Some(_)) if is_filtered(kernel) => {
                Self::Seccomp
            }
            (Failure::Denied, Some(level @ 2..)) if modes.contains(Modes::KERNEL) => {
                Self::KernelMode(level)
            }
            (Failure::Denied, Some(level @ 3..)) => Self::Paranoid(level),
            (Failure::Denied | Failure::NotPermitted, _) => Self::Policy,
            (Failure::NoSuchCall, _) => Self::NoPerf,
            (Failure::Rejected, _) if is_virtual(kernel) => Self::VirtualMachine,
            (Failure::Rejected, _) => Self::NoDriver,
            (Failure::TooManyFiles, _) => Self::TooManyFiles,
            (Failure::NotLinux, _) => Self::NotLinux,
            (Failure::Other(number), _) => Self::System(number),
        }
    }

    /// The words are constants, values and all, so that an [`Error`] can hold them.
    fn text(self) -> &'static &'static str {
        macro_rules! at_level {
            ($level:ident, $rest:literal) => {
                match $level {
                    2 => &concat!("perf_event_paranoid is 2, ", $rest),
                    3 => &concat!("perf_event_paranoid is 3, ", $rest),
                    4 => &concat!("perf_event_paranoid is 4, ", $rest),
                    _ => &concat!("perf_event_paranoid is above 4, ", $rest),
                }
            };
        }
        match self {
            Self::Paranoid(level) => at_level!(
                level,
                "which lets only root count: run `sudo sysctl kernel.perf_event_paranoid=2`"
            ),
            Self::KernelMode(level) => at_level!(
                level,
                "which forbids counting kernel mode: count user mode alone, with `:u` or \
                 `in_modes(Modes::USER)`, or run `sudo sysctl kernel.perf_event_paranoid=1`"
            ),
            Self::Seccomp => {
                &"a seccomp filter blocks perf_event_open, as in a container: allow that call, in \
                  Docker with `--cap-add PERFMON`"
            }
            Self::Policy => {
                &"a security policy, such as SELinux's, forbids perf_event_open: allow it there, or \
                  give the program CAP_PERFMON"
            }
            Self::NoPerf => {
                &"this kernel, sandbox or emulator has no perf_event_open: use a kernel built with \
                  CONFIG_PERF_EVENTS"
            }
            Self::VirtualMachine => {
                &"this virtual machine has no counters: turn on its virtual PMU (in QEMU, `-cpu \
                  host`), or count software events with `Monitor::native_or_software`"
            }
            Self::NoDriver => {
                &"the kernel has no driver for this machine's counters: on ARM it needs \
                  CONFIG_HW_PERF_EVENTS and a `pmu` node in the device tree, and a virtual machine \
                  needs a virtual PMU"
            }
            Self::NoModeFilter => {
                &"this core cannot count one mode alone: count both, with `in_modes(Modes::DEFAULT)` \
                  or `Monitor::native_core`, after `sudo sysctl kernel.perf_event_paranoid=1`"
            }
            Self::TooManyFiles => {
                &"too many files are open, and each event takes one: close some, or raise `ulimit -n`"
            }
            Self::WrongCore(_) => {
                &"this machine has another core than the one named: name its own, or count the \
                  presets with `Monitor::native`"
            }
            Self::NotArm => {
                &"/proc/cpuinfo shows no ARM core: count the presets with `Monitor::native`"
            }
            Self::NotLinux => &"only Linux has perf_event_open: use a clock monitor here",
            Self::System(_) => &"a perf system call failed",
        }
    }
}

fn is_filtered(kernel: &impl Kernel) -> bool {
    let status = kernel.text("/proc/thread-self/status").unwrap_or_default();
    let mut modes = status
        .lines()
        .filter_map(|line| line.strip_prefix("Seccomp:"));
    modes.any(|mode| mode.trim() != "0")
}

fn is_virtual(kernel: &impl Kernel) -> bool {
    let signs = [
        ("/proc/cpuinfo", " hypervisor"),
        ("/proc/device-tree/compatible", "dummy-virt"),
        ("/sys/class/dmi/id/product_name", "Virtual"),
        ("/sys/hypervisor/type", "xen"),
    ];
    (signs.iter()).any(|(path, sign)| kernel.text(path).is_some_and(|text| text.contains(sign)))
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.text())?;
        match *self {
            Self::WrongCore(midr) => write!(f, " (its MIDR is {midr:#010x})"),
            Self::System(number) => write!(f, ": {}", io::Error::from_raw_os_error(number)),
            _ => Ok(()),
        }
    }
}

/// The same as `Display`, since this is what `unwrap` and a failed `main` print.
impl fmt::Debug for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Refusal {}

impl From<Refusal> for Error {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::WrongCore(midr) => Self::WrongCore(midr),
            Refusal::System(number) => Self::System(number),
            #[cfg(any(target_os = "linux", target_os = "android"))]
            _ => Self::Refused(refusal.text()),
            #[cfg(not(any(target_os = "linux", target_os = "android")))]
            _ => Self::Lacks(tickmark::Feature::SystemModule),
        }
    }
}
