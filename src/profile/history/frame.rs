//! One frame's figures.

use core::fmt;

use super::context::{FrameContext, PathOn};
use super::layout::{Header, RowHead};
use crate::profile::columns::{Column, Columns};
use crate::profile::cost::{Net, Raw, events};
use crate::profile::path::{Flags, Path};
use crate::profile::{Name, RegionId};
use crate::{Core, Count, Event, Marks};

/// What one frame of a [`History`](super::History) cost, with the probes' cost subtracted.
///
/// No count is scaled: an event whose group did not have this frame is marked not scheduled.
#[derive(Clone, Copy)]
pub struct Frame<'h, 'a, C: Core> {
    pub(super) context: &'h FrameContext<'h, 'a, C>,
    pub(super) header: &'h Header,
    pub(super) columns: &'h Columns<C::Words>,
    rows: &'h [u64],
}

impl<'h, 'a, C: Core> Frame<'h, 'a, C> {
    #[inline(always)]
    pub(super) fn new(context: &'h FrameContext<'h, 'a, C>, words: &'h [u64]) -> Option<Self> {
        let (header, rows) = Header::split(words)?;
        let columns = context.columns.get(usize::from(header.turn))?;
        Some(Self {
            context,
            header,
            columns,
            rows,
        })
    }

    /// The frame's number: how many frames the profiler had ended before it, from 0.
    pub fn number(&self) -> u64 {
        self.header.number
    }

    /// How long the frame lasted, without its pauses, in ticks of the history's clock if there is
    /// one.
    pub fn ticks(&self) -> Option<u64> {
        Some(self.header.ticks).filter(|ticks| *ticks != Header::UNTIMED)
    }

    /// Whether it went over the history's budget.
    pub fn is_over_budget(&self) -> bool {
        self.header.over_budget != 0
    }

