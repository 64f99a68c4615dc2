//! Any clock as a monitor, for a PC or a machine that has only a timer, and a monitor that is nothing.
//!
//! A [`Monitor`] has one event, [`TIME`], which it counts in nanoseconds whatever the clock's rate.
//! Every hardware event is unsupported, cycles too. A profiler times its regions even so, whichever
//! events it is given.
//!
//! ```
//! use std::time::Instant;
//! use tickmark::clock::{Monitor, TIME, Timer};
//! use tickmark::profile::{Node, Profiler};
//! use tickmark::{Event, Marks, region};
//!
//! let epoch = Instant::now();
//! let pmu = Monitor::new(|| epoch.elapsed().as_nanos() as u64, Timer::NANOSECONDS)?;
//! let mut nodes = Node::array::<8>();
//! let profiler = Profiler::new(pmu, &mut nodes, &[Event::CYCLES])?;
//! {
//!     region!(profiler, "physics");
//! }
//!
//! let profile = profiler.profile()?;
//! let physics = profile.find(&["physics"]).unwrap();
//! assert!(physics.cost(TIME).total.is_exact());
//! assert_eq!(physics.cost(Event::CYCLES).total.marks(), Marks::UNSUPPORTED);
//! # Ok::<(), tickmark::Error>(())
//! ```

mod cores;
mod monitor;
mod nothing;
mod pmu;
mod pulse;
pub(crate) mod setback;
#[cfg(feature = "std")]
mod system;
mod threads;
mod timer;

pub use cores::{AnyClock, NoCore, TIME};
pub use monitor::{Monitor, Source, State};
pub use nothing::Nothing;
pub use threads::ThreadTime;
pub use timer::Timer;
