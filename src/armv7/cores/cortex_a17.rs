//! The events of [`CortexA17`].

use crate::arm::events::{arm_events, arm_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(6);

/// The Cortex-A17, or the A12 that it was first sold as. It counts loads, stores and branches only
/// speculatively: it lacks the architectural events 0x06, 0x07 and 0x0C to 0x0F.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA17;

impl Core for CortexA17 {
    const NAME: &'static str = "cortex_a17";
    const IDS: &'static [IdPattern] = &[
        IdPattern::new(0xFF00_FFF0, 0x4100_C0E0),
        IdPattern::new(0xFF00_FFF0, 0x4100_C0D0),
    ];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = arm_presets! {
        Branches: PC_WRITE_SPEC.approximate(),
        LoadsAndStores: MEM_ACCESS,
        L1DcacheLoads: L1D_CACHE_RD,
        L1DcacheLoadMisses: L1D_CACHE_REFILL,
        LlcLoadMisses: L2D_CACHE_REFILL,
        DtlbLoadMisses: L1D_TLB_REFILL,
        ItlbLoadMisses: L1I_TLB_REFILL,
    };
    type Words = [u32; 7];
}

impl Armv7Core for CortexA17 {}

arm_events! {
    CortexA17, decodes 2, issues 6;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL
        INST_RETIRED EXC_TAKEN EXC_RETURN CID_WRITE_RETIRED BR_MIS_PRED CPU_CYCLES BR_PRED
        MEM_ACCESS L1I_CACHE L1D_CACHE_WB L2D_CACHE L2D_CACHE_REFILL L2D_CACHE_WB BUS_ACCESS
        INST_SPEC TTBR_WRITE_RETIRED BUS_CYCLES L1D_CACHE_RD L1D_CACHE_WR L2D_CACHE_RD L2D_CACHE_WR
        L2D_CACHE_WB_VICTIM L2D_CACHE_WB_CLEAN L2D_CACHE_INVAL BUS_ACCESS_SHARED
        BUS_ACCESS_NOT_SHARED BUS_ACCESS_NORMAL BUS_ACCESS_PERIPH MEM_ACCESS_RD MEM_ACCESS_WR
        UNALIGNED_LD_SPEC UNALIGNED_ST_SPEC UNALIGNED_LDST_SPEC LDREX_SPEC STREX_FAIL_SPEC
        STREX_SPEC LD_SPEC ST_SPEC LDST_SPEC DP_SPEC ASE_SPEC VFP_SPEC PC_WRITE_SPEC BR_IMMED_SPEC
        BR_RETURN_SPEC BR_INDIRECT_SPEC ISB_SPEC DSB_SPEC DMB_SPEC EXC_UNDEF EXC_HVC
    ]
    /// Stalls of instruction fetch for a line fill.
    STALL_ICACHE_LINEFILL = 0xC0, ANY;
    /// Stalls of instruction fetch for a walk of the translation tables.
    STALL_ITLB_WALK = 0xC1, ANY;
    /// Reads of the instruction cache's tags, four ways at a time.
    L1I_TAG_READ = 0xC2, ANY;
    /// Ways read from the instruction cache's data.
    L1I_DATA_READ = 0xC3, ANY, per_cycle(4);
    /// Ways read from the branch target cache.
    BTAC_READ = 0xC4, ANY, per_cycle(4);
    /// Reads that another core of the cluster served.
    DATA_SNOOPED = 0xCA, ANY;
    /// Cycles with every slot of the load/store unit taken.
    LSU_FULL = 0xD3, ANY, per_cycle(1);
    /// Cycles with the issue queue for loads and stores full.
    LS_QUEUE_FULL = 0xD8, ANY, per_cycle(1);
    /// Cycles with the issue queue for integer operations full.
    DP_QUEUE_FULL = 0xD9, ANY, per_cycle(1);
    /// Cycles with the issue queue for NEON and floating point full.
    DE_QUEUE_FULL = 0xDA, ANY, per_cycle(1);
    /// NEON instructions that failed their condition, and so flushed that pipeline.
    NEON_COND_FLUSH = 0xDB, ANY;
    /// Traps to the hypervisor.
    EXC_TRAP_HYP = 0xDC, ANY;
    /// Signals on the trace unit's output 0.
    PTM_EXT_OUT0 = 0xDE, ANY;
    /// Signals on the trace unit's output 1.
    PTM_EXT_OUT1 = 0xDF, ANY;
    /// Cycles spent walking the translation tables.
    MMU_WALK = 0xE0, ANY, per_cycle(1);
    /// Cycles spent walking the stage 1 tables.
    MMU_WALK_STAGE1 = 0xE1, ANY, per_cycle(1);
    /// Cycles spent walking the stage 2 tables.
    MMU_WALK_STAGE2 = 0xE2, ANY, per_cycle(1);
    /// Cycles spent walking the tables for a load or store.
    MMU_WALK_LSU = 0xE3, ANY, per_cycle(1);
    /// Cycles spent walking the tables for an instruction fetch.
    MMU_WALK_FETCH = 0xE4, ANY, per_cycle(1);
    /// Cycles spent walking the tables for a preload or a prefetch.
    MMU_WALK_PRELOAD = 0xE5, ANY, per_cycle(1);
    /// Cycles spent walking the tables for a CP15 operation.
    MMU_WALK_CP15 = 0xE6, ANY, per_cycle(1);
    /// Refills of the level 1 TLB for a preload.
    PLD_TLB_REFILL = 0xE7, ANY;
    /// Refills of the level 1 TLB for a CP15 operation.
    CP15_TLB_REFILL = 0xE8, ANY;
    /// Flushes of the level 1 TLB.
    L1_TLB_FLUSH = 0xE9, ANY;
    /// Lookups in the level 2 TLB.
    L2_TLB = 0xEA, ANY;
    /// Misses in the level 2 TLB.
    L2_TLB_MISS = 0xEB, ANY;
}
