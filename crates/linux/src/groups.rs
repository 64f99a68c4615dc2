//! The open events of one selection, in as few groups as the machine allows.

use tickmark::driver::MOST_COUNTERS;

use crate::kernel::{Failure, Kernel, Request};
use crate::meter::Sample;

/// The words that come before a group's counts.
const HEADER: usize = 3;

/// Events that the kernel switches, schedules and reads together.
#[derive(Debug)]
struct Group<F> {
    leader: F,
    /// Closing one would take it out of the group.
    members: Vec<F>,
    /// The counter that each event stands for, the leader's first.
    slots: Vec<usize>,
    /// How many of them need a hardware counter.
    hardware: usize,
}

/// As a rule this is one group. There is one more for each further kind of core, and for events that
/// do not fit the counters beside the others.
#[derive(Debug)]
pub struct Groups<K: Kernel> {
    groups: Vec<Group<K::File>>,
    /// The first that may take more events.
    first_open: usize,
}

impl<K: Kernel> Groups<K> {
    pub const NONE: Self = Self {
        groups: Vec::new(),
        first_open: 0,
    };

    /// Opens an event in the first group that takes it and has fewer than `most` on the hardware, or
    /// else in a new one.
    pub fn add(
        &mut self,
        kernel: &K,
        slot: usize,
        request: Request,
        most: usize,
    ) -> Result<(), Failure> {
        let hardware = usize::from(!request.is_software());
        let open = self.groups.iter_mut().skip(self.first_open);
        for group in open.filter(|group| group.hardware + hardware <= most) {
            let file = match kernel.open(request, Some(&group.leader)) {
                Err(Failure::Rejected) => continue,
                outcome => outcome?,
            };
            group.members.push(file);
            group.slots.push(slot);
            group.hardware += hardware;
            return Ok(());
        }
        self.groups.push(Group {
            leader: kernel.open(request, None)?,
            members: Vec::new(),
            slots: vec![slot],
            hardware,
        });
        Ok(())
    }

    /// Keeps later events out of the groups so far.
    pub fn seal(&mut self) {
        self.first_open = self.groups.len();
    }

    pub fn len(&self) -> usize {
        self.groups.len()
    }

    /// Switches every group on or, if that fails, none.
    #[inline]
    pub fn enable(&self, kernel: &K) -> Result<(), Failure> {
        let outcome = (self.groups.iter()).try_for_each(|group| kernel.enable(&group.leader));
        outcome.or_else(|failure| self.disable(kernel).and(Err(failure)))
    }

    /// This and `read` go backwards, so that each group's time lies within that of the one before.
    #[inline]
    pub fn disable(&self, kernel: &K) -> Result<(), Failure> {
        (self.groups.iter().rev()).try_for_each(|group| kernel.disable(&group.leader))
    }

    /// Each counter's sample, if it has an event.
    #[inline]
    pub fn read(&self, kernel: &K) -> Result<[Option<Sample>; MOST_COUNTERS], Failure> {
        let mut samples = [None; MOST_COUNTERS];
        for group in self.groups.iter().rev() {
            let mut words = [0; HEADER + MOST_COUNTERS];
            kernel.read(&group.leader, &mut words[..HEADER + group.slots.len()])?;
            let [_, enabled, running, counts @ ..] = words;
            for (slot, count) in group.slots.iter().zip(counts) {
                let sample = Sample {
                    count,
                    enabled,
                    running,
                };
                samples[*slot] = Some(samples[*slot].map_or(sample, |later| sample.joined(later)));
            }
        }
        Ok(samples)
    }
}
