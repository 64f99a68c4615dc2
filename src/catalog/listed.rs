//! Each core's entry in the catalogue, and the way from an entry back to the core's type.

use super::{CoreInfo, Family, setup};
use crate::armv6::{self, Arm11Core};
use crate::mips::{self, MipsCore};
use crate::{Core, Plan, aarch64, armv7, powerpc};

mod sealed {
    pub trait Sealed {}
}

/// A core that the catalogue lists: every one of this crate.
pub trait Listed: Core + sealed::Sealed {
    /// Its entry in the catalogue.
    const INFO: &'static CoreInfo;

    /// The registers that start a plan counting, each with its word, in the order to write them.
    ///
    /// They are for code that drives the counters itself. `PMXEVTYPER2` stands for PMXEVTYPER
    /// while PMSELR is 2. On ARM the last write also zeroes the counters; on PowerPC and MIPS,
    /// zero them first.
    ///
    /// ```
    /// use tickmark::{Plan, catalog::Listed, powerpc::Gekko};
    ///
    /// let plan = Plan::<Gekko, 4>::parse("cycles,instructions")?;
    /// assert!(Gekko::setup(&plan).eq([("MMCR1", 0), ("MMCR0", 0x42)]));
    /// # Ok::<(), tickmark::catalog::ParseError>(())
    /// ```
    fn setup<const N: usize>(plan: &Plan<Self, N>) -> impl Iterator<Item = (&'static str, u32)>;
}

/// Generic code, to run for a core that is chosen at run time. See [`CoreInfo::visit`].
pub trait Visitor {
    /// The result of [`visit`](Self::visit).
    type Output;

    /// Runs for the core `C`.
    fn visit<C: Listed>(self) -> Self::Output;
}

/// The `CoreInfo` of the core `Self`, with the fields that depend on its family.
macro_rules! entry {
    (armv6, $($rest:tt)*) => {
        CoreInfo { has_export: Self::HAS_EXPORT, ..CoreInfo::new::<Self>(Family::Armv6, $($rest)*) }
    };
    (armv7, $($rest:tt)*) => {
        CoreInfo { has_export: true, ..CoreInfo::new::<Self>(Family::Armv7, $($rest)*) }
    };
    (aarch64, $($rest:tt)*) => { CoreInfo::new::<Self>(Family::Aarch64, $($rest)*) };
    (powerpc, $($rest:tt)*) => { CoreInfo::new::<Self>(Family::PowerPc, $($rest)*) };
    (mips, $($rest:tt)*) => {
        CoreInfo { is_multithreaded: Self::MULTITHREADED, ..CoreInfo::new::<Self>(Family::Mips, $($rest)*) }
    };
}

macro_rules! list {
    ($($family:ident { $($name:ident: $core:ident, $description:tt, $_aliases:tt;)* })*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        #[allow(non_camel_case_types, reason = "two families have types of one name")]
        pub(super) enum Which {
            $($($name,)*)*
        }

        pub(super) static CORES: &[&CoreInfo] = &[$($($family::$core::INFO,)*)*];

        $($(
            impl sealed::Sealed for $family::$core {}

            impl Listed for $family::$core {
                const INFO: &'static CoreInfo = &entry!($family, Which::$name, $description);

                fn setup<const N: usize>(plan: &Plan<Self, N>) -> impl Iterator<Item = setup::Write> {
                    setup::$family(plan.selection())
                }
            }
        )*)*

        impl Which {
            pub(super) fn visit<V: Visitor>(self, visitor: V) -> V::Output {
                match self {
                    $($(Self::$name => visitor.visit::<$family::$core>(),)*)*
                }
            }
        }
    };
}
crate::with_every_core!(list);
