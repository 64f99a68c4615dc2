//! The events of [`Mips32`].

use super::layout;
use crate::event::{IdPattern, Layout, Presets};
use crate::mips::MipsCore;
use crate::{Core, Counters, Preset, event_table};

const ANY: Counters = Counters::first(4);

/// Any other MIPS32 core, such as the M14K or microAptiv: cycles, instructions and raw codes. The
/// driver discovers how many counters there are, and how wide a code they take. That codes 0 and 1
/// hold on every such core is unconfirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mips32;

impl Core for Mips32 {
    const NAME: &'static str = "mips32";
    const IDS: &'static [IdPattern] = &[];
    const LAYOUT: Layout = Layout {
        guaranteed: Counters::C0,
        ..layout(ANY, 10)
    };
    const PRESETS: Presets<Self> = Presets::new(&[
        (Preset::Cycles, CYCLES),
        (Preset::Instructions, INSTRUCTIONS),
    ]);
    type Words = [u32; 4];
}

impl MipsCore for Mips32 {
    const MULTITHREADED: bool = false;
    const MAY_IGNORE_MODES: bool = true;
}

event_table! {
    Mips32;
    /// Processor cycles.
    CYCLES = 0x00, ANY, per_cycle(1);
    /// Instructions completed.
    INSTRUCTIONS = 0x01, ANY;
}
