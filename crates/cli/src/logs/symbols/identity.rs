//! Finds where a boot's program was loaded, and whether the ELF file is that build.

use std::ops::Range;

use anyhow::{Result, bail, ensure};
use itertools::{Itertools, chain};
use object::Object;
use tickmark::report::log::{ANCHOR, PROGRAM_HEADER};
use tickmark::report::log::{fingerprint, fingerprint_calls, fingerprint_fixed};

use super::elf::Elf;
use super::loader::Loader;
use crate::logs::model::{Boot, Build, Part};

/// The most words between segments that are taken to hold no call. A longer gap may hold anything.
const MOST_PADDING: usize = 16;
/// What a loader moves a program by is usually a multiple of this.
const PAGE: u64 = 4096;
/// How much the `program` record has left out before its `start`, in this release and the first.
const HEADERS: [u64; 2] = [PROGRAM_HEADER as u64, 64];

/// How the ELF file compares with a log's fingerprints, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Same,
    /// There is nothing to compare, or what differs may be a loader's doing.
    Unproven,
    /// The calls are in the same places, but other bytes differ.
    Altered,
    Different,
}

/// Where a boot's program was, and how much of the ELF file its log vouches for.
pub struct Identity {
    pub offset: i64,
    /// The addresses in the file that held the same code. `None` if there is no more to say of any.
    proven: Option<Vec<Range<u64>>>,
}

impl Identity {
    /// `given` is the load offset that the user says, which overrides the log.
    pub fn of(
        elf: &Elf<'_>,
        boot: &Boot,
        given: Option<i64>,
        is_forced: bool,
        warn: impl Fn(&str),
    ) -> Result<Self> {
        let fits = |offset: i64| elf.file.is_64() || offset.unsigned_abs() <= u32::MAX.into();
        ensure!(
            given.is_none_or(fits),
            "it is a 32-bit program, and the load offset has more than 32 bits"
        );
        let Some(build) = &boot.build else {
            warn(
                "the log does not identify its program, so nothing shows that this is the build \
                 that ran. Call `log.program`, or TICKMARK_LOG_PROGRAM",
            );
            let offset = given.unwrap_or(0);
            return Ok(Self::settled(offset));
        };
        let loader = Loader::of(elf);
        let best = Comparison::best(&loader, build, given);
        let ids = build.id.as_deref().zip(elf.build_id());
        let fault = match (ids, best.fit) {
            (Some((logged, own)), _) => (logged != own).then(|| {
                let [own, logged] = [own, logged].map(|id| format!("{:02x}", id.iter().format("")));
                format!("its build ID is {own}, and the log's is {logged}")
            }),
            (None, Fit::Same | Fit::Unproven) => None,
            (None, Fit::Altered) => Some(
                "its calls are in the same places, but other code differs, as a changed constant \
                 or a debugger's breakpoint would make it"
                    .into(),
            ),
            (None, Fit::Different) => Some("its code differs".into()),
        };
        if let Some(fault) = fault {
            let fault = format!("it is not the build that wrote {}: {fault}", boot.name());
            if !is_forced {
                bail!("{fault}. Give the one that ran, or --force");
            }
            warn(&format!("{fault}, so functions and lines may be wrong"));
            boot.doubt("named from another build".into());
            // In another build the anchor has moved with the code, so it does not show how far that went.
            let is_credible = best.fit != Fit::Different || loader.may_move();
            let found = if is_credible { best.offset } else { 0 };
            return Ok(Self::settled(given.unwrap_or(found)));
        }
        let offset = given.unwrap_or(best.offset);
        let is_contradicted = elf.linked_address(0, offset) != elf.linked_address(0, best.offset);
        if is_contradicted && best.fit <= Fit::Unproven {
            // Further down than that, it is better known as a move to the upper half.
            let (sign, size) = match best.offset {
                -0xFFFF_FFFF..0 => ("-", best.offset.unsigned_abs()),
                _ => ("", best.offset as u64),
            };
            warn(&format!(
                "the log shows a load offset of {sign}{size:#x}, but the one that was given is used"
            ));
            return Ok(Self::settled(offset));
        }
        let proven = ids.is_none().then_some(best.proven);
        Ok(Self { offset, proven })
    }

    fn settled(offset: i64) -> Self {
        let proven = None;
        Self { offset, proven }
    }

    /// Whether the file has code at this address that may not be what ran.
    pub fn doubts(&self, elf: &Elf<'_>, address: u64) -> bool {
        let has_it = |range: &Range<u64>| range.contains(&address);
        let is_unproven = |proven: &Vec<_>| !proven.iter().any(has_it);
        elf.has_code_at(address) && self.proven.as_ref().is_some_and(is_unproven)
    }

