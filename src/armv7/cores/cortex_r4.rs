//! The events of [`CortexR4`].

use super::cortex_r::{cortex_r_events, cortex_r_presets};
use crate::armv7::Armv7Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters};

const ANY: Counters = Counters::first(3);

/// The Cortex-R4. It has no mode filter, and only its cycle counter counts cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexR4;

impl Core for CortexR4 {
    const NAME: &'static str = "cortex_r4";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_C140)];
    const LAYOUT: Layout = Layout::new(ANY.union(Counters::CYCLES), 8);
    const PRESETS: Presets<Self> = cortex_r_presets!();
    type Words = [u32; 4];
}

impl Armv7Core for CortexR4 {
    const WRITES_RUNNING_CYCLES: bool = false;
}

cortex_r_events!(CortexR4;);
