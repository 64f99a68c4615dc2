//! The cores' aliases. Parsing for one core takes them from here, to link no other core's table.

use super::names::spells;
use crate::Core;

/// Each core's name, with more names for it.
type Table = &'static [(&'static str, &'static [&'static str])];

macro_rules! own {
    ($($family:ident { $($name:ident: $core:ident, $_text:tt, $aliases:tt;)* })*) => {
        &[$($((stringify!($name), &$aliases),)*)*]
    };
}

macro_rules! in_either_state {
    ($($family:ident { $($name:ident: $core:ident, $_text:tt, $_aliases:tt;)* })*) => {
        &[$($((stringify!($name), {
            const LEN: usize = gather(stringify!($name), &mut []);
            const NAMES: [&str; LEN] = {
                let mut names = [""; LEN];
                gather(stringify!($name), &mut names);
                names
            };
            &NAMES
        }),)*)*]
    };
}

const OWN: Table = crate::with_every_core!(own);
const IN_EITHER_STATE: Table = crate::with_every_core!(in_either_state);

/// The aliases that lead to `C` and to no other core.
pub(super) const fn own_aliases_of<C: Core>() -> &'static [&'static str] {
    look_up(OWN, C::NAME)
}

/// What else an event string may call `C`: its aliases, and every name of its other state.
pub(super) const fn aliases_of<C: Core>() -> &'static [&'static str] {
    look_up(IN_EITHER_STATE, C::NAME)
}

/// A core's name without the `_32` or `_64` that tells one of its states from the other.
pub(super) const fn stateless(name: &str) -> &[u8] {
    match name.as_bytes() {
        [core @ .., b'_', b'3', b'2'] | [core @ .., b'_', b'6', b'4'] | core => core,
    }
}

const fn look_up(mut table: Table, core: &str) -> &'static [&'static str] {
    while let [(name, aliases), rest @ ..] = table {
        if spells(name.as_bytes(), core) {
            return aliases;
        }
        table = rest;
    }
    &[]
}

/// Fills `names` with as many of `core`'s other names as fit, and returns how many there are.
const fn gather(core: &str, names: &mut [&'static str]) -> usize {
    let (mut table, mut len) = (OWN, 0);
    while let [(name, aliases), rest @ ..] = table {
        let is_itself = spells(name.as_bytes(), core);
        let is_twin =
            !is_itself && (spells(stateless(name), core) || spells(stateless(core), name));
        if is_twin {
            len = append(names, len, &[*name]);
        }
        if is_itself || is_twin {
            len = append(names, len, aliases);
        }
        table = rest;
    }
    len
}

const fn append(names: &mut [&'static str], mut len: usize, mut more: &[&'static str]) -> usize {
    while let [name, rest @ ..] = more {
        if len < names.len() {
            names[len] = *name;
        }
        (len, more) = (len + 1, rest);
    }
    len
}
