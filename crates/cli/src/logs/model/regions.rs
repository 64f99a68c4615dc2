//! Turns the region ids in samples into paths.

use std::collections::HashMap;

use itertools::chain;

use super::history::History;
use super::path::Path;
use super::samples::Sample;
use super::table::Table;
use super::threads::Thread;

/// Whose tables to look in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Owner {
    Thread(Thread),
    /// Any thread with this number, since one that was only renamed still has its regions.
    Number(u64),
}

impl Owner {
    /// The closest first.
    fn all(thread: Thread) -> [Self; 2] {
        [Self::Thread(thread), Self::Number(thread.number)]
    }
}

/// A region's owner, its tree, and its id there.
type Key = (Owner, u64, u64);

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
        for (id, row) in rows.filter(|(_, row)| !row.is_orphan) {
            learn(
                &mut self.of_profiles,
                table.thread,
                (table.tree, *id),
                row.path,
            );
        }
    }

    pub fn learn_frames(&mut self, history: &History) {
        let regions = history.regions.iter();
        for (id, region) in regions.filter(|(_, region)| !region.is_orphan) {
            learn(
                &mut self.of_frames,
                history.thread,
                (history.tree, *id),
                region.path,
            );
        }
    }

    pub fn paths_mut(&mut self) -> impl Iterator<Item = &mut Path> {
        chain!(self.of_profiles.values_mut(), self.of_frames.values_mut()).flatten()
    }

    /// The regions around a sample. An unknown or ambiguous id gets a placeholder.
    pub fn path(&self, sample: &Sample) -> Path {
        let (tree, id) = (sample.tree, sample.region);
        let known = Owner::all(sample.thread).into_iter().find_map(|owner| {
            let key = (owner, tree, id);
            (self.of_profiles.get(&key)).or_else(|| self.of_frames.get(&key))
        });
        let doubt = match known {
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

fn learn(paths: &mut Paths, thread: Option<Thread>, (tree, id): (u64, u64), path: Path) {
    for owner in Owner::all(thread.unwrap_or_default()) {
        let known = paths.entry((owner, tree, id)).or_insert(Some(path));
        known.take_if(|known| *known != path);
    }
}
