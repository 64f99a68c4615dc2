//! The events of [`Broadway`].

use super::common::common_events;
use super::{ANY, BROADWAY_PVR, ESPRESSO_PVR, LAYOUT, PMC1, PMC2, PMC3, PMC4};
use crate::Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::powerpc::PowerPcCore;

/// Broadway, in the Wii. We have no manual for it, so its table is what the 750GX manual and
/// wut's Espresso list have in common.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Broadway;

impl Core for Broadway {
    const NAME: &'static str = "broadway";
    const IDS: &'static [IdPattern] = &[BROADWAY_PVR];
    const LAYOUT: Layout = LAYOUT;
    const PRESETS: Presets<Self> = PRESETS;
    type Words = [u32; 4];
}

impl PowerPcCore for Broadway {
    const SUCCESSORS: &'static [IdPattern] = &[ESPRESSO_PVR];
    const CYCLES_PER_TICK: u32 = 12;
    const CLOCK_HZ: Option<u64> = Some(729_000_000);
}

common_events! {
    Broadway;
}
