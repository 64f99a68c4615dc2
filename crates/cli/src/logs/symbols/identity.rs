//! Finds where a boot's program was loaded, and whether the ELF file is that build.

use addr2line::gimli::Endianity;
use anyhow::{Result, bail, ensure};
use itertools::Itertools;
use object::{Object, ObjectKind, ObjectSection};
use tickmark::report::log::{ANCHOR, fingerprint, fingerprint_calls};

use super::elf::Elf;
use crate::logs::model::{Boot, Build, Part};

/// The most words between segments that are taken to hold no call. A longer gap may hold anything.
const MOST_PADDING: usize = 16;

/// How the ELF file compares with a log's fingerprints, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Same,
    /// The log has no fingerprint to compare.
    Unchecked,
    /// The calls are in the same places, but other bytes differ.
    Altered,
    Different,
}

/// How far the boot's program was moved. `given` is what the user says, which overrides the log.
pub fn load_offset(
    elf: &Elf<'_>,
    boot: &Boot,
    given: Option<i64>,
    is_forced: bool,
    warn: impl Fn(&str),
) -> Result<i64> {
    let fits = |it: i64| elf.file.is_64() || it.unsigned_abs() <= u32::MAX.into();
    ensure!(
        given.is_none_or(fits),
        "it is a 32-bit program, and the load offset has more than 32 bits"
    );
    let Some(build) = &boot.build else {
        return Ok(given.unwrap_or(0));
    };
    let anchor = elf.linked_address(build.anchor, 0);
    let moves = elf.functions_named(ANCHOR);
    let moves = moves.map(|linked| anchor.wrapping_sub(linked) as i64);
    let fits = moves.chain(given).chain([0]);
    let fits = fits
        .unique()
        .map(|offset| (fit(elf, build, offset), offset));
    let (fit, found) = fits.min_by_key(|it| it.0).unwrap_or((Fit::Different, 0));
    let fault = match fit {
        Fit::Same => None,
        Fit::Unchecked => {
            warn("the log has no fingerprint of its code, so the build is taken on trust");
            None
        }
        Fit::Altered => Some(
            "its calls are in the same places, but other code differs, as a changed constant or a \
             debugger's breakpoint would make it",
        ),
        Fit::Different => Some("its code differs"),
    };
    let fault = fault.map(|it| format!("it is not the build that wrote {}: {it}", boot.name()));
    match fault {
        Some(fault) if !is_forced => bail!("{fault}. Give the one that ran, or --force"),
        Some(fault) => warn(&format!("{fault}, so functions and lines may be wrong")),
        None => {}
    }
    let is_contradicted = |it: &i64| elf.linked_address(0, *it) != elf.linked_address(0, found);
    if fit == Fit::Same && given.as_ref().is_some_and(is_contradicted) {
        // Further down than that, it is better known as a move to the upper half.
        let (sign, size) = match found {
            -0xFFFF_FFFF..0 => ("-", found.unsigned_abs()),
            _ => ("", found as u64),
        };
        warn(&format!(
            "the log shows a load offset of {sign}{size:#x}, but the one that was given is used"
        ));
    }
    // In another build the anchor has moved with the code, so it does not show how far that went.
    let is_credible = fit != Fit::Different || is_relocatable(elf);
    Ok(given.unwrap_or(if is_credible { found } else { 0 }))
}

fn fit(elf: &Elf<'_>, build: &Build, offset: i64) -> Fit {
    let is_patched = (offset != 0 || is_relocatable(elf)) && !is_position_independent(elf);
    let start = |part: &Part| elf.linked_address(part.start, offset);
    if (build.parts.first()).is_some_and(|first| !elf.has_code_at(start(first))) {
        return Fit::Different;
    }
    let fit = |part: &Part| {
        let addresses = (0..part.size / 4).map(|index| start(part).wrapping_add(4 * index));
        let found = addresses.map(|it| Some(elf.byte_order().read_u32(elf.bytes(it, 4)?)));
        let missing = found.clone().filter(Option::is_none).count();
        let words = found.map(Option::unwrap_or_default);
        if missing > MOST_PADDING {
            return None;
        }
        if fingerprint(words.clone()) == part.code {
            return Some(Fit::Same);
        }
        // The fingerprint of calls says nothing where we know no call.
        let Some(architecture) = elf.architecture() else {
            return (missing == 0).then_some(Fit::Different);
        };
        if fingerprint_calls(architecture, words) != part.calls {
            Some(Fit::Different)
        } else if is_patched || missing > 0 {
            Some(Fit::Same)
        } else {
            Some(Fit::Altered)
        }
    };
    // A part may lie over a gap between segments, but most cannot.
    let fits: Vec<_> = build.parts.iter().filter_map(fit).collect();
    match 2 * fits.len() < build.parts.len() {
        true => Fit::Different,
        false => fits.into_iter().max().unwrap_or(Fit::Unchecked),
    }
}

/// Whether its code is the same wherever it is loaded, as 64-bit code can be at no cost.
fn is_position_independent(elf: &Elf<'_>) -> bool {
    let mut relocations = elf.file.dynamic_relocations().into_iter().flatten();
    let is_dynamic = elf.file.is_64() && elf.file.kind() == ObjectKind::Dynamic;
    is_dynamic && !relocations.any(|(address, _)| elf.has_code_at(address))
}

/// Whether a loader may change its code. The consoles' SDKs link with their relocations kept.
fn is_relocatable(elf: &Elf<'_>) -> bool {
    let is_relocations = |name: &str| matches!(name, ".rel.text" | ".rela.text");
    let mut sections = elf.file.sections();
    elf.file.kind() == ObjectKind::Dynamic || sections.any(|it| it.name().is_ok_and(is_relocations))
}
