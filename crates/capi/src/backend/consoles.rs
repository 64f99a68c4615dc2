//! The monitors of the 3DS, the Vita and the Wii U, which go through system calls.

#![cfg(any(platform = "3ds", platform = "vita", platform = "wiiu"))]

use tickmark::console;

use super::{Backend, Request, Silent};
use crate::failure::Outcome;

#[cfg(platform = "3ds")]
impl Backend for console::n3ds::Monitor<console::n3ds::Native> {
    type Machine = ();
    type Alarm = Silent;

    const FLAGS: u32 = crate::types::TICKMARK_OPEN_LOCK_HELD;

    unsafe fn connect(_: &(), request: &Request<'_>) -> Outcome<Self> {
        use console::n3ds::{Lock, Native};

        // SAFETY: the caller's promise.
        let system = unsafe { Native::new() };
        Ok(Self::with_lock(match request.flags & Self::FLAGS {
            0 => Lock::take(system)?,
            _ => Lock::already_held(system),
        })?)
    }
}

#[cfg(platform = "vita")]
type Vita = console::vita::Monitor<console::vita::Native>;

/// A request to use the time base, whose imports the older libperf lacks. It holds a function
/// pointer so that only the code which makes one links them.
#[cfg(platform = "vita")]
#[derive(Clone, Copy)]
pub(crate) struct TimeBase {
    enable: fn(&mut Vita, u32) -> Result<(), tickmark::Error>,
    cpu_mhz: u32,
}

#[cfg(platform = "vita")]
impl TimeBase {
    pub(crate) fn at(cpu_mhz: u32) -> Option<Self> {
        let enable = Vita::use_time_base;
        (cpu_mhz != 0).then_some(Self { enable, cpu_mhz })
    }
}

#[cfg(platform = "vita")]
impl Backend for Vita {
    type Machine = ();
    type Alarm = Silent;

    unsafe fn connect(_: &(), request: &Request<'_>) -> Outcome<Self> {
        use console::vita::Module;

        let load = request
            .module
            .ok_or(crate::status::TICKMARK_ERROR_MODULE_NEEDED)?;
        let mut module = Module::started(load.id, load.status)?;
        if load.time_base.is_some() {
            module = module.with_time_base();
        }
        // SAFETY: the program vouches for the results of its load, and they show success.
        let mut monitor = unsafe { Self::native(module) }?;
        if let Some(TimeBase { enable, cpu_mhz }) = load.time_base {
            enable(&mut monitor, cpu_mhz)?;
        }
        Ok(monitor)
    }
}

#[cfg(platform = "wiiu")]
impl Backend for console::wiiu::Monitor<console::wiiu::Native> {
    type Machine = ();
    type Alarm = Silent;

    unsafe fn connect(_: &(), _: &Request<'_>) -> Outcome<Self> {
        // SAFETY: the caller's promise.
        Ok(unsafe { Self::native() }?)
    }
}
