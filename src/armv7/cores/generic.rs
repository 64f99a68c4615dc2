//! The events of [`Armv7`].

use crate::arm::events::{arm_events, pmuv1_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters};

const ANY: Counters = Counters::first(6);

/// Any core with the ARMv7 monitor, through the architectural events. The driver discovers how many
/// counters there are. It assumes the worst of the rest: no mode filter, flags that can be
/// lost, and a cycle counter that must stop to be written. Its presets keep to PMUv1.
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
    const PRESETS: Presets<Self> = pmuv1_presets!(Branches: PC_WRITE_RETIRED);
    type Words = [u32; 7];
}

impl Armv7Core for Armv7 {
    const WRITES_RUNNING_CYCLES: bool = false;
}

arm_events! {
    Armv7, decodes 2, issues 3;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL LD_RETIRED
        ST_RETIRED EXC_TAKEN EXC_RETURN CID_WRITE_RETIRED PC_WRITE_RETIRED BR_IMMED_RETIRED
        BR_RETURN_RETIRED UNALIGNED_LDST_RETIRED BR_MIS_PRED CPU_CYCLES BR_PRED
    ] " Part of PMUv1, but a core may leave it out.";
    [
        MEM_ACCESS L1I_CACHE L1D_CACHE_WB L2D_CACHE L2D_CACHE_REFILL L2D_CACHE_WB BUS_ACCESS
        MEMORY_ERROR INST_SPEC TTBR_WRITE_RETIRED BUS_CYCLES
    ] " Part of PMUv2, but a core may leave it out.";
    {
        /// Instructions retired. Part of PMUv1, but a core may leave it out.
        INST_RETIRED = 0x08, ANY, per_cycle(3);
    }
}
