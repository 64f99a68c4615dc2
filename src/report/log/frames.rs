//! The records of a history of frames.

use core::fmt::{self, Write};
use core::num::NonZeroU32;
use core::{iter, mem};

use super::Log;
use super::fields::distinct;
use super::wire::Record;
use crate::driver::TickRate;
use crate::profile::{Frame, FrameRegion, History, MOST_EVENTS, MissedFrames, Profiler, Summed};
use crate::{Core, Count, Event, Marks, Pmu};

/// An open table of frames in a [`Log`].
#[derive(Debug)]
pub struct FrameTable {
    table: u64,
    /// The frames and the regions that its records have given.
    pub(crate) frames: u64,
    pub(crate) regions: u32,
    /// What its last `frame-losses` record said.
    pub(crate) losses: Losses,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Losses {
    missed: MissedFrames,
    dropped: u64,
    foreign: u64,
    /// Whether samples have had to wait, or to go before their frames.
    was_behind: bool,
}

/// How much of a frame has been written, so that a capture can go on with it later.
#[derive(Debug, Default)]
pub(crate) struct Progress {
    /// The rows that have been written, or `None` before the frame's first record.
    rows: Option<usize>,
    calls_left: u32,
    /// The events that have a value, and the marks that their regions' costs mostly have too.
    columns: Positions,
    usual: [Marks; MOST_EVENTS],
}

/// The positions in the profiler's list of some of its events.
#[derive(Clone, Copy, Debug, Default)]
struct Positions(u32);

impl Positions {
    /// The positions of the events that a table names: the list without its repeats.
    #[inline(never)]
    fn named<C: Core>(events: &[Event<C>]) -> Self {
        let positions =
            distinct(events).filter_map(|event| events.iter().position(|listed| *listed == event));
        Self::of(positions)
    }

    fn of(positions: impl Iterator<Item = usize>) -> Self {
        Self(positions.fold(0, |bits, position| bits | 1 << (position % 32)))
    }

    #[inline(always)]
    fn iter(mut self) -> impl Iterator<Item = usize> {
        iter::from_fn(
            #[inline(always)]
            move || {
                let lowest = NonZeroU32::new(self.0)?.trailing_zeros();
                self.0 &= self.0 - 1;
                Some(lowest as usize)
            },
        )
    }

    fn len(self) -> usize {
        self.0.count_ones() as usize
    }
}

impl<C: Core, W: Write> Log<C, W> {
    /// Opens a table for a history's frames. For a profiler that is switched off, it writes nothing.
    #[inline]
    pub fn history<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        label: &str,
        history: &History<'_, '_, P, GROUPS>,
    ) -> Result<FrameTable, fmt::Error> {
        let table = self.next_frame_table();
        if let Some(profiler) = history.profiler() {
            profiler.while_logging(|| {
                self.write_frame_table(label, history, None)?;
                (0..history.events().len())
                    .try_for_each(|index| self.frame_event(&table, history.events(), index))
            })?;
        }
        Ok(table)
    }

