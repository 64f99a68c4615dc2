//! Each frame's cost by region, in a ring that the caller owns.

mod backlog;
mod calls;
mod context;
mod frame;
mod layout;
mod rate;
mod ring;
mod stopwatch;
mod store;

use core::fmt;

pub(crate) use self::backlog::{Backlog, Summed};
pub use self::frame::{Frame, FrameRegion};
use self::layout::frame_words;
use self::ring::Ring;
pub use self::stopwatch::Clock;
pub(super) use self::stopwatch::Stopwatch;
pub use self::store::MissedFrames;
use self::store::{Budget, FrameStore, Limit};
use super::{Name, Profiler, RegionId};
use crate::driver::TickRate;
use crate::{Error, Event, Feature, Pmu};

/// How many words give a [`History`] room for at least `frames` frames, if its profiler has room
/// for `paths` call paths and counts `events` events. A frame takes room only for the paths that
/// ran in it, so more usually fit.
pub const fn history_words(paths: usize, events: usize, frames: usize) -> usize {
    Ring::words_for(frames, frame_words(paths.saturating_add(1), events))
}

/// Keeps what each frame cost in each region. End frames with its [`frame`](Self::frame).
///
/// When the ring is full, a frame takes the place of the oldest. Drain it with
/// [`Log::frames`](crate::report::log::Log::frames), or let it [freeze](Self::freeze_over) around a
/// slow frame.
///
/// ```
/// use tickmark::profile::{Node, Profiler, history_words};
/// use tickmark::{Event, armv6::Arm1176, mock::Cpu, region};
///
/// let cpu = Cpu::<Arm1176>::new();
/// let mut nodes = Node::array::<8>();
/// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
/// let mut storage = [0; history_words(6, 1, 10)];
/// let mut history = profiler.history(&mut storage)?;
///
/// for cycles in [500, 9000] {
///     {
///         region!(profiler, "physics");
///         cpu.emit(Event::CYCLES, cycles);
///     }
///     history.frame()?;
/// }
///
/// let last = history.last().unwrap();
/// assert_eq!(last.find(&["physics"]).unwrap().total(Event::CYCLES).exact(), Some(9000));
/// println!("{}", last.table(Event::CYCLES));
/// # Ok::<(), tickmark::Error>(())
/// ```
pub struct History<'h, 'a, P: Pmu, const GROUPS: usize = 1> {
    /// `None` if the profiler is switched off.
    store: Option<FrameStore<'h, 'a, P, GROUPS>>,
}

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// Begins a history of frames in `storage`, which [`history_words`] sizes. It replaces any
    /// earlier one. Its first frame begins here.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] with the words needed for one frame, and otherwise as for
    /// [`frame`](Self::frame).
    #[inline(always)]
    pub fn history<'h>(
        &'h self,
        storage: &'h mut [u64],
    ) -> Result<History<'h, 'a, P, GROUPS>, Error> {
        if !P::IS_ON {
            return Ok(History::OFF);
        }
        // In two steps, so that little is on the stack while the profiler pauses and resumes.
        let hold = self.begin_first_frame(storage)?;
        let store = Some(FrameStore::new(&hold, storage));
        Ok(History { store })
    }
}

impl<'h, 'a, P: Pmu, const GROUPS: usize> History<'h, 'a, P, GROUPS> {
    /// The history of a profiler that is switched off: it keeps nothing, and every call succeeds.
    pub const OFF: Self = Self { store: None };

    /// Ends a frame as [`Profiler::frame`] does, and keeps it. No frame is charged for that.
    ///
    /// # Errors
    /// As for [`Profiler::frame`], and [`Error::OutOfOrder`] if the profiler has begun another
    /// history, or has been started again.
    #[inline(always)]
    pub fn frame(&mut self) -> Result<(), Error> {
        self.store.as_mut().map_or(Ok(()), FrameStore::end_frame)
    }

    /// Starts the frame again under this number, for a thread that took no part in the frames
    /// before it. Those do not count as missed.
    ///
    /// # Errors
    /// [`Error::OutOfOrder`] if that frame has ended, and otherwise as for [`frame`](Self::frame).
    pub fn skip_to(&mut self, number: u64) -> Result<(), Error> {
        (self.store.as_mut()).map_or(Ok(()), |store| store.skip_to(number))
    }

    /// Whether it has been told to [skip](Self::skip_to).
    pub(crate) fn may_skip(&self) -> bool {
        self.store.as_ref().is_some_and(|store| store.may_skip)
    }

