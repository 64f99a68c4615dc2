//! The events of [`Armv7`].

use super::common::common_events;
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Preset};

const ANY: Counters = Counters::first(6);

/// Any core with the ARMv7 monitor, through the architectural events. The driver discovers how many
/// counters there are. It assumes the worst of the rest: no mode filter, and flags that can be
/// lost. Its presets keep to PMUv1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Armv7;

impl Core for Armv7 {
    const NAME: &'static str = "armv7";
    const IDS: &'static [IdPattern] = &[];
    const LAYOUT: Layout = Layout {
        guaranteed: Counters::C0.union(Counters::CYCLES),
        loses_flags: true,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = Presets::new(&[
        (Preset::Cycles, CPU_CYCLES),
        (Preset::Instructions, INST_RETIRED),
        (Preset::Branches, PC_WRITE_RETIRED),
        (Preset::BranchMisses, BR_MIS_PRED),
        (Preset::L1DcacheLoads, L1D_CACHE),
        (Preset::L1DcacheLoadMisses, L1D_CACHE_REFILL),
        (Preset::L1IcacheLoadMisses, L1I_CACHE_REFILL),
        (Preset::DtlbLoadMisses, L1D_TLB_REFILL),
        (Preset::ItlbLoadMisses, L1I_TLB_REFILL),
    ])
    .with_predictions(BR_PRED);
    type Words = [u32; 7];
}

impl Armv7Core for Armv7 {}

// The Cortex-A15, which has no table of its own, takes three instructions in a cycle.
common_events! {
    Armv7,
    " Part of PMUv1, but a core may leave it out.",
    " Part of PMUv2, but a core may leave it out.";
    /// Store instructions retired. Part of PMUv1, but a core may leave it out.
    ST_RETIRED = 0x07, ANY;
    /// Instructions retired. Part of PMUv1, but a core may leave it out.
    INST_RETIRED = 0x08, ANY, per_cycle(3);
    /// Procedure returns retired. Part of PMUv1, but a core may leave it out.
    BR_RETURN_RETIRED = 0x0E, ANY;
    /// Unaligned loads and stores retired. Part of PMUv1, but a core may leave it out.
    UNALIGNED_LDST_RETIRED = 0x0F, ANY;
    /// Errors in the core's local memories. Part of PMUv2, but a core may leave it out.
    MEMORY_ERROR = 0x1A, ANY;
    /// Instructions executed, speculative ones included. Part of PMUv2, but a core may leave it
    /// out.
    INST_SPEC = 0x1B, ANY, per_cycle(3);
    /// Writes to a translation table base register. Part of PMUv2, but a core may leave it out.
    TTBR_WRITE_RETIRED = 0x1C, ANY;
}
