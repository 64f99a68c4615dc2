//! The traits, types and macros that most programs need: `use tickmark::prelude::*`.
//!
//! It has no `Error` and no core, so that it hides none of your names. Import a core from its
//! family's module.

pub use crate::measure::{Calibration, Totals};
#[cfg(feature = "profile")]
pub use crate::profile::{InRegion as _, Profiler, Sampler, StaticProfiler};
pub use crate::{
    Alarm as _, Count, Counter as _, CounterId, Counts, Event, Interrupts, Marks, Modes, Plan, Pmu,
    plan,
};
#[cfg(feature = "profile")]
pub use crate::{region, wait};
