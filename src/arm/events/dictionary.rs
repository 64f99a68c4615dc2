//! The events that Arm numbers and names alike on many cores. A core's table picks those it has.

use super::{Entry, Kind};

/// Makes an [`Entry`] of each row, and `description!(NAME)`, which gives the row's text.
macro_rules! dictionary {
    ($($(#[doc = $doc:literal])+ $name:ident = $code:literal, $kind:ident;)*) => {
        $(pub(crate) const $name: Entry = Entry { code: $code, kind: Kind::$kind };)*

        macro_rules! description {
            $(($name) => { concat!($($doc),+) };)*
        }
        pub(crate) use description;
    };
}

dictionary! {
    /// Increments by software, through PMSWINC.
    SW_INCR = 0x00, Plain;
    /// Refills of the level 1 instruction cache.
    L1I_CACHE_REFILL = 0x01, Plain;
    /// Refills of the level 1 instruction TLB.
    L1I_TLB_REFILL = 0x02, Plain;
    /// Refills of the level 1 data cache.
    L1D_CACHE_REFILL = 0x03, Plain;
    /// Accesses to the level 1 data cache.
    L1D_CACHE = 0x04, Plain;
    /// Refills of the level 1 data TLB.
    L1D_TLB_REFILL = 0x05, Plain;
    /// Load instructions retired.
    LD_RETIRED = 0x06, Plain;
    /// Store instructions retired.
    ST_RETIRED = 0x07, Plain;
    /// Instructions retired.
    INST_RETIRED = 0x08, Plain;
    /// Exceptions taken.
    EXC_TAKEN = 0x09, Plain;
    /// Returns from exceptions.
    EXC_RETURN = 0x0A, Plain;
    /// Writes to CONTEXTIDR.
    CID_WRITE_RETIRED = 0x0B, Plain;
    /// Changes of the PC by software: taken branches and other writes to it.
    PC_WRITE_RETIRED = 0x0C, Plain;
    /// Branches to an immediate target retired.
    BR_IMMED_RETIRED = 0x0D, Plain;
    /// Procedure returns retired.
    BR_RETURN_RETIRED = 0x0E, Plain;
    /// Unaligned loads and stores retired.
    UNALIGNED_LDST_RETIRED = 0x0F, Plain;
    /// Branches that were mispredicted or not predicted: a share of `BR_PRED`.
    BR_MIS_PRED = 0x10, Plain;
    /// Processor cycles.
    CPU_CYCLES = 0x11, Clock;
    /// Predictable branches, speculative ones included.
    BR_PRED = 0x12, Plain;
    /// Reads and writes of data memory.
    MEM_ACCESS = 0x13, Plain;
    /// Accesses to the level 1 instruction cache.
    L1I_CACHE = 0x14, Plain;
    /// Write-backs from the level 1 data cache.
    L1D_CACHE_WB = 0x15, Plain;
    /// Accesses to the level 2 cache.
    L2D_CACHE = 0x16, Plain;
    /// Refills of the level 2 cache.
    L2D_CACHE_REFILL = 0x17, Plain;
    /// Write-backs from the level 2 cache.
    L2D_CACHE_WB = 0x18, Plain;
    /// Bus accesses.
    BUS_ACCESS = 0x19, Plain;
    /// Errors in the core's local memories.
    MEMORY_ERROR = 0x1A, Plain;
    /// Instructions executed, speculative ones included.
    INST_SPEC = 0x1B, Operations;
    /// Writes to a translation table base register.
    TTBR_WRITE_RETIRED = 0x1C, Plain;
    /// Cycles of the bus clock.
    BUS_CYCLES = 0x1D, Cycles;
    /// Overflows of the even counter just below, which makes the pair one 64-bit counter.
    CHAIN = 0x1E, Chain;
    /// Lines that the level 1 data cache took in whole, with no refill.
    L1D_CACHE_ALLOCATE = 0x1F, Plain;
    /// Lines that the level 2 cache took in whole, with no refill.
    L2D_CACHE_ALLOCATE = 0x20, Plain;
    /// Branch instructions retired, taken or not. A Cortex-A55 or A75 adds internal barriers.
    BR_RETIRED = 0x21, Plain;
    /// Retired branches that were mispredicted: a share of `BR_RETIRED`.
    BR_MIS_PRED_RETIRED = 0x22, Plain;
    /// Cycles in which nothing issued because no instruction had been fetched.
    STALL_FRONTEND = 0x23, Cycles;
    /// Cycles in which fetched instructions could not issue, for want of a resource.
    STALL_BACKEND = 0x24, Cycles;
    /// Lookups in the level 1 data TLB.
    L1D_TLB = 0x25, Plain;
    /// Lookups in the level 1 instruction TLB.
    L1I_TLB = 0x26, Plain;
    /// Accesses to the level 2 instruction cache.
    L2I_CACHE = 0x27, Plain;
    /// Refills of the level 2 instruction cache.
    L2I_CACHE_REFILL = 0x28, Plain;
    /// Lines that the level 3 cache took in whole, with no refill.
    L3D_CACHE_ALLOCATE = 0x29, Plain;
    /// Refills of the level 3 cache that this core caused.
    L3D_CACHE_REFILL = 0x2A, Plain;
    /// This core's accesses to the level 3 cache.
    L3D_CACHE = 0x2B, Plain;
    /// Write-backs from the level 3 cache that this core caused.
    L3D_CACHE_WB = 0x2C, Plain;
    /// Refills of the level 2 data or unified TLB.
    L2D_TLB_REFILL = 0x2D, Plain;
    /// Refills of the level 2 instruction TLB.
    L2I_TLB_REFILL = 0x2E, Plain;
    /// Lookups in the level 2 data or unified TLB.
    L2D_TLB = 0x2F, Plain;
    /// Lookups in the level 2 instruction TLB.
    L2I_TLB = 0x30, Plain;
    /// Accesses that went to another socket.
    REMOTE_ACCESS = 0x31, Plain;
    /// This core's accesses to the last level of cache.
    LL_CACHE = 0x32, Plain;
    /// This core's misses in the last level of cache.
    LL_CACHE_MISS = 0x33, Plain;
    /// Data accesses that needed a walk of the translation tables.
    DTLB_WALK = 0x34, Plain;
    /// Instruction fetches that needed a walk of the translation tables.
    ITLB_WALK = 0x35, Plain;
    /// This core's reads of the last level of cache.
    LL_CACHE_RD = 0x36, Plain;
    /// This core's reads that missed in the last level of cache.
    LL_CACHE_MISS_RD = 0x37, Plain;
    /// Reads that went to another socket.
    REMOTE_ACCESS_RD = 0x38, Plain;
    /// Reads that missed in the level 1 data cache and took long.
    L1D_CACHE_LMISS_RD = 0x39, Plain;
    /// Micro-operations retired.
    OP_RETIRED = 0x3A, Operations;
    /// Micro-operations executed, speculative ones included.
    OP_SPEC = 0x3B, Operations;
    /// Cycles in which nothing issued, whatever the cause.
    STALL = 0x3C, Cycles;
    /// Issue slots left empty for want of a resource.
    STALL_SLOT_BACKEND = 0x3D, Operations;
    /// Issue slots left empty because no instruction had been fetched.
    STALL_SLOT_FRONTEND = 0x3E, Operations;
    /// Issue slots left empty, whatever the cause.
    STALL_SLOT = 0x3F, Operations;
    /// Reads of the level 1 data cache.
    L1D_CACHE_RD = 0x40, Plain;
    /// Writes to the level 1 data cache.
    L1D_CACHE_WR = 0x41, Plain;
    /// Refills of the level 1 data cache for a read.
    L1D_CACHE_REFILL_RD = 0x42, Plain;
    /// Refills of the level 1 data cache for a write.
    L1D_CACHE_REFILL_WR = 0x43, Plain;
    /// Refills of the level 1 data cache from within the cluster.
    L1D_CACHE_REFILL_INNER = 0x44, Plain;
    /// Refills of the level 1 data cache from beyond the cluster.
    L1D_CACHE_REFILL_OUTER = 0x45, Plain;
    /// Write-backs from the level 1 data cache to make room.
    L1D_CACHE_WB_VICTIM = 0x46, Plain;
    /// Write-backs from the level 1 data cache for a clean, or for coherency.
    L1D_CACHE_WB_CLEAN = 0x47, Plain;
    /// Lines invalidated in the level 1 data cache.
    L1D_CACHE_INVAL = 0x48, Plain;
    /// Refills of the level 1 data TLB for a read.
    L1D_TLB_REFILL_RD = 0x4C, Plain;
    /// Refills of the level 1 data TLB for a write.
    L1D_TLB_REFILL_WR = 0x4D, Plain;
    /// Lookups in the level 1 data TLB for a read.
    L1D_TLB_RD = 0x4E, Plain;
    /// Lookups in the level 1 data TLB for a write.
    L1D_TLB_WR = 0x4F, Plain;
    /// Reads of the level 2 cache.
    L2D_CACHE_RD = 0x50, Plain;
    /// Writes to the level 2 cache.
    L2D_CACHE_WR = 0x51, Plain;
    /// Refills of the level 2 cache for a read.
    L2D_CACHE_REFILL_RD = 0x52, Plain;
    /// Refills of the level 2 cache for a write.
    L2D_CACHE_REFILL_WR = 0x53, Plain;
    /// Write-backs from the level 2 cache to make room.
    L2D_CACHE_WB_VICTIM = 0x56, Plain;
    /// Write-backs from the level 2 cache for a clean, or for coherency.
    L2D_CACHE_WB_CLEAN = 0x57, Plain;
    /// Lines invalidated in the level 2 cache.
    L2D_CACHE_INVAL = 0x58, Plain;
    /// Refills of the level 2 TLB for a read.
    L2D_TLB_REFILL_RD = 0x5C, Plain;
    /// Refills of the level 2 TLB for a write.
    L2D_TLB_REFILL_WR = 0x5D, Plain;
    /// Lookups in the level 2 TLB for a read.
    L2D_TLB_RD = 0x5E, Plain;
    /// Lookups in the level 2 TLB for a write.
    L2D_TLB_WR = 0x5F, Plain;
    /// Bus reads.
    BUS_ACCESS_RD = 0x60, Plain;
    /// Bus writes.
    BUS_ACCESS_WR = 0x61, Plain;
    /// Bus accesses to memory that is normal, cacheable and shareable.
    BUS_ACCESS_SHARED = 0x62, Plain;
    /// Bus accesses that `BUS_ACCESS_SHARED` leaves out.
    BUS_ACCESS_NOT_SHARED = 0x63, Plain;
    /// Bus accesses to normal memory.
    BUS_ACCESS_NORMAL = 0x64, Plain;
    /// Bus accesses to devices.
    BUS_ACCESS_PERIPH = 0x65, Plain;
    /// Reads of data memory.
    MEM_ACCESS_RD = 0x66, Plain;
    /// Writes to data memory.
    MEM_ACCESS_WR = 0x67, Plain;
    /// Unaligned reads, speculative ones included.
    UNALIGNED_LD_SPEC = 0x68, Plain;
    /// Unaligned writes, speculative ones included.
    UNALIGNED_ST_SPEC = 0x69, Plain;
    /// Unaligned reads and writes, speculative ones included.
    UNALIGNED_LDST_SPEC = 0x6A, Plain;
    /// Exclusive loads, speculative ones included.
    LDREX_SPEC = 0x6C, Plain;
    /// Exclusive stores that succeeded, speculative ones included.
    STREX_PASS_SPEC = 0x6D, Plain;
    /// Exclusive stores that failed, speculative ones included.
    STREX_FAIL_SPEC = 0x6E, Plain;
    /// Exclusive stores, speculative ones included.
    STREX_SPEC = 0x6F, Plain;
    /// Loads, speculative ones included.
    LD_SPEC = 0x70, Operations;
    /// Stores, speculative ones included.
    ST_SPEC = 0x71, Operations;
    /// Loads and stores, speculative ones included.
    LDST_SPEC = 0x72, Operations;
    /// Integer operations, speculative ones included.
    DP_SPEC = 0x73, Operations;
    /// SIMD operations, speculative ones included.
    ASE_SPEC = 0x74, Operations;
    /// Scalar floating-point operations, speculative ones included.
    VFP_SPEC = 0x75, Operations;
    /// Changes of the PC by software, speculative ones included.
    PC_WRITE_SPEC = 0x76, Plain;
    /// Cryptographic operations, speculative ones included. That extension is optional.
    CRYPTO_SPEC = 0x77, Plain;
    /// Branches to an immediate target, speculative ones included.
    BR_IMMED_SPEC = 0x78, Plain;
    /// Procedure returns, speculative ones included.
    BR_RETURN_SPEC = 0x79, Plain;
    /// Indirect branches, speculative ones included.
    BR_INDIRECT_SPEC = 0x7A, Plain;
    /// `isb` instructions, speculative ones and this library's own included.
    ISB_SPEC = 0x7C, Plain;
    /// `dsb` instructions, speculative ones included.
    DSB_SPEC = 0x7D, Plain;
    /// `dmb` instructions, speculative ones included.
    DMB_SPEC = 0x7E, Plain;
    /// Exceptions for an undefined instruction, and synchronous ones with no event of their own.
    EXC_UNDEF = 0x81, Plain;
    /// Supervisor calls taken.
    EXC_SVC = 0x82, Plain;
    /// Instruction aborts taken.
    EXC_PABORT = 0x83, Plain;
    /// Data aborts and system errors taken.
    EXC_DABORT = 0x84, Plain;
    /// IRQ exceptions taken.
    EXC_IRQ = 0x86, Plain;
    /// FIQ exceptions taken.
    EXC_FIQ = 0x87, Plain;
    /// Secure monitor calls taken.
    EXC_SMC = 0x88, Plain;
    /// Hypervisor calls taken.
    EXC_HVC = 0x8A, Plain;
    /// Instruction aborts routed to the hypervisor or the secure monitor.
    EXC_TRAP_PABORT = 0x8B, Plain;
    /// Data aborts and system errors routed to the hypervisor or the secure monitor.
    EXC_TRAP_DABORT = 0x8C, Plain;
    /// Traps to the hypervisor or the secure monitor that have no event of their own.
    EXC_TRAP_OTHER = 0x8D, Plain;
    /// IRQ exceptions routed to the hypervisor or the secure monitor.
    EXC_TRAP_IRQ = 0x8E, Plain;
    /// FIQ exceptions routed to the hypervisor or the secure monitor.
    EXC_TRAP_FIQ = 0x8F, Plain;
    /// Loads with acquire ordering, speculative ones included.
    RC_LD_SPEC = 0x90, Plain;
    /// Stores with release ordering, speculative ones included.
    RC_ST_SPEC = 0x91, Plain;
    /// This core's reads of the level 3 cache.
    L3D_CACHE_RD = 0xA0, Plain;
    /// Operations that statistical profiling could have sampled.
    SAMPLE_POP = 0x4000, Operations;
    /// Samples that statistical profiling took.
    SAMPLE_FEED = 0x4001, Plain;
    /// Samples of statistical profiling that passed its filter.
    SAMPLE_FILTRATE = 0x4002, Plain;
    /// Samples that statistical profiling lost, since the last was unfinished.
    SAMPLE_COLLISION = 0x4003, Plain;
    /// Ticks of the system counter, whose rate does not follow the core's clock.
    CNT_CYCLES = 0x4004, Plain;
    /// Cycles of `STALL_BACKEND` that were spent waiting for memory.
    STALL_BACKEND_MEM = 0x4005, Cycles;
    /// Fetches that missed in the level 1 instruction cache and took long.
    L1I_CACHE_LMISS = 0x4006, Plain;
    /// Reads that missed in the level 2 cache and took long.
    L2D_CACHE_LMISS_RD = 0x4009, Plain;
    /// Fetches that missed in the level 2 instruction cache and took long.
    L2I_CACHE_LMISS = 0x400A, Plain;
    /// Reads that missed in the level 3 cache and took long.
    L3D_CACHE_LMISS_RD = 0x400B, Plain;
    /// Times that the trace buffer wrapped.
    TRB_WRAP = 0x400C, Plain;
    /// Triggers of the trace buffer.
    TRB_TRIG = 0x400E, Plain;
    /// Signals on the trace unit's output 0.
    TRCEXTOUT0 = 0x4010, Plain;
    /// Signals on the trace unit's output 1.
    TRCEXTOUT1 = 0x4011, Plain;
    /// Signals on the trace unit's output 2.
    TRCEXTOUT2 = 0x4012, Plain;
    /// Signals on the trace unit's output 3.
    TRCEXTOUT3 = 0x4013, Plain;
    /// Signals on the cross-trigger interface's output 4.
    CTI_TRIGOUT4 = 0x4018, Plain;
    /// Signals on the cross-trigger interface's output 5.
    CTI_TRIGOUT5 = 0x4019, Plain;
    /// Signals on the cross-trigger interface's output 6.
    CTI_TRIGOUT6 = 0x401A, Plain;
    /// Signals on the cross-trigger interface's output 7.
    CTI_TRIGOUT7 = 0x401B, Plain;
    /// Loads and stores that their alignment slowed.
    LDST_ALIGN_LAT = 0x4020, Plain;
    /// Loads that their alignment slowed.
    LD_ALIGN_LAT = 0x4021, Plain;
    /// Stores that their alignment slowed.
    ST_ALIGN_LAT = 0x4022, Plain;
    /// Reads and writes whose memory tag was checked.
    MEM_ACCESS_CHECKED = 0x4024, Plain;
    /// Reads whose memory tag was checked.
    MEM_ACCESS_CHECKED_RD = 0x4025, Plain;
    /// Writes whose memory tag was checked.
    MEM_ACCESS_CHECKED_WR = 0x4026, Plain;
}
