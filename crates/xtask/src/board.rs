//! The boards that firmware runs on.

use std::fmt;

use clap::ValueEnum;

use crate::cross::Target;

/// A board. Its name is also its feature in `examples/firmware`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Board {
    /// Cortex-A7, on QEMU
    VirtA7,
    /// Gekko, on Dolphin
    Gamecube,
    /// Broadway, on Dolphin
    Wii,
    /// ARM1176, modelled; also boots on a real Pi 1 or Zero
    Pi1,
    /// ARM11 MPCore, modelled
    Mpcore,
    /// MIPS 74K, modelled
    #[value(name = "malta-74k")]
    Malta74k,
    /// A 3DS application, modelled
    #[value(name = "3ds")]
    N3ds,
    /// A Vita application, modelled
    Vita,
    /// A Wii U application, modelled
    Wiiu,
}

impl Board {
    pub fn all() -> impl Iterator<Item = Self> {
        Self::value_variants().iter().copied()
    }

    pub fn target(self) -> Target {
        match self {
            Self::VirtA7 => Target::ARMV7,
            Self::Gamecube => Target::POWERPC,
            Self::Wii => Target::WII,
            Self::Pi1 | Self::Mpcore => Target::ARMV6,
            Self::Malta74k => Target::MIPSEL,
            Self::N3ds => Target::N3DS,
            Self::Vita => Target::VITA,
            Self::Wiiu => Target::WIIU,
        }
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}
