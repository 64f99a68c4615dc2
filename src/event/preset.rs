//! Portable names for events: Linux perf's generic names, and PAPI's where perf has none.

use super::{AnyEvent, Core, Event, Member};
use crate::Counters;

macro_rules! presets {
    ($(#[doc = $doc:literal] $variant:ident, $constant:ident, $name:literal;)*) => {
        /// A portable event, under Linux perf's name where it has one, or else PAPI's.
        ///
        /// A core that has no fitting event lacks the preset, and its count says so.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        #[non_exhaustive]
        pub enum Preset {
            $(#[doc = $doc] $variant,)*
        }

        impl Preset {
            /// Every preset, the [basic](Self::BASIC) ones first. On one core, several may stand for
            /// the same event.
            pub const ALL: &'static [Self] = &[$(Self::$variant),*];

            pub(super) const NAMES: &'static [&'static str] = &[$($name),*];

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
    /// Cache accesses: level 1 data on ARM, and as a rule the last level on a PC.
    CacheReferences, CACHE_REFERENCES, "cache-references";
    /// Misses among the cache references.
    CacheMisses, CACHE_MISSES, "cache-misses";
    /// Cycles of the bus clock.
    BusCycles, BUS_CYCLES, "bus-cycles";
    /// Cycles at a fixed rate, whatever the processor's clock does.
    RefCycles, REF_CYCLES, "ref-cycles";
    /// Linux only: nanoseconds on the processor, by its clock.
    CpuClock, CPU_CLOCK, "cpu-clock";
    /// Linux only: nanoseconds for which the task ran.
    TaskClock, TASK_CLOCK, "task-clock";
    /// Linux only: page faults.
    PageFaults, PAGE_FAULTS, "page-faults";
    /// Linux only: context switches.
    ContextSwitches, CONTEXT_SWITCHES, "context-switches";
    /// Linux only: moves to another processor.
    CpuMigrations, CPU_MIGRATIONS, "cpu-migrations";
    /// Linux only: page faults that needed no I/O.
    MinorFaults, MINOR_FAULTS, "minor-faults";
    /// Linux only: page faults that needed I/O.
    MajorFaults, MAJOR_FAULTS, "major-faults";
    /// Linux only: unaligned accesses that the kernel completed.
    AlignmentFaults, ALIGNMENT_FAULTS, "alignment-faults";
    /// Linux only: instructions that the kernel emulated.
    EmulationFaults, EMULATION_FAULTS, "emulation-faults";
    /// Load instructions.
    Loads, LOADS, "PAPI_LD_INS";
    /// Store instructions.
    Stores, STORES, "PAPI_SR_INS";
    /// Floating-point instructions.
    FloatInstructions, FLOAT_INSTRUCTIONS, "PAPI_FP_INS";
    /// Level 1 data cache accesses, of reads and writes together.
    L1DcacheAccesses, L1_DCACHE_ACCESSES, "PAPI_L1_DCA";
    /// Level 1 data cache misses, of reads and writes together.
    L1DcacheMisses, L1_DCACHE_MISSES, "PAPI_L1_DCM";
    /// Level 2 cache accesses for data.
    L2DataAccesses, L2_DATA_ACCESSES, "PAPI_L2_DCA";
    /// Level 2 cache misses for data.
    L2DataMisses, L2_DATA_MISSES, "PAPI_L2_DCM";
    /// Level 2 cache accesses, for data and instructions together.
    L2Accesses, L2_ACCESSES, "PAPI_L2_TCA";
    /// Level 2 cache misses, for data and instructions together.
    L2Misses, L2_MISSES, "PAPI_L2_TCM";
    /// Data TLB misses, of reads and writes together.
    DtlbMisses, DTLB_MISSES, "PAPI_TLB_DM";
    /// Level 1 data cache writes.
    L1DcacheStores, L1_DCACHE_STORES, "L1-dcache-stores";
    /// Level 1 data cache write misses.
    L1DcacheStoreMisses, L1_DCACHE_STORE_MISSES, "L1-dcache-store-misses";
    /// Level 1 data cache prefetches.
    L1DcachePrefetches, L1_DCACHE_PREFETCHES, "L1-dcache-prefetches";
    /// Level 1 data cache prefetches that missed.
    L1DcachePrefetchMisses, L1_DCACHE_PREFETCH_MISSES, "L1-dcache-prefetch-misses";
    /// Level 1 instruction cache accesses.
    L1IcacheLoads, L1_ICACHE_LOADS, "L1-icache-loads";
    /// Level 1 instruction cache prefetches.
    L1IcachePrefetches, L1_ICACHE_PREFETCHES, "L1-icache-prefetches";
    /// Level 1 instruction cache prefetches that missed.
    L1IcachePrefetchMisses, L1_ICACHE_PREFETCH_MISSES, "L1-icache-prefetch-misses";
    /// Last level cache reads. Most cores count writes too.
    LlcLoads, LLC_LOADS, "LLC-loads";
    /// Last level cache writes.
    LlcStores, LLC_STORES, "LLC-stores";
    /// Last level cache write misses.
    LlcStoreMisses, LLC_STORE_MISSES, "LLC-store-misses";
    /// Last level cache prefetches.
    LlcPrefetches, LLC_PREFETCHES, "LLC-prefetches";
    /// Last level cache prefetches that missed.
    LlcPrefetchMisses, LLC_PREFETCH_MISSES, "LLC-prefetch-misses";
    /// Data TLB lookups for reads. Most cores count writes too.
    DtlbLoads, DTLB_LOADS, "dTLB-loads";
    /// Data TLB lookups for writes.
    DtlbStores, DTLB_STORES, "dTLB-stores";
    /// Data TLB misses of writes.
    DtlbStoreMisses, DTLB_STORE_MISSES, "dTLB-store-misses";
    /// Data TLB lookups for prefetches.
    DtlbPrefetches, DTLB_PREFETCHES, "dTLB-prefetches";
    /// Data TLB misses of prefetches.
    DtlbPrefetchMisses, DTLB_PREFETCH_MISSES, "dTLB-prefetch-misses";
    /// Instruction TLB lookups.
    ItlbLoads, ITLB_LOADS, "iTLB-loads";
    /// Branches that the predictor saw.
    BranchLoads, BRANCH_LOADS, "branch-loads";
    /// Branches that the predictor got wrong.
    BranchLoadMisses, BRANCH_LOAD_MISSES, "branch-load-misses";
    /// Reads of the local memory.
    NodeLoads, NODE_LOADS, "node-loads";
    /// Reads that went to another node's memory.
    NodeLoadMisses, NODE_LOAD_MISSES, "node-load-misses";
    /// Writes to the local memory.
    NodeStores, NODE_STORES, "node-stores";
    /// Writes that went to another node's memory.
    NodeStoreMisses, NODE_STORE_MISSES, "node-store-misses";
    /// Prefetches from the local memory.
    NodePrefetches, NODE_PREFETCHES, "node-prefetches";
    /// Prefetches that went to another node's memory.
    NodePrefetchMisses, NODE_PREFETCH_MISSES, "node-prefetch-misses";
}

impl Preset {
    /// The 13 presets that most cores have, no two of which count the same.
    pub const BASIC: &'static [Self] = Self::ALL.split_at(Self::CacheReferences as usize).0;

    /// Whether it is one of perf's software events, which Linux counts and no hardware does.
    pub const fn is_software(self) -> bool {
        Self::CpuClock as u8 <= self as u8 && self as u8 <= Self::EmulationFaults as u8
    }
}

/// The events behind a core's presets. Event strings take each preset's name, in every spelling
/// that perf or PAPI has for it, to mean the event given here.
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

    /// These presets and one more.
    pub(crate) const fn with(mut self, preset: Preset, event: Event<C>) -> Self {
        self.events[preset as usize] = event;
        self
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

    /// Each preset's event, in the order of [`Preset::BASIC`].
    pub(crate) const fn untyped(&self) -> [AnyEvent; Preset::BASIC.len()] {
        let (mut events, mut position) = ([Event::NONE; Preset::BASIC.len()], 0);
        while position < events.len() {
            events[position] = self.get(Preset::BASIC[position]).cast();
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

impl<C: Core> Event<C> {
    /// The event behind one of [`Preset::BASIC`] that is chosen at run time. It links no others.
    pub(crate) fn basic(preset: Preset, member: u8) -> Self {
        if let Some(core) = Member::at::<C>(member) {
            return core.preset(preset).of_member(member);
        }
        let events = const { &C::PRESETS.untyped() };
        (events.get(preset as usize)).map_or(Self::NONE, |event| event.cast())
    }
}

impl<C: Core> From<Preset> for Event<C> {
    fn from(preset: Preset) -> Self {
        C::PRESETS.get(preset)
    }
}
