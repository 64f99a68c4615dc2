//! The records of a history of frames.

use core::fmt::{self, Write};

use super::Log;
use super::fields::distinct;
use super::wire::Record;
use crate::driver::TickRate;
use crate::profile::{Frame, FrameRegion, History, MissedFrames, TracedCall};
use crate::{Core, Count, Event, Pmu};

/// A record holds about this many numbers, so that its line stays under 400 bytes.
const NUMBERS_PER_RECORD: usize = 24;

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

    fn iter(self) -> impl Iterator<Item = usize> {
        let rests = core::iter::successors(Some(self.0), |rest| Some(rest & rest.wrapping_sub(1)));
        (rests.take_while(|rest| *rest != 0)).map(|rest| rest.trailing_zeros() as usize)
    }

    fn len(self) -> usize {
        self.iter().count()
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
        let total = |position: usize| frame.events().get(position).map(|it| frame.total(*it));
        let has_value = |position: &usize| total(*position).and_then(Count::value).is_some();
        let counted = Positions::of(named.iter().filter(has_value));
        let (regions, calls) = (frame.active(), frame.calls());

        let mut record = self.row("frame", table)?;
        record.number("number", frame.number())?;
        record.number("before", before)?;
        if let Some((start, ticks)) = frame.start().zip(frame.ticks()) {
            record.number("start", start)?;
            record.number("ticks", ticks)?;
        }
        if frame.is_over_budget() {
            record.number("over", 1)?;
        }
        record.list("total", named.iter().map(total), Record::marked)?;
        record.list(
            "raw",
            counted.iter().map(|it| frame.raw(it)),
            Record::decimal,
        )?;
        record.number("regions", regions.len() as u64)?;
        if let Some((calls, lacking)) = &calls {
            record.number("calls", calls.len() as u64)?;
            record.number("untraced", *lacking)?;
        }
        record.finish()?;

        let place = (table, frame.number());
        let write = |record: &mut Record<'_>, region| record.region(&region, counted);
        self.batches("frame-costs", place, 2 + counted.len(), regions, write)?;
        let write = |record: &mut Record<'_>, call| record.call(&call, counted);
        calls.map_or(Ok(()), |(calls, _)| {
            self.batches("frame-calls", place, 1 + 2 * counted.len(), calls, write)
        })
    }

    /// Writes items of so many numbers each, in as many records as they need.
    #[inline(never)]
    fn batches<T>(
        &mut self,
        kind: &str,
        (table, frame): (u64, u64),
        numbers: usize,
        mut items: impl ExactSizeIterator<Item = Option<T>>,
        write: impl Fn(&mut Record<'_>, T) -> fmt::Result,
    ) -> fmt::Result {
        let batch = NUMBERS_PER_RECORD.checked_div(numbers).unwrap_or(0).max(1);
        while items.len() > 0 {
            let mut record = self.row(kind, table)?;
            record.number("frame", frame)?;
            record.list("at", items.by_ref().take(batch), &write)?;
            record.finish()?;
        }
        Ok(())
    }
}

impl Record<'_> {
    fn list<T>(
        &mut self,
        key: &str,
        items: impl Iterator<Item = Option<T>>,
        write: impl Fn(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.key(key)?;
        items.flatten().enumerate().try_for_each(|(index, item)| {
            if index > 0 {
                self.sign(b',')?;
            }
            write(self, item)
        })
    }

    #[inline(never)]
    fn sign(&mut self, sign: u8) -> fmt::Result {
        self.write(|pen| pen.push(sign))
    }

    /// A count's value if it has one, then `~` and its marks if it has any.
    fn marked(&mut self, count: Count) -> fmt::Result {
        count.value().map_or(Ok(()), |value| self.decimal(value))?;
        match count.marks().bits() {
            0 => Ok(()),
            bits => self.sign(b'~').and_then(|()| self.decimal(bits.into())),
        }
    }

    fn then(&mut self, number: u64) -> fmt::Result {
        self.sign(b':').and_then(|()| self.decimal(number))
    }

    fn region<C: Core>(
        &mut self,
        region: &FrameRegion<'_, '_, C>,
        counted: Positions,
    ) -> fmt::Result {
        self.decimal(region.id().number().into())?;
        self.then(region.calls().into())?;
        (counted.iter().filter_map(|it| region.own_at(it)))
            .try_for_each(|own| self.sign(b':').and_then(|()| self.marked(own)))
    }

    fn call<C: Core>(&mut self, call: &TracedCall<'_, '_, C>, counted: Positions) -> fmt::Result {
        self.decimal(call.region().number().into())?;
        (counted.iter().filter_map(|it| call.extent(it)))
            .try_for_each(|(before, within)| self.then(before).and_then(|()| self.then(within)))
    }
}
