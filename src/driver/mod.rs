//! What a driver needs to implement [`Pmu`](crate::Pmu). Applications seldom name these.

mod flags;
mod handle;
mod native;
mod probe;
pub(crate) mod regs;
pub(crate) mod trampoline;
mod watch;

pub use crate::event::caveats::Caveats;
pub(crate) use crate::event::reading::CANARY;
pub use crate::event::reading::{Overflow, Reading, Stamp};
pub use crate::event::selection::Selection;
pub use crate::event::words::Words;
pub(crate) use crate::event::{Evidence, Handler, Judgement, LAP};
pub use crate::pmu::WordsOf;
pub(crate) use flags::{arm_counter, clear_top_bits, raise_flags, top_bits};
pub use handle::CounterHandle;
pub(crate) use handle::PerCounter;
pub(crate) use native::{ThisCore, count_counters, present};
pub(crate) use probe::{in_every_mode, run_known_loop};
pub(crate) use watch::{BASE, Watch};
