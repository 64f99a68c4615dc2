//! The monitor of a build that measures nothing.

use super::NoCore;
use crate::driver::{self, Caveats, Driver, Look, Overflow, PerCounter, Reading, Selection};
use crate::{CounterId, Counters, Error, Pmu};

/// A monitor of no size, with no counter. It switches any profiler off: a region is no code at all,
/// and the other methods succeed without doing anything. `measure` only runs its closure, and every
/// count is unsupported.
///
/// ```
/// use tickmark::{Event, clock::Nothing, profile::StaticProfiler, region};
///
/// static PROFILER: StaticProfiler<Nothing, 64> = StaticProfiler::new();
///
/// // SAFETY: only this thread uses the profiler.
/// unsafe { PROFILER.install(Nothing, &[Event::CYCLES]) }?;
/// region!(PROFILER, "update");
/// PROFILER.frame()?;
/// assert_eq!(PROFILER.profile()?.to_string(), "");
/// # Ok::<(), tickmark::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Nothing;

impl Pmu for Nothing {
    type Core = NoCore;
    type State = ();

    driver::counter_handle!();

    #[inline(always)]
    fn counters(&self) -> Counters {
        Counters::empty()
    }

    #[inline(always)]
    fn caveats(&self) -> Caveats {
        Caveats::NONE
    }

    #[inline(always)]
    fn resume(&mut self) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn stop(&mut self) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn overflowed(&self) -> Result<Counters, Error> {
        Ok(Counters::empty())
    }

    #[inline(always)]
    fn save(&mut self) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn restore(&mut self, (): &()) -> Result<(), Error> {
        Ok(())
    }
}

impl Driver<NoCore> for Nothing {
    type Token = ();

    const OVERFLOW: Overflow = Overflow::Unknown;
    const IS_ON: bool = false;

    #[inline(always)]
    fn launch(
        &mut self,
        _: &Selection<NoCore>,
        _: &mut [u32; 0],
        _: Option<u32>,
    ) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn read_own(
        &mut self,
        _: Counters,
        _: &[u32; 0],
        _: Counters,
        _: Look,
        _: impl FnMut(CounterId, u64),
    ) -> Result<bool, Error> {
        Ok(true)
    }

    #[inline(always)]
    fn peek(&self, counters: Counters) -> Result<[u32; 0], Error> {
        self.counters().require_all(counters).map(|()| [])
    }

    #[inline(always)]
    fn clear_overflow(&mut self, counters: Counters) -> Result<(), Error> {
        self.counters().require_all(counters)
    }

    #[inline(always)]
    fn spin(&self, _: u32) {}

    #[inline(always)]
    fn open(&mut self, _: &Selection<NoCore>) -> Result<(), Error> {
        Ok(())
    }

    #[inline(always)]
    fn close(&mut self, _: &Selection<NoCore>, (): &mut ()) {}

    #[inline(always)]
    fn reopen(&mut self, _: &Selection<NoCore>, (): &mut ()) {}

    #[inline(always)]
    fn collect(&mut self, _: &Selection<NoCore>, (): &()) -> Result<Reading<NoCore>, Error> {
        Ok(Reading::new([], Counters::empty()))
    }

    #[inline(always)]
    fn enclose<R>(
        &mut self,
        _: &Selection<NoCore>,
        work: impl FnOnce() -> R,
    ) -> Result<(R, ()), Error> {
        Ok((work(), ()))
    }
}

impl PerCounter for Nothing {
    fn select_one(&mut self, id: CounterId, _: &Selection<NoCore>) -> Result<(), Error> {
        Err(Error::NoSuchCounter(id))
    }

    fn write_one(&mut self, id: CounterId, _: u32) -> Result<(), Error> {
        Err(Error::NoSuchCounter(id))
    }
}
