//! The events of [`Mips34k`].

use super::common::{ANY, EVEN, ODD, multithreaded_events};
use super::{implementation, layout};
use crate::Core;
use crate::event::{IdPattern, Layout, Presets};
use crate::mips::MipsCore;

/// The multithreaded MIPS 34K. An event counts for one thread context, where the thread filter
/// picks one, unless its description says otherwise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mips34k;

impl Core for Mips34k {
    const NAME: &'static str = "mips_34k";
    const IDS: &'static [IdPattern] = &[implementation(0x95)];
    const LAYOUT: Layout = layout(ANY, 7);
    const PRESETS: Presets<Self> = PRESETS;
    type Words = [u32; 2];
}

impl MipsCore for Mips34k {
    const MULTITHREADED: bool = true;
    const MAY_IGNORE_MODES: bool = false;
}

multithreaded_events! {
    Mips34k;
    /// Latency from read misses to their responses, summed. Misses that overlap may each add to it.
    READ_RESPONSE_LATENCY = 0x3E, EVEN, per_cycle(8);
    /// The requests behind `READ_RESPONSE_LATENCY`.
    READ_RESPONSE_COUNT = 0x3E, ODD;
}
