//! The profiler: starting it, ending frames, and pausing it to report.

use core::cell::Cell;
use core::fmt;
use core::mem::MaybeUninit;

use super::node::Nodes;
use super::resting::Resting;
use super::schedule::{MOST_EVENTS, passes};
use super::state::{PathOf, State};
use super::tree::Tree;
use super::{CallPath, Cost, Node, Profile, Region, RegionId, Setup};
use crate::sync::{Gate, GateGuard};
use crate::{CounterId, Error, Pmu};

/// Counts events by call path, in nodes that the caller owns.
///
/// Events that do not fit the counters together are split into groups, up to `GROUPS`, which take
/// turns from one [`frame`](Self::frame) to the next. The [module](super) has an example, and
/// [`StaticProfiler`](super::StaticProfiler) is the form for a `static`.
#[repr(C)]
pub struct Profiler<'a, P: Pmu, const GROUPS: usize = 1> {
    /// The key is the innermost open path.
    pub(super) gate: Gate<'a, PathOf<'a, P>, State<'a, P, GROUPS>>,
    pub(super) resting: Cell<Option<Resting<'a, P::Core>>>,
}

/// Exclusive access to a profiler. Its key is the innermost open path.
pub(super) type Hold<'p, 'a, P, const GROUPS: usize> =
    GateGuard<'p, 'a, PathOf<'a, P>, State<'a, P, GROUPS>>;

impl<'a, P: Pmu, const GROUPS: usize> Profiler<'a, P, GROUPS> {
    /// The most bytes that [`start_in`](Self::start_in) takes for a node, whatever the events.
    pub const MOST_NODE_BYTES: usize = Nodes::<P::Core>::stride(GROUPS, MOST_EVENTS + GROUPS - 1);

