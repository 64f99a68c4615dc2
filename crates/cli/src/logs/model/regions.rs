//! Turns the region ids in samples into paths.

use std::collections::HashMap;

use itertools::chain;

use super::{History, Path, Sample, Table};

/// A region's thread, its tree, and its id there.
type Key = (u64, u64, u64);

/// `None` where two profilers gave one id to different paths.
type Paths = HashMap<Key, Option<Path>>;

/// What all of a boot's tables say of their regions, even those that were replaced.
#[derive(Debug, Default)]
pub struct Regions {
    of_profiles: Paths,
    /// Used only for the ids that no profile has.
    of_frames: Paths,
}

impl Regions {
    pub fn learn_profile(&mut self, table: &Table) {
        let rows = table.rows.iter().filter(|_| table.is_profile());
        for (id, row) in rows.filter(|(_, row)| !row.is_adrift) {
            let key = (table.thread.unwrap_or(0), table.tree, *id);
            learn(&mut self.of_profiles, key, row.path);
        }
    }

    pub fn learn_frames(&mut self, history: &History) {
        let regions = history.regions.iter();
        for (id, region) in regions.filter(|(_, region)| !region.is_adrift) {
            let key = (history.thread.unwrap_or(0), history.tree, *id);
            learn(&mut self.of_frames, key, region.path);
        }
    }

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut Path> {
        chain!(self.of_profiles.values_mut(), self.of_frames.values_mut()).flatten()
    }

    /// The regions around a sample. An unknown or ambiguous id gets a placeholder.
    pub fn path(&self, sample: &Sample) -> Path {
        let key @ (_, tree, id) = (sample.thread, sample.tree, sample.region);
        let known = self.of_profiles.get(&key);
        let doubt = match known.or_else(|| self.of_frames.get(&key)) {
            _ if id == 0 => return Path::ROOT,
            Some(Some(path)) => return *path,
            Some(None) => "ambiguous ",
            None => "",
        };
        let name = match tree {
            0 => format!("({doubt}region {id})"),
            _ => format!("({doubt}region {id} of tree {tree})"),
        };
        Path::ROOT.child(name.into())
    }
}

fn learn(paths: &mut Paths, key: Key, path: Path) {
    let known = paths.entry(key).or_insert(Some(path));
    known.take_if(|known| *known != path);
}
