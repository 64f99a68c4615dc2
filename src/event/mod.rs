//! Events, presets, plans and counts, in terms that hold for every core.

mod cores;
mod count;
mod counts;
mod matching;
mod modes;
mod plan;
mod plan_error;
mod preset;
mod table;
mod tally;
mod typed;

pub use cores::{Core, IdPattern, Layout};
pub(crate) use count::mul_div;
pub use count::{Count, Marks};
pub use counts::Counts;
pub(crate) use matching::Seating;
pub use modes::Modes;
pub use plan::{Listed, Plan};
pub use plan_error::PlanError;
pub use preset::{Preset, Presets};
pub use table::{EventInfo, EventName, EventTable};
pub use tally::Tally;
pub use typed::Event;
