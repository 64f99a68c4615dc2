//! What the tables of the Cortex-R4 and R5 share.

/// Declares the table of `$core`: the R4's events, and any more.
macro_rules! cortex_r_events {
    ($core:ty; $($more:tt)*) => {
        $crate::arm::events::arm_events! {
            $core, decodes 2, issues 2;
            [
                SW_INCR L1I_CACHE_REFILL L1D_CACHE_REFILL L1D_CACHE LD_RETIRED ST_RETIRED
                INST_RETIRED EXC_TAKEN EXC_RETURN CID_WRITE_RETIRED PC_WRITE_RETIRED
                BR_IMMED_RETIRED BR_RETURN_RETIRED UNALIGNED_LDST_RETIRED BR_MIS_PRED BR_PRED
            ]
            /// Processor cycles, on the cycle counter alone: sources disagree on whether an event
            /// counter takes this code.
            CPU_CYCLES = 0x11, Counters::CYCLES, per_cycle(1);
            /// Cycles in which the instruction buffer had nothing to give, as after a cache miss.
            STALL_INST_BUFFER = 0x40, ANY, per_cycle(1);
            /// Cycles stalled for the result of an earlier instruction.
            STALL_DATA_DEPENDENCY = 0x41, ANY, per_cycle(1);
            /// Lines written back from the data cache.
            L1D_CACHE_WB = 0x42, ANY;
            /// Requests to external memory.
            EXT_MEM_REQ = 0x43, ANY;
            /// Cycles stalled on a busy load/store unit, mostly for the external bus.
            STALL_LSU_BUSY = 0x44, ANY, per_cycle(1);
            /// Times that the store buffer had to empty, as for a `dmb`.
            SB_DRAIN = 0x45, ANY;
            /// Cycles with FIQ masked.
            FIQ_DISABLED = 0x46, ANY, per_cycle(1);
            /// Cycles with IRQ masked.
            IRQ_DISABLED = 0x47, ANY, per_cycle(1);
            /// Signals on the trace unit's output 0.
            ETM_EXT_OUT0 = 0x48, ANY;
            /// Signals on the trace unit's output 1.
            ETM_EXT_OUT1 = 0x49, ANY;
            /// Parity or correctable errors in the instruction cache's tags.
            L1I_TAG_ERR = 0x4A, ANY;
            /// Parity or correctable errors in the instruction cache's data.
            L1I_DATA_ERR = 0x4B, ANY;
            /// Parity or correctable errors in the data cache's tags and dirty bits.
            L1D_TAG_ERR = 0x4C, ANY;
            /// Parity or correctable errors in the data cache's data.
            L1D_DATA_ERR = 0x4D, ANY;
            /// Fatal TCM errors that an instruction fetch met.
            TCM_FATAL_ERR_FETCH = 0x4E, ANY;
            /// Fatal TCM errors that a load or store met.
            TCM_FATAL_ERR_LSU = 0x4F, ANY;
            /// Stores that the store buffer merged.
            SB_MERGE = 0x50, ANY;
            /// Stalls of the load/store unit on a full store buffer.
            STALL_SB_FULL = 0x51, ANY;
            /// Stalls of the load/store unit on a full store queue.
            STALL_STORE_QUEUE_FULL = 0x52, ANY;
            /// Integer divisions executed.
            DIV_RETIRED = 0x53, ANY;
            /// Cycles stalled on an integer division.
            STALL_DIV = 0x54, ANY, per_cycle(1);
            /// Preloads that started a line fill.
            PLD_LINEFILL = 0x55, ANY;
            /// Preloads that started no line fill, for want of a resource.
            PLD_LINEFILL_DROP = 0x56, ANY;
            /// Accesses on the AXI master bus that are not cacheable.
            EXT_MEM_REQ_NC = 0x57, ANY;
            /// Accesses to the instruction cache.
            L1I_CACHE = 0x58, ANY;
            /// Times that the store buffer held one line twice, with different attributes.
            SB_ATTRIBUTE_CLASH = 0x59, ANY;
            /// Pairs issued together under the manual's case A, with a branch.
            DUAL_ISSUE_BRANCH = 0x5A, ANY;
            /// Pairs issued together under the manual's cases B1, B2, F2 and F2D, with a load or
            /// store.
            DUAL_ISSUE_LDST = 0x5B, ANY;
            /// Pairs issued together under any other case.
            DUAL_ISSUE_OTHER = 0x5C, ANY;
            /// Double-precision calculations and conversions executed.
            FP_DOUBLE_RETIRED = 0x5D, ANY;
            /// Pairs of instructions that issued together and retired.
            DUAL_ISSUE_RETIRED = 0x5E, ANY;
            /// Fatal errors in the data cache's data.
            L1D_DATA_FATAL_ERR = 0x60, ANY;
            /// Fatal errors in the data cache's tags and dirty bits.
            L1D_TAG_FATAL_ERR = 0x61, ANY;
            /// Livelocks, from hard errors or from an exception in its own vector.
            LIVELOCK = 0x62, ANY;
            /// Errors of several bits in the ATCM.
            ATCM_MULTI_BIT_ERR = 0x64, ANY;
            /// Errors of several bits in the B0TCM.
            B0TCM_MULTI_BIT_ERR = 0x65, ANY;
            /// Errors of several bits in the B1TCM.
            B1TCM_MULTI_BIT_ERR = 0x66, ANY;
            /// Errors of one bit in the ATCM.
            ATCM_SINGLE_BIT_ERR = 0x67, ANY;
            /// Errors of one bit in the B0TCM.
            B0TCM_SINGLE_BIT_ERR = 0x68, ANY;
            /// Errors of one bit in the B1TCM.
            B1TCM_SINGLE_BIT_ERR = 0x69, ANY;
            /// Correctable TCM errors that a load or store met.
            TCM_ERR_LSU = 0x6A, ANY;
            /// Correctable TCM errors that an instruction fetch met.
            TCM_ERR_FETCH = 0x6B, ANY;
            /// Fatal TCM errors that the AXI slave port met.
            TCM_FATAL_ERR_AXI = 0x6C, ANY;
            /// Correctable TCM errors that the AXI slave port met.
            TCM_ERR_AXI = 0x6D, ANY;
            $($more)*
        }
    };
}
pub(super) use cortex_r_events;

/// They have neither TLBs nor a level 2 cache.
macro_rules! cortex_r_presets {
    () => {
        $crate::arm::events::arm_presets! {
            Branches: PC_WRITE_RETIRED,
            L1DcacheLoads: L1D_CACHE,
            L1DcacheLoadMisses: L1D_CACHE_REFILL,
            StalledCyclesFrontend: STALL_INST_BUFFER,
            StalledCyclesBackend: STALL_DATA_DEPENDENCY,
        }
    };
}
pub(super) use cortex_r_presets;
