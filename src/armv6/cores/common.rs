//! What the ARM1136 and the ARM1176 have in common.

/// Declares a core's table, of the common rows and its own, and its `PRESETS`.
macro_rules! common_events {
    ($core:ty; $($more:tt)*) => {
        $crate::event_table! {
            $core;
            /// Instruction cache misses, speculative fetches included.
            ICACHE_MISS = 0x00, ANY;
            /// Cycles in which the instruction buffer had nothing to deliver.
            IBUF_STALL = 0x01, ANY, per_cycle(1);
            /// Cycles stalled on a data dependency.
            DDEP_STALL = 0x02, ANY, per_cycle(1);
            /// Misses in the instruction micro TLB.
            ITLB_MISS = 0x03, ANY;
            /// Misses in the data micro TLB.
            DTLB_MISS = 0x04, ANY;
            /// Branches executed, whether taken or not.
            BR_EXEC = 0x05, ANY;
            /// Mispredicted branches. With prediction off, that is every taken branch.
            BR_MISPREDICT = 0x06, ANY;
            /// Instructions executed, up to two in a cycle.
            INSTR_EXEC = 0x07, ANY;
            /// Non-sequential data cache accesses to cacheable memory. Some tools call these hits,
            /// which they are not.
            DCACHE_CACCESS = 0x09, ANY;
            /// Data cache accesses, the non-sequential ones only.
            DCACHE_ACCESS = 0x0A, ANY;
            /// Data cache misses, by reads and by writes.
            DCACHE_MISS = 0x0B, ANY;
            /// Data cache write-backs, one for each half line.
            DCACHE_WBACK = 0x0C, ANY;
            /// Changes of the PC by software, without mode changes. Up to two in a cycle.
            SW_PC_CHANGE = 0x0D, ANY;
            /// Misses in the main TLB.
            MAIN_TLB_MISS = 0x0F, ANY;
            /// Data accesses that leave the core: line fills, uncached accesses and write-throughs.
            EXPL_D_ACCESS = 0x10, ANY;
            /// Cycles stalled because the load/store unit's queue was full.
            LSU_FULL_STALL = 0x11, ANY, per_cycle(1);
            /// Times that the write buffer was drained.
            WBUF_DRAINED = 0x12, ANY;
            /// Signals on the trace unit's output 0. It stands still while export is off, so unused
            /// counters are parked on it.
            ETMEXTOUT_0 | NOP = 0x20, ANY;
            /// Signals on the trace unit's output 1.
            ETMEXTOUT_1 = 0x21, ANY;
            /// Signals on both of the trace unit's outputs: one for each that is high.
            ETMEXTOUT = 0x22, ANY;
            /// Processor cycles.
            CPU_CYCLES = 0xFF, ANY.union(Counters::CYCLES), per_cycle(1);
            $($more)*
        }

        // No `L1-dcache-loads`: the access events miss sequential accesses, which would skew a rate.
        const PRESETS: $crate::event::Presets<$core> = $crate::event::Presets::new(&[
            ($crate::Preset::Cycles, CPU_CYCLES),
            ($crate::Preset::Instructions, INSTR_EXEC),
            ($crate::Preset::Branches, BR_EXEC),
            ($crate::Preset::BranchMisses, BR_MISPREDICT),
            ($crate::Preset::L1DcacheLoadMisses, DCACHE_MISS),
            ($crate::Preset::L1IcacheLoadMisses, ICACHE_MISS),
            ($crate::Preset::DtlbLoadMisses, DTLB_MISS),
            ($crate::Preset::ItlbLoadMisses, ITLB_MISS),
            ($crate::Preset::StalledCyclesFrontend, IBUF_STALL),
            ($crate::Preset::StalledCyclesBackend, DDEP_STALL),
            ($crate::Preset::L1DcacheStores, DCACHE_ACCESS.approximate()),
            ($crate::Preset::L1DcacheStoreMisses, DCACHE_MISS.approximate()),
            ($crate::Preset::DtlbStoreMisses, DTLB_MISS.approximate()),
            ($crate::Preset::L1DcacheAccesses, DCACHE_ACCESS.approximate()),
            ($crate::Preset::L1DcacheMisses, DCACHE_MISS),
            ($crate::Preset::DtlbMisses, DTLB_MISS),
        ]);
    };
}
pub(super) use common_events;
