//! What a driver needs to implement [`Pmu`](crate::Pmu). Applications seldom name these.

mod caveats;
mod flags;
mod handle;
mod judge;
mod native;
mod probe;
mod reading;
pub(crate) mod regs;
mod selection;
pub(crate) mod trampoline;
mod watch;
mod words;

pub use caveats::Caveats;
pub(crate) use flags::{arm_counter, clear_top_bits, raise_flags, top_bits};
pub use handle::CounterHandle;
pub(crate) use handle::PerCounter;
pub(crate) use judge::{Evidence, Handler, Judgement, LAP};
pub(crate) use native::{ThisCore, count_counters, present};
pub(crate) use probe::{in_every_mode, run_known_loop};
pub(crate) use reading::CANARY;
pub use reading::{Overflow, Reading, Stamp};
pub use selection::Selection;
pub(crate) use watch::{BASE, Watch};
pub use words::{Words, WordsOf};
