//! A profiler that any function can reach, and that can be compiled out.

use core::fmt;

use super::node::{Nodes, Row};
use super::{History, Profile, Profiler, Region, RegionId, Setup};
use crate::{Error, Pmu};

/// A [`Profiler`] for a `static`, with its own room for `PATHS` call paths.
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
/// // SAFETY: only this thread uses the profiler.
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
    pub(super) profiler: Profiler<'static, P, GROUPS>,
    nodes: Row<P::Core, PATHS, GROUPS>,
}

// SAFETY: until `install` it is only read, and `install`'s caller confines it to one thread.
#[allow(unsafe_code)]
unsafe impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize> Sync
    for StaticProfiler<P, PATHS, ON, GROUPS>
{
}

impl<P: Pmu, const PATHS: usize, const ON: bool, const GROUPS: usize>
    StaticProfiler<P, PATHS, ON, GROUPS>
{
    /// False if `ON` or the monitor switches it off.
    pub const IS_ON: bool = ON && P::IS_ON;

    /// A profiler that has yet to be installed. It is all zeroes, so it adds nothing to an image.
    pub const fn new() -> Self {
        Self {
            profiler: Profiler::idle(),
            nodes: Row::empty(),
        }
    }

    /// Takes the monitor for good, measures the probes' own cost, and starts counting.
    ///
    /// # Errors
    /// [`Error::AlreadyInstalled`] the second time, and otherwise as for [`Profiler::new`].
    ///
    /// # Safety
    /// From this call on, only this thread may use the profiler, and only on this core. The
    /// handlers that interrupt it may call [`current`](Self::current), and nothing else. Where
    /// others may reach a region, use [`Threads`](super::Threads).
    #[inline]
    #[allow(unsafe_code)]
    pub unsafe fn install<'e>(
        &'static self,
        pmu: P,
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<(), Error> {
        if !Self::IS_ON {
            return Ok(());
        }
        self.profiler
            .start(pmu, Nodes::new(self.nodes.as_slice()), &setup.into())
    }

    /// As [`Profiler::region`].
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> Region<'_, 'static, P, GROUPS, ON> {
        Region::enter(&self.profiler, name)
    }

    /// As [`Profiler::current`].
    #[inline(always)]
    pub fn current(&self) -> RegionId {
        if Self::IS_ON {
            self.profiler.current()
        } else {
            RegionId::NONE
        }
    }

    /// As [`Profiler::frame`].
    ///
    /// # Errors
    /// The same, or [`Error::NotInstalled`].
    #[inline(always)]
    pub fn frame(&self) -> Result<(), Error> {
        if Self::IS_ON {
            self.profiler.frame()
        } else {
            Ok(())
        }
    }

    /// As [`Profiler::profile`]. When switched off, the profile is empty and prints nothing.
    ///
    /// # Errors
    /// The same, or [`Error::NotInstalled`].
    #[inline(always)]
    pub fn profile(&self) -> Result<Profile<'_, 'static, P, GROUPS>, Error> {
        if Self::IS_ON {
            self.profiler.profile()
        } else {
            Ok(Profile::new(None))
        }
    }

    /// As [`Profiler::history`]. When switched off, the history stays empty and logs nothing.
    ///
    /// # Errors
    /// The same, or [`Error::NotInstalled`].
    #[inline(always)]
    pub fn history<'h>(
        &'h self,
        storage: &'h mut [u64],
    ) -> Result<History<'h, 'static, P, GROUPS>, Error> {
        match Self::IS_ON {
            true => self.profiler.history(storage),
            false => Ok(History::OFF),
        }
    }

    /// As [`Profiler::uncounted`].
    #[inline(always)]
    pub fn uncounted<R>(&self, body: impl FnOnce() -> R) -> R {
        if Self::IS_ON {
            self.profiler.uncounted(body)
        } else {
            body()
        }
    }

    /// As [`Profiler::reset`].
    ///
    /// # Errors
    /// The same, or [`Error::NotInstalled`].
    #[inline(always)]
    pub fn reset(&self) -> Result<(), Error> {
        if Self::IS_ON {
            self.profiler.reset()
        } else {
            Ok(())
        }
    }

    /// As [`Profiler::with_monitor`]. When switched off there is no monitor, and this is `None`.
    ///
    /// # Errors
    /// The same, or [`Error::NotInstalled`].
    #[inline]
    pub fn with_monitor<R>(&self, body: impl FnOnce(&mut P) -> R) -> Result<Option<R>, Error> {
        (ON && P::IS_ON)
            .then(|| self.profiler.with_monitor(body))
            .transpose()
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
