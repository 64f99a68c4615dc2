//! What the user has chosen to see.

use std::collections::{HashMap, HashSet};

use super::sheet::Target;
use super::snapshot::Key;
use crate::logs::model::Path;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum View {
    #[default]
    Tree,
    Flat,
    Functions,
    Threads,
    Slowest,
}

impl View {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Tree, "tree"),
        (Self::Flat, "flat"),
        (Self::Functions, "functions"),
        (Self::Threads, "threads"),
        (Self::Slowest, "slowest"),
    ];
}

/// What covers the view until the next key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Overlay {
    Keys,
    Caveats,
}

#[derive(Debug, Default)]
pub struct Controls {
    pub view: View,
    pub subject: Option<Key>,
    pub event: Option<String>,
    /// The names of the regions to leave out.
    pub waits: Vec<String>,
    /// The frame that is open.
    pub frame: Option<u64>,
    pub is_paused: bool,
    pub overlay: Option<Overlay>,
    pub folded: HashSet<Path>,
    pub orders: HashMap<View, (String, usize)>,
    /// The cursor's row, and what that stood for, in case the rows move.
    pub cursor: (usize, Option<Target>),
}

impl Controls {
    pub fn new(event: Option<String>, waits: Vec<String>) -> Self {
        Self {
            event,
            waits,
            ..Self::default()
        }
    }

    /// The column that this view is sorted by, unless it is in its own order.
    pub fn order(&self) -> Option<&(String, usize)> {
        self.orders.get(&self.view)
    }
}
