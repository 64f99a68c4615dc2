//! The cores' other names. They stand apart so that parsing for one core links no other's table.

use super::names::spells;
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

pub(super) const fn aliases_of<C: Core>() -> &'static [&'static str] {
    let mut entries: &[(&str, &[&str])] = ALIASES;
    while let [(name, aliases), rest @ ..] = entries {
        if spells(name.as_bytes(), C::NAME) {
            return aliases;
        }
        entries = rest;
    }
    &[]
}

/// Whether `text` spells one of the names of `C`.
pub(super) fn is_name_of<C: Core>(text: &[u8]) -> bool {
    let aliases: &[&str] = const { aliases_of::<C>() };
    spells(text, C::NAME) || aliases.iter().any(|alias| spells(text, alias))
}
