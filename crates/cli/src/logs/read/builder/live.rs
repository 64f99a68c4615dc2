//! A boot that is being watched: a copy of its recent past, and a bound on what it holds.

use itertools::Itertools;

use super::Builder;
use crate::logs::model::{Boot, Table};
use crate::logs::read::recent::{MOST_TABLES, Recent};

const MOST_SAMPLES: usize = 5000;

impl Builder {
    pub fn make_live(&mut self, window: usize) {
        self.histories.window = window;
        self.streams.recent = Some(Recent::new(MOST_SAMPLES));
    }

    pub fn is_live(&self) -> bool {
        self.streams.recent.is_some()
    }

    /// How many tables, regions, functions and threads it holds.
    pub fn size(&self) -> usize {
        let rows: usize = self.tables.values().map(|table| table.rows.len()).sum();
        let names = self.boot.functions.len() + self.boot.threads.size();
        rows + names + self.histories.size() + self.streams.size()
    }

    pub fn tidy(&mut self) {
        while self.tables.len() > MOST_TABLES {
            self.tables.pop_first();
        }
        (self.profiles).retain(|_, snapshots| self.tables.contains_key(&snapshots.newest));
        self.orphaned.clear();
        self.boot.regions = Default::default();
        self.histories.tidy();
    }

    pub fn recent(&self) -> Boot {
        let whole = &self.boot;
        let mut boot = Boot {
            number: whole.number,
            place: whole.place,
            origin: whole.origin,
            core: whole.core.clone(),
            arch: whole.arch.clone(),
            clock_hz: whole.clock_hz,
            is_ambiguous: whole.is_ambiguous,
            is_modelled: whole.is_modelled,
            has_ended: whole.has_ended,
            lost_records: whole.lost_records,
            missed_records: whole.missed_records,
            functions: whole.functions.clone(),
            threads: whole.threads.clone(),
            build: whole.build.clone(),
            histories: self.histories.recent(self.first_clock_hz),
            samplings: self.streams.recent(),
            ..Boot::default()
        };
        let has_frames = |table: &Table| {
            let mut threads = boot.histories.iter().map(|history| history.thread);
            threads.any(|thread| thread.unwrap_or_default() == table.thread.unwrap_or_default())
        };
        // The newest may still be arriving.
        let profiles = self.profiles.values().filter_map(|snapshots| {
            let newest = self.tables.get(&snapshots.newest)?;
            let fallback = (snapshots.fallback).and_then(|older| self.tables.get(&older.number));
            Some(fallback.filter(|_| !newest.is_whole()).unwrap_or(newest))
        });
        let profiles = profiles.filter(|table| !has_frames(table));
        for table in profiles.sorted_by_key(|table| (table.thread, &table.label)) {
            boot.tables.push(Table {
                clock_hz: table.clock_hz.or(self.first_clock_hz),
                ..table.clone()
            });
        }
        boot
    }
}
