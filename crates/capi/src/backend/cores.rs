//! Each platform's cores, in the order in which `tickmark_open` tries them.
//!
//! A call picks its core with a `match`, not a table of functions, so that the linker can drop the
//! calls that a program never makes.

use tickmark::{Core, Pmu};

/// Defines `with_backend!(index, B => body, else other)`, which evaluates `body` with `B` standing
/// for the monitor at that index.
macro_rules! backends {
    ($($index:literal => $monitor:ty,)*) => {
        pub(crate) const COUNT: u8 = [$($index),*].len() as u8;

        macro_rules! with_backend {
            ($chosen:expr, $alias:ident => $body:expr, else $other:expr) => {
                match $chosen {
                    $($index if const { $crate::backend::is_built::<$monitor>() } => {
                        type $alias = $monitor;
                        $body
                    })*
                    _ => $other,
                }
            };
        }
    };
}

/// Whether the archive holds this monitor: `cargo xtask dist --core` leaves out all but one.
pub(crate) const fn is_built<P: Pmu>() -> bool {
    match option_env!("TICKMARK_CORE") {
        Some(only) => only.eq_ignore_ascii_case(P::Core::NAME),
        None => true,
    }
}

#[cfg(not(any(
    platform = "host",
    platform = "3ds",
    platform = "vita",
    platform = "wiiu"
)))]
macro_rules! native {
    ($family:ident::$core:ident) => { tickmark::$family::Monitor<tickmark::$family::$core> };
}

#[cfg(platform = "3ds")]
backends! { 0 => tickmark::console::n3ds::Monitor<tickmark::console::n3ds::Native>, }

#[cfg(platform = "vita")]
backends! { 0 => tickmark::console::vita::Monitor<tickmark::console::vita::Native>, }

#[cfg(platform = "wiiu")]
backends! { 0 => tickmark::console::wiiu::Monitor<tickmark::console::wiiu::Native>, }

#[cfg(platform = "gamecube")]
backends! { 0 => native!(powerpc::Gekko), }

#[cfg(platform = "wii")]
backends! { 0 => native!(powerpc::Broadway), }

#[cfg(platform = "arm11")]
backends! {
    0 => native!(armv6::Arm1176),
    1 => native!(armv6::Arm11MpCore),
    2 => native!(armv6::Arm1136),
}

#[cfg(platform = "armv7")]
backends! {
    0 => native!(armv7::CortexA7),
    1 => native!(armv7::CortexA9),
    2 => native!(armv7::CortexA53),
    3 => native!(armv7::Armv7),
}

#[cfg(any(platform = "mips32", platform = "mips32eb"))]
backends! {
    0 => native!(mips::Mips24k),
    1 => native!(mips::Mips34k),
    2 => native!(mips::Mips74k),
    3 => native!(mips::Mips1004k),
    4 => native!(mips::Mips32),
}

#[cfg(platform = "host")]
macro_rules! mocked {
    ($family:ident::$core:ident) => {
        tickmark::$family::Monitor<
            tickmark::$family::$core,
            &'static tickmark::mock::Cpu<'static, tickmark::$family::$core>,
        >
    };
}

#[cfg(platform = "host")]
backends! {
    0 => mocked!(armv6::Arm1176),
    1 => mocked!(armv6::Arm11MpCore),
    2 => mocked!(armv6::Arm1136),
    3 => mocked!(armv7::CortexA7),
    4 => mocked!(armv7::CortexA9),
    5 => mocked!(armv7::CortexA53),
    6 => mocked!(armv7::Armv7),
    7 => mocked!(powerpc::Gekko),
    8 => mocked!(powerpc::Broadway),
    9 => mocked!(powerpc::Espresso),
    10 => mocked!(powerpc::Ppc750),
    11 => mocked!(mips::Mips24k),
    12 => mocked!(mips::Mips34k),
    13 => mocked!(mips::Mips74k),
    14 => mocked!(mips::Mips1004k),
    15 => mocked!(mips::Mips32),
}
