//! Events, presets, plans and counts, in terms that hold for every core.

mod assignment;
pub(crate) mod caveats;
mod code;
mod cores;
mod count;
mod counts;
mod judge;
mod matching;
mod member;
mod modes;
mod plan;
mod plan_error;
mod preset;
mod preset_names;
pub(crate) mod reading;
pub(crate) mod selection;
pub(crate) mod support;
mod table;
mod tally;
mod typed;
mod untyped;
pub(crate) mod words;

pub(crate) use assignment::Assignment;
pub(crate) use code::{Code, HOLDS_SELECTORS, TypedCode, full_code, shown_code};
pub use cores::{Core, IdPattern, Layout};
pub(crate) use count::mul_div;
pub use count::{Count, Marks};
pub use counts::Counts;
pub(crate) use matching::Matching;
pub use member::Member;
pub use modes::Modes;
pub use plan::{Listed, Plan};
pub use plan_error::PlanError;
pub use preset::{Preset, Presets};
pub use table::{EventInfo, EventName, EventTable};
pub use tally::Tally;
pub use typed::Event;
pub(crate) use untyped::{AnyEvent, Facts, untyped, untyped_mut};

// Drivers name these, so their public home is `driver`.
pub(crate) use caveats::Caveats;
pub(crate) use judge::{
    Evidence, Handler, HighHalves, Judgement, LAP, is_plain, plain_limit, widen,
};
pub(crate) use reading::{Overflow, Reading, Stamp, TickRate};
pub(crate) use selection::{Choices, Selection};
pub(crate) use support::{Coverage, Extra, Support};
pub(crate) use words::{Width, Words, has_high_half, high_index, high_of};
