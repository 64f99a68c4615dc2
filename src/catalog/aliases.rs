//! The cores' aliases. Parsing for one core takes them from here, to link no other core's table.

use super::names::spells;
use crate::Core;

macro_rules! aliases {
    ($($family:ident { $($name:ident: $core:ident, $_text:tt, $aliases:tt;)* })*) => {
        &[$($((stringify!($name), &$aliases),)*)*]
    };
}

const ALIASES: &[(&str, &[&str])] = crate::with_every_core!(aliases);

pub(super) const fn aliases_of<C: Core>() -> &'static [&'static str] {
    let mut entries = ALIASES;
    while let [(name, aliases), rest @ ..] = entries {
        if spells(name.as_bytes(), C::NAME) {
            return aliases;
        }
        entries = rest;
    }
    &[]
}
