//! One event of a string, in libpfm4's form or in perf's: `armv7_cortex_a7/inst_retired/u`.

use super::error::Fault;
use super::names::spells;
use super::syntax::{Rest, cut};
use super::{ParseErrorKind, unit_mask};

/// One event of a string, cut into `[core::]name[:modifiers]` or `core/name/[modifiers]`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Item<'t> {
    pub(super) core: Option<&'t [u8]>,
    pub(super) name: &'t [u8],
    pub(super) modifiers: Option<&'t [u8]>,
}

impl<'t> Item<'t> {
    #[inline(always)]
    pub(super) fn new(whole: &'t [u8]) -> Result<Self, Fault<'t>> {
        let (core, event) = match cut(whole, b':') {
            (core, Some([b':', event @ ..])) if whole.get(core.len()) == Some(&b':') => {
                (Some(core), event)
            }
            _ => match cut(whole, b'/') {
                (pmu, Some(rest)) => return in_perf_form(pmu, rest),
                (_, None) => (None, whole),
            },
        };
        let (name, modifiers) = cut(event, b':');
        Ok(Self {
            core,
            name,
            modifiers,
        })
    }
}

/// The item whose `pmu` and first slash are followed by `rest`.
fn in_perf_form<'t>(pmu: &'t [u8], rest: &'t [u8]) -> Result<Item<'t>, Fault<'t>> {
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
