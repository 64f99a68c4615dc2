//! The cores' other names. They stand apart so that parsing for one core links no other's table.

use super::syntax::spells;
use crate::Core;
use crate::armv6::{Arm11MpCore, Arm1176};
use crate::armv7::{CortexA7, CortexA9, CortexA53};
use crate::powerpc::{Broadway, Espresso, Gekko};

/// Each core's names in libpfm4 and by machine.
const ALIASES: &[(&str, &[&str])] = &[
    (Arm1176::NAME, &["arm_1176", "pi1"]),
    (Arm11MpCore::NAME, &["3ds"]),
    (CortexA7::NAME, &["arm_ac7", "pi2"]),
    (CortexA9::NAME, &["arm_ac9", "vita"]),
    (CortexA53::NAME, &["arm_ac53", "pi3"]),
    (Gekko::NAME, &["gamecube"]),
    (Broadway::NAME, &["wii"]),
    (Espresso::NAME, &["wiiu"]),
];

pub(super) fn aliases_of(core: &str) -> &'static [&'static str] {
    let entry: Option<&(&str, &[&str])> = ALIASES.iter().find(|(name, _)| *name == core);
    entry.map_or(&[], |(_, aliases)| aliases)
}

pub(super) fn is_alias_of(text: &[u8], core: &str) -> bool {
    aliases_of(core).iter().any(|alias| spells(text, alias))
}
