//! The presets' names, in every spelling that perf or PAPI has for them.

use super::names::is_spelt_alike;
use crate::Preset::{self, *};

/// Words with a value each, packed as a length, a value and the letters. A slice for each word
/// would take more room than the words do.
macro_rules! words {
    ($($($word:literal)|+ => $value:expr,)+) => {
        &const {
            let words = [$($(($word, $value as u8)),+),+];
            pack::<{ 0 $($(+ 2 + $word.len())+)+ }>(&words)
        }
    };
}

const SYNONYMS: &[u8] = words! {
    "cpu-cycles" | "PAPI_TOT_CYC" => Cycles,
    "PAPI_TOT_INS" => Instructions,
    "branch-instructions" | "PAPI_BR_INS" => Branches,
    "PAPI_BR_MSP" => BranchMisses,
    "PAPI_LST_INS" => LoadsAndStores,
    "PAPI_L1_ICA" => L1IcacheLoads,
    "PAPI_L1_ICM" => L1IcacheLoadMisses,
    "PAPI_TLB_IM" => ItlbLoadMisses,
    "PAPI_REF_CYC" => RefCycles,
    "idle-cycles-frontend" => StalledCyclesFrontend,
    "idle-cycles-backend" => StalledCyclesBackend,
    "faults" => PageFaults,
    "cs" => ContextSwitches,
    "migrations" => CpuMigrations,
};

/// The names of the caches, each with its row of [`CACHE_PRESETS`].
const CACHES: &[u8] = words! {
    "L1-dcache" | "l1-d" | "l1d" | "L1-data" => 0,
    "L1-icache" | "l1-i" | "l1i" | "L1-instruction" => 1,
    "LLC" | "L2" => 2,
    "dTLB" | "d-tlb" | "Data-TLB" => 3,
    "iTLB" | "i-tlb" | "Instruction-TLB" => 4,
    "branch" | "branches" | "bpu" | "btb" | "bpc" => 5,
    "node" => 6,
};

// The bits that tell the two kinds of suffix apart. Those below them add up to a column.
const OPERATION: u8 = 1 << 3;
const RESULT: u8 = 1 << 4;

const SUFFIXES: &[u8] = words! {
    "load" | "loads" | "read" => OPERATION,
    "store" | "stores" | "write" => OPERATION | 2,
    "prefetch" | "prefetches" | "speculative-read" | "speculative-load" => OPERATION | 4,
    "refs" | "Reference" | "ops" | "access" => RESULT,
    "misses" | "miss" => RESULT | 1,
};

/// Perf has no name where this has no preset.
#[rustfmt::skip]
const CACHE_PRESETS: &[[Option<Preset>; 6]; 7] = &[
    [Some(L1DcacheLoads), Some(L1DcacheLoadMisses), Some(L1DcacheStores), Some(L1DcacheStoreMisses), Some(L1DcachePrefetches), Some(L1DcachePrefetchMisses)],
    [Some(L1IcacheLoads), Some(L1IcacheLoadMisses), None, None, Some(L1IcachePrefetches), Some(L1IcachePrefetchMisses)],
    [Some(LlcLoads), Some(LlcLoadMisses), Some(LlcStores), Some(LlcStoreMisses), Some(LlcPrefetches), Some(LlcPrefetchMisses)],
    [Some(DtlbLoads), Some(DtlbLoadMisses), Some(DtlbStores), Some(DtlbStoreMisses), Some(DtlbPrefetches), Some(DtlbPrefetchMisses)],
    [Some(ItlbLoads), Some(ItlbLoadMisses), None, None, None, None],
    [Some(BranchLoads), Some(BranchLoadMisses), None, None, None, None],
    [Some(NodeLoads), Some(NodeLoadMisses), Some(NodeStores), Some(NodeStoreMisses), Some(NodePrefetches), Some(NodePrefetchMisses)],
];

impl Preset {
    /// The preset that `name` is perf's or PAPI's name for, in either case and with `-` for `_`.
    ///
    /// ```
    /// use tickmark::Preset;
    ///
    /// assert_eq!(Preset::named("PAPI_TOT_INS"), Some(Preset::Instructions));
    /// assert_eq!(Preset::named("l1d-write-miss"), Some(Preset::L1DcacheStoreMisses));
    /// ```
    pub fn named(name: &str) -> Option<Self> {
        preset_named(name.as_bytes())
    }

    /// The preset's other names, except the many that perf has for each cache event.
    pub fn aliases(self) -> impl Iterator<Item = &'static str> {
        let words = unpacked(SYNONYMS).filter(move |(_, value)| *value == self as u8);
        words.filter_map(|(word, _)| core::str::from_utf8(word).ok())
    }
}

pub(super) fn preset_named(text: &[u8]) -> Option<Preset> {
    let is_spelt = |preset: &&Preset| {
        preset
            .whole_name()
            .is_some_and(|name| is_spelt_alike(text, name))
    };
    if let Some(preset) = Preset::ALL.iter().find(is_spelt) {
        return Some(*preset);
    }
    match take_word(text, SYNONYMS) {
        Some((number, None)) => Preset::ALL.get(usize::from(number)).copied(),
        _ => cache_preset(text),
    }
}

/// A cache, then in either order at most one operation and one result. They default to loads and
/// to accesses.
fn cache_preset(text: &[u8]) -> Option<Preset> {
    let (cache, mut rest) = take_word(text, CACHES)?;
    let mut suffixes = 0;
    while let Some(text) = rest {
        let suffix;
        (suffix, rest) = take_word(text, SUFFIXES)?;
        if suffix & suffixes != 0 {
            return None;
        }
        suffixes |= suffix;
    }
    *(CACHE_PRESETS.get(usize::from(cache))?).get(usize::from(suffixes % OPERATION))?
}

/// The value of the word that `text` starts with, and what follows the hyphen after it, if any.
fn take_word<'t>(text: &'t [u8], words: &'static [u8]) -> Option<(u8, Option<&'t [u8]>)> {
    unpacked(words).find_map(|(word, value)| {
        let (start, rest) = match text.split_at_checked(word.len())? {
            (start, []) => (start, None),
            (start, [b'-' | b'_', rest @ ..]) => (start, Some(rest)),
            _ => return None,
        };
        is_spelt_alike(start, word).then_some((value, rest))
    })
}

fn unpacked(mut words: &'static [u8]) -> impl Iterator<Item = (&'static [u8], u8)> {
    core::iter::from_fn(move || {
        let ([len, value], rest) = words.split_first_chunk()?;
        let word;
        (word, words) = rest.split_at_checked(usize::from(*len))?;
        Some((word, *value))
    })
}

/// Packs the words for `words!`. It runs only while compiling.
const fn pack<const N: usize>(mut words: &[(&str, u8)]) -> [u8; N] {
    let (mut packed, mut at) = ([0; N], 0);
    while let [(word, value), rest @ ..] = words {
        (packed[at], packed[at + 1], at) = (word.len() as u8, *value, at + 2);
        let mut letters = word.as_bytes();
        while let [letter, others @ ..] = letters {
            (packed[at], at, letters) = (*letter, at + 1, others);
        }
        words = rest;
    }
    packed
}
