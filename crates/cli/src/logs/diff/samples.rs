//! `diff --samples`: compares samples by function, and tells a change from sampling noise.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use itertools::{Itertools, chain, izip};

use super::args::Args;
use super::clones;
use super::outcome::{Conclusion, Counts, over_limit};
use super::sides::by_side;
use crate::logs::model::{Boot, Sampling, Source};
use crate::logs::symbols::{Program, Symbols};
use crate::text::{Text, applicable, counted, grouped, percent, sum};

/// The chance, at most, that noise alone shows any change in a comparison.
const FALSE_ALARMS: f64 = 0.01;

/// Lost samples are not lost at random, so with a greater percentage nothing is compared.
const MOST_LOST: f64 = 1.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Verdict {
    /// Chance explains the difference.
    Noise,
    Changed,
    Over,
    Incomparable,
}

impl Verdict {
    pub fn name(self) -> &'static str {
        match self {
            Self::Noise => "noise",
            Self::Changed => "changed",
            Self::Over => "over-limit",
            Self::Incomparable => "not-comparable",
        }
    }
}

pub struct Change {
    /// `None` for all functions together.
    pub function: Option<Text>,
    /// Old, then new.
    pub samples: [u64; 2],
    /// The change in the events or the time that the samples stand for. A rise from 0 is infinite.
    pub percent: Option<f64>,
    pub verdict: Verdict,
}

/// The changes in one event's samples, the surest first.
pub struct Section<'b> {
    pub boots: [&'b Boot; 2],
    pub event: Text,
    pub is_per_frame: bool,
    pub caveats: Vec<String>,
    pub changes: Vec<Change>,
}

pub struct Comparison<'b> {
    pub sections: Vec<Section<'b>>,
    args: &'b Args,
}

