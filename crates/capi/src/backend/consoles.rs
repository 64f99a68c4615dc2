//! The monitors of the consoles whose programs are applications, and take no interrupt.

#![cfg(any(
    platform = "3ds",
    platform = "vita",
    platform = "wiiu",
    platform = "switch"
))]

#[cfg(not(platform = "switch"))]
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

        // SAFETY: whoever opens a handle vouches that this is a 3DS, whose counters nothing else uses.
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
        // SAFETY: whoever opens a handle vouches for the console, and that its counters are free.
        Ok(unsafe { Self::native() }?)
    }
}

#[cfg(platform = "switch")]
impl Backend for tickmark::aarch64::Monitor<tickmark::aarch64::CortexA57> {
    type Machine = ();
    type Alarm = Silent;

    /// It changes nothing here, where every program runs at EL0.
    const FLAGS: u32 = crate::types::TICKMARK_OPEN_USER_MODE;

    unsafe fn connect(_: &(), _: &Request<'_>) -> Outcome<Self> {
        // SAFETY: the opener vouches that the counters are free. With no alarm, nothing masks interrupts.
        match unsafe { Self::native_user_mode() } {
            Err(tickmark::Error::AccessClosed) => {
                Err(crate::status::TICKMARK_ERROR_ACCESS_CLOSED.into())
            }
            outcome => Ok(outcome?),
        }
    }
}
