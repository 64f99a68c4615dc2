//! The profiler: starting it, holding it, and all that its owner may ask of it.

#![allow(unsafe_code)]

use core::cell::{Cell, UnsafeCell};
use core::fmt;
use core::mem::{self, MaybeUninit};
use core::ops::{Deref, DerefMut};
use core::ptr::{self, NonNull};

use super::access::{Access, Phase, core_at};
use super::columns::{Column, Columns};
use super::counting::{CLAIMS, Counting};
use super::id::MOST_PATHS;
use super::node::{Calls, Nodes, RESERVED, Total};
use super::path::{Path, Via};
use super::probe::always_read;
use super::schedule::MOST_EVENTS;
use super::switching::Away;
use super::trace::Trace;
use super::tree::{SPREAD, Tree};
use super::{CallPath, Node, Profile, Region, RegionId, Setup};
use crate::driver::{Words, WordsOf};
use crate::sync::Word;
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
    /// These two are written unless the profiler is idle.
    tree: UnsafeCell<MaybeUninit<Tree<'a, WordsOf<P>>>>,
    /// The counters at the last look, or their base after a fold.
    pub(super) paused_at: Cell<WordsOf<P>>,
    /// The frames that have ended, and the calls that were dropped, whatever has been reset since.
    pub(super) frames: Cell<u64>,
    pub(super) dropped: Cell<u64>,
    /// The latest failure of a probe's system call.
    pub(super) failure: Cell<Option<Error>>,
    /// The way whose probes were measured last, and whether any wrappers of the program's were.
    pub(super) latest_via: Cell<Via>,
    pub(super) has_wrappers: Cell<bool>,
    /// Whether the probes were measured by a divided counter, and whether that has had to be undone
    /// for the direct way alone.
    pub(super) is_coarse: Cell<bool>,
    pub(super) lacks_calibration: Cell<bool>,
    counting: UnsafeCell<MaybeUninit<Counting<P, GROUPS>>>,
    pub(super) away: Cell<MaybeUninit<Away<P>>>,
    pub(super) columns: [Columns<WordsOf<P>>; GROUPS],
}

