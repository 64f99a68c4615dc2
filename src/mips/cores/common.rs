//! What the 24K, the 34K and the 1004K have in common.

use crate::Counters;

pub(super) const ANY: Counters = Counters::first(2);
pub(super) const EVEN: Counters = Counters::C0;
pub(super) const ODD: Counters = Counters::C1;

/// Declares a core's table, of the common rows and its own, and its `PRESETS`. `$core_wide` ends
/// the descriptions of the events that belong to no one instruction.
macro_rules! common_events {
    ($core:ty, $core_wide:literal; $($more:tt)*) => {
        $crate::event_table! {
            $core;
            /// Processor cycles.
            #[doc = $core_wide]
            CYCLES = 0x00, ANY, per_cycle(1);
            /// Instructions completed.
            INSTRUCTIONS = 0x01, ANY;
            /// Branch instructions, whether taken or not.
            BRANCH_INSNS = 0x02, EVEN;
            /// Mispredicted branches.
            MISPREDICTED_BRANCH_INSNS = 0x02, ODD;
            /// Returns: `jr $31` instructions.
            JR_31_INSNS = 0x03, EVEN;
            /// Mispredictions of `jr $31`.
            JR_31_MISPREDICTIONS = 0x03, ODD;
            /// `jr` instructions through any register but `$31`.
            JR_NON_31_INSNS = 0x04, EVEN;
            /// `jr $31` instructions for which no prediction was made.
            JR_31_NO_PREDICTIONS = 0x04, ODD;
            /// Accesses to the instruction micro TLB.
            ITLB_ACCESSES = 0x05, EVEN;
            /// Misses in the instruction micro TLB.
            ITLB_MISSES = 0x05, ODD;
            /// Accesses to the data micro TLB.
            DTLB_ACCESSES = 0x06, EVEN;
            /// Misses in the data micro TLB.
            DTLB_MISSES = 0x06, ODD;
            /// Accesses to the joint TLB for instructions.
            JTLB_INSN_ACCESSES = 0x07, EVEN;
            /// Misses in the joint TLB for instructions.
            JTLB_INSN_MISSES = 0x07, ODD;
            /// Accesses to the joint TLB for data.
            JTLB_DATA_ACCESSES = 0x08, EVEN;
            /// Misses in the joint TLB for data.
            JTLB_DATA_MISSES = 0x08, ODD;
            /// Instruction cache accesses.
            ICACHE_ACCESSES = 0x09, EVEN;
            /// Instruction cache misses.
            ICACHE_MISSES = 0x09, ODD;
            /// Data cache accesses.
            DCACHE_ACCESSES = 0x0A, EVEN;
            /// Data cache write-backs.
            DCACHE_WRITEBACKS = 0x0A, ODD;
            /// Data cache misses.
            DCACHE_MISSES = 0x0B, ANY;
            /// Stores that missed the data cache.
            STORE_MISS_INSNS = 0x0D, EVEN;
            /// Loads that missed the data cache.
            LOAD_MISS_INSNS = 0x0D, ODD;
            /// Integer instructions.
            INTEGER_INSNS = 0x0E, EVEN;
            /// Floating-point instructions.
            FPU_INSNS = 0x0E, ODD;
            /// Load instructions.
            LOAD_INSNS = 0x0F, EVEN;
            /// Store instructions.
            STORE_INSNS = 0x0F, ODD;
            /// `j` and `jal` instructions.
            J_JAL_INSNS = 0x10, EVEN;
            /// MIPS16 instructions.
            MIPS16_INSNS = 0x10, ODD;
            /// Instructions that do nothing.
            NO_OPS_INSNS = 0x11, EVEN;
            /// Integer multiplications and divisions.
            INT_MUL_DIV_INSNS = 0x11, ODD;
            /// Cycles stalled, for any cause.
            #[doc = $core_wide]
            ALL_STALLS = 0x12, EVEN, per_cycle(1);
            /// Instructions that were replayed.
            REPLAYED_INSNS = 0x12, ODD;
            /// Conditional stores: `sc` instructions.
            SC_INSNS = 0x13, EVEN;
            /// `sc` instructions that failed.
            SC_INSNS_FAILED = 0x13, ODD;
            /// Prefetch instructions.
            PREFETCH_INSNS = 0x14, EVEN;
            /// Prefetch instructions whose line was in the cache already.
            CACHE_HIT_PREFETCH_INSNS = 0x14, ODD;
            /// Level 2 cache write-backs.
            #[doc = $core_wide]
            L2_CACHE_WRITEBACKS = 0x15, EVEN;
            /// Level 2 cache accesses.
            #[doc = $core_wide]
            L2_CACHE_ACCESSES = 0x15, ODD;
            /// Level 2 cache misses.
            #[doc = $core_wide]
            L2_CACHE_MISSES = 0x16, EVEN;
            /// Single-bit errors in the level 2 cache.
            #[doc = $core_wide]
            L2_CACHE_SINGLE_BIT_ERRORS = 0x16, ODD;
            /// Exceptions taken.
            EXCEPTIONS_TAKEN = 0x17, EVEN;
            /// Cycles spent fixing up the cache after a miss.
            CACHE_FIXUP_CYCLES = 0x18, EVEN, per_cycle(1);
            /// Cycles in which the fetch unit had no instruction to give.
            #[doc = $core_wide]
            IFU_STALLS = 0x19, EVEN, per_cycle(1);
            /// Cycles in which the ALU pipeline could not advance.
            #[doc = $core_wide]
            ALU_STALLS = 0x19, ODD, per_cycle(1);
            /// DSP instructions. Needs the DSP extension.
            DSP_INSNS = 0x1A, EVEN;
            /// DSP instructions that saturated in the ALU. Needs the DSP extension.
            ALU_DSP_SATURATION_INSNS = 0x1A, ODD;
            /// DSP instructions that saturated in the multiply unit. Needs the DSP extension.
            MDU_DSP_SATURATION_INSNS = 0x1B, ODD;
            /// Events that the chip's coprocessor 2 defines.
            CP2_EVENTS = 0x1C, ODD;
            /// Events that the chip's instruction scratchpad defines.
            ISPRAM_EVENTS = 0x1D, EVEN;
            /// Events that the chip's data scratchpad defines.
            DSPRAM_EVENTS = 0x1D, ODD;
            /// Events that the chip's CorExtend unit defines.
            COREEXTEND_EVENTS = 0x1E, EVEN;
            /// Uncached loads.
            UNCACHED_LOAD_INSNS = 0x21, EVEN;
            /// Uncached stores.
            UNCACHED_STORE_INSNS = 0x21, ODD;
            /// Moves to and from coprocessor 2.
            CP2_TO_FROM_INSNS = 0x23, ODD;
            /// Cycles stalled on instruction cache misses.
            ICACHE_MISS_STALLS = 0x25, EVEN, per_cycle(1);
            /// Cycles stalled on data cache misses.
            DCACHE_MISS_STALLS = 0x25, ODD, per_cycle(1);
            /// Cycles with a data cache miss outstanding.
            #[doc = $core_wide]
            DCACHE_MISS_CYCLES = 0x27, EVEN, per_cycle(1);
            /// Cycles with a level 2 cache miss outstanding, not the number of misses.
            #[doc = $core_wide]
            L2_CACHE_MISS_CYCLES = 0x27, ODD, per_cycle(1);
            /// Cycles stalled on uncached accesses.
            UNCACHED_STALLS = 0x28, EVEN, per_cycle(1);
            /// Cycles stalled on the multiply unit.
            MDU_STALLS = 0x29, EVEN, per_cycle(1);
            /// Cycles stalled on the floating-point unit.
            FPU_STALLS = 0x29, ODD, per_cycle(1);
            /// Cycles stalled on coprocessor 2.
            CP2_STALLS = 0x2A, EVEN, per_cycle(1);
            /// Cycles stalled on the CorExtend unit.
            COREEXTEND_STALLS = 0x2A, ODD, per_cycle(1);
            /// Cycles stalled on the instruction scratchpad.
            ISPRAM_STALLS = 0x2B, EVEN, per_cycle(1);
            /// Cycles stalled on the data scratchpad.
            DSPRAM_STALLS = 0x2B, ODD, per_cycle(1);
            /// Cycles stalled on `cache` instructions.
            #[doc = $core_wide]
            CACHE_INSN_STALLS = 0x2C, EVEN, per_cycle(1);
            /// Cycles stalled between a load and the use of its result.
            LOAD_USE_STALLS = 0x2D, EVEN, per_cycle(1);
            /// Cycles stalled between an ALU result and its use in an address.
            ALU_TO_AGEN_STALLS = 0x2D, ODD, per_cycle(1);
            /// Cycles stalled on other interlocks.
            INTERLOCK_STALLS = 0x2E, EVEN, per_cycle(1);
            /// Cycles lost to mispredicted branches.
            #[doc = $core_wide]
            MISPREDICTION_STALLS = 0x2E, ODD, per_cycle(1);
            /// Fetches that were repeated because the fetch unit's fill buffer was full.
            IFU_FB_FULL_REFETCHES = 0x30, EVEN;
            /// Cycles with an entry of the fetch unit's fill buffer in use.
            #[doc = $core_wide]
            FB_ENTRY_ALLOCATED_CYCLES = 0x30, ODD, per_cycle(1);
            /// EJTAG instruction triggers.
            EJTAG_INSN_TRIGGERS = 0x31, EVEN;
            /// EJTAG data triggers.
            EJTAG_DATA_TRIGGERS = 0x31, ODD;
            /// Cycles with the fill/store buffer under a quarter full.
            #[doc = $core_wide]
            FSB_LESS_25_FULL = 0x32, EVEN, per_cycle(1);
            /// Cycles with the fill/store buffer a quarter to half full.
            #[doc = $core_wide]
            FSB_25_50_FULL = 0x32, ODD, per_cycle(1);
            /// Cycles with the fill/store buffer over half full.
            #[doc = $core_wide]
            FSB_OVER_50_FULL = 0x33, EVEN, per_cycle(1);
            /// Cycles stalled because the fill/store buffer was full.
            #[doc = $core_wide]
            FSB_FULL_STALLS = 0x33, ODD, per_cycle(1);
            /// Cycles with the load data queue under a quarter full.
            #[doc = $core_wide]
            LDQ_LESS_25_FULL = 0x34, EVEN, per_cycle(1);
            /// Cycles with the load data queue a quarter to half full.
            #[doc = $core_wide]
            LDQ_25_50_FULL = 0x34, ODD, per_cycle(1);
            /// Cycles with the load data queue over half full.
            #[doc = $core_wide]
            LDQ_OVER_50_FULL = 0x35, EVEN, per_cycle(1);
            /// Cycles stalled because the load data queue was full.
            #[doc = $core_wide]
            LDQ_FULL_STALLS = 0x35, ODD, per_cycle(1);
            /// Cycles with the write-back buffer under a quarter full.
            #[doc = $core_wide]
            WBB_LESS_25_FULL = 0x36, EVEN, per_cycle(1);
            /// Cycles with the write-back buffer a quarter to half full.
            #[doc = $core_wide]
            WBB_25_50_FULL = 0x36, ODD, per_cycle(1);
            /// Cycles with the write-back buffer over half full.
            #[doc = $core_wide]
            WBB_OVER_50_FULL = 0x37, EVEN, per_cycle(1);
            /// Cycles stalled because the write-back buffer was full.
            #[doc = $core_wide]
            WBB_FULL_STALLS = 0x37, ODD, per_cycle(1);
            $($more)*
        }

        const PRESETS: $crate::event::Presets<$core> = $crate::event::Presets::new(&[
            ($crate::Preset::Cycles, CYCLES),
            ($crate::Preset::Instructions, INSTRUCTIONS),
            ($crate::Preset::Branches, BRANCH_INSNS),
            ($crate::Preset::BranchMisses, MISPREDICTED_BRANCH_INSNS),
            ($crate::Preset::L1DcacheLoads, DCACHE_ACCESSES),
            ($crate::Preset::L1DcacheLoadMisses, DCACHE_MISSES),
            ($crate::Preset::L1IcacheLoadMisses, ICACHE_MISSES),
            ($crate::Preset::LlcLoadMisses, L2_CACHE_MISSES),
            ($crate::Preset::DtlbLoadMisses, DTLB_MISSES),
            ($crate::Preset::ItlbLoadMisses, ITLB_MISSES),
            ($crate::Preset::StalledCyclesFrontend, IFU_STALLS),
            ($crate::Preset::StalledCyclesBackend, ALU_STALLS),
            ($crate::Preset::L1DcacheStores, DCACHE_ACCESSES.approximate()),
            ($crate::Preset::L1DcacheStoreMisses, DCACHE_MISSES.approximate()),
            ($crate::Preset::L1IcacheLoads, ICACHE_ACCESSES),
            ($crate::Preset::L1IcachePrefetches, PREFETCH_INSNS.approximate()),
            ($crate::Preset::LlcLoads, L2_CACHE_ACCESSES),
            ($crate::Preset::LlcStores, L2_CACHE_ACCESSES.approximate()),
            ($crate::Preset::LlcStoreMisses, L2_CACHE_MISSES.approximate()),
            ($crate::Preset::DtlbLoads, DTLB_ACCESSES),
            ($crate::Preset::DtlbStores, DTLB_ACCESSES.approximate()),
            ($crate::Preset::DtlbStoreMisses, DTLB_MISSES.approximate()),
            ($crate::Preset::ItlbLoads, ITLB_ACCESSES),
            ($crate::Preset::BranchLoads, BRANCH_INSNS),
            ($crate::Preset::BranchLoadMisses, MISPREDICTED_BRANCH_INSNS),
            ($crate::Preset::Loads, LOAD_INSNS),
            ($crate::Preset::Stores, STORE_INSNS),
            ($crate::Preset::FloatInstructions, FPU_INSNS),
            ($crate::Preset::L1DcacheAccesses, DCACHE_ACCESSES),
            ($crate::Preset::L1DcacheMisses, DCACHE_MISSES),
            ($crate::Preset::L2Accesses, L2_CACHE_ACCESSES),
            ($crate::Preset::L2Misses, L2_CACHE_MISSES),
            ($crate::Preset::DtlbMisses, DTLB_MISSES),
        ]);
    };
}
pub(super) use common_events;

