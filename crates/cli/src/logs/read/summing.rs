//! Gives a boot a profile for the frames that none of its own covers.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::sums::Sums;
use crate::logs::model::{
    CLOCK_CHANGED, Frame, History, Losses, Stretch, Summed, Table, Thread, present,
};
use crate::logs::text::{Text, counted, sum};

type Key = (Text, Thread);

/// The sums of a boot's frames, by label and thread, as profiles are told apart.
#[derive(Default)]
pub struct Summing {
    groups: IndexMap<Key, Group>,
    /// The frames that the user chose, which get sums of their own.
    pub chosen: Option<Stretch>,
}

/// A table of frames' way to its sums.
#[derive(Default)]
pub struct Link {
    group: usize,
    places: Vec<usize>,
    chosen_places: Vec<usize>,
}

#[derive(Default)]
struct Group {
    sums: Sums,
    /// The chosen frames that have come, and their sums.
    chosen: Option<(Stretch, Sums)>,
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

    /// How many of these it lacks between its least and its greatest.
    fn holes(&self, among: Stretch) -> u64 {
        let pairs = self.0.values().zip(self.0.keys().skip(1));
        let holes = pairs.filter_map(|(last, next)| Stretch::new(last + 1, next - 1).within(among));
        holes.map(|hole| hole.last - hole.first + 1).sum()
    }
}

impl Summing {
    /// `position` is the table's among the boot's tables of frames.
    pub fn open(&mut self, history: &History, position: usize) -> Link {
        let key = (history.label.clone(), history.thread.unwrap_or_default());
        let entry = self.groups.entry(key);
        let group = entry.index();
        entry.or_default().histories.push(position);
        Link {
            group,
            ..Link::default()
        }
    }

    /// `sequence` is that of the frame's record.
    pub fn add(&mut self, link: &mut Link, history: &History, sequence: u64, frame: &Frame) {
        let group = &mut self.groups[link.group];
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
        let alone = Stretch::new(frame.number, frame.number);
        if self
            .chosen
            .and_then(|chosen| chosen.within(alone))
            .is_some()
        {
            let (frames, sums) = group.chosen.get_or_insert_with(|| (alone, Sums::default()));
            *frames = frames.with(alone);
            sums.add(history, &mut link.chosen_places, frame);
        }
    }

    /// The profiles of the chosen frames, if the user chose any and the boot has a table of frames.
    pub fn take_chosen(&mut self, histories: &[History]) -> Option<Vec<Table>> {
        let chosen = self.chosen.filter(|_| !histories.is_empty())?;
        let groups = self.groups.iter_mut();
        let tables = groups
            .filter_map(|((label, _), group)| group.chosen_table(label.clone(), histories, chosen));
        Some(tables.collect())
    }

    /// Adds the sums to `tables`, which are keyed by the sequence numbers of their opening records.
    pub fn finish(self, histories: &[History], tables: &mut BTreeMap<u64, Table>, has_ended: bool) {
        // A profile whose label no frames have stands for whatever frames its profiler kept.
        let (mut namesakes, mut others) = (HashMap::new(), HashMap::<_, Vec<_>>::new());
        for (sequence, table) in tables.iter().filter(|(_, table)| table.is_profile()) {
            let thread = table.thread.unwrap_or_default();
            match self.groups.get_index_of(&(table.label.clone(), thread)) {
                Some(group) => _ = namesakes.insert(group, *sequence),
                None => others
                    .entry((thread, table.tree))
                    .or_default()
                    .push(*sequence),
            }
        }
        let mut replaced = HashSet::new();
        let mut summed = Vec::new();
        for (index, ((label, thread), group)) in self.groups.into_iter().enumerate() {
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

    fn own<'h>(&self, histories: &'h [History]) -> Vec<&'h History> {
        Vec::from_iter(self.histories.iter().map(|position| &histories[*position]))
    }

    fn holes(&self, among: Stretch) -> u64 {
        sum(self.numbers.values().map(|numbers| numbers.holes(among)))
    }

    /// The device's losses are of the whole run, so only the frames' numbers show what is missing.
    fn chosen_table(
        &mut self,
        label: Text,
        histories: &[History],
        chosen: Stretch,
    ) -> Option<Table> {
        let (frames, sums) = self.chosen.take()?;
        let (histories, holes) = (self.own(histories), self.holes(chosen));
        let dropped_calls = sum(histories.iter().map(|history| history.losses.dropped_calls));
        let losses = Losses {
            dropped_calls,
            ..Losses::default()
        };
        let dropped = losses
            .caveats(0)
            .map(|caveat| format!("in the whole run, {caveat}"));
        let missing = (holes > 0).then(|| counted(holes, "frame") + " missing");
        let summed = Summed {
            missing_frames: holes,
            dropped_calls,
            chosen: Some(frames),
            caveats: missing.into_iter().chain(dropped).collect(),
        };
        let ran = sums.paths_that_ran();
        let mut table = self.profile(sums, label, &histories, summed)?;
        table.rows.retain(|_, row| ran.contains(&row.path));
        Some(table)
    }

    fn table(mut self, label: Text, histories: &[History], has_ended: bool) -> Option<Table> {
        let histories = self.own(histories);
        let total = |figure: fn(&History) -> u64| sum(histories.iter().copied().map(figure));
        let in_log = total(|history| history.lost_in_log);
        let losses = Losses {
            overwritten: total(|history| history.losses.overwritten),
            frozen: total(|history| history.losses.frozen),
            bypassed: total(|history| history.losses.bypassed),
            dropped_calls: total(|history| history.losses.dropped_calls),
        };
        let holes = self.holes(Stretch::ALL);
        let unexplained = holes.saturating_sub(sum([losses.frames(), in_log]));
        let cut_off = u64::from(!has_ended);
        let missing = sum([losses.frames(), in_log.saturating_sub(cut_off)]);
        let frames = |frames: u64, fate: &str| (frames > 0, counted(frames, "frame") + fate);
        let caveats = losses.caveats(in_log).chain(present([
            frames(unexplained, " missing"),
            frames(self.repeats, " logged again, and counted once"),
        ]));
        let summed = Summed {
            missing_frames: missing.max(holes),
            dropped_calls: losses.dropped_calls,
            chosen: None,
            caveats: caveats.collect(),
        };
        let sums = std::mem::take(&mut self.sums);
        self.profile(sums, label, &histories, summed)
    }

    fn profile(
        &self,
        sums: Sums,
        label: Text,
        histories: &[&History],
        mut summed: Summed,
    ) -> Option<Table> {
        let has_clock_changed = histories.iter().any(|history| history.has_clock_changed)
            || !histories.iter().map(|history| history.clock_hz).all_equal();
        (summed.caveats).extend(has_clock_changed.then(|| CLOCK_CHANGED.into()));
        let mut table = sums.table(label).ok()?;
        (table.thread, table.tree) = (histories[0].thread, self.last.1);
        table.clock_hz = histories[0].clock_hz;
        table.summed = Some(summed);
        Some(table)
    }
}
