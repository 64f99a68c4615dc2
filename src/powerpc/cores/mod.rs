//! The family's cores, one file each.

mod common;

pub mod broadway;
pub mod espresso;
pub mod gekko;
pub mod ppc750;

pub use broadway::Broadway;
pub use espresso::Espresso;
pub use gekko::Gekko;
pub use ppc750::Ppc750;

use crate::event::{IdPattern, Layout};
use crate::{Counters, Modes};

const ANY: Counters = Counters::first(4);
const PMC1: Counters = Counters::C0;
const PMC2: Counters = Counters::C1;
const PMC3: Counters = Counters::C2;
const PMC4: Counters = Counters::C3;

const LAYOUT: Layout = Layout {
    code_bits: [7, 6, 5, 5, 0, 0],
    codes_differ: true,
    modes: Modes::DEFAULT,
    shares_modes: true,
    ..Layout::new(ANY, 0)
};

const GEKKO_PVR: IdPattern = IdPattern::new(0xFFFF_F000, 0x0008_3000);
const BROADWAY_PVR: IdPattern = IdPattern::new(0xFFFF_F000, 0x0008_7000);
const ESPRESSO_PVR: IdPattern = IdPattern::new(0xFFFF_0000, 0x7001_0000);
