//! Adds up samples by region, function, line and address.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::logs::model::{Boot, Path, Sample, Sampling};
use crate::logs::symbols::{Frame, Symbols};
use crate::logs::text::Text;

#[derive(Clone, Copy, Debug, Default)]
pub struct Hits {
    /// The samples here, in the regions below and in the functions inlined here.
    pub total: u64,
    pub own: u64,
}

/// One sampling's lists, hottest first: functions and lines with an ELF file, or else addresses.
#[derive(Debug)]
pub struct Hot {
    /// The regions, depth first, with the hottest sibling first.
    pub regions: Vec<(Path, Hits)>,
    pub functions: Vec<(Text, Hits)>,
    /// Inlined functions, listed apart so that they do not crowd out their callers.
    pub inlined: Vec<(Text, Hits)>,
    pub lines: Vec<(Frame, Hits)>,
    pub addresses: Vec<(u64, Hits)>,
}

/// Hits by some key.
struct Tally<K>(BTreeMap<K, Hits>);

impl<K: Ord> Tally<K> {
    fn new() -> Self {
        Self(BTreeMap::new())
    }

    fn add(&mut self, key: K, samples: u64, is_own: bool) {
        let hits = self.0.entry(key).or_default();
        hits.total += samples;
        hits.own += if is_own { samples } else { 0 };
    }

    fn hottest(self, top: usize) -> Vec<(K, Hits)> {
        let mut all: Vec<_> = self.0.into_iter().collect();
        all.sort_by_key(|(_, hits)| Reverse(hits.total));
        all.truncate(top);
        all
    }
}

impl Hot {
    pub fn new(boot: &Boot, sampling: &Sampling, symbols: Option<&Symbols>, top: usize) -> Self {
        let mut regions = Tally::new();
        let mut addresses = Tally::new();
        for (&Sample { address, region }, &samples) in &sampling.hits {
            regions.add(region, samples, true);
            addresses.add(address, samples, true);
        }
        let mut functions = Tally::new();
        let mut inlined = Tally::new();
        let mut lines = Tally::new();
        if let Some(symbols) = symbols {
            for (address, hits) in std::mem::take(&mut addresses.0) {
                let frames = symbols.frames(address);
                if let Some((outermost, within)) = frames.split_first() {
                    functions.add(outermost.function.clone(), hits.total, within.is_empty());
                    add_inlined(&mut inlined, within, hits.total);
                }
                if let Some(innermost) = frames.last().filter(|it| it.line.is_some()) {
                    lines.add(innermost.clone(), hits.total, true);
                }
            }
        }
        Self {
            regions: tree(boot, regions),
            functions: functions.hottest(top),
            inlined: inlined.hottest(top),
            lines: lines.hottest(top),
            addresses: addresses.hottest(top),
        }
    }
}

fn add_inlined(functions: &mut Tally<Text>, frames: &[Frame], samples: u64) {
    // A function that is inlined into itself counts once.
    let mut seen = BTreeSet::new();
    for Frame { function, .. } in frames.iter().rev() {
        if seen.insert(function) {
            functions.add(function.clone(), samples, seen.len() == 1);
        }
    }
}

/// Adds up the samples by region path. The list is empty if no sample has a region.
fn tree(boot: &Boot, by_id: Tally<u64>) -> Vec<(Path, Hits)> {
    if by_id.0.keys().all(|id| *id == 0) {
        return Vec::new();
    }
    let mut paths: HashMap<Path, Hits> = HashMap::new();
    for (id, hits) in by_id.0 {
        let path = boot.regions.path(id);
        paths.entry(path).or_default().own += hits.total;
        for above in path.ancestors() {
            paths.entry(above).or_default().total += hits.total;
        }
    }
    let order = |path: Path| (Reverse(paths[&path].total), path.last());
    let tree = Path::tree(paths.keys().copied(), order).into_iter();
    tree.map(|path| (path, paths[&path])).collect()
}