    /// The profiler's events, in the order given.
    pub fn events(&self) -> &'h [Event<C>] {
        self.context.events.as_slice()
    }

    /// The whole frame's count of `event`.
    pub fn total(&self, event: Event<C>) -> Count {
        let root = self.region(0);
        root.map_or(Count::absent(event), |root| root.total(event))
    }

    /// The whole frame and then every region, depth first. Those that did not run in it are there
    /// too, so that the rows of an overlay keep their places.
    pub fn regions(&self) -> impl Iterator<Item = FrameRegion<'_, 'a, C>> {
        self.context
            .nodes
            .root()
            .subtree()
            .map(|path| self.at(path))
    }

    /// The region with this [number](RegionId::number). Region 0 is the whole frame.
    pub fn region(&self, number: u32) -> Option<FrameRegion<'_, 'a, C>> {
        self.context.path(number).map(|path| self.at(path))
    }

    /// The region that these names lead to, outermost first.
    pub fn find(&self, names: &[&str]) -> Option<FrameRegion<'_, 'a, C>> {
        self.context
            .nodes
            .root()
            .find(names)
            .map(|path| self.at(path))
    }

    /// The clock's reading as the frame began.
    pub(crate) fn start(&self) -> Option<u64> {
        self.ticks().map(|_| self.header.start)
    }

    /// The regions that ran in it, and then the whole frame, but for the first `skipped`.
    pub(crate) fn active(
        &self,
        skipped: usize,
    ) -> impl ExactSizeIterator<Item = Option<FrameRegion<'_, 'a, C>>> {
        let rows = self.rows.get(skipped * self.width()..).unwrap_or_default();
        (rows.iter().step_by(self.width())).map(|head| self.region(RowHead(*head).number()))
    }

    /// The whole frame's count of the event at this position, with the probes'.
    #[inline(always)]
    pub(crate) fn raw(&self, position: usize) -> Option<u64> {
        let (index, column) = self.columns.of(position)?;
        Some(events(*self.root_row().get(1 + index)?, self.shift(column)))
    }

    /// Whether the frame counted more than `most` of the event at this position, outside its waits.
    #[inline(always)]
    pub(super) fn exceeds(&self, position: usize, most: u64) -> bool {
        self.raw(position) > Some(most) && self.outside_waits(position) > Some(most)
    }

    /// The whole frame's count of the event at this position, less that within its waits.
    #[inline(never)]
    pub(super) fn outside_waits(&self, position: usize) -> Option<u64> {
        let total = |path| self.at(path).total_at(position)?.value();
        let waited = self.waits().filter_map(total).fold(0, u64::saturating_add);
        Some(total(self.context.nodes.root())?.saturating_sub(waited))
    }

    /// The waits that ran, but for those within another.
    pub(super) fn waits(&self) -> impl Iterator<Item = &'a PathOn<'a, C>> {
        let is_wait = |path: &PathOn<'a, C>| path.name.get().is_wait();
        (self
            .heads()
            .filter_map(|head| self.context.path(head.number())))
        .filter(move |path| is_wait(path) && !path.lineage().skip(1).any(is_wait))
    }

    #[inline(always)]
    pub(super) fn width(&self) -> usize {
        self.columns.all().len() + 1
    }

    pub(super) fn heads(&self) -> impl ExactSizeIterator<Item = RowHead> + use<'h, C> {
        self.rows.iter().step_by(self.width()).copied().map(RowHead)
    }

    #[inline(always)]
    pub(super) fn shift(&self, column: &Column<C::Words>) -> u32 {
        match column.id.get().is_cycles() {
            true => self.header.shift.into(),
            false => 0,
        }
    }

    #[inline(always)]
    pub(super) fn root_row(&self) -> &'h [u64] {
        (self.rows.get(self.rows.len().wrapping_sub(self.width())..)).unwrap_or_default()
    }

    /// Tells each path where its row is, unless this was the last frame to do so.
    #[inline(always)]
    fn point_paths_at_rows(&self) {
        // A new node holds 0.
        let (root, stamp) = (self.context.nodes.root(), !(self.header.number as u32));
        if root.row.get() != stamp {
            self.index_rows();
            root.row.set(stamp);
        }
    }

    #[cold]
    #[inline(never)]
    pub(super) fn index_rows(&self) {
        for (index, head) in (0..).zip(self.heads()) {
            self.context
                .path(head.number())
                .inspect(|path| path.row.set(index));
        }
    }

    /// The rows from this path's on, or none if it did not run. The paths must point at them.
    #[inline(always)]
    fn row(&self, path: &PathOn<'a, C>) -> &'h [u64] {
        // One that did not run points at another's row, or at none.
        let (number, index) = (path.id().number(), path.row.get() as usize);
        match self.rows.get(index * self.width()..) {
            _ if number == 0 => self.root_row(),
            Some(row @ [head, ..]) if RowHead(*head).number() == number => row,
            _ => &[],
        }
    }

    #[inline(always)]
    fn at(&self, path: &'a PathOn<'a, C>) -> FrameRegion<'_, 'a, C> {
        FrameRegion { frame: self, path }
    }

    /// Whether its paths are still there to be read. If so, they now point at its rows.
    #[inline(always)]
    fn is_readable(&self) -> bool {
        let is_current = self.context.is_current();
        if is_current {
            self.point_paths_at_rows();
        }
        is_current
    }

    /// A path's counts of the event at this position. The frame must be [readable](Self::is_readable).
    #[inline(always)]
    fn net<const HAS_TOTAL: bool>(&self, path: &'a PathOn<'a, C>, position: usize) -> Option<Net> {
        let (index, column) = self.columns.of(position)?;
        let flags = Flags::from_bits_retain(self.header.flags);
        let mut net = Net::of::<HAS_TOTAL, _>(
            path,
            column,
            self.shift(column),
            #[inline(always)]
            || self.context.has_moved(column) || self.raw(position) != Some(0),
            #[inline(always)]
            |path: &PathOn<'a, C>| match self.row(path) {
                [head, steps @ ..] => Raw {
                    calls: RowHead(*head).calls().into(),
                    steps: steps.get(index).copied().unwrap_or(0),
                    flags: flags | RowHead(*head).flags(),
                },
                // It may have run in the part that the rows lack.
                [] if flags.contains(Flags::SPLIT) => Raw { flags, ..Raw::NONE },
                [] => Raw::NONE,
            },
        );
        net.marks |= Marks::from_bits_retain(self.header.marks);
        // The column's marks follow the divider as it is now.
        if self.shift(column) != 0 {
            net.marks |= Marks::APPROXIMATE;
        }
        match net.flags.is_empty() && flags.contains(Flags::COUNTED) && net.has_value() {
            // What did not run cost nothing, if anything could have been counted.
            true => net.marks = Marks::empty(),
            false => net.flags |= flags,
        }
        Some(net)
    }
}

