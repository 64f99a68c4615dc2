//! Events, presets, plans and counts, in terms that hold for every core.

pub(crate) mod caveats;
mod cores;
mod count;
mod counts;
mod judge;
mod matching;
mod modes;
mod plan;
mod plan_error;
mod preset;
pub(crate) mod reading;
pub(crate) mod selection;
mod table;
mod tally;
mod typed;
pub(crate) mod words;

pub use cores::{Core, IdPattern, Layout};
pub(crate) use count::mul_div;
pub use count::{Count, Marks};
pub use counts::Counts;
pub(crate) use matching::Matching;
pub use modes::Modes;
pub use plan::{Listed, Plan};
pub use plan_error::PlanError;
pub use preset::{Preset, Presets};
pub use table::{EventInfo, EventName, EventTable};
pub use tally::Tally;
pub use typed::Event;

// Drivers name these, so their public home is `driver`.
pub(crate) use caveats::{Caveats, PROBED};
pub(crate) use judge::{Evidence, Handler, Judgement, LAP};
pub(crate) use reading::{Overflow, Reading, Stamp};
pub(crate) use selection::Selection;
pub(crate) use words::Words;
