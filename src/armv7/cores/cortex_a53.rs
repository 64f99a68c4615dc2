//! The events of [`CortexA53`].

use super::common::{common_events, pmuv2_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes, Preset};

const ANY: Counters = Counters::first(6);
const ODD: Counters = Counters::C1.union(Counters::C3).union(Counters::C5);

/// The Cortex-A53 in 32-bit state, as in the Raspberry Pi 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA53;

impl Core for CortexA53 {
    const NAME: &'static str = "cortex_a53";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_D030)];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 8)
    };
    const PRESETS: Presets<Self> = pmuv2_presets!();
    type Words = [u32; 7];
}

impl Armv7Core for CortexA53 {}

common_events! {
    CortexA53, "", "";
    /// Store instructions retired. Through erratum 855827, the count can be off.
    ST_RETIRED = 0x07, ANY, approximate();
    /// Instructions retired. Through erratum 855827, the count can be off.
    INST_RETIRED = 0x08, ANY, approximate();
    /// Procedure returns retired. Sources disagree on whether this core has it.
    BR_RETURN_RETIRED = 0x0E, ANY;
    /// Unaligned loads and stores retired. Through erratum 855827, the count can be off.
    UNALIGNED_LDST_RETIRED = 0x0F, ANY, approximate();
    /// Errors in the core's local memories.
    MEMORY_ERROR = 0x1A, ANY;
    /// Overflows of the even counter just below, which makes the pair one 64-bit counter.
    CHAIN = 0x1E, ODD;
    /// Bus reads.
    BUS_ACCESS_RD = 0x60, ANY;
    /// Bus writes.
    BUS_ACCESS_WR = 0x61, ANY;
    /// Indirect branches, speculative ones included.
    BR_INDIRECT_SPEC = 0x7A, ANY;
    /// IRQ exceptions taken.
    EXC_IRQ = 0x86, ANY;
    /// FIQ exceptions taken.
    EXC_FIQ = 0x87, ANY;
    /// Requests to external memory.
    EXT_MEM_REQ = 0xC0, ANY;
    /// Requests to external memory that is not cacheable.
    EXT_MEM_REQ_NC = 0xC1, ANY;
    /// Line fills that a prefetch started.
    PREFETCH_LINEFILL = 0xC2, ANY;
    /// Times that the instruction cache was throttled.
    ICACHE_THROTTLE = 0xC3, ANY;
    /// Entries into read-allocate mode.
    READ_ALLOC_ENTER = 0xC4, ANY;
    /// Activity in read-allocate mode, where streaming writes bypass the data cache.
    READ_ALLOC = 0xC5, ANY;
    /// Pre-decode errors.
    PRE_DECODE_ERR = 0xC6, ANY;
    /// Writes that stalled the pipeline because the store buffer was full.
    STALL_SB_FULL = 0xC7, ANY;
    /// Data that was snooped from another core.
    DATA_SNOOPED = 0xC8, ANY;
    /// Conditional branches executed.
    BR_COND = 0xC9, ANY;
    /// Mispredicted indirect branches.
    BR_INDIRECT_MISPRED = 0xCA, ANY;
    /// Indirect branches whose target address was mispredicted.
    BR_INDIRECT_MISPRED_ADDR = 0xCB, ANY;
    /// Mispredicted conditional branches.
    BR_COND_MISPRED = 0xCC, ANY;
    /// Memory errors in the level 1 instruction cache.
    L1I_CACHE_ERR = 0xD0, ANY;
    /// Memory errors in the level 1 data cache.
    L1D_CACHE_ERR = 0xD1, ANY;
    /// Memory errors in the TLB.
    TLB_ERR = 0xD2, ANY;
    /// Cycles with an empty instruction queue, for a cause that has no event of its own.
    STALL_IQ_EMPTY_OTHER = 0xE0, ANY, per_cycle(1);
    /// Cycles with an empty instruction queue during an instruction cache miss.
    STALL_ICACHE_MISS = 0xE1, ANY, per_cycle(1);
    /// Cycles with an empty instruction queue during an instruction micro TLB miss.
    STALL_IUTLB_MISS = 0xE2, ANY, per_cycle(1);
    /// Cycles with an empty instruction queue during a pre-decode error.
    STALL_PRE_DECODE = 0xE3, ANY, per_cycle(1);
    /// Cycles in an interlock that has no event of its own.
    STALL_INTERLOCK_OTHER = 0xE4, ANY, per_cycle(1);
    /// Cycles in an interlock on the address of a load or store.
    STALL_INTERLOCK_AGU = 0xE5, ANY, per_cycle(1);
    /// Cycles in an interlock on a SIMD or floating-point result.
    STALL_INTERLOCK_SIMD = 0xE6, ANY, per_cycle(1);
    /// Cycles stalled on a load miss.
    STALL_LOAD_MISS = 0xE7, ANY, per_cycle(1);
    /// Cycles stalled on a store.
    STALL_STORE = 0xE8, ANY, per_cycle(1);
}
