//! One frame's figures.

use core::fmt;

use super::layout::{Columns, Header, Scale, from_count_word, from_row_head};
use crate::event::{Words, steps_between};
use crate::profile::node::Nodes;
use crate::profile::path::Path;
use crate::profile::schedule::MOST_EVENTS;
use crate::profile::trace::{CallRing, CallSlot};
use crate::profile::tree::RESERVED;
use crate::profile::{Name, RegionId};
use crate::{Core, Count, CounterId, Event, Marks};

/// What a frame's numbers refer to. Reading it needs no hold on the profiler.
pub(super) struct Legend<'h, 'a, C: Core> {
    pub(super) nodes: Nodes<'a, C>,
    /// The highest number of a path when the last frame ended. Later nodes may hold anything.
    pub(super) newest: RegionId,
    pub(super) calls: Option<CallRing<'h, C>>,
    pub(super) listed: usize,
    pub(super) events: [Event<C>; MOST_EVENTS],
}

impl<'a, C: Core> Legend<'_, 'a, C> {
    pub(super) fn events(&self) -> &[Event<C>] {
        self.events.get(..self.listed).unwrap_or(&self.events)
    }

    #[inline]
    pub(super) fn path(&self, id: RegionId) -> Option<&'a Path<'a, C>> {
        let index = (id.0 as usize)
            .checked_sub(1)
            .map_or(0, |it| it.saturating_add(RESERVED));
        self.nodes.get(index).filter(|_| id <= self.newest)
    }
}

/// What one frame of a [`History`](super::History) cost, with the probes' cost subtracted.
///
/// No count is scaled: an event whose group did not have this frame is marked not scheduled.
#[derive(Clone, Copy)]
pub struct Frame<'h, 'a, C: Core> {
    legend: &'h Legend<'h, 'a, C>,
    header: &'h [u64; Header::WORDS],
    columns: Columns,
    scales: &'h [u64],
    rows: &'h [u64],
}

impl<'h, 'a, C: Core> Frame<'h, 'a, C> {
    #[inline]
    pub(super) fn new(legend: &'h Legend<'h, 'a, C>, words: &'h [u64]) -> Option<Self> {
        let (header, rest) = words.split_first_chunk()?;
        let columns = Header::from_words(header).columns;
        let (scales, rows) = rest.split_at_checked(columns.len * Scale::WORDS)?;
        Some(Self {
            legend,
            header,
            columns,
            scales,
            rows,
        })
    }

    #[inline(always)]
    fn header(&self) -> Header {
        Header::from_words(self.header)
    }

    /// Its number: the frames that the profiler had ended before it, from 0.
    pub fn number(&self) -> u64 {
        self.header().number
    }

    /// How long it lasted, pauses aside, in ticks of the history's clock if there is one.
    pub fn ticks(&self) -> Option<u64> {
        self.header().time.map(|(_, ticks)| ticks)
    }

    /// Whether it went over the history's budget.
    pub fn is_over_budget(&self) -> bool {
        self.header().is_over_budget
    }

    /// The profiler's events, in the order given.
    pub fn events(&self) -> &'h [Event<C>] {
        self.legend.events()
    }

    /// The whole frame's count of `event`.
    pub fn total(&self, event: Event<C>) -> Count {
        let root = self.region(0);
        root.map_or(Count::absent(event), |root| root.total(event))
    }

    /// The whole frame and then every region, depth first. Those that did not run in it are there
    /// too, so that the rows of an overlay keep their places.
    pub fn regions(&self) -> impl Iterator<Item = FrameRegion<'_, 'a, C>> {
        let root = self.legend.path(RegionId::NONE);
        (root.into_iter().flat_map(Path::subtree)).map(|path| self.at(path))
    }

    /// The region with this [number](RegionId::number). Region 0 is the whole frame.
    pub fn region(&self, number: u32) -> Option<FrameRegion<'_, 'a, C>> {
        self.legend.path(RegionId(number)).map(|path| self.at(path))
    }

    /// The region that these names lead to, outermost first.
    pub fn find(&self, names: &[&str]) -> Option<FrameRegion<'_, 'a, C>> {
        let root = self.legend.path(RegionId::NONE)?;
        let path = names.iter().try_fold(root, |path, name| {
            (path.children()).find(|child| child.name.get().as_bytes() == name.as_bytes())
        });
        path.map(|path| self.at(path))
    }

    /// The clock as it began.
    pub(crate) fn start(&self) -> Option<u64> {
        self.header().time.map(|(start, _)| start)
    }

    /// The whole frame and the regions that ran in it, by their numbers.
    pub(crate) fn active(&self) -> impl ExactSizeIterator<Item = Option<FrameRegion<'_, 'a, C>>> {
        (0..self.len()).map(move |index| {
            let row = self.row(index)?;
            let path = self.legend.path(from_row_head(*row.first()?).0)?;
            let frame = self;
            Some(FrameRegion { frame, path, row })
        })
    }

    /// The whole frame's count of the event at this position, with the probes'.
    pub(crate) fn raw(&self, position: usize) -> Option<u64> {
        Some(self.scale(position)?.raw)
    }

    /// The calls that the tracer still has, in the order that they ended, and how many it lacks.
    /// `None` if there is no tracer.
    pub(crate) fn calls(
        &self,
    ) -> Option<(
        impl ExactSizeIterator<Item = Option<TracedCall<'_, 'a, C>>>,
        u64,
    )> {
        let slots = (self.legend.calls?).calls(self.header().first_call, self.header().traced);
        let lacking = self.header().pieces.saturating_sub(slots.len() as u64);
        let frame = self;
        let calls = slots.map(move |slot| slot.map(|slot| TracedCall { frame, slot }));
        Some((calls, lacking))
    }

    fn scale(&self, position: usize) -> Option<Scale> {
        let start = self.columns.of(position)? * Scale::WORDS;
        (self.scales.get(start..)?.first_chunk()).map(Scale::from_words)
    }

    fn len(&self) -> usize {
        let width = self.columns.len.saturating_add(1);
        self.rows.len().checked_div(width).unwrap_or(0)
    }

    fn row(&self, index: usize) -> Option<&'h [u64]> {
        let width = self.columns.len + 1;
        self.rows.get(index * width..)?.get(..width)
    }

    fn at(&self, path: &'a Path<'a, C>) -> FrameRegion<'_, 'a, C> {
        // A path's row is no further on than its number, and right there if all before it ran.
        let id = path.id.get();
        let (mut low, mut high, mut middle) = (0, (id.0 as usize).saturating_add(1), id.0 as usize);
        let mut row: &[u64] = &[];
        while low < high {
            match self.row(middle) {
                Some(found @ [head, ..]) if from_row_head(*head).0 == id => {
                    (row, high) = (found, 0)
                }
                Some([head, ..]) if from_row_head(*head).0 < id => low = middle + 1,
                _ => high = middle,
            }
            middle = (low + high) / 2;
        }
        let frame = self;
        FrameRegion { frame, path, row }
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
    path: &'a Path<'a, C>,
    /// Empty if it did not run.
    row: &'f [u64],
}

