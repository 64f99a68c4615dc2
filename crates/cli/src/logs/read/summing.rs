//! Gives a boot a profile for the frames that none of its own covers.

use std::collections::{BTreeMap, HashMap, HashSet};

use indexmap::IndexMap;
use itertools::Itertools;

use super::sums::Sums;
use super::tally::{Tally, grow};
use crate::logs::model::{
    CLOCK_CHANGED, Frame, FrameRange, History, Losses, Summed, Table, Thread,
};
use crate::text::{Text, applicable, counted, sum};

type Key = (Text, Thread);

/// The sums of a boot's frames, by label and thread, as profiles are told apart.
#[derive(Default)]
pub struct Summing {
    groups: IndexMap<Key, Group>,
    /// The frames that the user chose, which get sums of their own.
    pub chosen: Option<FrameRange>,
}

/// Where a table of frames has its sums: its group, and its place among the group's tables.
#[derive(Clone, Copy, Default)]
pub struct Slot(usize, usize);

#[derive(Default)]
struct Group {
    tables: Vec<Member>,
    /// The numbers of the frames begin again in each tree.
    trees: HashMap<u64, Tree>,
    /// The chosen frames that have come.
    chosen: Option<FrameRange>,
    /// The frames of the sums that reach both into and out of the choice.
    straddling: Option<FrameRange>,
    repeats: u64,
    /// The last frame's record, tree and number.
    last: (u64, u64, u64),
}

#[derive(Default)]
struct Member {
    /// Its position among the boot's tables of frames.
    position: usize,
    all: Tally,
    chosen: Tally,
}

#[derive(Default)]
struct Tree {
    /// Of a sum, only the first is known.
    numbers: Numbers,
    /// From the least number to the greatest, how many frames have come, and how many were chosen.
    extent: Option<FrameRange>,
    frames: u64,
    chosen: u64,
}

fn widen(known: &mut Option<FrameRange>, more: FrameRange) -> FrameRange {
    *known.insert(known.map_or(more, |known| known.with(more)))
}

impl Tree {
    /// How many of these it lacks between its least and its greatest, if so many of them have come.
    fn holes(&self, among: FrameRange, frames: u64) -> u64 {
        let among = self.extent.and_then(|extent| extent.within(among));
        among.map_or(0, FrameRange::count).saturating_sub(frames)
    }
}

/// A set, as the first and the last of each range.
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
}

impl Summing {
    /// `position` is the table's among the boot's tables of frames.
    pub fn open(&mut self, history: &History, position: usize) -> Slot {
        let key = (history.label.clone(), history.thread.unwrap_or_default());
        let entry = self.groups.entry(key);
        let group = entry.index();
        let tables = &mut entry.or_default().tables;
        tables.push(Member {
            position,
            ..Member::default()
        });
        Slot(group, tables.len() - 1)
    }

    /// `sequence` is that of the frame's record.
    pub fn add(&mut self, slot: Slot, history: &History, sequence: u64, frame: &Frame) {
        let group = &mut self.groups[slot.0];
        let tree = group.trees.entry(history.tree).or_default();
        if !tree.numbers.insert(frame.number) {
            return grow(&mut group.repeats, frame.count());
        }
        let (table, range) = (&mut group.tables[slot.1], frame.range());
        table.all.add(history, frame);
        grow(&mut tree.frames, frame.count());
        let extent = widen(&mut tree.extent, range);
        group.last = group.last.max((sequence, history.tree, extent.last));
        match self.chosen.and_then(|chosen| chosen.within(range)) {
            Some(common) if common == range => {
                table.chosen.add(history, frame);
                grow(&mut tree.chosen, frame.count());
                widen(&mut group.chosen, range);
            }
            Some(_) => _ = widen(&mut group.straddling, range),
            None => {}
        }
    }

