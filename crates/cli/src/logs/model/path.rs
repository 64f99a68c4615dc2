//! Paths in a tree of regions.

use std::collections::{HashMap, HashSet};
use std::fmt;

use internment::Intern;
use serde::{Serialize, Serializer};

use crate::text::{Text, joined};

/// Names from the outermost down. Paths are interned, so to copy, compare or extend one costs the
/// same at any depth.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Path(Option<Intern<Step>>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Step {
    parent: Path,
    name: Text,
    depth: usize,
}

impl Path {
    pub const ROOT: Self = Self(None);

    pub fn child(self, name: Text) -> Self {
        let (parent, depth) = (self, self.depth() + 1);
        Self(Some(Intern::new(Step {
            parent,
            name,
            depth,
        })))
    }

    pub fn depth(self) -> usize {
        self.0.map_or(0, |step| step.depth)
    }

    pub fn last(self) -> Option<&'static Text> {
        self.0.map(|step| &step.as_ref().name)
    }

    /// This path, its parent, and so on to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |path| Some(path.0?.parent))
    }

    pub fn names(self) -> Vec<&'static Text> {
        let mut names: Vec<_> = self.ancestors().filter_map(Self::last).collect();
        names.reverse();
        names
    }

    /// These paths and their ancestors, depth first, with siblings in the order of `key`.
    pub fn tree<K: Ord>(paths: impl Iterator<Item = Self>, key: impl Fn(Self) -> K) -> Vec<Self> {
        let mut children: HashMap<Self, Vec<Self>> = HashMap::new();
        let mut seen = HashSet::new();
        for path in paths {
            let unseen = path
                .ancestors()
                .take_while(|ancestor| seen.insert(*ancestor));
            for (child, parent) in unseen.zip(path.ancestors().skip(1)) {
                children.entry(parent).or_default().push(child);
            }
        }
        let (mut tree, mut pending) = (Vec::new(), vec![Self::ROOT]);
        while let Some(path) = pending.pop() {
            tree.push(path);
            let mut below = children.remove(&path).unwrap_or_default();
            below.sort_by_key(|child| key(*child));
            pending.extend(below.into_iter().rev());
        }
        tree
    }
}

/// Prints as `frame/update`, or as `(all)` for the whole run.
impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.depth() {
            0 => f.write_str("(all)"),
            _ => f.write_str(&joined(self.names(), "/")),
        }
    }
}

impl Serialize for Path {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.names())
    }
}
