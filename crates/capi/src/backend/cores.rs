//! The cores in each platform's archive, with the monitor of each.
//!
//! A call picks its core with a `match`, not a table of functions, so that the linker can drop the
//! calls that a program never makes.

use tickmark::{Core, Pmu};

/// Defines `CoreId`, and `with_backend!(id, B => body, else other)`, which evaluates `body` with
/// `B` standing for that core's monitor.
macro_rules! backends {
    ($($core:ident => $monitor:ty,)*) => {
        /// One of the platform's cores.
        #[derive(Clone, Copy)]
        #[repr(u8)]
        #[allow(non_camel_case_types, reason = "two families have types of one name")]
        pub(crate) enum CoreId { $($core,)* }

        /// In the catalogue's order, which has a family's generic core first.
        pub(crate) const CORES: [CoreId; [$(CoreId::$core),*].len()] = [$(CoreId::$core),*];

        macro_rules! with_backend {
            ($chosen:expr, $alias:ident => $body:expr, else $other:expr) => {
                match $chosen {
                    $($crate::backend::CoreId::$core if const { $crate::backend::is_built::<$monitor>() } => {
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

/// Gives each platform its part of the library's list of cores.
macro_rules! platforms {
    (@native $family:ident { $($_name:ident: $core:ident, $_text:tt, $_aliases:tt;)* }) => {
        backends! { $($core => tickmark::$family::Monitor<tickmark::$family::$core>,)* }
    };
    (@mock $($family:ident { $($name:ident: $core:ident, $_text:tt, $_aliases:tt;)* })*) => {
        backends! { $($($name => tickmark::$family::Monitor<
            tickmark::$family::$core,
            &'static tickmark::mock::Cpu<'static, tickmark::$family::$core>,
        >,)*)* Clock => tickmark::clock::Monitor<crate::backend::clock::Read>, }
    };
    (armv6 $armv6:tt armv7 $armv7:tt powerpc $powerpc:tt mips $mips:tt aarch64 $aarch64:tt) => {
        #[cfg(platform = "host")]
        platforms!(@mock armv6 $armv6 armv7 $armv7 powerpc $powerpc mips $mips aarch64 $aarch64);
        #[cfg(platform = "arm11")]
        platforms!(@native armv6 $armv6);
        #[cfg(all(platform = "armv7", one_core))]
        platforms!(@native armv7 $armv7);
        #[cfg(platform = "aarch64")]
        platforms!(@native aarch64 $aarch64);
        #[cfg(any(platform = "mips32", platform = "mips32eb"))]
        platforms!(@native mips $mips);
    };
}
tickmark::with_every_core!(platforms);

// A program links every core that its archive can open, so ARMv7's others come only one at a time.
#[cfg(all(platform = "armv7", not(one_core)))]
backends! {
    Armv7 => tickmark::armv7::Monitor<tickmark::armv7::Armv7>,
    CortexA7 => tickmark::armv7::Monitor<tickmark::armv7::CortexA7>,
    CortexA9 => tickmark::armv7::Monitor<tickmark::armv7::CortexA9>,
    CortexA53 => tickmark::armv7::Monitor<tickmark::armv7::CortexA53>,
}

#[cfg(platform = "3ds")]
backends! { N3ds => tickmark::console::n3ds::Monitor<tickmark::console::n3ds::Native>, }
#[cfg(platform = "vita")]
backends! { Vita => tickmark::console::vita::Monitor<tickmark::console::vita::Native>, }
#[cfg(platform = "switch")]
backends! { Switch => tickmark::aarch64::Monitor<tickmark::aarch64::CortexA57>, }
#[cfg(platform = "wiiu")]
backends! { WiiU => tickmark::console::wiiu::Monitor<tickmark::console::wiiu::Native>, }
#[cfg(platform = "gamecube")]
backends! { Gekko => tickmark::powerpc::Monitor<tickmark::powerpc::Gekko>, }
#[cfg(platform = "wii")]
backends! { Broadway => tickmark::powerpc::Monitor<tickmark::powerpc::Broadway>, }
