//! The architectural events that the Cortex-A7, the Cortex-A53 and the generic core describe alike.

/// Declares a core's table, of the common rows and its own. The rows count on the caller's `ANY`.
/// `$v1` and `$v2` end the descriptions of the events that came with PMUv1 and PMUv2.
macro_rules! common_events {
    ($core:ty, $v1:literal, $v2:literal; $($more:tt)*) => {
        $crate::event_table! {
            $core;
            /// Increments by software, through PMSWINC.
            #[doc = $v1]
            SW_INCR = 0x00, ANY;
            /// Refills of the level 1 instruction cache.
            #[doc = $v1]
            L1I_CACHE_REFILL = 0x01, ANY;
            /// Refills of the level 1 instruction TLB.
            #[doc = $v1]
            L1I_TLB_REFILL = 0x02, ANY;
            /// Refills of the level 1 data cache.
            #[doc = $v1]
            L1D_CACHE_REFILL = 0x03, ANY;
            /// Accesses to the level 1 data cache.
            #[doc = $v1]
            L1D_CACHE = 0x04, ANY;
            /// Refills of the level 1 data TLB.
            #[doc = $v1]
            L1D_TLB_REFILL = 0x05, ANY;
            /// Load instructions retired.
            #[doc = $v1]
            LD_RETIRED = 0x06, ANY;
            /// Exceptions taken.
            #[doc = $v1]
            EXC_TAKEN = 0x09, ANY;
            /// Returns from exceptions.
            #[doc = $v1]
            EXC_RETURN = 0x0A, ANY;
            /// Writes to CONTEXTIDR.
            #[doc = $v1]
            CID_WRITE_RETIRED = 0x0B, ANY;
            /// Changes of the PC by software: taken branches and other writes to it.
            #[doc = $v1]
            PC_WRITE_RETIRED = 0x0C, ANY;
            /// Branches to an immediate target retired.
            #[doc = $v1]
            BR_IMMED_RETIRED = 0x0D, ANY;
            /// Branches that were mispredicted or not predicted: a share of `BR_PRED`.
            #[doc = $v1]
            BR_MIS_PRED = 0x10, ANY;
            /// Processor cycles.
            #[doc = $v1]
            CPU_CYCLES = 0x11, ANY.union(Counters::CYCLES), per_cycle(1);
            /// Predictable branches, speculative ones included.
            #[doc = $v1]
            BR_PRED = 0x12, ANY;
            /// Reads and writes of data memory.
            #[doc = $v2]
            MEM_ACCESS = 0x13, ANY;
            /// Accesses to the level 1 instruction cache.
            #[doc = $v2]
            L1I_CACHE = 0x14, ANY;
            /// Write-backs from the level 1 data cache.
            #[doc = $v2]
            L1D_CACHE_WB = 0x15, ANY;
            /// Accesses to the level 2 cache.
            #[doc = $v2]
            L2D_CACHE = 0x16, ANY;
            /// Refills of the level 2 cache.
            #[doc = $v2]
            L2D_CACHE_REFILL = 0x17, ANY;
            /// Write-backs from the level 2 cache.
            #[doc = $v2]
            L2D_CACHE_WB = 0x18, ANY;
            /// Bus accesses.
            #[doc = $v2]
            BUS_ACCESS = 0x19, ANY;
            /// Cycles of the bus clock.
            #[doc = $v2]
            BUS_CYCLES = 0x1D, ANY, per_cycle(1);
            $($more)*
        }
    };
}
pub(super) use common_events;

/// The presets of a core that is known to have the PMUv2 events.
macro_rules! pmuv2_presets {
    () => {
        Presets::new(&[
            (Preset::Cycles, CPU_CYCLES),
            (Preset::Instructions, INST_RETIRED),
            (Preset::Branches, PC_WRITE_RETIRED),
            (Preset::BranchMisses, BR_MIS_PRED),
            (Preset::LoadsAndStores, MEM_ACCESS),
            (Preset::L1DcacheLoads, L1D_CACHE),
            (Preset::L1DcacheLoadMisses, L1D_CACHE_REFILL),
            (Preset::L1IcacheLoadMisses, L1I_CACHE_REFILL),
            (Preset::LlcLoadMisses, L2D_CACHE_REFILL),
            (Preset::DtlbLoadMisses, L1D_TLB_REFILL),
            (Preset::ItlbLoadMisses, L1I_TLB_REFILL),
        ])
        .with_predictions(BR_PRED)
    };
}
pub(super) use pmuv2_presets;
