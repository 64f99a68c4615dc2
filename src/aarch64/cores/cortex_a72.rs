//! The events of [`CortexA72`].

use crate::aarch64::Aarch64Core;
use crate::arm::events::{cortex_a15_presets, cortex_a57_events};
use crate::driver::WideWords;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, Counters, Modes};

const ANY: Counters = Counters::first(6);

/// The Cortex-A72 in 64-bit state, as in the Raspberry Pi 4.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CortexA72;

impl Core for CortexA72 {
    const NAME: &'static str = "cortex_a72";
    const IDS: &'static [IdPattern] = &[IdPattern::new(0xFF00_FFF0, 0x4100_D080)];
    const LAYOUT: Layout = Layout {
        modes: Modes::DEFAULT,
        ..Layout::new(ANY.union(Counters::CYCLES), 10)
    };
    const PRESETS: Presets<Self> = cortex_a15_presets!();
    type Words = WideWords<7, 1>;
}

impl Aarch64Core for CortexA72 {}

cortex_a57_events!(CortexA72);
