//! Ways to measure, for any [`Pmu`](crate::Pmu).
//!
//! | problem | answer |
//! |---|---|
//! | The counters wrap within seconds | [`Totals`] |
//! | The window counts itself | [`Calibration`] |
//! | More events than counters, in repeatable code | [`Passes`] |
//! | More events than counters, in a game loop | [`Rotation`] |
//! | One run is noisy | [`Benchmark`] |
//! | Do the counters work here at all? | [`SelfTest`] |
//! | Counts for each task of an RTOS | [`Context`] |

mod accumulator;
mod benchmark;
mod calibration;
mod context;
mod passes;
mod rotation;
mod self_test;
mod steps;
mod sums;
mod totals;
pub(crate) mod turns;

use accumulator::Accumulator;
pub use benchmark::Benchmark;
pub use calibration::Calibration;
pub use context::Context;
pub use passes::Passes;
pub use rotation::Rotation;
pub(crate) use self_test::Trial;
pub use self_test::{Finding, SelfTest, Verdict};
pub use totals::Totals;
