//! The records of a history of frames.

use core::fmt::{self, Write};
use core::num::NonZeroU32;
use core::{iter, mem};

use super::Log;
use super::fields::distinct;
use super::wire::Record;
use crate::driver::TickRate;
use crate::profile::{Frame, History, MOST_EVENTS, MissedFrames, TracedCall};
use crate::{Core, Count, Event, Marks, Pmu};

/// An open table of frames in a [`Log`].
#[derive(Debug)]
pub struct FrameTable {
    table: u64,
    /// The frames and the regions that its records have given.
    frames: u64,
    regions: u32,
    /// What its last `frame-losses` record said.
    losses: (MissedFrames, u64),
}

/// The positions in the profiler's list of some of its events.
#[derive(Clone, Copy)]
struct Positions(u32);

impl Positions {
    /// Those of the events that a table names, which are these without repeats.
    fn named<C: Core>(events: &[Event<C>]) -> Self {
        let positions = distinct(events).filter_map(|it| events.iter().position(|e| *e == it));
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
        let table = self.run.sequence;
        if let Some(profiler) = history.profiler() {
            let (events, thread) = (history.events(), profiler.thread());
            let (rate, tree) = (history.tick_rate(), self.tree(history.root()));
            profiler.while_logging(|| self.open_frames(label, events, rate, thread, tree))?;
        }
        Ok(FrameTable {
            table,
            frames: 0,
            regions: 0,
            losses: Default::default(),
        })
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

    #[inline(never)]
    fn open_frames(
        &mut self,
        label: &str,
        events: &[Event<C>],
        rate: Option<TickRate>,
        thread: Option<u32>,
        tree: u64,
    ) -> fmt::Result {
        let table = self.run.sequence;
        let mut record = self.record("frames")?;
        record.text("label", &label)?;
        match rate {
            Some(TickRate::Cycles(cycles)) => record.number("tick-cycles", cycles.into())?,
            Some(TickRate::Hertz(hz)) => record.number("tick-hz", hz)?,
            None => {}
        }
        if let Some(thread) = thread {
            record.number("thread", thread.into())?;
        }
        record.unless_zero("tree", tree)?;
        record.finish()?;
        (0..).zip(distinct(events)).try_for_each(|(index, event)| {
            let mut record = self.row("frame-event", table)?;
            record.number("index", index)?;
            record.event(event, events)?;
            record.finish()
        })
    }

    fn drain_frames<P: Pmu<Core = C>, const GROUPS: usize>(
        &mut self,
        table: &mut FrameTable,
        history: &mut History<'_, '_, P, GROUPS>,
    ) -> fmt::Result {
        while let Some((parent, name)) = history.describe(table.regions.saturating_add(1)) {
            let mut record = self.row("frame-region", table.table)?;
            record.number("id", u64::from(table.regions) + 1)?;
            record.number("parent", parent.number().into())?;
            record.region_name(name)?;
            record.finish()?;
            table.regions += 1;
        }
        let losses @ (missed, dropped) = (history.missed(), history.dropped_calls());
        if losses != table.losses {
            let mut record = self.row("frame-losses", table.table)?;
            record.number("overwritten", missed.overwritten)?;
            record.number("frozen", missed.frozen)?;
            record.number("bypassed", missed.bypassed)?;
            record.number("dropped-calls", dropped)?;
            record.finish()?;
            table.losses = losses;
        }
        let named = Positions::named(history.events());
        while let Some(frame) = history.pop() {
            let before = table.frames;
            table.frames = before.saturating_add(1);
            self.frame(table.table, before, &frame, named)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn frame(
        &mut self,
        table: u64,
        before: u64,
        frame: &Frame<'_, '_, C>,
        named: Positions,
    ) -> fmt::Result {
        let (number, regions, calls) = (frame.number(), frame.active(), frame.calls());
        let time = frame.start().zip(frame.ticks());
        let shape = u64::from(time.is_some())
            + 2 * u64::from(frame.is_over_budget())
            + 4 * u64::from(calls.is_some())
            + 8 * named.len() as u64;
        let mut record = self.frame_record("frame", table, number)?;
        record.pack(&[number.wrapping_sub(before), shape])?;
        if let Some((start, ticks)) = time {
            record.pack(&[start, ticks])?;
        }
        // The events that have a value, and the marks that their regions' costs mostly have too.
        let (mut columns, mut usual) = (Positions(0), [Marks::empty(); MOST_EVENTS]);
        for (position, event) in named
            .iter()
            .filter_map(|at| Some((at, frame.events().get(at)?)))
        {
            let total = frame.total(*event);
            record.amount(&total, Marks::empty())?;
            if let Some(value) = total.value() {
                record.pack(&[frame.raw(position).unwrap_or(0).wrapping_sub(value)])?;
                columns.0 |= 1 << position;
                usual[position % MOST_EVENTS] = total.marks();
            }
        }
        record.pack(&[regions.len() as u64])?;
        if let Some((calls, lacking)) = &calls {
            record.pack(&[calls.len() as u64, *lacking])?;
        }

        let row = 2 + 3 * columns.len();
        for region in regions {
            let Some(region) = region else { continue };
            if !record.has_room_for(row) {
                record.finish()?;
                record = self.frame_record("frame-costs", table, number)?;
            }
            record.pack(&[region.id().number().into(), region.calls().into()])?;
            for position in columns.iter() {
                // By reference, since a copy of a count may become a call.
                let counts = region.counts_apart(position);
                let own = counts
                    .as_ref()
                    .map_or(&Count::NOT_SCHEDULED, |[_, own]| own);
                record.amount(own, usual[position % MOST_EVENTS])?;
            }
        }
        record.finish()?;
        calls.map_or(Ok(()), |(calls, _)| {
            self.calls((table, number), calls, columns)
        })
    }

    #[inline(never)]
    fn calls<'f, 'a: 'f>(
        &mut self,
        (table, frame): (u64, u64),
        mut calls: impl ExactSizeIterator<Item = Option<TracedCall<'f, 'a, C>>>,
        columns: Positions,
    ) -> fmt::Result {
        let each = 1 + 2 * columns.len();
        while calls.len() > 0 {
            let mut record = self.frame_record("frame-calls", table, frame)?;
            let mut last_exits = [0; MOST_EVENTS];
            while let Some(Some(call)) = calls.next() {
                record.write(
                    #[inline(always)]
                    |pen| pen.packed(call.region().number().into()),
                )?;
                for position in columns.iter() {
                    let (entry, exit) = call.extent(position).unwrap_or_default();
                    let last_exit = mem::replace(&mut last_exits[position % MOST_EVENTS], exit);
                    record.write(
                        #[inline(always)]
                        |pen| {
                            pen.packed(exit.wrapping_sub(last_exit));
                            pen.packed(exit.saturating_sub(entry));
                        },
                    )?;
                }
                if !record.has_room_for(each) {
                    break;
                }
            }
            record.finish()?;
        }
        Ok(())
    }

    /// Writes a record as far as its frame's number.
    fn frame_record(
        &mut self,
        kind: &str,
        table: u64,
        frame: u64,
    ) -> Result<Record<'_>, fmt::Error> {
        let mut record = self.row(kind, table)?;
        record.begin_packed()?;
        record.pack(&[frame]).map(|()| record)
    }
}

impl Record<'_> {
    /// One number for a value with the `usual` marks. Otherwise 0, the marks, and any value.
    #[inline(never)]
    fn amount(&mut self, count: &Count, usual: Marks) -> fmt::Result {
        let marks = 2 * u64::from(count.marks().bits());
        match count.value() {
            Some(value) if count.marks() == usual && value < u64::MAX => self.pack(&[value + 1]),
            Some(value) => self.pack(&[0, marks + 1, value]),
            None => self.pack(&[0, marks]),
        }
    }
}
