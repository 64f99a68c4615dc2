//! What stands for the core, where no core's counters are used.

use crate::driver::WideWords;
use crate::event::{IdPattern, Layout, Presets};
use crate::{Core, CounterId, Counters, Event};

/// The one counter, which holds nanoseconds.
pub(super) const COUNTER: CounterId = CounterId::new(0);
pub(super) const COUNTERS: Counters = Counters::only(COUNTER);

/// The core of a clock's [`Monitor`](super::Monitor). It has [`TIME`], and no preset.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AnyClock;

crate::event_table! {
    AnyClock;
    /// Elapsed time, in nanoseconds.
    TIME as "time" = 0, COUNTERS, per_cycle(1);
}

impl Core for AnyClock {
    const NAME: &'static str = "clock";
    const IDS: &'static [IdPattern] = &[];
    const LAYOUT: Layout = Layout::new(COUNTERS, 0);
    const PRESETS: Presets<Self> = Presets::new(&[]);
    const TIME: Option<Event<Self>> = Some(TIME);
    type Words = WideWords<1>;
}

/// The core of [`Nothing`](super::Nothing). It has no event.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NoCore;

crate::event_table! { NoCore; }

impl Core for NoCore {
    const NAME: &'static str = "nothing";
    const IDS: &'static [IdPattern] = &[];
    const LAYOUT: Layout = Layout::new(Counters::empty(), 0);
    const PRESETS: Presets<Self> = Presets::new(&[]);
    type Words = [u32; 0];
}
