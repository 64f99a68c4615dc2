//! The reader's part in watching a log: its latest boots, and a bound on what it remembers.

use std::cmp::Reverse;

use itertools::Itertools;

use super::{Reader, Track};
use crate::logs::model::Boot;
use crate::logs::read::builder::Builder;
use crate::logs::read::choice::Detail;

/// The most origins to follow, and the most earlier boots that a record may be taken to continue.
const MOST_TRACKS: usize = 16;

/// The most names and other descriptions in a boot. Beyond that it is read as if joined late.
const LARGEST_BOOT: usize = 1 << 18;

impl Track {
    fn latest(&self) -> Option<&Builder> {
        self.current.as_deref().or(self.closed.as_deref())
    }

    fn last_heard(&self) -> u64 {
        self.latest().map_or(0, |builder| builder.boot.last_record)
    }
}

impl Reader<'_> {
    pub fn live(window: usize, detail: Detail) -> Self {
        Self {
            window: Some(window),
            ..Self::new(&[], detail)
        }
    }

    pub fn records_seen(&self) -> u64 {
        self.records_seen
    }

    pub fn tidy(&mut self) {
        let heard = self.tracks.values().map(Track::last_heard);
        if let Some(too_old) = heard.map(Reverse).sorted().nth(MOST_TRACKS) {
            self.tracks
                .retain(|_, track| track.last_heard() > too_old.0);
            (self.numbering).retain(|origin| self.tracks.contains_key(&origin));
        }
        for track in self.tracks.values_mut() {
            (track.interleaving).forget_before(track.boot.saturating_sub(MOST_TRACKS as u64));
            if let Some(builder) = &mut track.current {
                builder.tidy();
            }
            track
                .current
                .take_if(|builder| builder.size() > LARGEST_BOOT);
        }
    }

    /// Leaves out each boot that was silent before another began on its core.
    pub fn recent_boots(&self) -> Vec<Boot> {
        let tracks = self.tracks.values();
        let all = Vec::from_iter(tracks.filter_map(|track| Some((track, track.latest()?))));
        let is_replaced = |old: &Boot| {
            let mut boots = all.iter().map(|(_, builder)| &builder.boot);
            boots.any(|new| new.origin.cpu == old.origin.cpu && new.first_record > old.last_record)
        };
        let latest = all
            .iter()
            .filter(|(_, builder)| !is_replaced(&builder.boot));
        let boots = latest.map(|(track, builder)| {
            let mut boot = builder.recent();
            boot.is_ambiguous |= track.interleaving.includes(boot.number);
            boot
        });
        Vec::from_iter(boots.sorted_by_key(|boot| (boot.number, boot.origin.cpu)))
    }
}

#[cfg(test)]
mod tests {
    use tickmark::report::log::checksum;

    use super::*;
    use crate::logs::read::joining::Joiner;

    /// Reads the records, and gives how many origins and descriptions are left.
    fn held_after(records: impl Iterator<Item = String>) -> (usize, usize) {
        let (mut reader, mut joiner) = (Reader::live(10, Detail::None), Joiner::default());
        for record in records {
            let text = format!("@tm1 {record} ");
            let line = format!("{text}*{:08x}", checksum(text.as_bytes()));
            reader.line(&mut joiner, 1, Some(&line)).unwrap();
        }
        reader.tidy();
        let builders = reader.tracks.values().filter_map(Track::latest);
        (reader.tracks.len(), builders.map(Builder::size).sum())
    }

    #[test]
    fn old_runs_and_tables_are_forgotten() {
        let runs = (0..1000).map(|run| format!("0 begin core=a cpu=0 run={run}"));
        assert_eq!(held_after(runs), (MOST_TRACKS, 0));
        for kind in ["frames", "counts"] {
            let tables = (0..1000).map(|at| format!("{at} {kind} label=t{at}"));
            assert_eq!(held_after(tables), (1, 256), "{kind}");
        }
    }

    #[test]
    fn a_boot_that_never_stops_naming_things_starts_afresh() {
        let names = (0..=LARGEST_BOOT).map(|at| format!("{at} thread id={at} name=a"));
        assert_eq!(held_after(names), (1, 0));
    }
}
