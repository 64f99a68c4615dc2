//! Ready-made lists of events.

use crate::{Core, Event, Preset};

/// A ready-made list of the events that a core has on one topic, with their denominators.
///
/// Most need more counters than there are: give them to [`Passes`](crate::measure::Passes).
///
/// ```
/// use tickmark::{Event, armv6::Arm1176, report::Group};
///
/// let events: &[Event<Arm1176>] = Group::Branch.events();
/// assert_eq!(events, [Event::INSTRUCTIONS, Event::BRANCHES, Event::BRANCH_MISSES]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Group {
    /// Cycles, instructions, branches and level 1 misses. On a clock, time.
    Summary,
    /// Cache accesses and misses.
    Cache,
    /// Branches and mispredicts.
    Branch,
    /// TLB misses.
    Tlb,
    /// Every kind of stall in the core's table.
    Stalls,
}

impl Group {
    /// Every group.
    pub const ALL: &'static [Self] = &[
        Self::Summary,
        Self::Cache,
        Self::Branch,
        Self::Tlb,
        Self::Stalls,
    ];

    /// A capacity that holds any group on any core.
    pub const MOST_EVENTS: usize = 32;

    /// The group's name, in lower case.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Summary => "summary",
            Self::Cache => "cache",
            Self::Branch => "branch",
            Self::Tlb => "tlb",
            Self::Stalls => "stalls",
        }
    }

    /// The group's events on core `C`.
    pub const fn events<C: Core>(self) -> &'static [Event<C>] {
        match self {
            Self::Summary => const { &List::<C>::of(Self::Summary) }.kept(),
            Self::Cache => const { &List::<C>::of(Self::Cache) }.kept(),
            Self::Branch => const { &List::<C>::of(Self::Branch) }.kept(),
            Self::Tlb => const { &List::<C>::of(Self::Tlb) }.kept(),
            Self::Stalls => const { &List::<C>::of(Self::Stalls) }.kept(),
        }
    }

    const fn presets(self) -> &'static [Preset] {
        use Preset::*;
        match self {
            Self::Summary => &[
                Cycles,
                Instructions,
                Branches,
                BranchMisses,
                L1DcacheLoadMisses,
                L1IcacheLoadMisses,
            ],
            Self::Cache => &[
                Instructions,
                L1DcacheLoads,
                L1DcacheLoadMisses,
                L1IcacheLoadMisses,
                LlcLoadMisses,
            ],
            Self::Branch => &[Instructions, Branches, BranchMisses],
            Self::Tlb => &[Instructions, DtlbLoadMisses, ItlbLoadMisses],
            Self::Stalls => &[Cycles, StalledCyclesFrontend, StalledCyclesBackend],
        }
    }
}

/// Builds a group while compiling, so that the table it searches is not linked.
struct List<C> {
    events: [Event<C>; Group::MOST_EVENTS],
    len: usize,
}

impl<C: Core> List<C> {
    const fn of(group: Group) -> Self {
        let mut list = Self {
            events: [Event::CYCLES; Group::MOST_EVENTS],
            len: 0,
        };
        let mut presets = group.presets();
        while let [preset, rest @ ..] = presets {
            let event = match (group, preset) {
                (Group::Summary, Preset::Cycles) => Event::CYCLES_OR_TIME,
                _ => C::PRESETS.get(*preset),
            };
            list.add(event);
            if matches!(preset, Preset::BranchMisses) && event.is_supported() {
                list.add(C::PRESETS.predictions());
            }
            presets = rest;
        }
        let mut rows = C::EVENTS;
        while let ([row, rest @ ..], Group::Stalls) = (rows, group) {
            if row.most_per_cycle == 1 && names_a_stall(row.name.as_bytes()) {
                list.add(row.event());
            }
            rows = rest;
        }
        list
    }

    const fn add(&mut self, event: Event<C>) {
        if event.is_supported() && event.first_twin_in(self.kept()) == self.len {
            self.events[self.len] = event;
            self.len += 1;
        }
    }

    const fn kept(&self) -> &[Event<C>] {
        self.events.split_at(self.len).0
    }
}

const fn names_a_stall(name: &[u8]) -> bool {
    match name {
        [b'S', b'T', b'A', b'L', b'L', ..] => true,
        [_, rest @ ..] => names_a_stall(rest),
        [] => false,
    }
}
