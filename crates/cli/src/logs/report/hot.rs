//! Adds up samples by thread, region, function, caller, line and address.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use itertools::Itertools;

use crate::logs::model::{Boot, Cut, Path, Sample, Sampling, Source, Thread};
use crate::logs::symbols::{CUT_SHORT, Frame, Symbols, Trace};
use crate::text::{Text, counted};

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
    /// Each thread, hottest first, unless they are summed or all samples are from thread 0.
    pub threads: Vec<(Thread, Hot)>,
}

impl<'b> Sampled<'b> {
    pub fn new(
        boot: &Boot,
        (source, sampling): (&'b Source, &'b Sampling),
        symbols: Option<&Symbols<'b>>,
        top: usize,
        sums_threads: bool,
    ) -> Self {
        let (mut all, mut threads) = (Tallies::default(), BTreeMap::<_, Tallies<'_>>::new());
        let has_threads = !sums_threads && sampling.has_threads();
        let with_stacks = sampling.hits.keys().filter(|sample| sample.has_stack);
        let with_stacks = BTreeSet::from_iter(with_stacks.map(|sample| sample.thread));
        all.has_stacks = !with_stacks.is_empty();
        let mut add = |sample: &Sample, trace, hits| {
            let thread = has_threads.then(|| {
                threads.entry(sample.thread).or_insert_with(|| Tallies {
                    has_stacks: with_stacks.contains(&sample.thread),
                    ..Tallies::default()
                })
            });
            let region = boot.regions.path(sample);
            for tallies in thread.into_iter().chain([&mut all]) {
                tallies.add(sample, region, Option::as_ref(&trace), hits);
            }
        };
        match symbols {
            Some(symbols) => (symbols.traces(boot, source))
                .for_each(|(sample, trace, hits)| add(sample, Some(trace), hits)),
            None => (sampling.hits.iter()).for_each(|(sample, hits)| add(sample, None, *hits)),
        }
        let threads = threads
            .into_iter()
            .map(|(thread, tallies)| (thread, tallies.hottest(top)));
        let mut threads = Vec::from_iter(threads);
        threads.sort_by_key(|(_, hot)| Reverse(hot.samples));
        let mut all = all.hottest(top);
        if !threads.is_empty() {
            let owner = threads.iter().find(|(thread, _)| thread.number == 0);
            all.regions = owner
                .map(|(_, hot)| hot.regions.clone())
                .unwrap_or_default();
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
        let cuts = cuts.map(|(cut, stacks)| {
            format!("{} cut short {}", counted(*stacks, "stack"), cut.cause())
        });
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

impl<K> Default for Tally<K> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<K: Ord> Tally<K> {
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

/// The makings of a [`Hot`].
#[derive(Default)]
struct Tallies<'s> {
    has_stacks: bool,
    regions: HashMap<Path, u64>,
    addresses: Tally<u64>,
    functions: Tally<Text>,
    inlined: Tally<Text>,
    lines: Tally<Frame>,
    calls: Calls<'s>,
    cuts: BTreeMap<Cut, u64>,
}

impl<'s> Tallies<'s> {
    fn add(&mut self, sample: &Sample, region: Path, trace: Option<&Trace<'s>>, samples: u64) {
        *self.regions.entry(region).or_default() += samples;
        let Some(trace) = trace else {
            return self.addresses.add(sample.address, samples, true);
        };
        if let Some((outermost, within)) = trace.interrupted.split_first() {
            self.functions
                .add(outermost.function.clone(), samples, within.is_empty());
            add_inlined(&mut self.inlined, within, samples);
        }
        if let Some(innermost) = trace
            .interrupted
            .last()
            .filter(|frame| frame.line.is_some())
        {
            self.lines.add(innermost.clone(), samples, true);
        }
        if self.has_stacks {
            self.calls.add(trace, samples);
        }
        if let Some(cut) = trace.cut {
            *self.cuts.entry(cut).or_default() += samples;
        }
    }

    fn hottest(self, top: usize) -> Hot {
        Hot {
            samples: self.regions.values().sum(),
            has_stacks: self.has_stacks,
            regions: tree(self.regions),
            functions: self.functions.hottest(top),
            inlined: self.inlined.hottest(top),
            inclusive: self.calls.hottest(top),
            cuts: self.cuts,
            lines: self.lines.hottest(top),
            addresses: self.addresses.hottest(top),
        }
    }
}

/// The functions in stacks, and each one's callers. Inlined code counts as the function it is in.
#[derive(Default)]
struct Calls<'s> {
    functions: Tally<&'s Text>,
    /// There may be millions of these pairs, so they are kept small. `None` is a missing caller.
    callers: HashMap<&'s Text, BTreeMap<Option<&'s Text>, u64>>,
}

impl<'s> Calls<'s> {
    fn add(&mut self, trace: &Trace<'s>, samples: u64) {
        let calls = [Some(trace.interrupted)]
            .into_iter()
            .chain(trace.callers.iter().copied());
        let names = Vec::from_iter(calls.map(|call| Some(&call?.first()?.function)));
        // In a recursion, each function and each call counts once.
        for (depth, function) in names.iter().flatten().unique().enumerate() {
            self.functions.add(function, samples, depth == 0);
        }
        for (function, caller) in names.iter().tuple_windows().unique() {
            if let Some(function) = function {
                let callers = self.callers.entry(function).or_default();
                *callers.entry(*caller).or_default() += samples;
            }
        }
    }

    fn hottest(mut self, top: usize) -> Vec<Inclusive> {
        let functions = self.functions.hottest(top).into_iter();
        Vec::from_iter(functions.map(|(function, hits)| {
            let mut callers = Tally::default();
            for (caller, samples) in self.callers.remove(function).unwrap_or_default() {
                callers.add(
                    caller.cloned().unwrap_or_else(|| CUT_SHORT.into()),
                    samples,
                    false,
                );
            }
            Inclusive {
                function: function.clone(),
                hits,
                callers: callers.hottest(top),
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