impl<'b> Comparison<'b> {
    pub fn new(boots: &[[&'b Boot; 2]], programs: &[Program; 2], args: &'b Args) -> Result<Self> {
        let symbols = |side: usize| -> Result<(Symbols<'b>, Vec<_>)> {
            let boots = Vec::from_iter(boots.iter().map(|pair| pair[side]));
            let symbols = programs[side].symbols(&boots)?.unwrap_or_default();
            // One boot may be on both sides, and each program has its own doubts about it.
            let doubts = boots.iter().map(|boot| boot.doubts.take());
            Ok((symbols, Vec::from_iter(doubts)))
        };
        let [(old, old_doubts), (new, new_doubts)] = [symbols(0)?, symbols(1)?];
        let symbols = [old, new];
        let mut sections = Vec::new();
        for (&pair, old_doubts, new_doubts) in izip!(boots, &old_doubts, &new_doubts) {
            let mut events: BTreeMap<Text, [Vec<_>; 2]> = BTreeMap::new();
            for (side, boot) in pair.into_iter().enumerate() {
                for sampled in boot
                    .samplings
                    .iter()
                    .filter(|(source, _)| args.wants(&source.name()))
                {
                    events.entry(sampled.0.name()).or_default()[side].push(sampled);
                }
            }
            let doubts = [old_doubts, new_doubts];
            let section = |(event, sides)| Section::new(pair, event, sides, &symbols, doubts);
            sections.extend(events.into_iter().map(section));
        }
        for event in &args.event {
            let is_there = sections
                .iter()
                .any(|(section, _)| event.eq_ignore_ascii_case(section.event.raw()));
            ensure!(is_there, "neither log has samples of `{event}`");
        }
        ensure!(!sections.is_empty(), "neither log has samples");
        let tests = sections
            .iter()
            .map(|(section, _)| section.changes.len())
            .sum();
        let sections = sections.into_iter().map(|(mut section, weights)| {
            if let Some(weights) = weights {
                section.judge(weights, tests, args.fail_above);
            }
            section
        });
        let sections = sections.collect();
        Ok(Self { sections, args })
    }

    /// The number of figures with this verdict.
    fn count(&self, verdict: Verdict) -> u64 {
        let changes = self.sections.iter().flat_map(|section| &section.changes);
        changes.filter(|change| change.verdict == verdict).count() as u64
    }

    pub fn conclusion(&self) -> Conclusion {
        let counts = Counts {
            over: self.count(Verdict::Over),
            unknown: self.count(Verdict::Incomparable),
            within: self.count(Verdict::Noise) + self.count(Verdict::Changed),
        };
        let changed = counts.over + self.count(Verdict::Changed);
        let mut parts = vec![
            counted(counts.within + counts.over, "figure") + " compared",
            format!("{} changed by more than noise", grouped(changed)),
        ];
        parts.extend(over_limit(self.args, counts.over));
        let unknown = counts.unknown;
        parts.extend((unknown > 0).then(|| format!("{} not comparable", grouped(unknown))));
        let boots = Vec::from_iter(self.sections.iter().flat_map(|section| section.boots));
        Conclusion::new(self.args, &boots, counts, parts)
    }
}

impl<'b> Section<'b> {
    /// The section, and what a sample of each side stands for, unless they cannot be compared.
    fn new(
        boots: [&'b Boot; 2],
        event: Text,
        sides: [Vec<(&'b Source, &'b Sampling)>; 2],
        symbols: &[Symbols<'b>; 2],
        doubts: [&BTreeSet<String>; 2],
    ) -> (Self, Option<[f64; 2]>) {
        let (mut all, mut by_name) = ([0, 0], BTreeMap::<&str, [u64; 2]>::new());
        for side in [0, 1] {
            let sources = sides[side].iter().map(|(source, _)| *source);
            for (_, trace, hits) in
                sources.flat_map(|source| symbols[side].traces(boots[side], source))
            {
                all[side] += hits;
                if let Some(frame) = trace.interrupted.first() {
                    by_name.entry(frame.function.raw()).or_default()[side] += hits;
                }
            }
        }
        let functions = (clones::merge(by_name).into_iter()).map(|(name, hits)| (Some(name), hits));
        let changes = chain!([(None, all)], functions).map(|(function, samples)| Change {
            function: function.map(Text::from),
            samples,
            percent: None,
            verdict: Verdict::Incomparable,
        });
        let frames = match boots.map(frames) {
            [Some(old), Some(new)] if old != new => Some([old, new]),
            _ => None,
        };
        let weights = [0, 1].map(|side| {
            let frames = frames.map_or(1, |frames| frames[side]);
            weight(boots[side], &sides[side]).map(|weight| weight / frames as f64)
        });
        let caveats = by_side([0, 1].map(|side| {
            let losses = sides[side]
                .iter()
                .flat_map(|(_, sampling)| sampling.caveats());
            let fault = weights[side]
                .err()
                .map(|reason| format!("not comparable: {reason}"));
            let paces = boots[side]
                .histories
                .iter()
                .filter_map(|history| history.pace.caveat());
            let doubts = doubts[side].iter().cloned();
            chain!(boots[side].caveats(), doubts, paces, losses, fault).collect()
        }));
        let section = Self {
            boots,
            event,
            is_per_frame: frames.is_some(),
            caveats,
            changes: changes.collect(),
        };
        (
            section,
            weights[0].ok().zip(weights[1].ok()).map(Into::into),
        )
    }

    /// `tests` is the number of figures in the whole comparison, any of which noise could move.
    fn judge(&mut self, weights: [f64; 2], tests: usize, limit: Option<f64>) {
        // Chernoff's bound, on both sides, for each of the tests.
        let threshold = (2.0 * tests as f64 / FALSE_ALARMS).ln();
        for change in &mut self.changes {
            let [old, new] = [0, 1].map(|side| change.samples[side] as f64 * weights[side]);
            let percent = 100.0 * (new - old) / old;
            change.percent = Some(percent);
            change.verdict = match surprise(change.samples, weights) > threshold {
                false => Verdict::Noise,
                true if limit.is_some_and(|limit| percent > limit) => Verdict::Over,
                true => Verdict::Changed,
            };
        }
        let surprise = |change: &Change| surprise(change.samples, weights);
        self.changes[1..].sort_by(|a, b| surprise(b).total_cmp(&surprise(a)));
    }
}

/// The frames of a boot's only profile. Sums serve if the device wrote none, and they lack no frame.
fn frames(boot: &Boot) -> Option<u64> {
    let profiles = boot.tables.iter().filter(|table| table.is_profile());
    let profiles = profiles.min_set_by_key(|table| table.summed.is_some());
    let only = profiles.into_iter().exactly_one().ok()?;
    only.frames_ended().filter(|_| !only.lacks_frames())
}

/// The events or the seconds that one sample stands for, or why these cannot be compared.
fn weight(boot: &Boot, samplings: &[(&Source, &Sampling)]) -> Result<f64, &'static str> {
    let (source, sampling) = match samplings {
        [only] if only.1.total > 0 => only,
        [] | [_] => return Err("it has no samples"),
        _ => return Err("its period changes"),
    };
    let lost = sum([
        sampling.lost_on_device,
        sampling.lost_in_log,
        sampling.possibly_lost,
    ]);
    let weight = match **source {
        Source::Overflow { period, .. } => period as f64,
        Source::Timer { hz } => 1.0 / hz as f64,
    };
    let mut faults = applicable([
        (boot.is_ambiguous, "it is ambiguous"),
        (boot.is_outdated, "it is not from the last run"),
        (!boot.has_ended, "it was cut short"),
        (boot.lacks_start(), "its start is missing"),
        (
            percent(lost, sampling.total) > Some(MOST_LOST),
            "it has lost over 1% of its samples",
        ),
        (!weight.is_normal(), "its rate is 0"),
    ]);
    faults.next().map_or(Ok(weight), Err)
}

/// Minus the logarithm of a bound on the chance that the same cost gives samples this far apart.
///
/// With the same cost, each sample is the old run's or the new one's by the toss of a coin that
/// favours the shorter period. This is the number of samples times the relative entropy.
fn surprise(samples: [u64; 2], [old, new]: [f64; 2]) -> f64 {
    let all = samples[0] as f64 + samples[1] as f64;
    let expected = [new, old].map(|weight| all * weight / (old + new));
    let terms = samples
        .into_iter()
        .zip(expected)
        .filter(|(seen, _)| *seen > 0);
    terms
        .map(|(seen, expected)| seen as f64 * (seen as f64 / expected).ln())
        .sum()
}