    /// Drains the frames that are waiting into their table, which thaws a frozen ring. No region or
    /// frame is charged for it, and its samples are left out.
    /// [`Profiler::trace`](crate::profile::Profiler::trace) has an example.
    #[inline]
    pub fn frames<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        table: &mut FrameTable,
        history: &mut History<'_, '_, P, GROUPS>,
    ) -> fmt::Result {
        match history.profiler() {
            Some(profiler) => profiler.while_logging(|| self.drain_frames(table, history)),
            None => Ok(()),
        }
    }

    /// The table that the next record would open.
    pub(crate) fn next_frame_table(&self) -> FrameTable {
        FrameTable {
            table: self.run.sequence,
            frames: 0,
            regions: 0,
            losses: Default::default(),
        }
    }

    /// Writes the record that opens a history's table, or repeats that of `table`.
    #[inline(never)]
    pub(crate) fn write_frame_table<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        label: &str,
        history: &History<'_, '_, P, GROUPS>,
        table: Option<&FrameTable>,
    ) -> fmt::Result {
        let tree = self.tree(history.root());
        let mut record = self.opening("frames", table.map(|table| table.table))?;
        record.text("label", &label)?;
        match history.tick_rate() {
            Some(TickRate::Cycles(cycles)) => record.number("tick-cycles", cycles.into())?,
            Some(TickRate::Hertz(hz)) => record.number("tick-hz", hz)?,
            None => {}
        }
        if let Some(thread) = history.profiler().and_then(|profiler| profiler.thread()) {
            record.number("thread", thread.into())?;
        }
        record.unless_zero("tree", tree)?;
        record.unless_zero("skips", history.may_skip().into())?;
        record.finish()
    }

    /// Describes the table's event with this index, if it has so many.
    #[inline(never)]
    pub(crate) fn frame_event(
        &mut self,
        table: &FrameTable,
        events: &[Event<C>],
        index: usize,
    ) -> fmt::Result {
        let Some(event) = distinct(events).nth(index) else {
            return Ok(());
        };
        let mut record = self.row("frame-event", table.table)?;
        record.number("index", index as u64)?;
        record.event(event, events)?;
        record.finish()
    }

    /// Describes the region with this number, and says whether there is one.
    pub(crate) fn frame_region<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        table: &FrameTable,
        history: &History<'_, '_, P, GROUPS>,
        number: u32,
    ) -> Result<bool, fmt::Error> {
        let Some((parent, name)) = history.describe(number) else {
            return Ok(false);
        };
        let mut record = self.row("frame-region", table.table)?;
        record.number("id", number.into())?;
        record.number("parent", parent.number().into())?;
        record.region_name(name)?;
        record.finish().map(|()| true)
    }

    /// Writes what must come before a frame: any new regions, and any new losses.
    pub(crate) fn frame_updates<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        table: &mut FrameTable,
        history: &History<'_, '_, P, GROUPS>,
        was_behind: bool,
    ) -> fmt::Result {
        while history.waiting() > 0
            && self.frame_region(table, history, table.regions.saturating_add(1))?
        {
            table.regions += 1;
        }
        let losses = Losses {
            missed: history.missed(),
            dropped: history.dropped_calls(),
            foreign: history.profiler().map_or(0, Profiler::foreign_calls),
            was_behind,
        };
        if losses != table.losses {
            let mut record = self.row("frame-losses", table.table)?;
            record.number("overwritten", losses.missed.overwritten)?;
            record.number("frozen", losses.missed.frozen)?;
            record.number("bypassed", losses.missed.bypassed)?;
            record.number("dropped-calls", losses.dropped)?;
            record.unless_zero("foreign", losses.foreign)?;
            record.unless_zero("behind", was_behind.into())?;
            record.finish()?;
            table.losses = losses;
        }
        Ok(())
    }

    fn drain_frames<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        table: &mut FrameTable,
        history: &mut History<'_, '_, P, GROUPS>,
    ) -> fmt::Result {
        self.frame_updates(table, history, false)?;
        while let Some(frame) = history.pop() {
            let outcome = self.frame(table, &frame, None, &mut Progress::default());
            table.frames = table.frames.saturating_add(1);
            outcome?;
        }
        Ok(())
    }

    /// Writes what is left of a frame, or of a sum.
    #[inline(always)]
    pub(crate) fn frame(
        &mut self,
        table: &FrameTable,
        frame: &Frame<'_, '_, C>,
        summed: Option<Summed>,
        progress: &mut Progress,
    ) -> fmt::Result {
        self.costs(table, frame, summed, progress)?;
        match progress.calls_left {
            0 => Ok(()),
            _ => self.calls(table.table, frame, progress),
        }
    }

    #[inline(never)]
    fn costs(
        &mut self,
        table: &FrameTable,
        frame: &Frame<'_, '_, C>,
        summed: Option<Summed>,
        progress: &mut Progress,
    ) -> fmt::Result {
        let number = frame.number();
        let mut regions = frame.active(progress.rows.unwrap_or(0));
        while regions.len() > 0 {
            let mut record = match (progress.rows, summed) {
                (Some(_), _) => self.packed_row("frame-costs", table.table, &[number])?,
                (None, None) => self.packed_row("frame", table.table, &[number])?,
                (None, Some(Summed { frames, span })) => self.packed_row(
                    "frame-sum",
                    table.table,
                    &[frames.into(), span.into(), number],
                )?,
            };
            if progress.rows.is_none() {
                record.frame_head(frame, table.frames, summed.is_some(), progress)?;
            }
            let (row, left) = (2 + 3 * progress.columns.len(), regions.len());
            // A further record takes a row even if that must go in pieces.
            let mut must_take = progress.rows.is_some();
            while mem::take(&mut must_take) || record.has_room_for(row) {
                let Some(Some(region)) = regions.next() else {
                    break;
                };
                record.region(&region, progress)?;
            }
            record.finish()?;
            *progress.rows.get_or_insert(0) += left - regions.len();
        }
        Ok(())
    }

    #[inline(never)]
    fn calls(
        &mut self,
        table: u64,
        frame: &Frame<'_, '_, C>,
        progress: &mut Progress,
    ) -> fmt::Result {
        let Some(mut calls) = frame.calls(progress.calls_left) else {
            return Ok(());
        };
        let columns = progress.columns;
        let each = 1 + 2 * columns.len();
        while calls.len() > 0 {
            let mut record = self.packed_row("frame-calls", table, &[frame.number()])?;
            let mut last_exits = [0; MOST_EVENTS];
            while let Some(Some(call)) = calls.next() {
                record.write(
                    #[inline(always)]
                    |cursor| cursor.packed(call.region().number().into()),
                )?;
                for position in columns.iter() {
                    let (entry, exit) = call.extent(position).ok_or(fmt::Error)?;
                    let last_exit = mem::replace(&mut last_exits[position % MOST_EVENTS], exit);
                    record.write(
                        #[inline(always)]
                        |cursor| {
                            cursor.packed(exit.wrapping_sub(last_exit));
                            cursor.packed(exit.saturating_sub(entry));
                        },
                    )?;
                }
                if !record.has_room_for(each) {
                    break;
                }
            }
            record.finish()?;
            progress.calls_left = calls.len() as u32;
        }
        Ok(())
    }

    /// Writes a record as far as these, its first packed numbers.
    fn packed_row(
        &mut self,
        kind: &str,
        table: u64,
        numbers: &[u64],
    ) -> Result<Record<'_>, fmt::Error> {
        let mut record = self.row(kind, table)?;
        record.begin_packed()?;
        record.pack(numbers).map(|()| record)
    }
}

