//! The events of [`CortexA9`].

use crate::arm::presets::extended;
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Preset, event_table};

const ANY: Counters = Counters::first(6);

/// The Cortex-A9, in the PS Vita. It lacks the architectural events 0x08 and 0x0E, so its count of
/// instructions is approximate. Its event counters can wrap without setting their flags (NXP
/// erratum ERR003719).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA9;

impl Core for CortexA9 {
    const NAME: &'static str = "cortex_a9";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_C090)];
    const LAYOUT: Layout = Layout {
        loses_flags: true,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = extended(Presets::new(&[
        (Preset::Cycles, CYCLE_COUNT),
        (Preset::Instructions, INST_RENAME),
        (Preset::Branches, SOFT_CHANGEPC),
        (Preset::BranchMisses, BRANCH_MISPREDICT),
        (Preset::LoadsAndStores, LS_PIPE.approximate()),
        (Preset::L1DcacheLoads, DCACHE_ACCESS),
        (Preset::L1DcacheLoadMisses, DCACHE_MISS),
        (Preset::L1IcacheLoadMisses, ICACHE_MISS),
        (Preset::DtlbLoadMisses, DTLB_MISS),
        (Preset::ItlbLoadMisses, ITLB_MISS),
        (Preset::StalledCyclesFrontend, ICACHE_STALL),
        (Preset::StalledCyclesBackend, DCACHE_STALL),
    ]))
    .with_predictions(PREDICT_BRANCH);
    type Words = [u32; 7];
}

impl Armv7Core for CortexA9 {}

event_table! {
    CortexA9;
    /// Increments by software, through PMSWINC.
    SOFT_INCREMENT | SW_INCR | PMNC_SW_INCR = 0x00, ANY;
    /// Instruction cache misses.
    ICACHE_MISS | L1I_CACHE_REFILL | IFETCH_MISS = 0x01, ANY;
    /// Misses in the instruction micro TLB.
    ITLB_MISS | L1I_TLB_REFILL = 0x02, ANY;
    /// Data cache misses.
    DCACHE_MISS | L1D_CACHE_REFILL | DCACHE_REFILL = 0x03, ANY;
    /// Data cache accesses.
    DCACHE_ACCESS | L1D_CACHE = 0x04, ANY;
    /// Misses in the data micro TLB.
    DTLB_MISS | L1D_TLB_REFILL | DTLB_REFILL = 0x05, ANY;
    /// Data reads.
    DATA_READ | LD_RETIRED | DREAD = 0x06, ANY;
    /// Data writes.
    DATA_WRITE | ST_RETIRED | DWRITE = 0x07, ANY;
    /// Exceptions taken.
    EXCEPTION_TAKEN | EXC_TAKEN = 0x09, ANY;
    /// Returns from exceptions.
    EXCEPTION_RETURN | EXC_RETURN | EXC_EXECUTED = 0x0A, ANY;
    /// Writes to CONTEXTIDR. Through erratum 795769, reads count too.
    WRITE_CONTEXTID | CID_WRITE_RETIRED | CID_WRITE = 0x0B, ANY, approximate();
    /// Changes of the PC by software: taken branches and other writes to it.
    SOFT_CHANGEPC | PC_WRITE_RETIRED | PC_WRITE = 0x0C, ANY;
    /// Branches to an immediate target.
    IMMEDIATE_BRANCH | BR_IMMED_RETIRED | PC_IMM_BRANCH = 0x0D, ANY;
    /// Unaligned loads and stores.
    UNALIGNED | UNALIGNED_LDST_RETIRED | UNALIGNED_ACCESS = 0x0F, ANY;
    /// Branches that were mispredicted or not predicted: a share of `PREDICT_BRANCH`.
    BRANCH_MISPREDICT | BR_MIS_PRED | PC_BRANCH_MIS_PRED = 0x10, ANY;
    /// Processor cycles.
    CYCLE_COUNT | CPU_CYCLES | CLOCK_CYCLES = 0x11, ANY.union(Counters::CYCLES), per_cycle(1);
    /// Predictable branches, speculative ones included.
    PREDICT_BRANCH | BR_PRED | PC_BRANCH_MIS_USED = 0x12, ANY;
    /// Java bytecodes executed in hardware. Needs Jazelle.
    JAVA_BYTECODE | JAVA_HW_BYTECODE_EXEC = 0x40, ANY;
    /// Java bytecodes executed in software. Needs Jazelle.
    JAVA_SW_BYTECODE | JAVA_SW_BYTECODE_EXEC = 0x41, ANY;
    /// Backward branches in Java bytecode. Needs Jazelle.
    JAZELLE_BACKWARD_BRANCH | JAZELLE_BRANCH_EXEC = 0x42, ANY;
    /// Coherent line fills that no other core could serve. It tells of coherency, and is no count
    /// of cache misses.
    COHERENT_LF_MISS | COHERENT_LINEFILL_MISS | COHERENT_LINE_MISS = 0x50, ANY;
    /// Coherent line fills that another core served. It tells of coherency, and is no count of
    /// cache hits.
    COHERENT_LF_HIT | COHERENT_LINEFILL_HIT | COHERENT_LINE_HIT = 0x51, ANY;
    /// Cycles spent waiting for the instruction cache.
    ICACHE_STALL | ICACHE_DEP_STALL_CYCLES = 0x60, ANY, per_cycle(1);
    /// Cycles spent waiting for the data cache.
    DCACHE_STALL | DCACHE_DEP_STALL_CYCLES = 0x61, ANY, per_cycle(1);
    /// Cycles spent waiting on a main TLB miss.
    MAINTLB_STALL | MAIN_TLB_STALL | TLB_MISS_DEP_STALL_CYCLES = 0x62, ANY, per_cycle(1);
    /// Exclusive stores that succeeded.
    STREX_PASSED | STREX_EXECUTED_PASSED = 0x63, ANY;
    /// Exclusive stores that failed.
    STREX_FAILED | STREX_EXECUTED_FAILED = 0x64, ANY;
    /// Lines evicted from the data cache.
    DATA_EVICTION = 0x65, ANY;
    /// Cycles in which the issue stage dispatched nothing, those of `ISSUE_EMPTY` included.
    ISSUE_NO_DISPATCH | ISSUE_STAGE_NO_INST = 0x66, ANY, per_cycle(1);
    /// Cycles in which the issue stage was empty.
    ISSUE_EMPTY | ISSUE_STAGE_EMPTY = 0x67, ANY, per_cycle(1);
    /// Instructions that left the rename stage, up to two in a cycle. It stands in for
    /// instructions, but includes speculative ones.
    INST_RENAME | INST_OUT_OF_RENAME_STAGE = 0x68, ANY, approximate();
    /// Data line fills. Early revisions of the core may lack it, and the Vita's ScePerf refuses it.
    DATA_LINEFILL = 0x69, ANY;
    /// Line fills that the prefetcher started. Early revisions of the core may lack it, and the
    /// Vita's ScePerf refuses it.
    PREFETCHER_LINEFILL = 0x6A, ANY;
    /// Hits in lines that the prefetcher brought in. Early revisions of the core may lack it, and
    /// the Vita's ScePerf refuses it.
    PREFETCHED_LINE_HIT = 0x6B, ANY;
    /// Predictable function returns.
    PREDICT_FUNC_RET | PREDICTABLE_RETURN | PREDICTABLE_FUNCT_RETURNS = 0x6E, ANY;
    /// Instructions in the main execution unit.
    MAIN_PIPE | MAIN_PIPE_INST | MAIN_UNIT_EXECUTED_INST = 0x70, ANY;
    /// Instructions in the second execution unit.
    SECOND_PIPE | SECOND_PIPE_INST | SECOND_UNIT_EXECUTED_INST = 0x71, ANY;
    /// Instructions in the load/store unit.
    LS_PIPE | LOAD_STORE_INST | LD_ST_UNIT_EXECUTED_INST = 0x72, ANY;
    /// Floating-point instructions that left the rename stage.
    FPU_RENAME | FP_RENAME | FP_EXECUTED_INST = 0x73, ANY;
    /// NEON instructions that left the rename stage. Through erratum 740661, it counts too many.
    NEON_RENAME | NEON_EXECUTED_INST = 0x74, ANY, approximate();
    /// Cycles stalled because every preload slot was taken.
    PLD_STALL | PLD_FULL_DEP_STALL_CYCLES = 0x80, ANY, per_cycle(1);
    /// Cycles stalled on a write to memory.
    WRITE_STALL | DATA_WR_DEP_STALL_CYCLES = 0x81, ANY, per_cycle(1);
    /// Cycles stalled on a main TLB miss by an instruction fetch.
    INST_MAINTLB_STALL | INST_MAIN_TLB_STALL | ITLB_MISS_DEP_STALL_CYCLES = 0x82, ANY, per_cycle(1);
    /// Cycles stalled on a main TLB miss by a data access.
    DATA_MAINTLB_STALL | DATA_MAIN_TLB_STALL | DTLB_MISS_DEP_STALL_CYCLES = 0x83, ANY, per_cycle(1);
    /// Cycles stalled on an instruction micro TLB miss.
    INST_UTLB_STALL | MICRO_ITLB_MISS_DEP_STALL_CYCLES = 0x84, ANY, per_cycle(1);
    /// Cycles stalled on a data micro TLB miss.
    DATA_UTLB_STALL | MICRO_DTLB_MISS_DEP_STALL_CYCLES = 0x85, ANY, per_cycle(1);
    /// Cycles stalled on a `dmb`. It has stayed 0 on real chips.
    DMB_STALL | DMB_DEP_STALL_CYCLES = 0x86, ANY, per_cycle(1), doubtful();
    /// Cycles with the integer core's clock on.
    INTEGER_CLOCK | INTEGER_CLOCK_ENABLED | INTGR_CLK_ENABLED_CYCLES = 0x8A, ANY, per_cycle(1);
    /// Cycles with the data engine's clock on.
    DATAENGINE_CLOCK | DATA_ENGINE_CLOCK_ENABLED | DATA_ENGINE_CLK_EN_CYCLES
        = 0x8B, ANY, per_cycle(1);
    /// Cycles with the NEON unit's clock on. Early revisions of the core may lack it, and the
    /// Vita's ScePerf refuses it.
    NEON_CLOCK_ENABLED = 0x8C, ANY, per_cycle(1);
    /// TLB entries allocated for instruction fetches. Early revisions of the core may lack it, and
    /// the Vita's ScePerf refuses it.
    ITLB_ALLOCATION = 0x8D, ANY;
    /// TLB entries allocated for data accesses. Early revisions of the core may lack it, and the
    /// Vita's ScePerf refuses it.
    DTLB_ALLOCATION = 0x8E, ANY;
    /// `isb` instructions, this library's own included.
    ISB | ISB_INST = 0x90, ANY;
    /// `dsb` instructions.
    DSB | DSB_INST = 0x91, ANY;
    /// `dmb` instructions. It has stayed 0 on real chips.
    DMB | DMB_INST = 0x92, ANY, doubtful();
    /// External interrupts taken.
    EXT_INTERRUPT | EXTERNAL_INTERRUPT | EXT_INTERRUPTS = 0x93, ANY;
    /// Line requests that the preload engine completed. That engine is optional.
    PLE_LINE_REQ_COMPLETED | PLE_LINE_COMPLETED | PLE_CACHE_LINE_RQST_COMPLETED = 0xA0, ANY;
    /// Line requests that the preload engine skipped. That engine is optional.
    PLE_CHANNEL_SKIPPED | PLE_LINE_SKIPPED | PLE_CACHE_LINE_RQST_SKIPPED = 0xA1, ANY;
    /// Flushes of the preload engine's queue. That engine is optional.
    PLE_FIFO_FLUSH = 0xA2, ANY;
    /// Requests that the preload engine completed. That engine is optional.
    PLE_REQ_COMPLETED | PLE_REQUEST_COMPLETED | PLE_RQST_COMPLETED = 0xA3, ANY;
    /// Overflows of the preload engine's queue. That engine is optional.
    PLE_FIFO_OVERFLOW = 0xA4, ANY;
    /// Requests given to the preload engine. That engine is optional.
    PLE_REQ_PROGRAMMED | PLE_REQUEST_PROGRAMMED | PLE_RQST_PROG = 0xA5, ANY;
}
