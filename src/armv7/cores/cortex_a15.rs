//! The events of [`CortexA15`].

use crate::arm::events::{arm_events, cortex_a15_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(6);

/// The Cortex-A15. It counts loads, stores and branches only speculatively: it lacks the
/// architectural events 0x06, 0x07 and 0x0C to 0x0F.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA15;

impl Core for CortexA15 {
    const NAME: &'static str = "cortex_a15";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_C0F0)];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = cortex_a15_presets!();
    type Words = [u32; 7];
}

impl Armv7Core for CortexA15 {}

arm_events! {
    CortexA15, decodes 3, issues 8;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL
        INST_RETIRED EXC_TAKEN EXC_RETURN CID_WRITE_RETIRED BR_MIS_PRED CPU_CYCLES BR_PRED
        MEM_ACCESS L1I_CACHE L1D_CACHE_WB L2D_CACHE L2D_CACHE_REFILL L2D_CACHE_WB BUS_ACCESS
        MEMORY_ERROR INST_SPEC TTBR_WRITE_RETIRED BUS_CYCLES L1D_CACHE_RD L1D_CACHE_WR
        L1D_CACHE_REFILL_RD L1D_CACHE_REFILL_WR L1D_CACHE_WB_VICTIM L1D_CACHE_WB_CLEAN
        L1D_CACHE_INVAL L1D_TLB_REFILL_RD L1D_TLB_REFILL_WR L2D_CACHE_RD L2D_CACHE_WR
        L2D_CACHE_REFILL_RD L2D_CACHE_REFILL_WR L2D_CACHE_WB_VICTIM L2D_CACHE_WB_CLEAN
        L2D_CACHE_INVAL BUS_ACCESS_RD BUS_ACCESS_WR BUS_ACCESS_SHARED BUS_ACCESS_NOT_SHARED
        BUS_ACCESS_NORMAL BUS_ACCESS_PERIPH MEM_ACCESS_RD MEM_ACCESS_WR UNALIGNED_LD_SPEC
        UNALIGNED_ST_SPEC UNALIGNED_LDST_SPEC LDREX_SPEC STREX_PASS_SPEC STREX_FAIL_SPEC LD_SPEC
        ST_SPEC LDST_SPEC DP_SPEC ASE_SPEC VFP_SPEC PC_WRITE_SPEC BR_IMMED_SPEC BR_RETURN_SPEC
        BR_INDIRECT_SPEC ISB_SPEC DSB_SPEC DMB_SPEC
    ]
}
