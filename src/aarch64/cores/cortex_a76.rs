//! The events of [`CortexA76`].

use crate::aarch64::Aarch64Core;
use crate::arm::events::{arm_events, pmuv1_presets};
use crate::driver::WideWords;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(6);

/// The Cortex-A76, as in the Raspberry Pi 5.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA76;

impl Core for CortexA76 {
    const NAME: &'static str = "cortex_a76";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_D0B0)];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 16)
    };
    const PRESETS: Presets<Self> = pmuv1_presets!(Branches: BR_RETIRED, LoadsAndStores: MEM_ACCESS);
    type Words = WideWords<7, 6>;
}

impl Aarch64Core for CortexA76 {}

arm_events! {
    CortexA76, decodes 4, issues 8;
    [
        SW_INCR L1I_CACHE_REFILL L1I_TLB_REFILL L1D_CACHE_REFILL L1D_CACHE L1D_TLB_REFILL INST_RETIRED
        BR_MIS_PRED CPU_CYCLES BR_PRED MEM_ACCESS L2D_CACHE L2D_CACHE_REFILL BR_RETIRED
    ]
}
