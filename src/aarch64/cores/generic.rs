//! The events of [`Aarch64`].

use crate::aarch64::Aarch64Core;
use crate::arm::events::{arm_events, pmuv1_presets};
use crate::driver::WideWords;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(6);

/// Any core with PMUv3, through the common events. The driver discovers its counters, their width,
/// and [which of those events](crate::Pmu::has_event) it has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Aarch64;

impl Core for Aarch64 {
    const NAME: &'static str = "aarch64";
    const IDS: &'static [IdPattern] = &[];
    const LAYOUT: Layout = Layout {
        guaranteed: Counters::C0.union(Counters::CYCLES),
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 16)
    };
    const PRESETS: Presets<Self> = pmuv1_presets!(Branches: BR_RETIRED, LoadsAndStores: MEM_ACCESS);
    type Words = WideWords<7>;
}

impl Aarch64Core for Aarch64 {}

arm_events! {
    Aarch64, decodes 10, issues 16;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL INST_RETIRED
        BR_MIS_PRED CPU_CYCLES BR_PRED MEM_ACCESS L2D_CACHE L2D_CACHE_REFILL BR_RETIRED
    ]
}
