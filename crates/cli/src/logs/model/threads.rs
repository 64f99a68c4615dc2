//! Threads, whose numbers may pass from one to another within a run.

use std::collections::HashMap;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::text::Text;

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Thread {
    pub number: u64,
    /// Which of the names that the number has had is this thread's, from 0.
    holder: usize,
}

/// A boot's `thread` records.
#[derive(Clone, Debug, Default)]
pub struct Threads {
    /// For each number, its names, and the place there of the latest.
    names: HashMap<u64, (IndexSet<Text>, usize)>,
}

impl Threads {
    /// A number's first name also serves the records before it. Another starts another thread.
    pub fn give_name(&mut self, number: u64, name: Text) {
        let (names, latest) = self.names.entry(number).or_default();
        *latest = names.insert_full(name).0;
    }

    /// How many names it holds.
    pub fn size(&self) -> usize {
        self.names.values().map(|(names, _)| names.len()).sum()
    }

    /// The thread that has this number at this point of the log.
    pub fn current(&self, number: u64) -> Thread {
        let holder = self.names.get(&number).map_or(0, |(_, latest)| *latest);
        Thread { number, holder }
    }

    pub fn name(&self, thread: Thread) -> Option<&Text> {
        self.names.get(&thread.number)?.0.get_index(thread.holder)
    }

    /// A thread's name and number, such as `audio (thread 2)`.
    pub fn title(&self, thread: Thread) -> String {
        match self.name(thread) {
            Some(name) => format!("{name} (thread {})", thread.number),
            None => format!("(thread {})", thread.number),
        }
    }
}
