//! Starts a profiler: splits its events into groups, lays out its storage, and calibrates it.

#![allow(unsafe_code)]

use core::mem::MaybeUninit;
use core::ptr::{self, NonNull};

use super::access::{Phase, core_at};
use super::columns::Columns;
use super::counting::{CLAIMS, Counting};
use super::hold::Hold;
use super::id::MOST_PATHS;
use super::node::{Nodes, RESERVED};
use super::probe::always_read;
use super::profiler::PathOf;
use super::schedule::MOST_EVENTS;
use super::tree::{SPREAD, Tree};
use super::{Node, Profiler, RegionId, Setup};
use crate::driver::{Selection, WordsOf};
use crate::sync::Word;
use crate::{Error, Pmu};

/// The tree of the latest profiler that was started over [`Node`]s. Each takes the next, so that a log
/// can tell their regions apart.
static LATEST_TREE: Word = Word::new();
/// For each core, the [claim](Counting::claim) of the profiler that loaded its counters last.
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

    /// Starts an [idle](Self::idle) profiler in place, with nodes that are only as large as these
    /// events need. Returns how many call paths `storage` holds.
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
        // A C archive must have no statics, so the profiler's address numbers its first tree.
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
            // SAFETY: the caller gives this profiler sole use of the nodes. A node is cells, with
            // room for any events.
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
        // This fails if the monitor is out of reach, before any access to it can trap.
        pmu.prepare(&Selection::EMPTY)?;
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

    /// Moves the monitor into the profiler. It is out of line, so that any copy is off the stack
    /// before calibration.
    #[inline(never)]
    fn take_monitor(&self, pmu: P) -> Hold<'_, 'a, P, GROUPS> {
        let key = self.access.adopt(pmu.site());
        // SAFETY: the profiler is idle, so nothing refers to `counting`.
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
}