/// The tree of the latest profiler that was started over [`Node`]s. Each takes the next, so that a log
/// can tell their regions apart.
static LATEST_TREE: Word = Word::new();
/// For each core, the [claim](Counting::claim) of the latest of those to load its counters.
static LATEST_CLAIMS: [Word; 4] = [const { Word::new() }; 4];

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// The most bytes that [`start_in`](Self::start_in) takes for a node, whatever the events.
    // An event on the cycle counter is counted in every group.
    pub const MOST_NODE_BYTES: usize = Self::node_bytes(GROUPS, MOST_EVENTS + GROUPS - 1);

    /// The bytes that [`start_in`](Self::start_in) takes for a node, with this many groups and this
    /// many counters in them all.
    pub const fn node_bytes(groups: usize, counters: usize) -> usize {
        Nodes::<WordsOf<P>>::bytes_each(groups, counters)
    }

    /// Measures the probes' own cost, and starts counting for the calling thread.
    ///
    /// The profiler keeps two of `nodes` for itself, and each other one holds a call path. It
    /// leaves alone any counter that interrupts, such as a running sampler's.
    ///
    /// # Errors
    /// [`Error::StorageTooSmall`] with the number needed, if there are fewer than two nodes or the
    /// events need more than `GROUPS` groups. Otherwise as for
    /// [`Passes::on`](crate::measure::Passes::on), or if a console's system call fails.
    pub fn new<'e>(
        pmu: P,
        nodes: &'a mut [Node<'a, P::Core, GROUPS>],
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<Self, Error> {
        let profiler = Self::idle();
        // SAFETY: the nodes are borrowed for as long as the profiler lives.
        unsafe { profiler.start_over(pmu, nodes, &setup.into()) }?;
        Ok(profiler)
    }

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
            away: Cell::new(MaybeUninit::uninit()),
            columns: [const { Columns::new() }; GROUPS],
        }
    }

    /// [`new`](Self::new) for an [idle](Self::idle) profiler, with nodes that are only as large as
    /// these events need. Returns how many call paths `storage` holds.
    ///
    /// ```
    /// use std::mem::MaybeUninit;
    /// use tickmark::{Event, mock::Cpu, powerpc::Gekko, profile::Profiler};
    ///
    /// let cpu = Cpu::<Gekko>::new();
    /// let mut storage = [MaybeUninit::uninit(); 1024];
    /// let profiler = Profiler::<_, 4>::idle();
    /// let paths = profiler.start_in(cpu.monitor()?, &mut storage, &[Event::CYCLES])?;
    /// assert!(paths > 30);
    /// profiler.finish()?;
    /// # Ok::<(), tickmark::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::AlreadyInstalled`] unless it is idle. [`Error::StorageTooSmall`] with the words
    /// needed for one path, and [`Error::TooManyEvents`] with how many of the first events fit
    /// `GROUPS` groups. Otherwise as for `new`.
    pub fn start_in<'e>(
        &self,
        pmu: P,
        storage: &'a mut [MaybeUninit<u64>],
        setup: impl Into<Setup<'e, P::Core>>,
    ) -> Result<usize, Error> {
        let (setup, bytes) = (setup.into(), size_of_val(storage));
        let start = NonNull::from(storage).cast::<u8>();
        // Some targets align a `u64` to four bytes.
        let padding = start.addr().get().wrapping_neg() % align_of::<PathOf<'a, P>>();
        // This uses no static, for a C archive's sake, so the address tells two profilers apart.
        let first_tree = (ptr::from_ref(self).addr() as u32).wrapping_mul(SPREAD) as usize >> 8;
        let tree = Some(self.access.root().tree())
            .filter(|tree| *tree != 0)
            .unwrap_or(first_tree);
        self.start(pmu, &setup, tree, None, |counting, counters| {
            let too_many = |_| Error::TooManyEvents(counting.schedule.fitting());
            let each = Self::node_bytes(
                counting.schedule.groups().len(),
                counters.map_err(too_many)?,
            );
            let len = bytes.saturating_sub(padding).checked_div(each).unwrap_or(0);
            let least = (padding + (RESERVED + 1) * each).div_ceil(size_of::<u64>());
            Error::StorageTooSmall(least).unless(len > RESERVED)?;
            let len = len.min(setup.max_paths.min(MOST_PATHS) + RESERVED);
            // SAFETY: that many lie within the storage, which is borrowed for `'a`.
            Ok(unsafe { Nodes::new(start.add(padding), len, each) })
        })?;
        Ok(self.hold()?.tree().room())
    }

    /// Starts an idle profiler over these nodes.
    ///
    /// # Safety
    /// Nothing but this profiler may use the nodes.
    #[inline(always)]
    pub(super) unsafe fn start_over(
        &self,
        pmu: P,
        nodes: &'a [Node<'a, P::Core, GROUPS>],
        setup: &Setup<'_, P::Core>,
    ) -> Result<(), Error> {
        Error::StorageTooSmall(RESERVED).unless(nodes.len() >= RESERVED)?;
        // Every start lays them out alike, so a frame from an earlier one still finds paths there.
        let len = nodes.len().min(MOST_PATHS + RESERVED);
        let (first, each) = (
            NonNull::from(nodes).cast(),
            size_of::<Node<'a, P::Core, GROUPS>>(),
        );
        let tree = LATEST_TREE.add_one();
        let claim = core_at(pmu.site()).map(|core| {
            let word = &LATEST_CLAIMS[core % LATEST_CLAIMS.len()];
            (word, core.wrapping_mul(CLAIMS) + tree % CLAIMS)
        });
        self.start(pmu, setup, tree, claim, |_, counters| {
            // SAFETY: the caller's promise. A node is cells, with room for any events.
            counters.map(|_| unsafe { Nodes::new(first, len, each) })
        })
    }

    /// Starts an idle profiler, whose paths are of the tree after `earlier_tree`. `nodes` is told how
    /// many counters the groups have in all, or else how many groups there would be. A failure leaves
    /// the profiler idle.
    #[inline(always)]
    fn start(
        &self,
        pmu: P,
        setup: &Setup<'_, P::Core>,
        earlier_tree: usize,
        claim: Option<(&'static Word, usize)>,
        nodes: impl FnOnce(
            &Counting<P, GROUPS>,
            Result<usize, Error>,
        ) -> Result<Nodes<'a, WordsOf<P>>, Error>,
    ) -> Result<(), Error> {
        Error::AlreadyInstalled.unless(self.is_idle())?;
        let mut hold = self.take_monitor(pmu);
        // From here on, the frames of an earlier history cannot be read.
        let root = RegionId::root(0, RegionId::tree_after(earlier_tree));
        self.access.root_id.set(root.word);
        hold.claim = claim;
        let free = hold.pmu.counters() - hold.pmu.interrupting();
        let outcome = match hold.schedule.fill(setup, free, always_read::<P>()) {
            Ok(()) => nodes(
                &hold,
                Ok(Columns::lay_out(&self.columns, hold.schedule.groups())),
            ),
            Err(error @ Error::StorageTooSmall(_)) => nodes(&hold, Err(error)),
            Err(error) => Err(error),
        };
        let outcome = outcome.and_then(|nodes| {
            // SAFETY: we hold the profiler, and nothing refers to an earlier tree.
            unsafe { (*self.tree.get()).write(Tree::new(nodes, setup.max_depth)) };
            hold.forget_paths(root);
            hold.give_turn(0);
            hold.mark_columns()
        });
        match outcome {
            Ok(()) => drop(hold),
            Err(_) => hold.stop(),
        }
        outcome?;
        self.calibrate()
            .inspect_err(|_| _ = self.hold().map(Hold::stop))
    }

    /// Out of line, so that any copy of the state is off the stack before calibration.
    #[inline(never)]
    fn take_monitor(&self, pmu: P) -> Hold<'_, 'a, P, GROUPS> {
        let key = self.access.adopt(pmu.site());
        // SAFETY: an idle profiler lends nothing.
        unsafe { (*self.counting.get()).write(Counting::new(pmu)) };
        self.access.set_phase(Phase::Settling);
        self.trace.stop();
        self.frames.set(0);
        self.dropped.set(0);
        self.has_wrappers.set(false);
        Hold {
            profiler: self,
            key,
        }
    }

    /// Whether it has no monitor, and so ignores regions.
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

    /// [`finish`](Self::finish) for a profiler that will start again, and so keeps its place in any
    /// [`Roster`](super::Roster). It must then join again.
    ///
    /// # Errors
    /// As for `finish`.
    pub fn stop(&self) -> Result<(), Error> {
        self.hold().map(Hold::stop)
    }

    /// Whether it has a place in a [`Roster`](super::Roster).
    pub fn has_joined(&self) -> bool {
        self.access.seats.get().is_some()
    }

    /// Gives up that place. It goes on as a profiler of its own.
    pub fn leave_roster(&self) {
        self.access.leave_roster();
    }

    /// [`finish`](Self::finish) from any thread, for a profiler whose own has ended.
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

    /// [`uncounted`](Self::uncounted) for writing results out. Samples that have this profiler's
    /// [`current`](Self::current) region are left out meanwhile too.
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
    /// counters interrupt: keep one free with [`Setup::without`].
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
        // SAFETY: the caller's promise.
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
            // SAFETY: it is written unless the profiler is idle.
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

/// Exclusive access to a profiler. Dropping it ends any pause.
pub(super) struct Hold<'p, 'a, P: Pmu, const GROUPS: usize> {
    pub(super) profiler: &'p Profiler<'a, P, GROUPS>,
    /// What the profiler is opened with afterwards.
    pub(super) key: usize,
}

impl<'p, 'a, P: Pmu, const GROUPS: usize> Hold<'p, 'a, P, GROUPS> {
    #[inline(always)]
    pub(super) fn tree(&self) -> &'p Tree<'a, WordsOf<P>> {
        // SAFETY: a profiler that is held has started, and no caller keeps this beyond the hold.
        unsafe { self.profiler.tree() }
    }

    #[inline(always)]
    pub(super) fn innermost(&self) -> &'a PathOf<'a, P> {
        // SAFETY: a profiler that is held has started.
        unsafe { self.profiler.innermost() }
    }

    #[inline(always)]
    pub(super) fn all_columns(&self) -> &'p [Columns<WordsOf<P>>] {
        let all = &self.profiler.columns;
        all.get(..self.schedule.groups().len()).unwrap_or(all)
    }

    /// The columns of the group whose turn it is.
    #[inline(always)]
    pub(super) fn columns(&self) -> Option<&'p Columns<WordsOf<P>>> {
        self.profiler.columns.get(self.turn)
    }

    /// One of this profiler's paths' calls, under one of its groups.
    #[inline(always)]
    pub(super) fn calls<'n>(
        &self,
        columns: &Columns<WordsOf<P>>,
        path: &'n PathOf<'a, P>,
    ) -> &'n Cell<Calls> {
        // SAFETY: the nodes were laid out for these columns.
        unsafe { columns.calls.get().of(path) }
    }

    /// One of this profiler's paths' total, in one of its columns.
    #[inline(always)]
    pub(super) fn total<'n>(
        &self,
        column: &Column<WordsOf<P>>,
        path: &'n PathOf<'a, P>,
    ) -> &'n Cell<Total<WordsOf<P>>> {
        // SAFETY: the nodes were laid out for this column.
        unsafe { column.total.get().of(path) }
    }

    /// [Stops](Self::stop), and gives up any place in a roster.
    fn finish(self) {
        self.profiler.access.leave_roster();
        self.stop();
    }

    /// Leaves the profiler idle, and only then drops the monitor, whose `Drop` may panic.
    fn stop(self) {
        let Self { profiler, .. } = self;
        mem::forget(self);
        // SAFETY: it is written, and an idle profiler does not look at it again.
        let pmu = unsafe {
            (&raw const (*profiler.counting.get().cast::<Counting<P, GROUPS>>()).pmu).read()
        };
        profiler.access.innermost.set(0);
        profiler.access.is_away.set(0);
        profiler.access.set_phase(Phase::Idle);
        drop(pmu);
    }
}

impl<P: Pmu, const GROUPS: usize> Deref for Hold<'_, '_, P, GROUPS> {
    type Target = Counting<P, GROUPS>;

    #[inline(always)]
    fn deref(&self) -> &Self::Target {
        // SAFETY: a hold has shut the profiler.
        unsafe { self.profiler.counting() }
    }
}

impl<P: Pmu, const GROUPS: usize> DerefMut for Hold<'_, '_, P, GROUPS> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Self::Target {
        // SAFETY: a hold has shut the profiler, so this is the only reference.
        unsafe { (*self.profiler.counting.get()).assume_init_mut() }
    }
}

impl<P: Pmu, const GROUPS: usize> Drop for Hold<'_, '_, P, GROUPS> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.profiler.access.is_in(Phase::Paused) {
            // A failure marks the counts of this frame.
            let _ = self.resume();
        }
        self.profiler.access.open(self.key);
    }
}
