//! The events of [`Mips24k`].

use super::common::{ANY, EVEN, ODD, common_events};
use super::{implementation, layout};
use crate::Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::mips::MipsCore;

/// The MIPS 24K and 24KE.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mips24k;

impl Core for Mips24k {
    const NAME: &'static str = "mips_24k";
    const IDS: &'static [IdPattern] = &[implementation(0x93), implementation(0x96)];
    const LAYOUT: Layout = layout(ANY, 7);
    const PRESETS: Presets<Self> = PRESETS;
    type Words = [u32; 2];
}

impl MipsCore for Mips24k {
    const MULTITHREADED: bool = false;
    const MAY_IGNORE_MODES: bool = true;
}

common_events! {
    Mips24k, " May ignore the mode bits.";
    /// Coprocessor 2 arithmetic instructions. May ignore the mode bits.
    CP2_ARITH_INSNS = 0x23, EVEN;
    /// Cycles stalled on `sync`. Sources disagree on what this code means.
    SYNC_STALLS = 0x26, EVEN, per_cycle(1);
    /// Cycles stalled on an index conflict in the fill/store buffer. Sources disagree on what this
    /// code means.
    FSB_INDEX_CONFLICT_STALLS = 0x26, ODD, per_cycle(1);
    /// Latency from read misses to their responses, summed. Misses that overlap may each add to it.
    /// May ignore the mode bits.
    READ_RESPONSE_LATENCY = 0x3D, EVEN, per_cycle(8);
    /// The requests behind `READ_RESPONSE_LATENCY`. May ignore the mode bits.
    READ_RESPONSE_COUNT = 0x3D, ODD;
}
