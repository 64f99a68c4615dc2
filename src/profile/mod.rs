//! Where the time goes: named regions, and sampling.
//!
//! A [`Profiler`] keeps a tree of named scopes, with calls, total and worst case for every event.
//! A [`StaticProfiler`] is one that any function can reach, and that can be compiled out. A
//! [`Sampler`] records the addresses that an interrupt finds, and a [`StackSampler`] their callers
//! and threads too. All print through
//! [`Log`](crate::report::log::Log) for the `tickmark` command, and a [`Profile`] prints as a
//! table. A [`History`] keeps each frame's figures, and a [`Tracer`] each call.
//!
//! ```
//! use tickmark::armv6::{Arm1176, Monitor, arm1176::DCACHE_MISS};
//! use tickmark::profile::{Node, Profiler};
//! use tickmark::{mock::Cpu, region};
//!
//! let cpu = Cpu::<Arm1176>::new();
//! let mut nodes = Node::array::<16>();
//! let profiler = Profiler::new(Monitor::<Arm1176, _>::new(&cpu)?, &mut nodes, &[DCACHE_MISS])?;
//!
//! for _ in 0..60 {
//!     {
//!         region!(profiler, "update");
//!         cpu.emit(DCACHE_MISS, 1);
//!         region!(profiler, "physics");
//!         cpu.emit(DCACHE_MISS, 4);
//!     }
//!     profiler.frame()?;
//! }
//!
//! let profile = profiler.profile()?;
//! let update = profile.find(&["update"]).unwrap().cost(DCACHE_MISS);
//! assert_eq!((update.total.exact(), update.own.exact()), (Some(300), Some(60)));
//! println!("{profile}");
//! # Ok::<(), tickmark::Error>(())
//! ```

mod calibrate;
mod chosen;
mod cost;
#[cfg(feature = "global")]
mod global;
mod history;
mod name;
mod names;
mod node;
mod path;
mod plain_cost;
mod probe;
mod profiler;
mod region;
mod resting;
mod results;
mod ring;
mod rota;
mod route;
mod sampler;
mod schedule;
mod setup;
mod stack;
mod stack_sampler;
mod state;
mod static_profiler;
mod stopwatch;
mod threads;
mod trace;
mod tree;
mod walk;

pub use chosen::Chosen;
pub use cost::{Cost, ProbeCost};
#[cfg(feature = "global")]
pub use global::{Global, PerTest, TestSlot};
pub(crate) use history::TracedCall;
pub use history::{Frame, FrameRegion, History, MissedFrames, history_words};
pub use name::Name;
pub use names::Names;
pub use node::Node;
pub use path::RegionId;
pub use profiler::Profiler;
pub use region::{Region, Ticket};
pub use results::{CallPath, Profile};
pub use route::{Route, RoutedRegion};
pub use sampler::{NoAlarm, OverflowSampler, Sample, Sampler, Slot, TimerSampler};
pub use setup::Setup;
pub use stack::{Registers, Stack, Walk, WideRegisters};
pub use stack_sampler::{Interrupted, OverflowStackSampler, StackSampler, TimerStackSampler};
pub use static_profiler::StaticProfiler;
pub use stopwatch::Clock;
pub use threads::Threads;
pub use trace::{CallSlot, StaticTracer, TracedRegion, Tracer};
pub use tree::Drops;

pub(crate) use ring::{Entry, halves};
pub(crate) use walk::Ending;

/// Profiles the rest of the enclosing scope as a region with this name.
///
/// The first argument is a [`Profiler`], a [`StaticProfiler`] or [`Threads`]; see each for an example.
///
/// A library gives only the name. Its regions are then no code, unless the application turns on the
/// `global` feature and chooses their profiler with `global_profiler!`.
#[macro_export]
macro_rules! region {
    ($name:expr $(,)?) => {
        let _region = $crate::profile::Chosen.region($name);
    };
    ($profiler:expr, $name:expr $(,)?) => {
        let _region = $profiler.region($name);
    };
}
