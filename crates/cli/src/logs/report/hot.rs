//! Adds up samples by thread, region, function, caller, line and address.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use crate::logs::model::{Boot, Cut, Path, Sample, Sampling, Source, Thread};
use crate::logs::symbols::{CUT_SHORT, Frame, Symbols, Trace};
use crate::logs::text::{Text, counted};

#[derive(Clone, Copy, Debug, Default)]
pub struct Hits {
    /// The samples here, in the regions below and in the functions inlined here.
    pub total: u64,
    pub own: u64,
}

/// One sampling, added up.
pub struct Sampled<'b> {
    pub source: &'b Source,
    pub sampling: &'b Sampling,
    /// All threads together.
    pub all: Hot,
    /// Each thread, hottest first, unless all samples are from thread 0.
    pub threads: Vec<(Thread, Hot)>,
}

impl<'b> Sampled<'b> {
    pub fn new(
        boot: &Boot,
        (source, sampling): (&'b Source, &'b Sampling),
        symbols: Option<&Symbols<'b>>,
        top: usize,
    ) -> Self {
        let mut threads: BTreeMap<_, Vec<_>> = BTreeMap::new();
        if sampling.has_threads() {
            (sampling.hits.iter()).for_each(|it| threads.entry(it.0.thread).or_default().push(it));
        }
        let hot = |hits: &[(&'b Sample, &u64)]| Hot::new(boot, hits, symbols, top);
        let mut threads = Vec::from_iter(threads.iter().map(|(number, it)| (*number, hot(it))));
        threads.sort_by_key(|(_, hot)| Reverse(hot.samples));
        let mut all = hot(&Vec::from_iter(&sampling.hits));
        if !threads.is_empty() {
            let owner = threads.iter().find(|(thread, _)| thread.number == 0);
            all.regions = owner.map(|it| it.1.regions.clone()).unwrap_or_default();
        }
        Self {
            source,
            sampling,
            all,
            threads,
        }
    }

    pub fn caveats(&self) -> Vec<String> {
        let cuts = self.all.cuts.iter();
        let cuts =
            cuts.map(|(cut, it)| format!("{} cut short {}", counted(*it, "stack"), cut.cause()));
        self.sampling.caveats().into_iter().chain(cuts).collect()
    }
}

/// A function with all that it calls.
#[derive(Debug)]
pub struct Inclusive {
    pub function: Text,
    /// `total` has the samples with the function anywhere in their stacks.
    pub hits: Hits,
    /// How many of those came through each caller, most first.
    pub callers: Vec<(Text, Hits)>,
}

/// Some samples' lists, hottest first: functions and lines with an ELF file, or else addresses.
#[derive(Debug)]
pub struct Hot {
    pub samples: u64,
    pub has_stacks: bool,
    /// The regions, depth first, with the hottest sibling first.
    pub regions: Vec<(Path, Hits)>,
    pub functions: Vec<(Text, Hits)>,
    /// Inlined functions, listed apart so that they do not crowd out their callers.
    pub inlined: Vec<(Text, Hits)>,
    /// Empty unless there are stacks.
    pub inclusive: Vec<Inclusive>,
    pub cuts: BTreeMap<Cut, u64>,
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
    fn new<'b>(
        boot: &Boot,
        hits: &[(&'b Sample, &u64)],
        symbols: Option<&Symbols<'b>>,
        top: usize,
    ) -> Self {
        let has_stacks = hits.iter().any(|(sample, _)| sample.stack.is_some());
        let mut regions: HashMap<Path, u64> = HashMap::new();
        let mut addresses = Tally::new();
        let mut functions = Tally::new();
        let mut inlined = Tally::new();
        let mut lines = Tally::new();
        let mut calls = Calls::new();
        let mut cuts = BTreeMap::new();
        for &(sample, &samples) in hits {
            *regions.entry(boot.regions.path(sample)).or_default() += samples;
            let Some(trace) = symbols.map(|it| it.trace(boot, sample)) else {
                addresses.add(sample.address, samples, true);
                continue;
            };
            if let Some((outermost, within)) = trace.interrupted.split_first() {
                functions.add(outermost.function.clone(), samples, within.is_empty());
                add_inlined(&mut inlined, within, samples);
            }
            if let Some(innermost) = trace.interrupted.last().filter(|it| it.line.is_some()) {
                lines.add(innermost.clone(), samples, true);
            }
            if has_stacks {
                calls.add(&trace, samples);
            }
            if let Some(cut) = trace.cut {
                *cuts.entry(cut).or_default() += samples;
            }
        }
        Self {
            samples: regions.values().sum(),
            has_stacks,
            regions: tree(regions),
            functions: functions.hottest(top),
            inlined: inlined.hottest(top),
            inclusive: calls.hottest(top),
            cuts,
            lines: lines.hottest(top),
            addresses: addresses.hottest(top),
        }
    }
}

/// The functions in stacks, and each one's callers. Inlined code counts as the function it is in.
struct Calls<'s> {
    functions: Tally<&'s str>,
    callers: HashMap<&'s str, Tally<&'s str>>,
}

impl<'s> Calls<'s> {
    fn new() -> Self {
        let (functions, callers) = (Tally::new(), HashMap::new());
        Self { functions, callers }
    }

    fn add(&mut self, trace: &Trace<'s>, samples: u64) {
        let calls = [Some(trace.interrupted)]
            .into_iter()
            .chain(trace.callers.iter().copied());
        let names = Vec::from_iter(calls.map(|it| Some(it?.first()?.function.raw())));
        // In a recursion, each function and each call counts once.
        for (depth, function) in names.iter().flatten().unique().enumerate() {
            self.functions.add(function, samples, depth == 0);
        }
        for (function, caller) in names.iter().tuple_windows().unique() {
            if let Some(function) = function {
                let callers = self.callers.entry(function).or_insert_with(Tally::new);
                callers.add(caller.unwrap_or(CUT_SHORT), samples, false);
            }
        }
    }

    fn hottest(mut self, top: usize) -> Vec<Inclusive> {
        let functions = self.functions.hottest(top).into_iter();
        Vec::from_iter(functions.map(|(function, hits)| {
            let callers = self.callers.remove(function).into_iter();
            let callers = callers.flat_map(|it| it.hottest(top));
            Inclusive {
                function: function.into(),
                hits,
                callers: callers.map(|(name, hits)| (name.into(), hits)).collect(),
            }
        }))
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
fn tree(own: HashMap<Path, u64>) -> Vec<(Path, Hits)> {
    if own.keys().all(|path| *path == Path::ROOT) {
        return Vec::new();
    }
    let mut paths: HashMap<Path, Hits> = HashMap::new();
    for (path, samples) in own {
        paths.entry(path).or_default().own += samples;
        for above in path.ancestors() {
            paths.entry(above).or_default().total += samples;
        }
    }
    let order = |path: Path| (Reverse(paths[&path].total), path.last());
    let tree = Path::tree(paths.keys().copied(), order).into_iter();
    tree.map(|path| (path, paths[&path])).collect()
}
