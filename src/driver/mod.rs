//! What a driver needs to implement [`Pmu`](crate::Pmu). Applications seldom name these.

mod caveats;
mod handle;
mod probe;
mod reading;
mod selection;
mod words;

pub use caveats::Caveats;
pub use handle::CounterHandle;
pub(crate) use handle::PerCounter;
pub(crate) use probe::{in_every_mode, run_known_loop};
pub use reading::{Overflow, Reading, Stamp};
pub use selection::Selection;
pub use words::{Words, WordsOf};
