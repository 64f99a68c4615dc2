//! Keeps the boots that the user's choice can select, and frees the others.

use std::collections::HashMap;

use super::choice::Choice;
use crate::logs::model::Boot;

#[derive(Default)]
pub struct KeptBoots<'c> {
    pub choices: &'c [Choice],
    boots: Vec<Boot>,
    /// The length at which to prune next. It doubles, so that the total cost is linear.
    prune_at: usize,
}

impl KeptBoots<'_> {
    pub fn extend(&mut self, boot: Option<Boot>) {
        self.boots.extend(boot.filter(Boot::has_results));
        if self.boots.len() >= self.prune_at {
            let is_latest = latest(&self.boots);
            let is_asked_for =
                |boot: &Boot| self.choices.iter().any(|choice| choice.takes(boot, &[]));
            self.boots
                .retain(|boot| is_asked_for(boot) || is_latest(boot));
            self.prune_at = 2 * self.boots.len();
        }
    }

    /// The boots in order, and the places of those that `--boot last` chooses.
    pub fn finish(mut self) -> (Vec<Boot>, Vec<u64>) {
        self.boots.sort_by_key(|boot| boot.place);
        let is_latest = latest(&self.boots);
        let mut last = Vec::new();
        if let Some((origin, start)) = self
            .boots
            .last()
            .map(|boot| (boot.origin, boot.first_record))
        {
            for boot in self.boots.iter_mut().filter(|boot| is_latest(boot)) {
                let overlaps = boot.last_record >= start;
                if overlaps || (boot.origin.cpu.is_some() && origin.cpu.is_some()) {
                    boot.is_outdated = !overlaps && boot.origin.run != origin.run;
                    last.push(boot.place);
                }
            }
        }
        self.boots.sort_by_key(|boot| boot.number);
        (self.boots, last)
    }
}

/// Tests whether a boot was still writing when the last of these on its core began.
fn latest(boots: &[Boot]) -> impl Fn(&Boot) -> bool + use<> {
    let mut starts = HashMap::new();
    for boot in boots {
        let start = starts.entry(boot.origin.cpu).or_insert(0);
        *start = boot.first_record.max(*start);
    }
    move |boot| boot.last_record >= starts[&boot.origin.cpu]
}
