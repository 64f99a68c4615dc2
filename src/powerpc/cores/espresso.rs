//! The events of [`Espresso`].

use super::common::common_events;
use super::{ANY, ESPRESSO_PVR, LAYOUT, PMC1, PMC2, PMC3, PMC4};
use crate::Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::powerpc::PowerPcCore;

/// Espresso, in the Wii U. It has the 750's events, and more that are known only by their names in
/// wut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Espresso;

impl Core for Espresso {
    const NAME: &'static str = "espresso";
    const IDS: &'static [IdPattern] = &[ESPRESSO_PVR];
    const LAYOUT: Layout = LAYOUT;
    const PRESETS: Presets<Self> = PRESETS;
    type Words = [u32; 4];
}

impl PowerPcCore for Espresso {
    const SUCCESSORS: &'static [IdPattern] = &[];
    const CYCLES_PER_TICK: u32 = 20;
    const CLOCK_HZ: Option<u64> = Some(1_243_125_000);
}

common_events! {
    Espresso;
    /// Stores to shared level 1 lines. Nothing but its name is known.
    L1_SHARED_STORES = 0x0E, PMC1;
    /// Interventions on shared level 2 lines. Nothing but its name is known.
    L2_SHARED_INTERVENTIONS = 0x0F, PMC1;
    /// Cache paradoxes. Nothing but its name is known.
    CACHE_PARADOXES = 0x10, PMC1;
    /// Load requests in the core interface unit. Nothing but its name is known.
    CIU_LOAD_REQUESTS = 0x14, PMC1;
    /// Address-only requests in the bus interface unit. Nothing but its name is known.
    BIU_ADDRESS_ONLY_REQUESTS = 0x15, PMC1;
    /// Paradoxes in the core interface unit. Nothing but its name is known.
    CIU_PARADOXES = 0x16, PMC1;
    /// Data beats on the 60Xe bus. Nothing but its name is known.
    BUS_60XE_DATA_BEATS as "60XE_BUS_DATA_BEATS" = 0x17, PMC1;
    /// Stores to shared level 2 lines. Nothing but its name is known.
    L2_SHARED_STORES = 0x11, PMC2;
    /// Interventions on shared level 1 lines. Nothing but its name is known.
    L1_SHARED_INTERVENTIONS = 0x12, PMC2;
    /// Store requests in the core interface unit. Nothing but its name is known.
    CIU_STORE_REQUESTS = 0x14, PMC2;
    /// Slow outstanding transactions in the bus interface unit. Nothing but its name is known.
    SLOW_OUTSTANDING_BIU_TRANSACTIONS = 0x15, PMC2;
    /// Interventions on modified lines, in the core interface unit. Nothing but its name is known.
    CIU_MODIFIED_INTERVENTIONS = 0x16, PMC2;
    /// Interventions on modified level 1 lines. Nothing but its name is known.
    L1_MODIFIED_INTERVENTIONS = 0x12, PMC3;
    /// Snooped `icbi` instructions. Nothing but its name is known.
    ICBI_SNOOPS = 0x13, PMC3;
    /// Address-only requests in the core interface unit. Nothing but its name is known.
    CIU_ADDRESS_ONLY_REQUESTS = 0x14, PMC3;
    /// Load requests in the bus interface unit. Nothing but its name is known.
    BIU_LOAD_REQUESTS = 0x15, PMC3;
    /// Interventions on shared lines, in the core interface unit. Nothing but its name is known.
    CIU_SHARED_INTERVENTIONS = 0x16, PMC3;
    /// Interventions on modified level 2 lines. Nothing but its name is known.
    L2_MODIFIED_INTERVENTIONS = 0x10, PMC4;
    /// Snooped `tlbie` instructions. Nothing but its name is known.
    TLBIE_SNOOPS = 0x11, PMC4;
    /// Refresh overflows in the level 2 banks. Nothing but its name is known.
    L2_BANK_REFRESH_OVERFLOWS = 0x12, PMC4;
    /// Address retries in the core interface unit. Nothing but its name is known.
    CIU_ARTRY_COUNT = 0x14, PMC4;
    /// Store requests in the bus interface unit. Nothing but its name is known.
    BIU_STORE_REQUESTS = 0x15, PMC4;
    /// Interventions on lines that two cores share, in the core interface unit. Nothing but its
    /// name is known.
    CIU_TWO_CORE_SHARED_INTERVENTIONS = 0x16, PMC4;
}
