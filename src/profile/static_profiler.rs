//! A profiler that any function can reach, and that can be compiled out.

#![allow(unsafe_code)]

use core::{fmt, slice};

use super::node::RESERVED;
use super::{Node, Profiler, Region, RegionId, Route, Setup, Ticket};
use crate::{Error, Pmu};

/// The methods that pass a call on to `self.own()`, or do nothing if the profiler is switched off.
macro_rules! forward_to_profiler {
    ($groups:tt) => {
        /// Whether the profiler is compiled in: false if `ON` is, or the monitor switches it off.
        pub const IS_ON: bool = ON && P::IS_ON;

        /// Opens a region, which lasts until the guard is dropped.
        #[inline(always)]
        pub fn region(&self, name: &'static str) -> Region<'_, Self> {
            Region::enter(self, name)
        }

        /// Ends a frame of the calling thread.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::frame`].
        #[inline(always)]
        pub fn frame(&self) -> Result<(), Error> {
            if Self::IS_ON {
                self.own()?.frame()
            } else {
                Ok(())
            }
        }

        /// What the calling thread has counted so far. When switched off, it is empty and prints nothing.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::profile`].
        #[inline(always)]
        pub fn profile(&self) -> Result<super::Profile<'_, 'static, P, $groups>, Error> {
            if Self::IS_ON {
                self.own()?.profile()
            } else {
                Ok(super::Profile::new(None))
            }
        }

        /// Gives `read` the calling thread's call path with this number, for an overlay.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::read_path`].
        #[inline(always)]
        pub fn read_path<R>(
            &self,
            number: u32,
            read: impl FnOnce(super::CallPath<'_, 'static, P, $groups>) -> R,
        ) -> Result<Option<R>, Error> {
            if Self::IS_ON {
                self.own()?.read_path(number, read)
            } else {
                Ok(None)
            }
        }

        /// Begins a history of the calling thread's frames. When switched off, it stays empty and logs
        /// nothing.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::history`].
        #[inline(always)]
        pub fn history<'h>(
            &'h self,
            storage: &'h mut [u64],
        ) -> Result<super::History<'h, 'static, P, $groups>, Error> {
            if Self::IS_ON {
                self.own()?.history(storage)
            } else {
                Ok(super::History::OFF)
            }
        }

        /// Makes the calling thread's regions record each entry and exit too, in these slots.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::trace`].
        #[inline(always)]
        pub fn trace(&self, slots: &'static mut [super::CallSlot<P::Core>]) -> Result<(), Error> {
            if Self::IS_ON {
                self.own()?.trace(slots)
            } else {
                Ok(())
            }
        }

        /// Runs `body` without charging it to any region or frame of the calling thread.
        #[inline(always)]
        pub fn uncounted<R>(&self, body: impl FnOnce() -> R) -> R {
            let _paused = self.profile();
            body()
        }

        /// Forgets the calling thread's counts and drops.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::reset`].
        #[inline(always)]
        pub fn reset(&self) -> Result<(), Error> {
            if Self::IS_ON {
                self.own()?.reset()
            } else {
                Ok(())
            }
        }

        /// Lends the calling thread's monitor. When switched off there is none, and this is `None`.
        ///
        /// # Errors
        /// [`Error::NotInstalled`], or as for [`Profiler::with_monitor`].
        #[inline]
        pub fn with_monitor<R>(&self, body: impl FnOnce(&mut P) -> R) -> Result<Option<R>, Error> {
            Self::IS_ON
                .then(|| self.own()?.with_monitor(body))
                .transpose()
        }
    };
}
pub(super) use forward_to_profiler;

