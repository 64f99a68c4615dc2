//! Portable names for the events that most cores have.

use super::{AnyEvent, Core, Event};
use crate::Counters;

macro_rules! presets {
    ($(#[doc = $doc:literal] $variant:ident, $constant:ident, $name:literal;)*) => {
        /// A portable event, under Linux perf's name where it has one.
        ///
        /// A core that has no fitting event lacks the preset, and its count says so.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Preset {
            $(#[doc = $doc] $variant,)*
        }

        impl Preset {
            /// Every preset.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            /// Its name in event strings and reports.
            pub const fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)*
                }
            }

            /// What it counts.
            pub const fn description(self) -> &'static str {
                match self {
                    $(Self::$variant => $doc.trim_ascii(),)*
                }
            }
        }

        /// The portable presets.
        impl<C: Core> Event<C> {
            $(#[doc = $doc] pub const $constant: Self = C::PRESETS.get(Preset::$variant);)*
        }
    };
}

presets! {
    /// Processor cycles.
    Cycles, CYCLES, "cycles";
    /// Instructions executed.
    Instructions, INSTRUCTIONS, "instructions";
    /// Branch instructions executed.
    Branches, BRANCHES, "branches";
    /// Branches that were mispredicted.
    BranchMisses, BRANCH_MISSES, "branch-misses";
    /// Load and store instructions.
    LoadsAndStores, LOADS_AND_STORES, "loads-and-stores";
    /// Level 1 data cache accesses. Most cores count writes too.
    L1DcacheLoads, L1_DCACHE_LOADS, "L1-dcache-loads";
    /// Level 1 data cache misses. Most cores count writes too.
    L1DcacheLoadMisses, L1_DCACHE_LOAD_MISSES, "L1-dcache-load-misses";
    /// Level 1 instruction cache misses.
    L1IcacheLoadMisses, L1_ICACHE_LOAD_MISSES, "L1-icache-load-misses";
    /// Level 2 cache misses.
    LlcLoadMisses, LLC_LOAD_MISSES, "LLC-load-misses";
    /// Data TLB misses.
    DtlbLoadMisses, DTLB_LOAD_MISSES, "dTLB-load-misses";
    /// Instruction TLB misses.
    ItlbLoadMisses, ITLB_LOAD_MISSES, "iTLB-load-misses";
    /// Cycles spent waiting for instructions.
    StalledCyclesFrontend, STALLED_CYCLES_FRONTEND, "stalled-cycles-frontend";
    /// Cycles spent waiting for data or an execution unit.
    StalledCyclesBackend, STALLED_CYCLES_BACKEND, "stalled-cycles-backend";
}

/// The events behind a core's presets.
#[derive(Clone, Copy, Debug)]
pub struct Presets<C: Core> {
    events: [Event<C>; Preset::ALL.len()],
    predictions: Option<Event<C>>,
}

impl<C: Core> Presets<C> {
    /// These presets; the core lacks the others.
    pub const fn new(mut known: &[(Preset, Event<C>)]) -> Self {
        let mut events = [Event::listed(0, Counters::empty()); Preset::ALL.len()];
        while let [(preset, event), rest @ ..] = known {
            events[*preset as usize] = *event;
            known = rest;
        }
        Self {
            events,
            predictions: None,
        }
    }

    /// Names the event that `branch-misses` is a share of, where that is not `branches`.
    #[must_use]
    pub const fn with_predictions(mut self, event: Event<C>) -> Self {
        self.predictions = Some(event);
        self
    }

    /// The event behind a preset: an unsupported one if the core lacks it.
    pub const fn get(&self, preset: Preset) -> Event<C> {
        self.events[preset as usize].labelled(preset)
    }

    /// Each preset's event, in the order of [`Preset::ALL`].
    pub(crate) const fn untyped(&self) -> [AnyEvent; Preset::ALL.len()] {
        let (mut events, mut position) = ([Event::NONE; Preset::ALL.len()], 0);
        while position < events.len() {
            events[position] = self.get(Preset::ALL[position]).cast();
            position += 1;
        }
        events
    }

    /// The denominator of the mispredict rate.
    pub const fn predictions(&self) -> Event<C> {
        match self.predictions {
            Some(event) => event,
            None => self.get(Preset::Branches),
        }
    }
}

impl<C: Core> From<Preset> for Event<C> {
    fn from(preset: Preset) -> Self {
        C::PRESETS.get(preset)
    }
}
