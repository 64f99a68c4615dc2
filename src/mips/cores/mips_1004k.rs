//! The events of [`Mips1004k`].

use super::common::{ANY, EVEN, ODD, multithreaded_events};
use super::{implementation, layout};
use crate::Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::mips::MipsCore;

/// The multithreaded, coherent MIPS 1004K. An event counts for one thread context, where the thread
/// filter picks one, unless its description says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mips1004k;

impl Core for Mips1004k {
    const NAME: &'static str = "mips_1004k";
    const IDS: &'static [IdPattern] = &[implementation(0x99)];
    const LAYOUT: Layout = layout(ANY, 7);
    const PRESETS: Presets<Self> = PRESETS;
    type Words = [u32; 2];
}

impl MipsCore for Mips1004k {
    const MULTITHREADED: bool = true;
    const MAY_IGNORE_MODES: bool = false;
}

multithreaded_events! {
    Mips1004k;
    /// Cycles stalled while an intervention was processed. Counts for the whole core.
    INTERVENTION_STALLS = 0x24, EVEN, per_cycle(1);
    /// Cycles that an intervention waited for an earlier miss. Counts for the whole core.
    INTERVENTION_MISS_STALLS = 0x24, ODD, per_cycle(1);
    /// Cycles stalled on an index conflict in the fill/store buffer.
    FSB_INDEX_CONFLICT_STALLS = 0x26, ODD, per_cycle(1);
    /// Interventions that hit in the cache. Counts for the whole core.
    INTERVENTION_HIT_COUNT = 0x38, EVEN;
    /// Interventions. Counts for the whole core.
    INTERVENTION_COUNT = 0x38, ODD;
    /// Interventions that invalidate. Counts for the whole core.
    INVALIDATE_INTERVENTION_COUNT = 0x39, EVEN;
    /// Interventions that invalidate, and hit in the cache. Counts for the whole core.
    INVALIDATE_INTERVENTION_HIT_COUNT = 0x39, ODD;
    /// Lines written back on eviction. Counts for the whole core.
    EVICTION_COUNT = 0x3A, EVEN;
    /// Lines written back on request. Counts for the whole core.
    WRITEBACK_COUNT = 0x3A, ODD;
    /// Changes of a line's coherency state to invalid. Counts for the whole core.
    MESI_INVAL_COUNT = 0x3B, EVEN;
    /// Changes of a line's coherency state to exclusive. Counts for the whole core.
    MESI_EXCLUSIVE_COUNT = 0x3B, ODD;
    /// Changes of a line's coherency state to modified.
    MESI_MODIFIED_COUNT = 0x3C, EVEN;
    /// Changes of a line's coherency state to shared. Counts for the whole core.
    MESI_SHARED_COUNT = 0x3C, ODD;
    /// Latency from misses to their self-interventions, summed. Misses that overlap may each add to
    /// it. Counts for the whole core.
    SELF_INTERVENTION_LATENCY = 0x3D, EVEN, per_cycle(8);
    /// The requests behind `SELF_INTERVENTION_LATENCY`. Counts for the whole core.
    SELF_INTERVENTION_COUNT = 0x3D, ODD;
    /// Latency from read misses to their responses, summed. Misses that overlap may each add to it.
    /// Counts for the whole core.
    READ_RESPONSE_LATENCY = 0x3E, EVEN, per_cycle(8);
    /// The requests behind `READ_RESPONSE_LATENCY`. Counts for the whole core.
    READ_RESPONSE_COUNT = 0x3E, ODD;
}
