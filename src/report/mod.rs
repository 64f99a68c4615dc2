//! Metrics, tables and log records, written to any [`core::fmt::Write`].
//!
//! [`Counts`](crate::Counts) and [`Tally`](crate::Tally) print as a [`Table`].

#[cfg(feature = "defmt")]
mod defmt_impls;
mod figure;
mod group;
#[cfg(feature = "profile")]
pub mod log;
mod methods;
mod metric;
#[cfg(feature = "profile")]
mod overlay;
#[cfg(feature = "profile")]
mod profile;
mod table;

pub(crate) use figure::Grouped;
pub use figure::{Figure, Notes, TimeFigure};
pub use group::Group;
pub use metric::{Elapsed, Metric, MetricKind};
pub use table::Table;
