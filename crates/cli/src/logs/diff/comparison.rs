//! A comparison of two logs' counts and regions, and its caveats.

use anyhow::{Result, ensure};

use super::args::Args;
use super::compare::{self, Change, Section, Verdict};
use super::outcome::{Conclusion, Counts, over_limit};
use super::sides::{SIDES, by_side};
use crate::logs::model::{Boot, Table};
use crate::text::{counted, grouped};

pub struct Comparison<'b> {
    /// Old, then new: one pair for each core.
    pub boots: Vec<[&'b Boot; 2]>,
    pub sections: Vec<Section<'b>>,
    args: &'b Args,
}

impl<'b> Comparison<'b> {
    pub fn new(boots: Vec<[&'b Boot; 2]>, args: &'b Args) -> Result<Self> {
        let mut sections = Vec::new();
        for pair in &boots {
            sections.extend(compare::sections(*pair, args));
        }
        for event in &args.event {
            let mut changes = sections.iter().flat_map(|section| &section.changes);
            let is_there = changes.any(|change| event.eq_ignore_ascii_case(change.event.raw()));
            ensure!(is_there, "neither log has counts of `{event}`");
        }
        Ok(Self {
            boots,
            sections,
            args,
        })
    }

    fn changes(&self) -> impl Iterator<Item = &Change<'b>> {
        self.sections.iter().flat_map(|section| &section.changes)
    }

    /// The number of changes whose verdict is of this kind.
    fn count(&self, verdict: Verdict) -> u64 {
        self.changes()
            .filter(|change| change.verdict.name() == verdict.name())
            .count() as u64
    }

    pub fn conclusion(&self) -> Conclusion {
        let counts = Counts {
            over: self.count(Verdict::Over),
            unknown: self.count(Verdict::UNKNOWN),
            within: self.count(Verdict::Within),
        };
        let mut parts = vec![counted(counts.within + counts.over, "figure") + " compared"];
        parts.extend(over_limit(self.args, counts.over));
        let estimates = self.changes().filter(|change| change.is_estimate());
        let others = [
            (estimates.count() as u64, "compared from estimates"),
            (counts.unknown, "not comparable"),
            (self.count(Verdict::Uncounted), "without a count"),
            (self.count(Verdict::Added), "added"),
            (self.count(Verdict::Removed), "removed"),
        ];
        let others = others.into_iter().filter(|(figures, _)| *figures > 0);
        parts.extend(others.map(|(figures, state)| format!("{} {state}", grouped(figures))));
        Conclusion::new(self.args, self.boots.as_flattened(), counts, parts)
    }
}

/// The caveats that apply to the whole comparison of two boots.
pub fn boot_caveats(boots @ [old, new]: [&Boot; 2]) -> Vec<String> {
    let mut caveats = by_side(boots.map(Boot::caveats));
    caveats.extend(clock_change([old.clock_hz, new.clock_hz]));
    if boots.iter().any(|boot| !boot.samplings.is_empty()) {
        caveats.push("samples are not compared".into());
    }
    if std::ptr::eq(old, new) {
        caveats.push("old and new are the same boot of the same log".into());
    }
    caveats
}

fn clock_change([old, new]: [Option<u64>; 2]) -> Option<String> {
    let (old, new) = (grouped(old?), grouped(new?));
    (old != new).then(|| format!("the clock went from {old} to {new} Hz"))
}

impl Section<'_> {
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = by_side(
            self.tables
                .map(|table| table.map_or(vec![], Table::caveats)),
        );
        let are_summed = self
            .tables
            .map(|table| table.map(|table| table.summed.is_some()));
        if let [Some(old), Some(new)] = are_summed
            && old != new
        {
            caveats.push(format!("{}: summed from frames", SIDES[usize::from(new)]));
        }
        if self.boots.iter().any(|boot| boot.clock_hz.is_none()) {
            caveats.extend(clock_change(self.tables.map(|table| table?.clock_hz)));
        }
        caveats
    }

    pub fn region(&self, change: &Change<'_>) -> Option<String> {
        self.table.is_profile().then(|| change.path.to_string())
    }
}
