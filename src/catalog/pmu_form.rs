//! Perf's form of an event, `armv7_cortex_a7/inst_retired/u`, and Linux's names for the monitors.

use super::error::Fault;
use super::names::spells;
use super::syntax::{Item, Rest, cut};
use super::{CoreInfo, ParseErrorKind, unit_mask};

/// The item whose `pmu` and first slash are followed by `rest`.
pub(super) fn item<'t>(pmu: &'t [u8], rest: &'t [u8]) -> Result<Item<'t>, Fault<'t>> {
    let (inside, Some(modifiers)) = cut(rest, b'/') else {
        return Err(Fault::new(ParseErrorKind::UnclosedSlash, rest));
    };
    let (mut terms, mut name, mut has_mask) = (Rest(Some(inside)), None, false);
    while let Some(term) = terms.item() {
        let (key, value) = cut(term, b'=');
        if value.is_none() || takes_a_code(key) {
            if name.replace(term).is_some() {
                return Err(Fault::new(ParseErrorKind::ConflictingModifier, term));
            }
        } else if unit_mask::is_key(pmu, key) {
            has_mask = true;
        // An event holds no text, so a count keeps its event's name.
        } else if !spells(key, "name") {
            return Err(Fault::new(ParseErrorKind::UnknownModifier(None), key));
        }
    }
    Ok(Item {
        core: Some(pmu),
        name: match has_mask {
            true => inside,
            false => name.unwrap_or(inside.split_at(0).0),
        },
        modifiers: match modifiers {
            [] => None,
            [b':', modifiers @ ..] | modifiers => Some(modifiers),
        },
    })
}

pub(super) fn takes_a_code(key: &[u8]) -> bool {
    spells(key, "event") || spells(key, "config")
}

/// The name of any core's monitor, where Linux has but one.
const ANY_CORE: &str = "cpu";

/// Linux's name for a PMUv3 whose core it was not told.
const PMU_V3: &str = "armv8_pmuv3";

/// Its names for a PC's monitors: one for all the cores, or one for each kind.
pub(super) const PC: &[&str] = &[ANY_CORE, "cpu_core", "cpu_atom"];

/// How its names for the monitors of ARM cores begin.
const ARM_PREFIXES: [&str; 5] = ["armv6_", "armv7_", "armv8_", "armv9_", "apple_"];

/// Whether `text` is Linux's name for the monitor of any core, as opposed to that of a cache or a bus.
pub(super) fn is_any_cores(text: &[u8]) -> bool {
    let begins =
        |prefix: &&str| (text.get(..prefix.len())).is_some_and(|start| spells(start, prefix));
    is_among(text, PC) || ARM_PREFIXES.iter().any(begins)
}

/// Linux's names for the monitor of the core with this name.
pub(super) const fn pmus_of(core: &str) -> &'static [&'static str] {
    match core.as_bytes() {
        b"arm1136" => &[ANY_CORE, "armv6_1136"],
        b"arm1176" => &[ANY_CORE, "armv6_1176"],
        b"arm11mpcore" => &[ANY_CORE, "armv6_11mpcore"],
        b"cortex_a5" => &[ANY_CORE, "armv7_cortex_a5"],
        b"cortex_a7" => &[ANY_CORE, "armv7_cortex_a7"],
        b"cortex_a8" => &[ANY_CORE, "armv7_cortex_a8"],
        b"cortex_a9" => &[ANY_CORE, "armv7_cortex_a9"],
        b"cortex_a15" => &[ANY_CORE, "armv7_cortex_a15"],
        b"cortex_a17" => &[ANY_CORE, "armv7_cortex_a17", "armv7_cortex_a12"],
        b"cortex_a53" | b"cortex_a53_64" => &[ANY_CORE, "armv8_cortex_a53", PMU_V3],
        b"cortex_a57" => &[ANY_CORE, "armv8_cortex_a57", PMU_V3],
        b"cortex_a72" | b"cortex_a72_32" => &[ANY_CORE, "armv8_cortex_a72", PMU_V3],
        b"cortex_a76" => &[ANY_CORE, "armv8_cortex_a76", PMU_V3],
        b"aarch64" => &[ANY_CORE, PMU_V3],
        _ => &[ANY_CORE],
    }
}

/// Whether `text` is one of `pmus`. Linux may number a monitor, as in `armv8_pmuv3_0`.
pub(super) fn is_among(text: &[u8], pmus: &[&str]) -> bool {
    let ([text @ .., b'_', b'0'..=b'9'] | text) = text;
    pmus.iter().any(|pmu| spells(text, pmu))
}

/// The core that has the monitor `pmu`: `default` if it does. Of several, it is the generic one.
#[cold]
pub(super) fn core_of(
    pmu: &[u8],
    default: Option<&'static CoreInfo>,
) -> Result<&'static CoreInfo, ParseErrorKind> {
    let has_it = |core: &&CoreInfo| is_among(pmu, pmus_of(core.name()));
    match default.filter(has_it) {
        Some(core) => Ok(core),
        None if is_among(pmu, &[ANY_CORE]) => Err(ParseErrorKind::MissingCore),
        None => (CoreInfo::all().filter(has_it))
            .max_by_key(|core| core.is_generic())
            .ok_or(ParseErrorKind::UnknownCore),
    }
}