    /// The profiles of the chosen frames, if the user chose any and the boot has a table of frames.
    pub fn chosen_tables(&self, histories: &[History]) -> Option<Vec<Table>> {
        let chosen = self.chosen.filter(|_| !histories.is_empty())?;
        let groups = self.groups.iter();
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
            let mut other_labels = others.get(&(thread, tree)).into_iter().flatten();
            let frames = sum(group.trees.values().map(|tree| tree.frames));
            match namesakes.get(&index) {
                _ if frames == 0 => continue,
                None if other_labels.any(is_final) => continue,
                None => {}
                Some(at) if has_ended || is_final(at) => continue,
                Some(at) if Some(frames) >= tables[at].frames() => _ = replaced.insert(*at),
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
        Vec::from_iter(self.tables.iter().map(|table| &histories[table.position]))
    }

    fn sums(&self, histories: &[History], tally: fn(&Member) -> &Tally) -> Sums {
        let mut sums = Sums::default();
        for table in &self.tables {
            sums.add(&histories[table.position], tally(table));
        }
        sums
    }

    /// The device's losses are of the whole run, so only the frames' numbers show what is missing.
    fn chosen_table(
        &self,
        label: Text,
        histories: &[History],
        chosen: FrameRange,
    ) -> Option<Table> {
        let (frames, sums) = (self.chosen?, self.sums(histories, |table| &table.chosen));
        let histories = self.own(histories);
        let holes = match self.straddling.is_none() && are_gaps_skips(&histories) {
            true => 0,
            false => sum((self.trees.values()).map(|tree| tree.holes(chosen, tree.chosen))),
        };
        let Losses {
            dropped_calls,
            foreign,
            ..
        } = losses(&histories);
        let losses = Losses {
            dropped_calls,
            foreign,
            ..Losses::default()
        };
        let dropped = losses
            .caveats(0)
            .map(|caveat| format!("in the whole run, {caveat}"));
        let missing = (holes > 0).then(|| {
            let missing = counted(holes, "frame") + " missing";
            let Some(wider) = self.straddling.map(|sums| sums.with(frames)) else {
                return missing;
            };
            format!(
                "{missing}: the link was slow, and sums cannot be parted. They reach over {wider}"
            )
        });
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

    fn table(self, label: Text, histories: &[History], has_ended: bool) -> Option<Table> {
        let sums = self.sums(histories, |table| &table.all);
        let histories = self.own(histories);
        let in_log = sum(histories.iter().map(|history| history.lost_in_log));
        // The boot's caveat speaks for these.
        let missed = sum(histories.iter().filter_map(|history| history.missed));
        let losses = losses(&histories);
        let holes = match are_gaps_skips(&histories) {
            true => 0,
            false => {
                sum((self.trees.values()).map(|tree| tree.holes(FrameRange::ALL, tree.frames)))
            }
        };
        let unexplained = holes.saturating_sub(sum([losses.frames(), in_log, missed]));
        let cut_off = u64::from(!has_ended);
        let missing = sum([losses.frames(), in_log.saturating_sub(cut_off), missed]);
        let frames = |frames: u64, ending: &str| (frames > 0, counted(frames, "frame") + ending);
        let caveats = losses.caveats(in_log).chain(applicable([
            frames(unexplained, " missing"),
            frames(self.repeats, " logged again, and counted once"),
        ]));
        let summed = Summed {
            missing_frames: missing.max(holes),
            dropped_calls: losses.dropped_calls,
            chosen: None,
            caveats: caveats.collect(),
        };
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

/// Whether any gap in the frames' numbers is one that their thread sat out.
fn are_gaps_skips(histories: &[&History]) -> bool {
    (histories.iter()).all(|history| history.may_skip && history.lost_in_log == 0)
}

fn losses(histories: &[&History]) -> Losses {
    let all = || histories.iter().map(|history| history.losses);
    Losses {
        was_behind: all().any(|losses| losses.was_behind),
        overwritten: sum(all().map(|losses| losses.overwritten)),
        frozen: sum(all().map(|losses| losses.frozen)),
        bypassed: sum(all().map(|losses| losses.bypassed)),
        dropped_calls: sum(all().map(|losses| losses.dropped_calls)),
        foreign: all().filter_map(|losses| losses.foreign).max(),
    }
}
