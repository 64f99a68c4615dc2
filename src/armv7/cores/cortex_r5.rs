//! The events of [`CortexR5`].

use super::cortex_r::{cortex_r_events, cortex_r_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters};

const ANY: Counters = Counters::first(3);

/// The Cortex-R5. It has no mode filter, and only its cycle counter takes the `cycles` preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexR5;

impl Core for CortexR5 {
    const NAME: &'static str = "cortex_r5";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_C150)];
    const LAYOUT: Layout = Layout::new(ANY.union(Counters::CYCLES), 8);
    const PRESETS: Presets<Self> = cortex_r_presets!();
    type Words = [u32; 4];
}

impl Armv7Core for CortexR5 {
    const WRITES_RUNNING_CYCLES: bool = false;
}

cortex_r_events! {
    CortexR5;
    /// Correctable errors of every kind.
    ANY_ERR = 0x6E, ANY;
    /// Fatal errors of every kind.
    ANY_FATAL_ERR = 0x6F, ANY;
    /// Correctable bus faults.
    BUS_ERR = 0x70, ANY;
    /// Fatal bus faults.
    BUS_FATAL_ERR = 0x71, ANY;
    /// Lookups and invalidations in the data cache through the coherency port.
    ACP_L1D_CACHE = 0x72, ANY;
    /// Invalidations in the data cache through the coherency port.
    ACP_L1D_CACHE_INVAL = 0x73, ANY;
    /// Processor cycles, on an event counter. Sources disagree on whether one takes this code.
    CYCLE_COUNT = 0xFF, ANY, per_cycle(1), approximate();
}