impl<C: Core> fmt::Debug for Frame<'_, '_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame")
            .field("number", &self.number())
            .field("ticks", &self.ticks())
            .finish_non_exhaustive()
    }
}

/// One call path's part of a [`Frame`].
#[derive(Clone, Copy)]
pub struct FrameRegion<'f, 'a, C: Core> {
    frame: &'f Frame<'f, 'a, C>,
    path: &'a PathOn<'a, C>,
}

impl<C: Core> FrameRegion<'_, '_, C> {
    /// The path's id, by which samples and logs refer to it.
    pub fn id(&self) -> RegionId<'static> {
        self.path.id()
    }

    /// The region's name: empty for the whole frame.
    pub fn name(&self) -> Name {
        self.path.name.get()
    }

    /// The path that encloses it: `None` for the whole frame.
    pub fn parent(&self) -> Option<RegionId<'static>> {
        self.path.parent.get().map(Path::id)
    }

    /// How many regions are open when it is: 0 for the whole frame.
    pub fn depth(&self) -> usize {
        self.path.lineage().skip(1).count()
    }

    /// How many calls ended in the frame: 1 for the whole frame.
    #[inline(always)]
    pub fn calls(&self) -> u32 {
        self.frame.point_paths_at_rows();
        (self.frame.row(self.path).first()).map_or(0, |head| RowHead(*head).calls())
    }

    /// Whether it was open at any time in the frame.
    pub fn has_run(&self) -> bool {
        self.frame.point_paths_at_rows();
        !self.frame.row(self.path).is_empty()
    }

    /// Its count of `event` in the frame, with the regions within it.
    pub fn total(&self, event: Event<C>) -> Count {
        let position = event.position_in(self.frame.events());
        (position.and_then(|position| self.total_at(position))).unwrap_or(Count::absent(event))
    }

    /// Its self cost: the total less its children's.
    pub fn own(&self, event: Event<C>) -> Count {
        let position = event.position_in(self.frame.events());
        (position.and_then(|position| self.own_at(position))).unwrap_or(Count::absent(event))
    }

    /// The total of the event at this position of the list: `None` if that had no counter.
    #[inline]
    fn total_at(&self, position: usize) -> Option<Count> {
        self.counts_apart(position).map(|[total, _]| total)
    }

    /// The self cost of the event at this position of the list: `None` if that had no counter.
    #[inline]
    fn own_at(&self, position: usize) -> Option<Count> {
        self.counts_apart(position).map(|[_, own]| own)
    }

    /// The total and the self cost of the event at this position of [`Frame::events`]: `None` if it
    /// had no counter. This is quicker than asking for each.
    #[inline(always)]
    pub fn counts_at(&self, position: usize) -> Option<[Count; 2]> {
        self.frame.is_readable().then_some(())?;
        let net = self.frame.net::<true>(self.path, position)?;
        Some(net.counts(self.path.is_renamed()))
    }

    /// Gives `take` its self cost of the event at each of these positions, for a log.
    #[inline(always)]
    pub(crate) fn each_own(
        &self,
        positions: impl Iterator<Item = usize>,
        mut take: impl FnMut(usize, Count) -> fmt::Result,
    ) -> fmt::Result {
        // A frame that is being logged is readable.
        self.frame.is_readable().then_some(()).ok_or(fmt::Error)?;
        let is_renamed = self.path.is_renamed();
        for position in positions {
            let net = self
                .frame
                .net::<false>(self.path, position)
                .ok_or(fmt::Error)?;
            take(position, net.counts(is_renamed)[1])?;
        }
        Ok(())
    }

    /// [`counts_at`](Self::counts_at) out of line, so that callers off the hot path share one copy.
    #[inline(never)]
    pub(crate) fn counts_apart(&self, position: usize) -> Option<[Count; 2]> {
        self.counts_at(position)
    }
}

impl<C: Core> fmt::Debug for FrameRegion<'_, '_, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FrameRegion")
            .field("id", &self.id())
            .field("name", &self.name())
            .field("calls", &self.calls())
            .finish_non_exhaustive()
    }
}