/// A [`Profiler`] for a `static`, with its own room for `PATHS` call paths.
///
/// It serves the thread that installs it. Another thread's regions are counted and left out.
///
/// With `ON` false, or the monitor [`Nothing`](crate::clock::Nothing), a region is no code at all,
/// the other methods succeed without doing anything, and the linker drops the static. Until
/// [`install`](Self::install), regions are ignored.
///
/// ```
/// use tickmark::armv6::{Arm1176, Monitor};
/// use tickmark::{Event, mock::Cpu, profile::StaticProfiler, region};
///
/// // On a Pi the monitor's type is `Monitor<Arm1176>`.
/// type Pmu = Monitor<Arm1176, &'static Cpu<'static, Arm1176>>;
/// const PROFILING: bool = true; // or cfg!(feature = "profile")
/// static PROFILER: StaticProfiler<Pmu, 64, PROFILING> = StaticProfiler::new();
///
/// fn update() {
///     region!(PROFILER, "update");
/// }
///
/// let cpu: &Cpu<Arm1176> = Box::leak(Box::new(Cpu::new()));
/// // SAFETY: only this thread installs it.
/// unsafe { PROFILER.install(Monitor::new(cpu)?, &[Event::CYCLES]) }?;
/// update();
/// PROFILER.frame()?;
/// assert_eq!(PROFILER.profile()?.find(&["update"]).unwrap().calls(), 1);
/// # Ok::<(), tickmark::Error>(())
/// ```
#[repr(C)]
pub struct StaticProfiler<
    P: Pmu + 'static,
    const PATHS: usize,
    const ON: bool = true,
    const GROUPS: usize = 1,
> {
    pub(crate) profiler: Profiler<'static, P, GROUPS>,
    /// `PATHS + RESERVED` nodes. An array's length cannot be such a sum in stable Rust.
    nodes: Nodes<Node<'static, P::Core, GROUPS>, PATHS>,
}

#[repr(C)]
struct Nodes<N, const PATHS: usize>([N; RESERVED], [N; PATHS]);

// SAFETY: all of a profiler but its `Access` is for the thread that installed it, and refuses any
// other. `install`'s caller answers for threads that cannot be told apart.
unsafe impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize> Sync
    for StaticProfiler<P, PATHS, ON, GROUPS>
{
}

impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize>
    StaticProfiler<P, PATHS, ON, GROUPS>
{
    /// A profiler that has yet to be installed. It is all zeroes, so it adds nothing to an image.
    pub const fn new() -> Self {
        Self {
            profiler: Profiler::idle(),
            nodes: Nodes([Node::EMPTY; RESERVED], [Node::EMPTY; PATHS]),
        }
    }

    /// Takes the monitor for good, measures the probes' own cost, and starts counting for the calling
    /// thread.
    ///
    /// # Errors
    /// [`Error::AlreadyInstalled`] the second time, and otherwise as for [`Profiler::new`].
    ///
    /// # Safety
    /// No other thread may be installing it, and this one must stay on the monitor's core. A ticket must
    /// go back on the thread that it was given to. Where the platform cannot tell threads apart, as
    /// under a bare-metal scheduler, no other may use it but for [`current`](Self::current): see
    /// [`Threads::identify_by`](super::Threads::identify_by).
    #[inline]
    pub unsafe fn install<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<(), Error> {
        if !Self::IS_ON {
            return Ok(());
        }
        let first = core::ptr::from_ref(&self.nodes).cast();
        // SAFETY: in C's layout, two arrays of one type follow each other without a gap. They are
        // private to this profiler.
        unsafe {
            let nodes = slice::from_raw_parts(first, RESERVED + PATHS);
            self.profiler.start_over(pmu, nodes, &setup.into())
        }
    }

    /// The innermost open region, for a sample. A handler may call this.
    #[inline(always)]
    pub fn current(&self) -> RegionId<'_> {
        match Self::IS_ON {
            true => self.profiler.current(),
            false => RegionId::NONE,
        }
    }

    #[inline(always)]
    fn own(&self) -> Result<&Profiler<'static, P, GROUPS>, Error> {
        Ok(&self.profiler)
    }

    forward_to_profiler!(GROUPS);
}

impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize> Route
    for StaticProfiler<P, PATHS, ON, GROUPS>
{
    #[inline(always)]
    fn enter(&self, name: &'static str) -> Ticket {
        match Self::IS_ON {
            true => Route::enter(&self.profiler, name),
            false => Ticket::IGNORED,
        }
    }

    #[inline(always)]
    fn exit(&self, ticket: Ticket) {
        if Self::IS_ON {
            self.profiler.exit(ticket);
        }
    }
}

impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize> Default
    for StaticProfiler<P, PATHS, ON, GROUPS>
{
    fn default() -> Self {
        Self::new()
    }
}

impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize> fmt::Debug
    for StaticProfiler<P, PATHS, ON, GROUPS>
{
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.profiler.fmt(f)
    }
}