/// The common table, with the rows that the 34K and the 1004K add.
macro_rules! multithreaded_events {
    ($core:ty; $($more:tt)*) => {
        super::common::common_events! {
            $core, " Counts for the whole core.";
            /// Cycles in which only one thread could run.
            SINGLE_THREADED_CYCLES = 0x17, ODD, per_cycle(1);
            /// Instructions that were fetched again. A whole buffer of them can count at once.
            REFETCHED_INSNS = 0x18, ODD, per_cycle(8);
            /// Events that the chip's thread policy manager defines.
            POLICY_EVENTS = 0x1C, EVEN;
            /// Events that the chip's yield manager defines.
            YIELD_EVENTS = 0x1F, EVEN;
            /// Events that the chip's inter-thread communication unit defines.
            ITC_EVENT = 0x1F, ODD;
            /// Loads from inter-thread communication storage.
            ITC_LOADS = 0x20, EVEN;
            /// `fork` instructions.
            FORK_INSNS = 0x22, EVEN;
            /// Coprocessor 2 arithmetic instructions.
            CP2_ARITH_INSNS = 0x23, EVEN;
            /// Cycles stalled on inter-thread communication storage.
            ITC_STALLS = 0x28, ODD, per_cycle(1);
            /// Cycles in which the policy manager had the core relax. Counts for a whole VPE.
            RELAX_STALLS = 0x2F, EVEN, per_cycle(1);
            $($more)*
        }
    };
}
pub(super) use multithreaded_events;
