//! Tables of frames that are being watched: copies of their recent past, and a bound on their number.

use std::cmp::Reverse;

use itertools::{Itertools, chain};

use super::{Assembly, Histories};
use crate::logs::model::{History, Pace, Span, Spool};
use crate::logs::read::live::MOST_TABLES;
use crate::logs::read::summing::Summing;

impl Histories {
    /// How many regions its tables have, counting their roots.
    pub fn size(&self) -> usize {
        let tables = self.open.values();
        tables.map(|table| table.history.regions.len()).sum()
    }

    pub fn tidy(&mut self) {
        let heard = |opened: u64, table: &Assembly| {
            (table.pending.as_ref()).map_or(opened, |pending| pending.sequence)
        };
        let all = self
            .open
            .iter()
            .map(|(opened, table)| heard(*opened, table));
        if let Some(too_old) = all.map(Reverse).sorted().nth(MOST_TABLES) {
            (self.open).retain(|opened, table| heard(*opened, table) > too_old.0);
        }
        // A viewer has no use for the sums of the whole run, which grow with each lost frame.
        self.summing = Summing::default();
        for (position, table) in self.open.values_mut().enumerate() {
            table.link = self.summing.open(&table.history, position);
        }
    }

    /// The latest table of each label and thread that has a frame, with its recent frames.
    pub fn recent(&self, first_clock_hz: Option<u64>) -> Vec<History> {
        let tables = self.open.values().rev();
        let tables = tables.unique_by(|table| (&table.history.label, table.history.thread));
        let histories = tables.map(|table| table.recent(self.window, first_clock_hz));
        let histories = histories.filter(|history| history.frames > 0);
        Vec::from_iter(histories.sorted_by_key(|history| (history.thread, history.label.clone())))
    }
}

impl Assembly {
    fn recent(&self, window: usize, first_clock_hz: Option<u64>) -> History {
        let whole = &self.history;
        // A frame gets its regions with the last of its costs, and need not wait for the next.
        let pending = self.pending.as_ref().map(|pending| &pending.frame);
        let newest = pending.filter(|frame| !frame.regions.is_empty());
        let arrived = whole.frames + self.repeats + u64::from(pending.is_some());
        let mut history = History {
            label: whole.label.clone(),
            thread: whole.thread,
            tree: whole.tree,
            tick_rate: whole.tick_rate,
            clock_hz: whole.clock_hz.or(first_clock_hz),
            has_clock_changed: whole.has_clock_changed,
            events: whole.events.clone(),
            width: whole.width,
            cycles: whole.cycles,
            metrics: whole.metrics.clone(),
            times: whole.times.clone(),
            usual_marks: whole.usual_marks.clone(),
            regions: whole.regions.clone(),
            losses: whole.losses,
            frames: whole.frames + u64::from(newest.is_some()),
            lost_in_log: (self.written.saturating_add(self.strays)).saturating_sub(arrived),
            pace: Pace::default(),
            spool: None,
        };
        let mut spool = Spool::new();
        let frames = Vec::from_iter(chain!(self.recent.iter(), newest));
        for frame in &frames[frames.len().saturating_sub(window)..] {
            spool.push(*frame);
            if let Some(span) = Span::of(&history, frame) {
                history.pace.add(frame.number, span);
            }
        }
        history.pace.per_tick = history.cycles_per_tick();
        history.spool = Some(spool);
        history
    }
}
