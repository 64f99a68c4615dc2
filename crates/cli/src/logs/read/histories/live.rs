//! Tables of frames that are being watched: copies of their recent past, and a bound on their number.

use std::cmp::Reverse;
use std::rc::Rc;

use itertools::{Itertools, chain};

use super::{Assembly, Histories};
use crate::logs::model::{History, Pace, Span, Spool};
use crate::logs::read::recent::MOST_TABLES;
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
            table.slot = self.summing.open(&table.history, position);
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
        // A frame gets its regions with the last of its costs, and need not wait for the next.
        let newest = self.pending.as_ref().filter(|pending| pending.is_whole());
        let newest = newest.map(|pending| &pending.frame);
        let mut history = History {
            clock_hz: self.history.clock_hz.or(first_clock_hz),
            lost_in_log: self.lost(),
            pace: Pace::default(),
            ..self.history.clone()
        };
        newest.inspect(|frame| history.count(frame));
        // A sum takes as much of the window as its frames would.
        let mut room = window as u64;
        let frames = chain!(self.recent.iter(), newest)
            .rev()
            .take_while(|frame| {
                let left = room.saturating_sub(frame.count());
                std::mem::replace(&mut room, left) > 0
            });
        let mut spool = Spool::new();
        for frame in Vec::from_iter(frames).into_iter().rev() {
            spool.push(frame);
            if let Some(span) = Span::of(frame, history.cycles) {
                history.pace.add(frame, span);
            }
        }
        history.pace.per_tick = history.cycles_per_tick();
        history.spool = Some(Rc::new(spool));
        history
    }
}
