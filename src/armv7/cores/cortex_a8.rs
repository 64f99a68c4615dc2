//! The events of [`CortexA8`].

use crate::arm::events::{arm_events, pmuv1_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters};

const ANY: Counters = Counters::first(4);

/// The Cortex-A8, in the BeagleBone. It has no mode filter, and its codes from 0x40 up are its own.
/// A counter that wraps during a write to CP14 or CP15 can miss its flag (erratum 628216).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA8;

impl Core for CortexA8 {
    const NAME: &'static str = "cortex_a8";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_C080)];
    const LAYOUT: Layout = Layout {
        loses_flags: true,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = pmuv1_presets! {
        Branches: PC_WRITE_RETIRED,
        LlcLoadMisses: L2_CACHE_MISS,
        StalledCyclesFrontend: CYCLES_INST_STALL,
    };
    type Words = [u32; 5];
}

impl Armv7Core for CortexA8 {
    const WRITES_RUNNING_CYCLES: bool = false;
}

arm_events! {
    CortexA8, decodes 2, issues 2;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL LD_RETIRED
        ST_RETIRED INST_RETIRED EXC_TAKEN EXC_RETURN CID_WRITE_RETIRED PC_WRITE_RETIRED
        BR_IMMED_RETIRED BR_RETURN_RETIRED UNALIGNED_LDST_RETIRED BR_MIS_PRED CPU_CYCLES BR_PRED
    ]
    /// Cycles with the write buffer full.
    WRITE_BUFFER_FULL = 0x40, ANY, per_cycle(1);
    /// Stores that the level 2 memory system merged.
    L2_STORE_MERGED = 0x41, ANY;
    /// Bufferable stores sent to the level 2 cache, evictions aside.
    L2_STORE_BUFF = 0x42, ANY;
    /// Accesses to the level 2 cache.
    L2_ACCESS | L2D_CACHE = 0x43, ANY;
    /// Cacheable accesses that missed in the level 2 cache.
    L2_CACHE_MISS | L2D_CACHE_REFILL = 0x44, ANY;
    /// Transfers of read data on the AXI bus.
    AXI_READ_CYCLES = 0x45, ANY;
    /// Transfers of write data on the AXI bus.
    AXI_WRITE_CYCLES = 0x46, ANY;
    /// Replays in the memory system.
    MEMORY_REPLAY = 0x47, ANY;
    /// Replays that an unaligned access caused.
    UNALIGNED_ACCESS_REPLAY = 0x48, ANY;
    /// Misses in the level 1 data cache that its way hash caused. It is no count of all misses.
    L1_DATA_MISS = 0x49, ANY;
    /// Misses in the level 1 instruction cache that its way hash caused. It is no count of all
    /// misses.
    L1_INST_MISS = 0x4A, ANY;
    /// Data accesses whose virtual and physical addresses differ in bit 12, and so alias.
    L1_DATA_COLORING = 0x4B, ANY;
    /// NEON accesses that hit in the level 1 data cache.
    L1_NEON_DATA = 0x4C, ANY;
    /// Cacheable NEON accesses to the level 1 data cache.
    L1_NEON_CACH_DATA = 0x4D, ANY;
    /// NEON accesses to the level 2 cache.
    L2_NEON = 0x4E, ANY;
    /// NEON accesses that hit in the level 2 cache.
    L2_NEON_HIT = 0x4F, ANY;
    /// Accesses to the level 1 instruction cache, those through CP15 aside.
    L1_INST | L1I_CACHE = 0x50, ANY;
    /// Returns for which the return stack gave the wrong address.
    PC_RETURN_MIS_PRED = 0x51, ANY;
    /// Branches whose direction was mispredicted.
    PC_BRANCH_FAILED = 0x52, ANY;
    /// Predictable branches that were predicted as taken.
    PC_BRANCH_TAKEN = 0x53, ANY;
    /// Predictable branches that were executed and taken.
    PC_BRANCH_EXECUTED = 0x54, ANY;
    /// Operations issued. An instruction of several cycles has several.
    OP_EXECUTED = 0x55, ANY;
    /// Cycles with no instruction ready to issue.
    CYCLES_INST_STALL = 0x56, ANY, per_cycle(1);
    /// Instructions issued, each once however long it takes. Despite its name, it is no count of
    /// cycles.
    CYCLES_INST = 0x57, ANY;
    /// Cycles stalled on a transfer from a NEON register.
    CYCLES_NEON_DATA_STALL = 0x58, ANY, per_cycle(1);
    /// Cycles stalled because NEON's instruction or load queue was full.
    CYCLES_NEON_INST_STALL = 0x59, ANY, per_cycle(1);
    /// Cycles in which NEON and the integer core were both busy.
    NEON_CYCLES = 0x5A, ANY, per_cycle(1);
    /// Signals on the monitor's external input 0.
    PMU0_EVENTS = 0x70, ANY;
    /// Signals on the monitor's external input 1.
    PMU1_EVENTS = 0x71, ANY;
    /// Signals on the monitor's two external inputs together.
    PMU_EVENTS = 0x72, ANY;
}