impl Record<'_> {
    /// Writes the fields that come after a frame's number and before its rows. The table has had
    /// `before` frames.
    #[inline(always)]
    fn frame_head<C: Core>(
        &mut self,
        frame: &Frame<'_, '_, C>,
        before: u64,
        is_sum: bool,
        progress: &mut Progress,
    ) -> fmt::Result {
        let calls = frame.calls(u32::MAX).filter(|_| !is_sum);
        let calls = calls.map(|calls| calls.len());
        let (named, time) = (
            Positions::named(frame.events()),
            frame.start().zip(frame.ticks()),
        );
        let shape = u64::from(time.is_some())
            + 2 * u64::from(frame.is_over_budget())
            + 4 * u64::from(calls.is_some())
            + 8 * named.len() as u64;
        self.pack(&[frame.number().wrapping_sub(before), shape])?;
        if let Some((start, ticks)) = time {
            self.pack(&[start, ticks])?;
        }
        for (position, event) in named
            .iter()
            .filter_map(|at| Some((at, frame.events().get(at)?)))
        {
            let total = frame.total(*event);
            self.amount(total, Marks::empty())?;
            if let Some(value) = total.value() {
                self.pack_one(frame.raw(position).unwrap_or(0).wrapping_sub(value))?;
                progress.columns.0 |= 1 << position;
                progress.usual[position % MOST_EVENTS] = total.marks();
            }
        }
        self.pack_one(frame.active(0).len() as u64)?;
        calls.map_or(Ok(()), |calls| {
            progress.calls_left = calls as u32;
            let lacking = frame.all_calls().saturating_sub(calls as u64);
            self.pack(&[calls as u64, lacking])
        })
    }

    /// A region's calls, and its self cost in each column.
    #[cfg_attr(target_arch = "x86_64", inline(always))]
    #[cfg_attr(not(target_arch = "x86_64"), inline(never))]
    fn region<C: Core>(
        &mut self,
        region: &FrameRegion<'_, '_, C>,
        progress: &Progress,
    ) -> fmt::Result {
        let (number, calls) = (region.id().number(), region.calls());
        self.write(
            #[inline(always)]
            |cursor| {
                cursor.packed(number.into());
                cursor.packed(calls.into());
            },
        )?;
        region.each_own(
            progress.columns.iter(),
            #[inline(always)]
            |position, own| self.amount(own, progress.usual[position % MOST_EVENTS]),
        )
    }

    /// One number for a value with the `usual` marks. Otherwise 0, the marks, and any value.
    #[inline(always)]
    fn amount(&mut self, count: Count, usual: Marks) -> fmt::Result {
        let marks = 2 * u64::from(count.marks().bits());
        match count.value() {
            Some(value) if count.marks() == usual && value < u64::MAX => self.pack_one(value + 1),
            Some(value) => self.pack(&[0, marks + 1, value]),
            None => self.pack(&[0, marks]),
        }
    }
}