    /// Times frames by this clock, where the monitor has none or a coarse one.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] for 0 Hz, [`Error::OutOfOrder`] once a frame has ended or a budget in
    /// ticks is set, and otherwise as for [`frame`](Self::frame).
    #[inline]
    pub fn use_clock(&mut self, clock: Clock) -> Result<(), Error> {
        (self.store.as_mut()).map_or(Ok(()), |store| store.use_clock(clock))
    }

    /// The rate of the clock that times frames: `None` if there is none.
    #[inline]
    pub fn tick_rate(&self) -> Option<TickRate> {
        self.store.as_ref()?.rate
    }

    /// Freezes the ring once a frame has counted more than `budget` of `event`, and `after` more
    /// frames have ended. It freezes sooner rather than give up that frame. Emptying it thaws it.
    /// What is counted within a [`wait!`](crate::wait) is left out.
    ///
    /// # Errors
    /// [`Error::OutOfRange`] if the profiler does not count the event.
    #[inline]
    pub fn freeze_over(
        &mut self,
        event: Event<P::Core>,
        budget: u64,
        after: u32,
    ) -> Result<(), Error> {
        let Some(store) = &mut self.store else {
            return Ok(());
        };
        let position = event
            .position_in(store.context.events.as_slice())
            .filter(|_| event.is_supported());
        let limit = Limit::Count(position.ok_or(Error::OutOfRange)?, budget);
        store.budget = Some(Budget { limit, after });
        Ok(())
    }

    /// Freezes the ring once a frame has lasted more than `budget` ticks, and `after` more frames
    /// have ended. The other rules of [`freeze_over`](Self::freeze_over) apply.
    ///
    /// # Errors
    /// [`Error::Lacks`] if there is no clock.
    #[inline]
    pub fn freeze_over_ticks(&mut self, budget: u64, after: u32) -> Result<(), Error> {
        let Some(store) = &mut self.store else {
            return Ok(());
        };
        store.rate.ok_or(Error::Lacks(Feature::TimeBase))?;
        let limit = Limit::Ticks(budget);
        store.budget = Some(Budget { limit, after });
        Ok(())
    }

    /// Whether the ring holds a frame that went over the budget, and takes no more.
    #[inline]
    pub fn is_frozen(&self) -> bool {
        self.store.as_ref().is_some_and(FrameStore::is_frozen)
    }

    /// The frame that ended last, for an overlay. It is there whatever has become of the ring, and
    /// reading it does not pause the profiler.
    #[inline]
    pub fn last(&self) -> Option<Frame<'_, 'a, P::Core>> {
        self.store.as_ref()?.last()
    }

    /// How many frames are in the ring.
    #[inline]
    pub fn waiting(&self) -> usize {
        self.store.as_ref().map_or(0, FrameStore::waiting)
    }

    /// Takes the oldest frame out of the ring.
    #[inline]
    pub fn pop(&mut self) -> Option<Frame<'_, 'a, P::Core>> {
        self.store.as_mut()?.pop()
    }

    /// How many frames have ended but are not in the ring to be drained, by cause.
    #[inline]
    pub fn missed(&self) -> MissedFrames {
        self.store
            .as_ref()
            .map(FrameStore::missed)
            .unwrap_or_default()
    }

    /// The profiler's events, in the order given.
    #[inline]
    pub fn events(&self) -> &[Event<P::Core>] {
        self.store
            .as_ref()
            .map_or(&[], |store| store.context.events.as_slice())
    }

    /// Its profiler, unless that is switched off.
    #[inline(always)]
    pub(crate) fn profiler(&self) -> Option<&'h Profiler<'a, P, GROUPS>> {
        self.store.as_ref().map(|store| store.profiler)
    }

    /// The calls that the profiler has dropped in this history.
    pub(crate) fn dropped_calls(&self) -> u64 {
        self.store.as_ref().map_or(0, FrameStore::dropped)
    }

    /// The id of the whole frame.
    pub(crate) fn root(&self) -> RegionId<'static> {
        (self.store.as_ref()).map_or(RegionId::NONE, |store| store.context.root)
    }

    /// The oldest frame in the ring, which stays there.
    pub(crate) fn oldest(&self) -> Option<Frame<'_, 'a, P::Core>> {
        self.store.as_ref()?.oldest()
    }

    /// The parent and the name of the region with this number, if a frame may have it.
    pub(crate) fn describe(&self, number: u32) -> Option<(RegionId<'static>, Name)> {
        let store = self
            .store
            .as_ref()
            .filter(|store| store.context.is_current())?;
        let path = store.context.path(number)?;
        Some((path.parent.get()?.id(), path.name.get()))
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for History<'_, '_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("History")
            .field("waiting", &self.waiting())
            .field("missed", &self.missed())
            .finish_non_exhaustive()
    }
}
