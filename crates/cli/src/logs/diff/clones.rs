//! Finds the function of which a compiler made a copy, and those that a linker folded into one.
//! Both change with unrelated code.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::logs::symbols::folded;

const KINDS: [&str; 4] = ["constprop", "isra", "part", "cold"];

/// Adds up the samples of all names that share a function, under those functions' names.
pub fn merge(samples: BTreeMap<&str, [u64; 2]>) -> Vec<(String, [u64; 2])> {
    let mut groups: Vec<(BTreeSet<&str>, [u64; 2])> = Vec::new();
    let mut group_of: BTreeMap<&str, usize> = BTreeMap::new();
    for (name, mut sums) in samples {
        let mut functions = BTreeSet::from_iter(folded::shown(name).map(original));
        let earlier = functions
            .iter()
            .filter_map(|function| group_of.get(function));
        for index in BTreeSet::from_iter(earlier.copied()) {
            let (more, [old, new]) = std::mem::take(&mut groups[index]);
            functions.extend(more);
            sums = [sums[0] + old, sums[1] + new];
        }
        group_of.extend(functions.iter().map(|function| (*function, groups.len())));
        groups.push((functions, sums));
    }
    groups.retain(|(functions, _)| !functions.is_empty());
    let named = groups
        .iter()
        .map(|(functions, sums)| (functions.iter().join(" or "), *sums));
    named.sorted().collect()
}

/// The name less the suffixes of copies, as in `f.isra.0.cold` or `f(int) [clone .part.1]`.
fn original(mut name: &str) -> &str {
    while let Some(shorter) = without_suffix(name) {
        name = shorter;
    }
    name
}

fn without_suffix(name: &str) -> Option<&str> {
    if let Some((function, suffix)) = name
        .strip_suffix(']')
        .and_then(|rest| rest.rsplit_once(" [clone "))
    {
        return original(suffix).is_empty().then_some(function);
    }
    let unnumbered = match name.rsplit_once('.')? {
        (rest, number) if number.parse::<u64>().is_ok() => rest,
        _ => name,
    };
    let (function, kind) = unnumbered.rsplit_once('.')?;
    KINDS.contains(&kind).then_some(function)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_either_build_folded_or_copied_is_one_figure() {
        let samples = BTreeMap::from([
            ("blend or mix", [40, 0]),
            ("blend.constprop.0 or mix", [0, 40]),
            ("clear_menu", [1, 0]),
            ("clear_menu or clear_world", [0, 8]),
            ("clear_world", [7, 0]),
            ("main", [2, 3]),
        ]);
        let merged = [
            ("blend or mix", [40, 40]),
            ("clear_menu or clear_world", [8, 8]),
            ("main", [2, 3]),
        ];
        assert_eq!(
            merge(samples),
            merged.map(|(name, hits)| (name.into(), hits))
        );
    }
}
