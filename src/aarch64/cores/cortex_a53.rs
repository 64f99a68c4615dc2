//! The events of [`CortexA53`].

use crate::aarch64::Aarch64Core;
use crate::arm::events::{cortex_a53_events, pmuv2_presets};
use crate::driver::WideWords;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(6);

/// The Cortex-A53 in 64-bit state, as in the Raspberry Pi 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA53;

impl Core for CortexA53 {
    const NAME: &'static str = "cortex_a53_64";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_D030)];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 10)
    };
    const PRESETS: Presets<Self> = pmuv2_presets!();
    type Words = WideWords<7, 1>;
}

impl Aarch64Core for CortexA53 {}

cortex_a53_events!(CortexA53);
