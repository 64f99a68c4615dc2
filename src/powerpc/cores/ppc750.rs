//! The events of [`Ppc750`].

use super::common::common_events;
use super::{ANY, BROADWAY_PVR, ESPRESSO_PVR, GEKKO_PVR, LAYOUT, PMC1, PMC2, PMC3, PMC4};
use crate::Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::powerpc::PowerPcCore;

/// The PowerPC 750, 750FX and 750GX. Its PVRs include those of Gekko and Broadway.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ppc750;

impl Core for Ppc750 {
    const NAME: &'static str = "ppc750";
    const IDS: &'static [IdPattern] = &[
        IdPattern::new(0xFFFF_0000, 0x0008_0000),
        IdPattern::new(0xFFFF_0000, 0x7000_0000),
        IdPattern::new(0xFFFF_0000, 0x7002_0000),
    ];
    const LAYOUT: Layout = LAYOUT;
    const PRESETS: Presets<Self> = PRESETS;
    type Words = [u32; 4];
}

impl PowerPcCore for Ppc750 {
    const SUCCESSORS: &'static [IdPattern] = &[GEKKO_PVR, BROADWAY_PVR, ESPRESSO_PVR];
    // The time base ticks once in four bus cycles, and the core may run at 20 times the bus.
    const CYCLES_PER_TICK: u32 = 80;
}

common_events! {
    Ppc750;
}
