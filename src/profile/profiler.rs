//! The profiler, and all that its owner may ask of it.

#![allow(unsafe_code)]

use core::cell::{Cell, UnsafeCell};
use core::fmt;
use core::mem::MaybeUninit;

use super::access::{Access, Phase};
use super::columns::Columns;
use super::counting::Counting;
use super::hold::Hold;
use super::path::{Path, Via};
use super::switching::SavedThread;
use super::trace::Trace;
use super::tree::Tree;
use super::{CallPath, Profile, Region, RegionId};
use crate::driver::{Words, WordsOf};
use crate::{Core, CounterId, Counters, Error, Pmu};

pub(super) type PathOf<'a, P> = Path<'a, WordsOf<P>>;

/// Counts events by call path, in nodes that the caller owns.
///
/// Events that do not fit the counters together are split into groups, up to `GROUPS`, which take
/// turns from one [`frame`](Self::frame) to the next. The [module](super) has an example, and
/// [`StaticProfiler`](super::StaticProfiler) is the form for a `static`.
// What the probes use comes first, where the shortest instructions reach it.
#[repr(C)]
pub struct Profiler<'a, P: Pmu, const GROUPS: usize = 1> {
    pub(super) access: Access,
    /// The counters of the group whose turn it is.
    pub(super) used: Cell<Counters>,
    pub(super) trace: Trace<'a, P::Core>,
    /// This and `counting` are initialised unless the profiler is idle.
    pub(super) tree: UnsafeCell<MaybeUninit<Tree<'a, WordsOf<P>>>>,
    /// The counters' latest reading, or their base after a fold.
    pub(super) paused_at: Cell<WordsOf<P>>,
    /// The frames that have ended, and the calls that were dropped, whatever has been reset since.
    pub(super) frames: Cell<u64>,
    pub(super) dropped: Cell<u64>,
    /// The latest failure of a probe's system call.
    pub(super) failure: Cell<Option<Error>>,
    /// The route whose probes were measured last, and whether any wrappers of the program's were.
    pub(super) latest_via: Cell<Via>,
    pub(super) has_wrappers: Cell<bool>,
    /// Whether the probes were measured by a divided counter, and whether that has had to be undone
    /// for the direct route alone.
    pub(super) is_coarse: Cell<bool>,
    pub(super) lacks_calibration: Cell<bool>,
    pub(super) counting: UnsafeCell<MaybeUninit<Counting<P, GROUPS>>>,
    pub(super) saved: Cell<MaybeUninit<SavedThread<P>>>,
    pub(super) columns: [Columns<WordsOf<P>>; GROUPS],
}

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// A profiler that ignores regions until [`start_in`](Self::start_in). It is for one that must
    /// be made in place, as on a small stack. It is all zeroes.
    #[inline(always)]
    pub const fn idle() -> Self {
        Self {
            access: Access::new(),
            used: Cell::new(Counters::empty()),
            trace: Trace::new(),
            tree: UnsafeCell::new(MaybeUninit::uninit()),
            paused_at: Cell::new(Words::ZERO),
            frames: Cell::new(0),
            dropped: Cell::new(0),
            failure: Cell::new(None),
            latest_via: Cell::new(Via::Direct),
            has_wrappers: Cell::new(false),
            is_coarse: Cell::new(false),
            lacks_calibration: Cell::new(false),
            counting: UnsafeCell::new(MaybeUninit::uninit()),
            saved: Cell::new(MaybeUninit::uninit()),
            columns: [const { Columns::new() }; GROUPS],
        }
    }

    /// Whether the profiler has no monitor, and so ignores regions.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        self.access.is_in(Phase::Idle)
    }

    /// Drops the monitor and all results, and leaves the profiler idle. The counters run on.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] if it is idle, and otherwise as for [`frame`](Self::frame).
    pub fn finish(&self) -> Result<(), Error> {
        self.hold().map(Hold::finish)
    }

    /// Drops the monitor and all results, but keeps the profiler's place in any
    /// [`Roster`](super::Roster). It is for a profiler that will start again, and must then join
    /// again.
    ///
    /// # Errors
    /// As for [`finish`](Self::finish).
    pub fn stop(&self) -> Result<(), Error> {
        self.hold().map(Hold::stop)
    }

    /// Whether the profiler has a place in a [`Roster`](super::Roster).
    pub fn has_joined(&self) -> bool {
        self.access.roster.get().is_some()
    }

    /// Takes the profiler out of its [`Roster`](super::Roster), if it has one. It goes on counting
    /// by itself.
    pub fn leave_roster(&self) {
        self.access.leave_roster();
    }

    /// Drops the monitor and all results from any thread, for a profiler whose own thread has
    /// ended.
    ///
    /// # Safety
    /// Nothing may be using the profiler, and no switch hook may be told of it meanwhile.
    pub unsafe fn retire(&self) {
        self.leave_roster();
        if !self.is_idle() {
            self.access.key.set(0);
            Hold {
                profiler: self,
                key: 0,
            }
            .finish();
        }
    }

    /// Opens a region, which lasts until the guard is dropped.
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> Region<'_, Self> {
        Region::enter(self, name)
    }

    /// The innermost open region, for a sample. A handler may call this.
    ///
    /// It equals [`RegionId::NONE`] while the profiler itself is at work.
    #[inline(always)]
    pub fn current(&self) -> RegionId<'_> {
        self.access.current()
    }

    /// Ends a frame: looks for wraps, and gives the counters to the next group of events.
    ///
    /// Regions may be open. Their totals run on, and their worst case starts afresh. If other code
    /// has touched the counters, the frame is left out, the regions that ran in it are marked
    /// disturbed, and the profiler takes its counters back.
    ///
    /// # Errors
    /// [`Error::Busy`] while a [`Profile`] exists, [`Error::OtherThread`] on any thread but the one
    /// that started it, [`Error::Disturbed`] while one of its counters interrupts, or if a console's
    /// system call fails.
    pub fn frame(&self) -> Result<(), Error> {
        match P::IS_ON {
            true => self.hold()?.end_frame(Hold::fold),
            false => Ok(()),
        }
    }

    /// What has been counted so far. The profiler is paused until the result is dropped, so
    /// printing it costs no region anything; regions opened meanwhile are ignored.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn profile(&self) -> Result<Profile<'_, 'a, P, GROUPS>, Error> {
        Ok(Profile::new(P::IS_ON.then(|| self.pause()).transpose()?))
    }

    /// Gives `read` the call path with this [number](RegionId::number), if there is one.
    ///
    /// This is for an overlay. A path that has not been open since the last [`frame`](Self::frame) is
    /// read without the pause that [`profile`](Self::profile) takes. The reading is then counted like
    /// any other code.
    ///
    /// # Errors
    /// As for `frame`.
    #[inline(always)]
    pub fn read_path<R>(
        &self,
        number: u32,
        read: impl FnOnce(CallPath<'_, 'a, P, GROUPS>) -> R,
    ) -> Result<Option<R>, Error> {
        let mut hold = self.hold()?;
        let Some(path) = hold.tree().get(number as usize) else {
            return Ok(None);
        };
        if path.has_run() {
            hold.pause()?;
        }
        Ok(Some(read(CallPath::new(&hold, path))))
    }

    /// Runs `body` without charging it to any region or frame, as for draining samples or drawing
    /// an overlay. Regions opened meanwhile are ignored.
    ///
    /// ```
    /// use tickmark::profile::{Node, Profiler};
    /// use tickmark::{Event, armv6::Arm1176, mock::Cpu};
    ///
    /// let cpu = Cpu::<Arm1176>::new();
    /// let mut nodes = Node::array::<8>();
    /// let profiler = Profiler::new(cpu.monitor()?, &mut nodes, &[Event::CYCLES])?;
    /// cpu.emit(Event::CYCLES, 500);
    /// profiler.uncounted(|| cpu.emit(Event::CYCLES, 9000));
    ///
    /// let cost = profiler.profile()?.root().unwrap().cost(Event::CYCLES);
    /// assert_eq!(cost.total.exact(), Some(500));
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    pub fn uncounted<R>(&self, body: impl FnOnce() -> R) -> R {
        let _paused = self.profile();
        body()
    }

    /// Runs `logging`, which writes results out, without charging it to any region or frame.
    /// Samples that have this profiler's [`current`](Self::current) region are left out meanwhile
    /// too.
    pub fn while_logging<R>(&self, logging: impl FnOnce() -> R) -> R {
        let paused = self.profile();
        match paused {
            Ok(_) if P::IS_ON => self.access.without_samples(logging),
            _ => logging(),
        }
    }

    /// Forgets all counts and drops. Call paths keep their nodes and numbers.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn reset(&self) -> Result<(), Error> {
        self.hold()?.reset()
    }

    /// Lends the monitor, as to start a sampler. The profiler is paused meanwhile, and then selects
    /// its events again. Changing the cycle divider forgets all counts, which were in other units.
    /// Turning off the divider that the profiler started with forgets the paths too.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame), and [`Error::Disturbed`] if `body` made one of the profiler's
    /// counters interrupt: keep one free with [`Setup::without`](super::Setup::without).
    pub fn with_monitor<R>(&self, body: impl FnOnce(&mut P) -> R) -> Result<R, Error> {
        let mut hold = self.pause()?;
        let shift = |pmu: &P| pmu.caveats().shift(CounterId::CYCLES);
        let before = shift(&hold.pmu);
        hold.is_selected = false;
        let result = body(&mut hold.pmu);
        let after = shift(&hold.pmu);
        hold.resume()?;
        hold.mark_columns()?;
        // A divided counter was too coarse to see what the probes cost.
        if after == 0 && self.is_coarse.get() {
            let root = hold.tree().root().id();
            hold.forget_paths(RegionId::root(
                root.thread(),
                RegionId::tree_after(root.tree()),
            ));
            drop(hold);
            self.calibrate()?;
        } else if after != before {
            hold.reset()?;
        }
        Ok(result)
    }

    /// Fails as [`frame`](Self::frame) would for this caller.
    pub(crate) fn check_caller(&self) -> Result<(), Error> {
        self.hold().map(drop)
    }

    /// The calls that were left out as other threads'.
    pub(crate) fn foreign_calls(&self) -> u64 {
        self.access.others().0
    }

    /// Its thread's number, if it is one of several.
    pub(crate) fn thread(&self) -> Option<u32> {
        self.access.others().1
    }

    #[inline(always)]
    pub(super) fn hold(&self) -> Result<Hold<'_, 'a, P, GROUPS>, Error> {
        let key = self.access.shut()?;
        Ok(Hold {
            profiler: self,
            key,
        })
    }

    #[inline(never)]
    pub(super) fn pause(&self) -> Result<Hold<'_, 'a, P, GROUPS>, Error> {
        let mut hold = self.hold()?;
        hold.pause().map(|()| hold)
    }

    #[inline(always)]
    pub(super) fn used(&self) -> Counters {
        self.used.get() & P::Core::LAYOUT.counters
    }

    /// # Safety
    /// The profiler must have started, and must not start again while the result is in use.
    #[inline(always)]
    pub(super) unsafe fn tree(&self) -> &Tree<'a, WordsOf<P>> {
        // SAFETY: the tree is written as the profiler starts, which the caller guarantees.
        unsafe { (*self.tree.get()).assume_init_ref() }
    }

    /// # Safety
    /// The profiler must have started.
    #[inline(always)]
    pub(super) unsafe fn innermost(&self) -> &'a PathOf<'a, P> {
        // SAFETY: from the start on, the word leads to a path in the nodes.
        unsafe { &*self.access.innermost.pointer() }
    }

    /// # Safety
    /// The caller must have shut the profiler.
    #[inline(always)]
    pub(super) unsafe fn counting(&self) -> &Counting<P, GROUPS> {
        // SAFETY: a profiler that can be shut has started, and nobody else reaches this while it is.
        unsafe { (*self.counting.get()).assume_init_ref() }
    }
}

impl<P: Pmu, const GROUPS: usize> Drop for Profiler<'_, P, GROUPS> {
    fn drop(&mut self) {
        if !self.is_idle() {
            // SAFETY: `counting` is initialised unless the profiler is idle.
            unsafe { self.counting.get_mut().assume_init_drop() }
        }
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for Profiler<'_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler")
            .field("current", &self.current())
            .finish_non_exhaustive()
    }
}
