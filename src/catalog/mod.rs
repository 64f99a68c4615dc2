//! Parses event strings, and finds cores by name or ID. It needs no heap, and is free unless used.
//!
//! This module needs the default feature `catalog`.
//!
//! Where the core is a type, [`Event::parse`](crate::Event::parse) and
//! [`Plan::parse`](crate::Plan::parse) link the names of that core alone:
//!
//! ```
//! use tickmark::armv6::{Arm1176, Monitor, arm1176::DCACHE_MISS};
//! use tickmark::{Plan, Pmu, mock};
//!
//! let cpu = mock::Cpu::<Arm1176>::new();
//! let mut pmu = Monitor::new(&cpu)?;
//! let plan = Plan::<Arm1176, 3>::parse("cycles, dcache-miss")?;
//! let ((), counts) = pmu.measure(&plan, || cpu.emit(DCACHE_MISS, 7))?;
//! assert_eq!(counts.get(DCACHE_MISS).value(), Some(7));
//! # Ok::<(), Box<dyn core::error::Error>>(())
//! ```
//!
//! [`CoreInfo`] and [`Encoding`] choose the core at run time, and link every table.
//!
//! # Grammar
//!
//! An event is `[core::]name[:modifier[=value]]...`, as in libpfm4. Letter case does not matter,
//! `.` may stand for `:` and `-` for `_`. A list has commas between events, and any spaces around them.
//!
//! | part | what it can be |
//! |---|---|
//! | core | a core's [name](CoreInfo::name) or [alias](CoreInfo::aliases) |
//! | name | an event's name or alias, a [`Preset`](crate::Preset) in any of perf's or PAPI's spellings, or `r` and a code in hex |
//! | `k`, `u`, `s`, `e` | kernel, user, supervisor or exception mode: on if bare or `1`, `y` or `t`; off if `0`, `n` or `f` |
//! | `uk` | both of perf's modes |
//! | `counter=N` | the one counter to use; 31 is ARM's cycle counter |
//!
//! With no mode named, an event counts in kernel and user mode. On PowerPC and MIPS a raw code
//! needs `counter=N`, unless it means the same on every counter.
//!
//! Perf's `pmu/term/[modifiers]` is taken too. `pmu` is `cpu` or Linux's name for the core's monitor,
//! such as `armv7_cortex_a7`, and `term` is a name or `event=N`. A `name=TEXT` beside it is ignored.

mod aliases;
mod encoding;
mod error;
mod hashed;
mod identify;
mod index;
mod info;
mod item;
mod listed;
mod modifiers;
mod names;
mod parser;
mod pmu_names;
mod resolve;
mod setup;
mod spellings;
mod syntax;
mod typed;
mod unit_mask;
mod validate;

pub use encoding::PerfEvent;
pub use error::{ParseError, ParseErrorKind};
pub use identify::Id;
pub use info::{CoreInfo, Encoding, Family};
pub use listed::{Listed, Visitor};
pub use parser::Parser;
pub use syntax::MAX_LEN;
pub use validate::{TableError, validate};
