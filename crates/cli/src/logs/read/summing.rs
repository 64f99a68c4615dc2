//! Gives a boot a profile for the frames that none of its own covers.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::sums::Sums;
use crate::logs::model::{CLOCK_CHANGED, Frame, History, Losses, Summed, Table, Thread, present};
use crate::logs::text::{Text, counted, sum};

type Key = (Text, Thread);

/// The sums of a boot's frames, by label and thread, as profiles are told apart.
#[derive(Default)]
pub struct Summing(IndexMap<Key, Group>);

/// A table of frames' way to its sums.
#[derive(Default)]
pub struct Link {
    group: usize,
    places: Vec<usize>,
}

#[derive(Default)]
struct Group {
    sums: Sums,
    /// The numbers of the frames, which begin again in each tree.
    numbers: HashMap<u64, Numbers>,
    repeats: u64,
    /// The last frame's record, tree and number.
    last: (u64, u64, u64),
    /// Its tables' positions among the boot's.
    histories: Vec<usize>,
}

/// A set, as the first and the last of each stretch.
#[derive(Default)]
struct Numbers(BTreeMap<u64, u64>);

impl Numbers {
    /// Whether it is new.
    fn insert(&mut self, number: u64) -> bool {
        match self.0.range_mut(..=number).next_back() {
            Some((_, last)) if *last >= number => return false,
            Some((_, last)) if *last + 1 == number => *last = number,
            _ => _ = self.0.insert(number, number),
        }
        true
    }

    /// How many it lacks between its least and its greatest.
    fn holes(&self) -> u64 {
        let pairs = self.0.values().zip(self.0.keys().skip(1));
        pairs.map(|(last, next)| next - last - 1).sum()
    }
}

impl Summing {
    /// `position` is the table's among the boot's tables of frames.
    pub fn open(&mut self, history: &History, position: usize) -> Link {
        let key = (history.label.clone(), history.thread.unwrap_or_default());
        let entry = self.0.entry(key);
        let (group, places) = (entry.index(), Vec::new());
        entry.or_default().histories.push(position);
        Link { group, places }
    }

    /// `sequence` is that of the frame's record.
    pub fn add(&mut self, link: &mut Link, history: &History, sequence: u64, frame: &Frame) {
        let group = &mut self.0[link.group];
        if !group
            .numbers
            .entry(history.tree)
            .or_default()
            .insert(frame.number)
        {
            group.repeats += 1;
            return;
        }
        group.sums.add(history, &mut link.places, frame);
        group.last = group.last.max((sequence, history.tree, frame.number));
    }

    /// Adds the sums to `tables`, which are keyed by the sequence numbers of their opening records.
    pub fn finish(self, histories: &[History], tables: &mut BTreeMap<u64, Table>, has_ended: bool) {
        // A profile whose label no frames have stands for whatever frames its profiler kept.
        let (mut namesakes, mut others) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (sequence, table) in tables.iter().filter(|(_, table)| table.is_profile()) {
            let thread = table.thread.unwrap_or_default();
            match self.0.get_index_of(&(table.label.clone(), thread)) {
                Some(group) => _ = namesakes.insert(group, *sequence),
                None => others
                    .entry((thread, table.tree))
                    .or_default()
                    .push(*sequence),
            }
        }
        let mut replaced = HashSet::new();
        let mut summed = Vec::new();
        for (index, ((label, thread), group)) in self.0.into_iter().enumerate() {
            let (sequence, tree, _) = group.last;
            let is_final = |at: &u64| group.is_within(*at, &tables[at], has_ended);
            let mut strangers = others.get(&(thread, tree)).into_iter().flatten();
            match namesakes.get(&index) {
                _ if group.sums.frames == 0 => continue,
                None if strangers.any(is_final) => continue,
                None => {}
                Some(at) if has_ended || is_final(at) => continue,
                Some(at) if Some(group.sums.frames) >= tables[at].frames() => {
                    _ = replaced.insert(*at)
                }
                Some(at) => {
                    let later = group.later_than(&tables[at]);
                    tables
                        .entry(*at)
                        .and_modify(|table| table.later_frames = later);
                    continue;
                }
            }
            summed.extend(
                group
                    .table(label, histories, has_ended)
                    .map(|table| (sequence, table)),
            );
        }
        tables.retain(|sequence, _| !replaced.contains(sequence));
        tables.extend(summed);
    }
}

impl Group {
    /// Whether the profile at this record has all these frames. They may have been drained after it.
    fn is_within(&self, at: u64, profile: &Table, has_ended: bool) -> bool {
        let is_sound = has_ended || (profile.is_whole() && !profile.is_stale);
        is_sound && (at > self.last.0 || profile.frames() > Some(self.last.2))
    }

    /// How many frames ran after the profile, at most.
    fn later_than(&self, profile: &Table) -> u64 {
        let ran = self.last.2.saturating_add(1);
        ran.saturating_sub(profile.frames().unwrap_or(0))
    }

    fn table(self, label: Text, histories: &[History], has_ended: bool) -> Option<Table> {
        let histories = Vec::from_iter(self.histories.iter().map(|position| &histories[*position]));
        let total = |figure: fn(&History) -> u64| sum(histories.iter().copied().map(figure));
        let in_log = total(|history| history.lost_in_log);
        let losses = Losses {
            overwritten: total(|history| history.losses.overwritten),
            frozen: total(|history| history.losses.frozen),
            bypassed: total(|history| history.losses.bypassed),
            dropped_calls: total(|history| history.losses.dropped_calls),
        };
        let holes = sum(self.numbers.values().map(Numbers::holes));
        let unexplained = holes.saturating_sub(sum([losses.frames(), in_log]));
        let cut_off = u64::from(!has_ended);
        let missing = sum([losses.frames(), in_log.saturating_sub(cut_off)]);
        let has_clock_changed = histories.iter().any(|history| history.has_clock_changed)
            || !histories.iter().map(|history| history.clock_hz).all_equal();
        let frames = |frames: u64, fate: &str| (frames > 0, counted(frames, "frame") + fate);
        let caveats = losses.caveats(in_log).chain(present([
            frames(unexplained, " missing"),
            frames(self.repeats, " logged again, and counted once"),
            (has_clock_changed, CLOCK_CHANGED.into()),
        ]));
        let mut table = self.sums.table(label).ok()?;
        (table.thread, table.tree) = (histories[0].thread, self.last.1);
        table.clock_hz = histories[0].clock_hz;
        table.summed = Some(Summed {
            missing_frames: missing.max(holes),
            dropped_calls: losses.dropped_calls,
            caveats: caveats.collect(),
        });
        Some(table)
    }
}
