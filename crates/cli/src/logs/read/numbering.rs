//! Numbers a file's boots, so that the cores of one run share a number.

use std::collections::{HashMap, HashSet};

use crate::logs::model::Origin;

#[derive(Default)]
pub struct Numbering {
    pub boots: u64,
    /// For each value of `run`, its latest boot and the cores that have begun in that.
    latest: HashMap<Option<u64>, (u64, HashSet<u64>)>,
}

impl Numbering {
    /// Forgets the runs and the cores that are not wanted.
    pub fn retain(&mut self, is_wanted: impl Fn(Origin) -> bool) {
        self.latest.retain(|&run, (_, cpus)| {
            cpus.retain(|&cpu| {
                is_wanted(Origin {
                    cpu: Some(cpu),
                    run,
                })
            });
            !cpus.is_empty()
        });
    }

    /// The boot of a log that begins here. A core that begins twice has been reset.
    pub fn begin(&mut self, origin: Origin) -> u64 {
        let Some(cpu) = origin.cpu else {
            self.boots += 1;
            return self.boots;
        };
        let (boot, cpus) = self.latest.entry(origin.run).or_default();
        if cpus.is_empty() || !cpus.insert(cpu) {
            self.boots += 1;
            (*boot, *cpus) = (self.boots, [cpu].into());
        }
        *boot
    }
}