impl<C: Core> FrameRegion<'_, '_, C> {
    /// Its number in samples and logs.
    pub fn id(&self) -> RegionId {
        self.path.id.get()
    }

    /// The region's name: empty for the whole frame.
    pub fn name(&self) -> Name {
        self.path.name.get()
    }

    /// The path that encloses it: `None` for the whole frame.
    pub fn parent(&self) -> Option<RegionId> {
        self.path.parent.get().map(|parent| parent.id.get())
    }

    /// How many regions are open when it is: 0 for the whole frame.
    pub fn depth(&self) -> usize {
        self.path.lineage().skip(1).count()
    }

    /// How many calls ended in the frame: 1 for the whole frame.
    pub fn calls(&self) -> u32 {
        self.row.first().map_or(0, |head| from_row_head(*head).1)
    }

    /// Its count of `event` in the frame, with the regions within it.
    pub fn total(&self, event: Event<C>) -> Count {
        let position = event.position_in(self.frame.events());
        (position.and_then(|it| self.total_at(it))).unwrap_or(Count::absent(event))
    }

    /// Its self cost: the total less its children's.
    pub fn own(&self, event: Event<C>) -> Count {
        let position = event.position_in(self.frame.events());
        (position.and_then(|it| self.own_at(it))).unwrap_or(Count::absent(event))
    }

    /// [`total`](Self::total) for the event at this position of the list, which is quicker: `None`
    /// if that had no counter.
    #[inline]
    pub fn total_at(&self, position: usize) -> Option<Count> {
        let column = self.frame.columns.of(position)?;
        if let Some(word) = self.row.get(1 + column) {
            return Some(from_count_word(*word));
        }
        // What did not run cost nothing, if anything could have been counted.
        let whole = from_count_word(*self.frame.rows.get(1 + column)?);
        let marks = whole.value().map_or(whole.marks(), |_| Marks::empty());
        Some(Count::new(0).marked(marks))
    }

    /// [`own`](Self::own), likewise.
    pub fn own_at(&self, position: usize) -> Option<Count> {
        let children = self.path.children();
        let totals = children.filter_map(|child| self.frame.at(child).total_at(position));
        Some(totals.fold(self.total_at(position)?, |own, child| {
            (own.less(child.value().unwrap_or(0))).marked(child.marks() & Marks::APPROXIMATE)
        }))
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

/// One call, or the part of it that lies in the frame.
pub(crate) struct TracedCall<'f, 'a, C: Core> {
    frame: &'f Frame<'f, 'a, C>,
    slot: &'f CallSlot<C>,
}

impl<C: Core> TracedCall<'_, '_, C> {
    pub(crate) fn region(&self) -> RegionId {
        self.slot.region.get()
    }

    /// The events in the frame before its entry, and from then to its exit, with the probes'.
    pub(crate) fn extent(&self, position: usize) -> Option<(u64, u64)> {
        let scale = self.frame.scale(position)?;
        let (id, origin) = (
            CounterId::new(scale.index as u8),
            Words::splat(scale.origin),
        );
        let [entry, exit] = [&self.slot.entry, &self.slot.exit]
            .map(|words| steps_between(&origin, &words.get(), id));
        // A call may have been open when the history began.
        let entry = if entry > exit { 0 } else { entry };
        let events = |steps: u64| steps.wrapping_mul(scale.step.into());
        Some((events(entry), events(exit - entry)))
    }
}