    /// Whether a caller's address is in doubt. Nearly every stack starts in the code that the log
    /// leaves out at the start, and the code after that vouches for it.
    pub fn doubts_call(&self, elf: &Elf<'_>, address: u64) -> bool {
        let first = self.proven.iter().flatten().next();
        let distance = first.and_then(|range| range.start.checked_sub(address));
        self.doubts(elf, address) && distance.is_none_or(|bytes| bytes > HEADERS[0])
    }
}

/// The ELF file against a log's fingerprints, at one load offset.
struct Comparison {
    offset: i64,
    fit: Fit,
    proven: Vec<Range<u64>>,
}

impl Comparison {
    fn best(loader: &Loader<'_, '_>, build: &Build, given: Option<i64>) -> Self {
        let elf = loader.elf;
        let anchor = elf.linked_address(build.anchor, 0);
        let anchors = elf.functions_named(ANCHOR);
        let mut offsets = Vec::from_iter(anchors.map(|linked| anchor.wrapping_sub(linked) as i64));
        if offsets.is_empty() {
            offsets.extend(chain!(given, [0], offsets_by_code(loader, build)));
        } else {
            // A closure's symbol may have the anchor's name in it. The roundest offset wins a tie.
            offsets.sort_by_key(|offset| u64::BITS - offset.trailing_zeros());
        }
        let all = offsets.into_iter().unique();
        let all = all.map(|offset| Self::at(loader, build, offset));
        let best = all.min_by_key(|one| (one.fit, build.parts.len() - one.proven.len()));
        best.expect("there is always an offset to try")
    }

    fn at(loader: &Loader<'_, '_>, build: &Build, offset: i64) -> Self {
        let elf = loader.elf;
        let (mut fits, mut proven) = (Vec::new(), Vec::new());
        for part in &build.parts {
            let fit = compare(loader, build, part, offset);
            fits.extend(fit);
            proven.extend((fit == Some(Fit::Same)).then(|| linked(elf, part, offset)));
        }
        let starts_in_code = build.parts.first().is_none_or(|first| {
            let start = linked(elf, first, offset).start;
            chain!([0], HEADERS).any(|header| elf.has_code_at(start.wrapping_sub(header)))
        });
        // A part may lie over a gap between segments, but most cannot.
        let fit = match starts_in_code && 2 * fits.len() >= build.parts.len() {
            true => fits.into_iter().max().unwrap_or(Fit::Unproven),
            false => Fit::Different,
        };
        Self {
            offset,
            fit,
            proven,
        }
    }
}

/// The load offsets that a file without symbols may have: the log's code starts at the entry point,
/// or else some whole pages from where one of its parts fits.
fn offsets_by_code(loader: &Loader<'_, '_>, build: &Build) -> Vec<i64> {
    let (elf, parts) = (loader.elf, &build.parts);
    let Some((first, middle)) = parts.first().zip(parts.get(parts.len() / 2)) else {
        return Vec::new();
    };
    let entry = elf.linked_address(elf.file.entry(), 0) & !3;
    let at_entry = HEADERS.map(|header| entry.wrapping_add(header));
    let at_entry = at_entry.map(|start| first.start.wrapping_sub(start) as i64);
    let places = elf.code().flat_map(|code| {
        let lowest = (code.start & !(PAGE - 1)) | (middle.start % PAGE);
        (lowest..code.end).step_by(PAGE as usize)
    });
    let offsets = places.map(|start| middle.start.wrapping_sub(start) as i64);
    let may_fit = |offset: &i64| {
        compare(loader, build, middle, *offset).is_some_and(|fit| fit <= Fit::Unproven)
    };
    chain!(at_entry, offsets.filter(may_fit)).collect()
}

fn linked(elf: &Elf<'_>, part: &Part, offset: i64) -> Range<u64> {
    let start = elf.linked_address(part.start, offset);
    start..start.saturating_add(part.size)
}

/// `None` if the file lacks this part.
fn compare(loader: &Loader<'_, '_>, build: &Build, part: &Part, offset: i64) -> Option<Fit> {
    let elf = loader.elf;
    if !elf.has_instructions() {
        return Some(Fit::Unproven);
    }
    let range = linked(elf, part, offset);
    let (words, missing) = loader.words(&range, offset, build.data);
    let words = || words.iter().copied();
    if missing > MOST_PADDING {
        return None;
    }
    if fingerprint(words()) == part.code {
        return Some(Fit::Same);
    }
    if loader.overwrites(&range) {
        return Some(Fit::Unproven);
    }
    // The fingerprint of calls says nothing where we know no call.
    let Some(architecture) = elf.architecture() else {
        return (missing == 0).then_some(Fit::Different);
    };
    if fingerprint_calls(architecture, words()) != part.calls {
        return Some(Fit::Different);
    }
    let is_relocated = loader.relocates(offset);
    Some(match part.fixed {
        Some(fixed) if is_relocated && fixed == fingerprint_fixed(words()) => Fit::Same,
        // What lies between sections is up to the tool that made the image.
        _ if is_relocated || !elf.is_all_code(&range) => Fit::Unproven,
        _ => Fit::Altered,
    })
}
