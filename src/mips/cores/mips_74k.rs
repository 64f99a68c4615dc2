//! The events of [`Mips74k`].

use super::{implementation, layout};
use crate::event::{IdPattern, Layout, Presets};
use crate::mips::MipsCore;
use crate::{Core, Counters, Preset, event_table};

const ANY: Counters = Counters::first(4);
const EVEN: Counters = Counters::C0.union(Counters::C2);
const ODD: Counters = Counters::C1.union(Counters::C3);

/// The MIPS 74K. Its events have the names that libpfm4 gives them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mips74k;

impl Core for Mips74k {
    const NAME: &'static str = "mips_74k";
    const IDS: &'static [IdPattern] = &[implementation(0x97)];
    const LAYOUT: Layout = layout(ANY, 7);
    const PRESETS: Presets<Self> = Presets::new(&[
        (Preset::Cycles, CYCLES),
        (Preset::Instructions, INSTRUCTIONS),
        (Preset::Branches, COND_BRANCH_INSNS),
        (Preset::BranchMisses, MISPREDICTED_BRANCH_INSNS),
        (Preset::L1DcacheLoads, DCACHE_ACCESSES),
        (Preset::L1DcacheLoadMisses, DCACHE_MISSES),
        (Preset::L1IcacheLoadMisses, ICACHE_MISSES),
        (Preset::LlcLoadMisses, L2_CACHE_MISSES),
        (Preset::DtlbLoadMisses, JTLB_DATA_MISSES),
        (Preset::ItlbLoadMisses, ITLB_MISSES),
        (Preset::L1DcacheStores, DCACHE_ACCESSES.approximate()),
        (Preset::L1DcacheStoreMisses, DCACHE_MISSES.approximate()),
        (Preset::L1IcacheLoads, ICACHE_ACCESSES),
        (Preset::L1IcachePrefetches, PREFETCH_INSNS.approximate()),
        (Preset::LlcLoads, L2_CACHE_ACCESSES),
        (Preset::LlcStores, L2_CACHE_ACCESSES.approximate()),
        (Preset::LlcStoreMisses, L2_CACHE_MISSES.approximate()),
        (Preset::ItlbLoads, ITLB_ACCESSES),
        (Preset::BranchLoads, COND_BRANCH_INSNS),
        (Preset::BranchLoadMisses, MISPREDICTED_BRANCH_INSNS),
        (Preset::Loads, LOAD_INSNS),
        (Preset::Stores, STORE_INSNS),
        (Preset::FloatInstructions, FPU_INSNS),
        (Preset::L1DcacheAccesses, DCACHE_ACCESSES),
        (Preset::L1DcacheMisses, DCACHE_MISSES),
        (Preset::L2Accesses, L2_CACHE_ACCESSES),
        (Preset::L2Misses, L2_CACHE_MISSES),
        (Preset::DtlbMisses, JTLB_DATA_MISSES),
    ]);
    type Words = [u32; 4];
}

impl MipsCore for Mips74k {
    const MULTITHREADED: bool = false;
    const MAY_IGNORE_MODES: bool = false;
}

