//! Where the time goes: named regions, and sampling.
//!
//! This module needs the default feature `profile`.
//!
//! A [`Profiler`] keeps a tree of named scopes, with calls, total and worst case for every event.
//! A [`StaticProfiler`] is one that any function can reach, and that can be compiled out. A
//! [`Sampler`] records the addresses that an interrupt finds, and a [`StackSampler`] their callers
//! and threads too. All print through
//! [`Log`](crate::report::log::Log) for the `tickmark` command, and a [`Profile`] prints as a
//! table. A [`History`] keeps each frame's figures, and [`Profiler::trace`] each call.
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

mod access;
mod calibrate;
mod columns;
mod cost;
mod counting;
mod frame;
#[cfg(feature = "global")]
mod global;
mod history;
mod hold;
mod id;
mod locked;
mod name;
mod names;
mod node;
mod path;
mod probe;
mod profiler;
mod region;
mod results;
mod roster;
mod roster_entry;
mod sample_ring;
mod sampler;
mod schedule;
mod setup;
mod stack;
mod stack_sampler;
mod start;
mod static_profiler;
mod switching;
mod threads;
mod totals;
mod trace;
mod tree;
mod walk;

pub use columns::ProbeCost;
pub use cost::Cost;
#[cfg(feature = "global")]
pub use global::{Global, PerTest, TestSlot};
pub use history::{Clock, Frame, FrameRegion, History, MissedFrames, history_words};
pub use id::RegionId;
pub use name::Name;
pub use names::Names;
pub use node::Node;
pub use profiler::Profiler;
pub use region::{Chosen, InRegion, Polls, Region, Route, Ticket};
pub use results::{CallPath, Profile};
pub use roster::Roster;
pub use sampler::{NoAlarm, OverflowSampler, Sample, Sampler, Slot, TimerSampler};
pub use setup::Setup;
pub use stack::{Registers, Stack, Walk};
pub use stack_sampler::{Interrupted, OverflowStackSampler, StackSampler, TimerStackSampler};
pub use static_profiler::StaticProfiler;
pub use threads::Threads;
pub use trace::CallSlot;
pub use tree::Drops;

pub(crate) use history::{Backlog, Summed};
pub(crate) use sample_ring::Entry;
pub(crate) use schedule::MOST_EVENTS;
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

/// Profiles the rest of the enclosing scope as a wait, such as for the retrace: a [`region!`] that is
/// left out of what a frame cost. The name is a literal.
///
/// ```
/// use tickmark::profile::{Node, Profiler};
/// use tickmark::{Event, armv6::Arm1176, mock::Cpu, wait};
///
/// let cpu = Cpu::<Arm1176>::new();
/// let mut nodes = Node::array::<8>();
/// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
/// {
///     wait!(profiler, "vsync");
/// }
/// assert!(profiler.profile()?.find(&["vsync"]).unwrap().name().is_wait());
/// # Ok::<(), tickmark::Error>(())
/// ```
#[macro_export]
macro_rules! wait {
    ($name:literal $(,)?) => {
        $crate::region!(::core::concat!("\u{FFFF}", $name))
    };
    ($profiler:expr, $name:literal $(,)?) => {
        $crate::region!($profiler, ::core::concat!("\u{FFFF}", $name))
    };
}

/// Declares a profiler that is switched off, so that a program needs no `cfg` around its
/// `global_profiler!`. For any other, and for the full manual of this macro, turn `global` on.
///
/// ```compile_fail,E0080
/// use tickmark::{clock::Monitor, profile::StaticProfiler};
///
/// tickmark::global_profiler! { static PROFILER: StaticProfiler<Monitor, 64>; }
/// ```
#[cfg(not(feature = "global"))]
#[macro_export]
macro_rules! global_profiler {
    ($(#[$meta:meta])* $visibility:vis static $name:ident: $type:ty;) => {
        $(#[$meta])*
        $visibility static $name: $type = {
            ::core::assert!(!<$type>::IS_ON, "this profiler needs tickmark's `global` feature");
            <$type>::new()
        };
    };
}
