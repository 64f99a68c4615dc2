//! The events of the 750, which every later core has too.

/// Declares a core's table, of the common rows and its own, and its `PRESETS`.
macro_rules! common_events {
    ($core:ty; $($more:tt)*) => {
        $crate::event_table! {
            $core;
            /// Processor cycles.
            CPU_CYCLES = 0x01, ANY, per_cycle(1);
            /// Instructions completed, without folded branches.
            INSTRUCTIONS_COMPLETED = 0x02, ANY;
            /// Time base edges: the rises of the bit that RTCSELECT picks.
            TBL_RISING_TRANSITIONS = 0x03, ANY, per_cycle(1);
            /// Instructions dispatched.
            INSTRUCTIONS_DISPATCHED = 0x04, ANY;
            /// `eieio` instructions completed.
            EIEIO_INSTRUCTIONS_COMPLETED = 0x05, PMC1;
            /// Cycles spent searching the page table for the instruction TLB.
            ITLB_SEARCH_CYCLES = 0x06, PMC1, per_cycle(1);
            /// Level 2 cache hits, those of cache-block instructions included.
            L2_HITS = 0x07, PMC1;
            /// Instruction addresses delivered to the memory subsystem.
            INSTRUCTIONS_EA_DELIVERED = 0x08, PMC1;
            /// Completed instructions at the address that IABR holds.
            INSTRUCTIONS_COMPLETED_MATCHES_IABR = 0x09, PMC1;
            /// Level 1 load misses that took longer than THRESHOLD.
            SLOW_L1_MISSES = 0x0A, PMC1;
            /// Branches that were still unresolved when processed.
            UNRESOLVED_BRANCHES = 0x0B, PMC1;
            /// Cycles in which dispatch stalled on unresolved branches.
            UNRESOLVED_STALL_CYCLES = 0x0C, PMC1, per_cycle(1);
            /// Level 1 instruction cache misses.
            L1_ICACHE_MISSES = 0x05, PMC2;
            /// Instruction TLB misses.
            ITLB_MISSES = 0x06, PMC2;
            /// Level 2 cache misses by instruction fetches.
            L2_INSTRUCTION_MISSES = 0x07, PMC2;
            /// Branches not taken. Sources disagree on whether it counts all of them, or the
            /// predicted ones only.
            PRED_BRANCHES_NOT_TAKEN = 0x08, PMC2;
            /// Loads with a reservation: `lwarx`.
            RESERVED_LOADS = 0x0A, PMC2;
            /// Loads and stores completed.
            LOADS_AND_STORES = 0x0B, PMC2;
            /// Snoops of the caches.
            CACHE_SNOOPS = 0x0C, PMC2;
            /// Lines cast out from level 1 to level 2.
            L1_TO_L2_CASTOUTS = 0x0D, PMC2;
            /// Instructions completed by the system unit.
            SYSTEM_UNIT_INSTRUCTIONS = 0x0E, PMC2;
            /// Level 1 instruction misses, by the 750GX manual and perfctr. The name, which is
            /// wut's, says cycles.
            L1_INSTRUCTION_MISS_CYCLES = 0x0F, PMC2;
            /// First-level speculative branches that resolved.
            FIRST_SPECULATIVE_BRANCH_RESOLVES = 0x10, PMC2;
            /// Level 1 data cache misses, without those of cache-block instructions.
            L1_DCACHE_MISSES = 0x05, PMC3;
            /// Data TLB misses.
            DTLB_MISSES = 0x06, PMC3;
            /// Level 2 cache misses by data accesses.
            L2_DATA_MISSES = 0x07, PMC3;
            /// Branches taken. Sources disagree on whether it counts all of them, or the predicted
            /// ones only.
            PRED_BRANCHES_TAKEN = 0x08, PMC3;
            /// Conditional stores, `stwcx.`, whether they succeeded or not.
            COND_STORES_COMPLETED = 0x0A, PMC3;
            /// Instructions completed by the floating-point unit.
            FPU_INSTRUCTIONS_COMPLETED = 0x0B, PMC3;
            /// Level 2 lines that a snoop cast out.
            L2_CASTOUTS_BY_SNOOPS = 0x0C, PMC3;
            /// Cache operations, only those that hit in level 2.
            L2_CACHE_OPERATIONS = 0x0D, PMC3;
            /// Cycles spent on level 1 load misses.
            L1_LOAD_MISS_CYCLES = 0x0F, PMC3, per_cycle(1);
            /// Second-level speculative branches that resolved.
            SECOND_SPECULATIVE_BRANCH_RESOLVES = 0x10, PMC3;
            /// Cycles in which the branch unit waited for LR or CR.
            BPU_STALL_LR_CR_CYCLES = 0x11, PMC3, per_cycle(1);
            /// Lines cast out from level 2.
            L2_CASTOUTS = 0x05, PMC4;
            /// Cycles spent searching the page table for the data TLB.
            DTLB_SEARCH_CYCLES = 0x06, PMC4, per_cycle(1);
            /// Mispredicted branches. IBM's manual describes this code, yet also marks it reserved.
            BRANCHES_MISPREDICTED = 0x08, PMC4;
            /// Conditional stores, `stwcx.`, that succeeded.
            INTACT_COND_STORES_COMPLETED = 0x0A, PMC4;
            /// `sync` instructions completed.
            SYNC_INSTRUCTIONS_COMPLETED = 0x0B, PMC4;
            /// Snoops that had to be retried.
            SNOOP_RETRIES = 0x0C, PMC4;
            /// Integer operations completed.
            INTEGER_OPERATIONS = 0x0D, PMC4;
            /// Cycles in which the branch unit stalled with two branches unresolved.
            BPU_STALL_TWO_BRANCHES_CYCLES = 0x0E, PMC4, per_cycle(1);
            $($more)*
        }

        const PRESETS: $crate::event::Presets<$core> = $crate::event::Presets::new(&[
            ($crate::Preset::Cycles, CPU_CYCLES),
            ($crate::Preset::Instructions, INSTRUCTIONS_COMPLETED),
            ($crate::Preset::BranchMisses, BRANCHES_MISPREDICTED),
            ($crate::Preset::LoadsAndStores, LOADS_AND_STORES),
            ($crate::Preset::L1DcacheLoadMisses, L1_DCACHE_MISSES),
            ($crate::Preset::L1IcacheLoadMisses, L1_ICACHE_MISSES),
            ($crate::Preset::LlcLoadMisses, L2_DATA_MISSES),
            ($crate::Preset::DtlbLoadMisses, DTLB_MISSES),
            ($crate::Preset::ItlbLoadMisses, ITLB_MISSES),
            ($crate::Preset::FloatInstructions, FPU_INSTRUCTIONS_COMPLETED),
            ($crate::Preset::L1DcacheMisses, L1_DCACHE_MISSES),
            ($crate::Preset::L2DataMisses, L2_DATA_MISSES),
            ($crate::Preset::DtlbMisses, DTLB_MISSES),
        ]);
    };
}
pub(super) use common_events;