event_table! {
    Mips74k;
    /// Processor cycles.
    CYCLES = 0x00, ANY, per_cycle(1);
    /// Instructions completed.
    INSTRUCTIONS = 0x01, ANY;
    /// `jr $31` instructions whose target was predicted.
    PREDICTED_JR_31 = 0x02, EVEN;
    /// Mispredictions of `jr $31`.
    JR_31_MISPREDICTIONS = 0x02, ODD;
    /// Cycles in which fetch stalled for a redirect.
    REDIRECT_STALLS = 0x03, EVEN, per_cycle(1);
    /// `jr $31` instructions for which no prediction was made.
    JR_31_NO_PREDICTIONS = 0x03, ODD;
    /// Accesses to the instruction micro TLB.
    ITLB_ACCESSES = 0x04, EVEN;
    /// Misses in the instruction micro TLB.
    ITLB_MISSES = 0x04, ODD;
    /// Misses in the joint TLB for instructions.
    JTLB_INSN_MISSES = 0x05, ODD;
    /// Instruction cache accesses.
    ICACHE_ACCESSES = 0x06, EVEN;
    /// Instruction cache misses.
    ICACHE_MISSES = 0x06, ODD;
    /// Cycles stalled on instruction cache misses.
    ICACHE_MISS_STALLS = 0x07, EVEN, per_cycle(1);
    /// Cycles stalled on uncached instruction fetches.
    UNCACHED_IFETCH_STALLS = 0x08, EVEN, per_cycle(1);
    /// Cycles in which the trace unit held the pipeline back.
    PDTRACE_BACK_STALLS = 0x08, ODD, per_cycle(1);
    /// Replays within the fetch unit.
    IFU_REPLAYS = 0x09, EVEN;
    /// Fetch slots that were killed, up to four in a cycle.
    KILLED_FETCH_SLOTS = 0x09, ODD, per_cycle(4);
    /// Cycles in which the gate from fetch to decode was closed after a misprediction.
    IFU_IDU_MISS_PRED_UPSTREAM_CYCLES = 0x0B, EVEN, per_cycle(1);
    /// Cycles in which the gate from fetch to decode was open, but nothing came.
    IFU_IDU_NO_FETCH_CYCLES = 0x0B, ODD, per_cycle(1);
    /// Cycles in which the gate from fetch to decode was closed because later stages were full.
    IFU_IDU_CLOGED_DOWNSTREAM_CYCLES = 0x0C, EVEN, per_cycle(1);
    /// Cycles in which dispatch stalled because the ALU's queue was full.
    DDQ0_FULL_DR_STALLS = 0x0D, EVEN, per_cycle(1);
    /// Cycles in which dispatch stalled because the address pipe's queue was full.
    DDQ1_FULL_DR_STALLS = 0x0D, ODD, per_cycle(1);
    /// Cycles in which dispatch stalled because the ALU's completion buffer was full.
    ALCB_FULL_DR_STALLS = 0x0E, EVEN, per_cycle(1);
    /// Cycles in which dispatch stalled because the address pipe's completion buffer was full.
    AGCB_FULL_DR_STALLS = 0x0E, ODD, per_cycle(1);
    /// Cycles in which dispatch stalled because the coprocessor load queue was full.
    CLDQ_FULL_DR_STALLS = 0x0F, EVEN, per_cycle(1);
    /// Cycles in which dispatch stalled because the in-order data queue was full.
    IODQ_FULL_DR_STALLS = 0x0F, ODD, per_cycle(1);
    /// Cycles with the ALU's queue empty.
    ALU_EMPTY_CYCLES = 0x10, EVEN, per_cycle(1);
    /// Cycles with the address pipe's queue empty.
    AGEN_EMPTY_CYCLES = 0x10, ODD, per_cycle(1);
    /// Cycles in which the ALU issued nothing for want of operands.
    ALU_OPERANDS_NOT_READY_CYCLES = 0x11, EVEN, per_cycle(1);
    /// Cycles in which the address pipe issued nothing for want of operands.
    AGEN_OPERANDS_NOT_READY_CYCLES = 0x11, ODD, per_cycle(1);
    /// Cycles in which the ALU issued nothing although operands were ready.
    ALU_NO_ISSUE_CYCLES = 0x12, EVEN, per_cycle(1);
    /// Cycles in which the address pipe issued nothing although operands were ready.
    AGEN_NO_ISSUE_CYCLES = 0x12, ODD, per_cycle(1);
    /// Cycles in which a bubble entered the ALU.
    ALU_BUBBLE_CYCLES = 0x13, EVEN, per_cycle(1);
    /// Cycles in which a bubble entered the address pipe.
    AGEN_BUBBLE_CYCLES = 0x13, ODD, per_cycle(1);
    /// Cycles in which one instruction issued.
    SINGLE_ISSUE_CYCLES = 0x14, EVEN, per_cycle(1);
    /// Cycles in which two instructions issued.
    DUAL_ISSUE_CYCLES = 0x14, ODD, per_cycle(1);
    /// Cycles in which the ALU issued out of order.
    OOO_ALU_ISSUE_CYCLES = 0x15, EVEN, per_cycle(1);
    /// Cycles in which the address pipe issued out of order.
    OOO_AGEN_ISSUE_CYCLES = 0x15, ODD, per_cycle(1);
    /// `jalr` and `jalr.hb` instructions.
    JALR_JALR_HB_INSNS = 0x16, EVEN;
    /// Requests to refill a data cache line.
    DCACHE_LINE_REFILL_REQUESTS = 0x16, ODD;
    /// Data cache accesses by loads.
    DCACHE_LOAD_ACCESSES = 0x17, EVEN;
    /// Data cache accesses.
    DCACHE_ACCESSES = 0x17, ODD;
    /// Data cache write-backs.
    DCACHE_WRITEBACKS = 0x18, EVEN;
    /// Data cache misses.
    DCACHE_MISSES = 0x18, ODD;
    /// Accesses to the joint TLB for data.
    JTLB_DATA_ACCESSES = 0x19, EVEN;
    /// Misses in the joint TLB for data.
    JTLB_DATA_MISSES = 0x19, ODD;
    /// Loads and stores that were replayed.
    LOAD_STORE_REPLAYS = 0x1A, EVEN;
    /// Virtual tag mismatches in the data cache.
    DCACHE_VTAG_MISMATCH = 0x1A, ODD;
    /// Cycles in which loads and stores were blocked.
    LOAD_STORE_BLOCKED_CYCLES = 0x1B, EVEN, per_cycle(1);
    /// Loads and stores that made no fill request.
    LOAD_STORE_NO_FILL_REQUESTS = 0x1B, ODD;
    /// Level 2 cache write-backs.
    L2_CACHE_WRITEBACKS = 0x1C, EVEN;
    /// Level 2 cache accesses.
    L2_CACHE_ACCESSES = 0x1C, ODD;
    /// Level 2 cache misses.
    L2_CACHE_MISSES = 0x1D, EVEN;
    /// Cycles with a level 2 cache miss outstanding, not the number of misses.
    L2_CACHE_MISS_CYCLES = 0x1D, ODD, per_cycle(1);
    /// Cycles stalled because the fill/store buffer was full.
    FSB_FULL_STALLS = 0x1E, EVEN, per_cycle(1);
    /// Cycles with the fill/store buffer over half full.
    FSB_OVER_50_FULL = 0x1E, ODD, per_cycle(1);
    /// Cycles stalled because the load data queue was full.
    LDQ_FULL_STALLS = 0x1F, EVEN, per_cycle(1);
    /// Cycles with the load data queue over half full.
    LDQ_OVER_50_FULL = 0x1F, ODD, per_cycle(1);
    /// Cycles stalled because the write-back buffer was full.
    WBB_FULL_STALLS = 0x20, EVEN, per_cycle(1);
    /// Cycles with the write-back buffer over half full.
    WBB_OVER_50_FULL = 0x20, ODD, per_cycle(1);
    /// Replays of instructions that needed a missed load's result.
    LOAD_MISS_CONSUMER_REPLAYS = 0x23, EVEN;
    /// Floating-point loads.
    FPU_LOAD_INSNS = 0x23, ODD;
    /// `jr` instructions through any register but `$31`.
    JR_NON_31_INSNS = 0x24, EVEN;
    /// Completed `jr $31` instructions that had been mispredicted.
    MISPREDICTED_JR_31_INSNS = 0x24, ODD;
    /// Integer branches.
    INT_BRANCH_INSNS = 0x25, EVEN;
    /// Floating-point branches.
    FPU_BRANCH_INSNS = 0x25, ODD;
    /// Branch-likely instructions.
    BRANCH_LIKELY_INSNS = 0x26, EVEN;
    /// Mispredicted branch-likely instructions.
    MISPREDICTED_BRANCH_LIKELY_INSNS = 0x26, ODD;
    /// Conditional branches.
    COND_BRANCH_INSNS = 0x27, EVEN;
    /// Mispredicted branches.
    MISPREDICTED_BRANCH_INSNS = 0x27, ODD;
    /// Integer instructions.
    INTEGER_INSNS = 0x28, EVEN;
    /// Floating-point instructions.
    FPU_INSNS = 0x28, ODD;
    /// Load instructions.
    LOAD_INSNS = 0x29, EVEN;
    /// Store instructions.
    STORE_INSNS = 0x29, ODD;
    /// `j` and `jal` instructions.
    J_JAL_INSNS = 0x2A, EVEN;
    /// MIPS16 instructions.
    MIPS16_INSNS = 0x2A, ODD;
    /// Instructions that do nothing.
    NOP_INSNS = 0x2B, EVEN;
    /// Integer multiplications and divisions. The name lacks its `I` in libpfm4 too.
    NT_MUL_DIV_INSNS | INT_MUL_DIV_INSNS = 0x2B, ODD;
    /// DSP instructions. Needs the DSP extension.
    DSP_INSNS = 0x2C, EVEN;
    /// DSP instructions that saturated in the ALU. Needs the DSP extension.
    ALU_DSP_SATURATION_INSNS = 0x2C, ODD;
    /// DSP branches. Needs the DSP extension.
    DSP_BRANCH_INSNS = 0x2D, EVEN;
    /// DSP instructions that saturated in the multiply unit. Needs the DSP extension.
    MDU_DSP_SATURATION_INSNS = 0x2D, ODD;
    /// Uncached loads.
    UNCACHED_LOAD_INSNS = 0x2E, EVEN;
    /// Uncached stores.
    UNCACHED_STORE_INSNS = 0x2E, ODD;
    /// EJTAG instruction triggers.
    EJTAG_INSN_TRIGGERS = 0x31, EVEN;
    /// EJTAG data triggers.
    EJTAG_DATA_TRIGGERS = 0x31, ODD;
    /// Mispredicted floating-point branches.
    CP1_BRANCH_MISPREDICTIONS = 0x32, EVEN;
    /// Conditional stores: `sc` instructions.
    SC_INSNS = 0x33, EVEN;
    /// `sc` instructions that failed.
    FAILED_SC_INSNS = 0x33, ODD;
    /// Prefetch instructions.
    PREFETCH_INSNS = 0x34, EVEN;
    /// Prefetch instructions whose line was in the cache already.
    CACHE_HIT_PREFETCH_INSNS = 0x34, ODD;
    /// Cycles in which no instruction completed.
    NO_INSN_CYCLES = 0x35, EVEN, per_cycle(1);
    /// Loads that missed the data cache.
    LOAD_MISS_INSNS = 0x35, ODD;
    /// Cycles in which one instruction completed.
    ONE_INSN_CYCLES = 0x36, EVEN, per_cycle(1);
    /// Cycles in which two instructions completed.
    TWO_INSNS_CYCLES = 0x36, ODD, per_cycle(1);
    /// Cycles in which the graduation queue was blocked.
    GFIFO_BLOCKED_CYCLES = 0x37, EVEN, per_cycle(1);
    /// Floating-point stores.
    FPU_STORE_INSNS = 0x37, ODD;
    /// Cycles in which a TLB or cache operation blocked the graduation queue. Sources disagree on
    /// what this code means.
    GFIFO_BLOCKED_TLB_CACHE = 0x38, EVEN, per_cycle(1);
    /// Cycles in which a replay left no instruction to complete.
    NO_INSTRUCTIONS_FROM_REPLAY_CYCLES = 0x38, ODD, per_cycle(1);
    /// Cycles lost to mispredicted branches that had no delay slot to wait for.
    MISPREDICTION_BRANCH_NODELAY_CYCLES = 0x39, EVEN, per_cycle(1);
    /// Cycles in which a mispredicted branch waited for its delay slot.
    MISPREDICTION_BRANCH_DELAY_WAIT_CYCLES = 0x39, ODD, per_cycle(1);
    /// Exceptions taken.
    EXCEPTIONS_TAKEN = 0x3A, EVEN;
    /// Replays that started at graduation.
    GRADUATION_REPLAYS = 0x3A, ODD;
    /// Events that the chip's CorExtend unit defines.
    COREEXTEND_EVENTS = 0x3B, EVEN;
    /// Events that the chip's instruction scratchpad defines.
    ISPRAM_EVENTS = 0x3E, EVEN;
    /// Events that the chip's data scratchpad defines.
    DSPRAM_EVENTS = 0x3E, ODD;
    /// Single-bit errors in the level 2 cache.
    L2_CACHE_SINGLE_BIT_ERRORS = 0x3F, EVEN;
    /// Signals on system event input 0, which the chip defines.
    SYSTEM_EVENT_0 = 0x40, EVEN;
    /// Signals on system event input 1, which the chip defines.
    SYSTEM_EVENT_1 = 0x40, ODD;
    /// Signals on system event input 2, which the chip defines.
    SYSTEM_EVENT_2 = 0x41, EVEN;
    /// Signals on system event input 3, which the chip defines.
    SYSTEM_EVENT_3 = 0x41, ODD;
    /// Signals on system event input 4, which the chip defines.
    SYSTEM_EVENT_4 = 0x42, EVEN;
    /// Signals on system event input 5, which the chip defines.
    SYSTEM_EVENT_5 = 0x42, ODD;
    /// Signals on system event input 6, which the chip defines.
    SYSTEM_EVENT_6 = 0x43, EVEN;
    /// Signals on system event input 7, which the chip defines.
    SYSTEM_EVENT_7 = 0x43, ODD;
    /// Requests on the OCP bus.
    OCP_ALL_REQUESTS = 0x44, EVEN;
    /// Cacheable requests on the OCP bus.
    OCP_ALL_CACHEABLE_REQUESTS = 0x44, ODD;
    /// Read requests on the OCP bus.
    OCP_READ_REQUESTS = 0x45, EVEN;
    /// Cacheable read requests on the OCP bus.
    OCP_READ_CACHEABLE_REQUESTS = 0x45, ODD;
    /// Write requests on the OCP bus.
    OCP_WRITE_REQUESTS = 0x46, EVEN;
    /// Cacheable write requests on the OCP bus.
    OCP_WRITE_CACHEABLE_REQUESTS = 0x46, ODD;
    /// Write data sent on the OCP bus.
    OCP_WRITE_DATA_SENT = 0x47, ODD;
    /// Read data received on the OCP bus.
    OCP_READ_DATA_RECEIVED = 0x48, ODD;
    /// Cycles with the fill/store buffer under a quarter full.
    FSB_LESS_25_FULL = 0x4A, EVEN, per_cycle(1);
    /// Cycles with the fill/store buffer a quarter to half full.
    FSB_25_50_FULL = 0x4A, ODD, per_cycle(1);
    /// Cycles with the load data queue under a quarter full.
    LDQ_LESS_25_FULL = 0x4B, EVEN, per_cycle(1);
    /// Cycles with the load data queue a quarter to half full.
    LDQ_25_50_FULL = 0x4B, ODD, per_cycle(1);
    /// Cycles with the write-back buffer under a quarter full.
    WBB_LESS_25_FULL = 0x4C, EVEN, per_cycle(1);
    /// Cycles with the write-back buffer a quarter to half full.
    WBB_25_50_FULL = 0x4C, ODD, per_cycle(1);
}
