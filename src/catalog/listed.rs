//! The list of cores, and the way from a core's name back to its type.

use super::{CoreInfo, Family, setup};
use crate::armv6::{Arm11Core, Arm11MpCore, Arm1136, Arm1176};
use crate::armv7::{Armv7, CortexA7, CortexA9, CortexA53};
use crate::mips::{Mips24k, Mips32, Mips34k, Mips74k, Mips1004k, MipsCore};
use crate::powerpc::{Broadway, Espresso, Gekko, Ppc750};
use crate::{Core, Plan};

mod sealed {
    pub trait Sealed {}
}

/// A core that the catalogue lists: every one of this crate.
pub trait Listed: Core + sealed::Sealed {
    /// Its entry.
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
    /// What it returns.
    type Output;

    /// Runs for the core `C`.
    fn visit<C: Listed>(self) -> Self::Output;
}

macro_rules! list {
    ($($family:ident, $setup:ident {
        $($core:ident: $description:literal $(, $field:ident = $constant:ident)?;)*
    })*) => {
        #[derive(Clone, Copy, PartialEq, Eq)]
        pub(super) enum Which {
            $($($core,)*)*
        }

        pub(super) static CORES: &[&CoreInfo] = &[$($($core::INFO,)*)*];

        $($(
            impl sealed::Sealed for $core {}

            impl Listed for $core {
                const INFO: &'static CoreInfo = &CoreInfo {
                    $($field: Self::$constant,)?
                    ..CoreInfo::new::<Self>(Which::$core, Family::$family, $description)
                };

                fn setup<const N: usize>(
                    plan: &Plan<Self, N>,
                ) -> impl Iterator<Item = setup::Write> {
                    setup::$setup(plan.selection())
                }
            }
        )*)*

        impl Which {
            pub(super) fn visit<V: Visitor>(self, visitor: V) -> V::Output {
                match self {
                    $($(Self::$core => visitor.visit::<$core>(),)*)*
                }
            }
        }
    };
}

// Where IDs overlap, the core with the narrower pattern comes later.
list! {
    Armv6, armv6 {
        Arm1136: "ARM1136", has_export = HAS_EXPORT;
        Arm1176: "ARM1176 (Raspberry Pi 1, Zero)", has_export = HAS_EXPORT;
        Arm11MpCore: "ARM11 MPCore (Nintendo 3DS)", has_export = HAS_EXPORT;
    }
    Armv7, armv7 {
        Armv7: "Any other ARMv7 core: the architectural events";
        CortexA7: "Cortex-A7 (Raspberry Pi 2)";
        CortexA9: "Cortex-A9 (PS Vita)";
        CortexA53: "Cortex-A53 in 32-bit state (Raspberry Pi 3)";
    }
    PowerPc, powerpc {
        Ppc750: "PowerPC 750, 750FX, 750GX";
        Gekko: "Gekko (GameCube)";
        Broadway: "Broadway (Wii)";
        Espresso: "Espresso (Wii U)";
    }
    Mips, mips {
        Mips32: "Any other MIPS32 core: cycles, instructions and raw codes";
        Mips24k: "MIPS 24K, 24KE", is_multithreaded = MULTITHREADED;
        Mips34k: "MIPS 34K", is_multithreaded = MULTITHREADED;
        Mips74k: "MIPS 74K", is_multithreaded = MULTITHREADED;
        Mips1004k: "MIPS 1004K", is_multithreaded = MULTITHREADED;
    }
}
