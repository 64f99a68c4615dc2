//! The events of [`CortexA7`].

use crate::arm::events::{arm_events, pmuv2_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(4);

/// The Cortex-A7, in the Raspberry Pi 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA7;

impl Core for CortexA7 {
    const NAME: &'static str = "cortex_a7";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_C070)];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = pmuv2_presets!();
    type Words = [u32; 5];
}

impl Armv7Core for CortexA7 {}

arm_events! {
    CortexA7, decodes 2, issues 2;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL LD_RETIRED
        ST_RETIRED INST_RETIRED EXC_TAKEN EXC_RETURN CID_WRITE_RETIRED PC_WRITE_RETIRED
        BR_IMMED_RETIRED BR_RETURN_RETIRED UNALIGNED_LDST_RETIRED BR_MIS_PRED CPU_CYCLES BR_PRED
        MEM_ACCESS L1I_CACHE L1D_CACHE_WB L2D_CACHE L2D_CACHE_REFILL L2D_CACHE_WB BUS_ACCESS
        BUS_CYCLES BUS_ACCESS_RD BUS_ACCESS_WR EXC_IRQ EXC_FIQ
    ]
    /// Requests to external memory.
    EXT_MEM_REQ = 0xC0, ANY;
    /// Requests to external memory that is not cacheable.
    EXT_MEM_REQ_NC = 0xC1, ANY;
    /// Line fills that a prefetch started.
    PREFETCH_LINEFILL = 0xC2, ANY;
    /// Prefetch line fills that were dropped.
    PREFETCH_LINEFILL_DROP = 0xC3, ANY;
    /// Entries into read-allocate mode.
    READ_ALLOC_ENTER = 0xC4, ANY;
    /// Activity in read-allocate mode, where streaming writes bypass the data cache.
    READ_ALLOC = 0xC5, ANY;
    /// Signals on the trace unit's output 0.
    ETM_EXT_OUT0 = 0xC7, ANY;
    /// Signals on the trace unit's output 1.
    ETM_EXT_OUT1 = 0xC8, ANY;
    /// Writes that stalled the pipeline because the store buffer was full.
    STALL_SB_FULL = 0xC9, ANY;
    /// Data that was snooped from another core.
    DATA_SNOOPED = 0xCA, ANY;
}