    /// Measures the probes' own cost, and starts counting.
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
        nodes.fill_with(|| Node::EMPTY);
        let profiler = Self::idle();
        profiler.start(pmu, Nodes::new(nodes), &setup.into())?;
        Ok(profiler)
    }

    /// A profiler that ignores regions until [`start_in`](Self::start_in). It is for one that must
    /// be made in place, as on a small stack.
    #[inline(always)]
    pub const fn idle() -> Self {
        Self {
            gate: Gate::empty(),
            resting: Cell::new(None),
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
        let setup = setup.into();
        let counters = (pmu.counters() - pmu.interrupting()) & setup.counters;
        let groups = passes(counters, &setup)?.max(1);
        if groups > GROUPS {
            let fit = |len: &usize| {
                let fewer = Setup {
                    events: setup.events.get(..*len).unwrap_or_default(),
                    ..setup
                };
                passes(counters, &fewer).is_ok_and(|groups| groups <= GROUPS)
            };
            return Err(Error::TooManyEvents(
                (0..setup.events.len()).rfind(fit).unwrap_or(0),
            ));
        }
        // An event on the cycle counter is counted in every group.
        let repeats = if counters.has(CounterId::CYCLES) {
            groups - 1
        } else {
            0
        };
        let sums = setup.events.len() + repeats + usize::from(setup.lacks_time());
        let least = 3 * Nodes::<P::Core>::stride(groups, sums) / size_of::<u64>();
        let nodes = Nodes::within(storage, groups, sums).filter(|nodes| nodes.len() > 2);
        self.start(
            pmu,
            Some(nodes.ok_or(Error::StorageTooSmall(least))?),
            &setup,
        )?;
        Ok(self.hold()?.tree.room())
    }

    /// Whether it has no monitor, and so ignores regions.
    #[inline(always)]
    pub fn is_idle(&self) -> bool {
        !self.gate.is_filled()
    }

    /// Drops the monitor and all results, and leaves the profiler idle. The counters run on.
    ///
    /// # Errors
    /// [`Error::NotInstalled`] if it is idle, or [`Error::Busy`] while a [`Profile`] exists.
    pub fn finish(&self) -> Result<(), Error> {
        self.hold().map(GateGuard::empty)
    }

    /// Opens a region, which lasts until the guard is dropped.
    #[inline(always)]
    pub fn region(&self, name: &'static str) -> Region<'_, 'a, P, GROUPS> {
        Region::enter(self, name)
    }

    /// The innermost open region, for a sample. A handler may call this.
    ///
    /// It is [`RegionId::NONE`] while the profiler itself is at work.
    #[inline(always)]
    pub fn current(&self) -> RegionId {
        self.gate.key().map_or(RegionId::NONE, |path| path.id.get())
    }

    /// Ends a frame: looks for wraps, and gives the counters to the next group of events.
    ///
    /// Regions may be open. Their totals run on, and their worst case starts afresh. If other code
    /// has touched the counters, the frame is left out, the regions that ran in it are marked
    /// disturbed, and the profiler takes its counters back.
    ///
    /// # Errors
    /// [`Error::Busy`] while a [`Profile`] exists, [`Error::Disturbed`] while one of its counters
    /// interrupts, or if a console's system call fails.
    pub fn frame(&self) -> Result<(), Error> {
        if !P::IS_ON {
            return Ok(());
        }
        let mut hold = self.hold()?;
        let innermost = hold.key;
        hold.pause(innermost, true)?;
        let next = hold.rota.next_turn();
        hold.resume(innermost, next)
    }

    /// What has been counted so far. The profiler is paused until the result is dropped, so
    /// printing it costs no region anything; regions opened meanwhile are ignored.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn profile(&self) -> Result<Profile<'_, 'a, P, GROUPS>, Error> {
        if !P::IS_ON {
            return Ok(Profile::new(None));
        }
        Ok(Profile::new(Some((self, self.rest()?))))
    }

    /// Gives `read` the call path with this [number](RegionId::number), if there is one.
    ///
    /// This is for an overlay. A path that is not open, and has not run since the last
    /// [`frame`](Self::frame), is read without the pause that [`profile`](Self::profile) takes, whose
    /// cost grows with the tree. The reading is then counted like any other code.
    ///
    /// # Errors
    /// As for `frame`.
    #[inline]
    pub fn read_path<R>(
        &self,
        number: u32,
        read: impl FnOnce(CallPath<'_, 'a, P, GROUPS>) -> R,
    ) -> Result<Option<R>, Error> {
        let mut hold = self.hold()?;
        let Some(path) = hold.tree.get(RegionId(number)) else {
            return Ok(None);
        };
        let is_settled = path.is_settled(hold.key);
        if !is_settled {
            drop(hold);
            hold = self.rest()?;
        }
        let result = read(CallPath::new(&hold, path));
        if !is_settled {
            // A failure marks the counts of this frame.
            let _ = self.wake(hold);
        }
        Ok(Some(result))
    }

    /// [`read_path`](Self::read_path) with one event's cost and the calls, in the fewest instructions, for the C
    /// library. It gives `None` unless nothing is known against the path; with `ONLY_LEAF`, unless
    /// it is also a leaf, and on a 32-bit family one whose counts have no mark.
    #[doc(hidden)]
    #[inline(always)]
    pub fn read_plain_path<const ONLY_LEAF: bool>(
        &self,
        number: u32,
        position: usize,
        read: impl FnOnce(CallPath<'_, 'a, P, GROUPS>, Cost, u64),
    ) -> Option<()> {
        let hold = self.gate.hold()?;
        let path = (hold.tree.get(RegionId(number))).filter(|it| it.is_settled(hold.key))?;
        let (cost, calls) = hold.plain_cost::<ONLY_LEAF>(path, position)?;
        read(CallPath::new(&hold, path), cost, calls);
        Some(())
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
        let _resting = self.profile();
        body()
    }

    /// Forgets all counts and drops. Call paths keep their nodes and numbers.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame).
    pub fn reset(&self) -> Result<(), Error> {
        let mut hold = self.hold()?;
        hold.forget();
        hold.tree.forget_drops();
        let innermost = hold.key;
        hold.resume(innermost, 0)
    }

    /// Lends the monitor, as to start a sampler. The profiler is paused meanwhile, and then selects
    /// its events again. Changing the cycle divider forgets all counts, which were in other units.
    ///
    /// # Errors
    /// As for [`frame`](Self::frame), and [`Error::Disturbed`] if `body` made one of the profiler's
    /// counters interrupt: keep one free with [`Setup::without`].
    pub fn with_monitor<R>(&self, body: impl FnOnce(&mut P) -> R) -> Result<R, Error> {
        let mut hold = self.rest()?;
        hold.rota.is_selected = false;
        let step = |pmu: &P| pmu.caveats().step(CounterId::CYCLES);
        let before = step(&hold.rota.pmu);
        let result = body(&mut hold.rota.pmu);
        let (after, calibrated) = (step(&hold.rota.pmu), hold.calibrated_step);
        self.wake(hold)?;
        // A divided counter was too coarse to see what the probes cost.
        if after < calibrated {
            self.calibrate()?;
        }
        if after != before {
            self.reset()?;
        }
        Ok(result)
    }

    /// Fills an empty profiler, whose nodes must be empty too. A failure leaves it empty.
    pub(super) fn start(
        &self,
        pmu: P,
        nodes: Option<Nodes<'a, P::Core>>,
        setup: &Setup<'_, P::Core>,
    ) -> Result<(), Error> {
        if self.gate.is_filled() {
            return Err(Error::AlreadyInstalled);
        }
        let tree = Tree::new(nodes.ok_or(Error::StorageTooSmall(2))?, setup.max_depth);
        self.fill(pmu, tree);
        let outcome = (self.hold())
            .and_then(|mut hold| hold.rota.plan(setup).map(|it| hold.tree.is_quick = it))
            .and_then(|()| self.calibrate())
            .and_then(|()| self.reset());
        if let (Err(_), Ok(hold)) = (outcome, self.hold()) {
            hold.empty();
        }
        outcome
    }

    /// Out of line, so that any copy of the state is off the stack before calibration.
    #[inline(never)]
    fn fill(&self, pmu: P, tree: Tree<'a, P::Core>) {
        self.gate.fill(tree.root, || State::new(pmu, tree));
    }

    #[inline(always)]
    pub(super) fn hold(&self) -> Result<Hold<'_, 'a, P, GROUPS>, Error> {
        self.gate.hold().ok_or(match self.gate.is_filled() {
            true => Error::Busy,
            false => Error::NotInstalled,
        })
    }

    /// Pauses within a frame, until `wake`.
    #[inline(never)]
    pub(super) fn rest(&self) -> Result<Hold<'_, 'a, P, GROUPS>, Error> {
        let mut hold = self.hold()?;
        let innermost = hold.key;
        hold.time(false);
        (hold.pause(innermost, false)).inspect_err(|_| hold.time(true))?;
        self.resting.set(Some(Self::open_calls(&hold)));
        Ok(hold)
    }

    /// Ends the calls that ended during a rest, as of its start, and counts on.
    #[inline(never)]
    pub(super) fn wake(&self, mut hold: Hold<'_, 'a, P, GROUPS>) -> Result<(), Error> {
        if let Some(open) = self.resting.take() {
            Self::end_calls(&mut hold, open, |hold, path| {
                path.charge(hold.rota.used, hold.rota.values());
                path.count_call(path.ticket.get());
                path.is_open.set(false);
            });
        }
        let (innermost, turn) = (hold.key, hold.rota.turn);
        let outcome = hold.resume(innermost, turn);
        hold.time(true);
        outcome
    }
}

impl<P: Pmu, const GROUPS: usize> fmt::Debug for Profiler<'_, P, GROUPS> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Profiler")
            .field("current", &self.current())
            .finish_non_exhaustive()
    }
}
