//! Puts a boot's frames together from their records. A frame that lacks a cost is lost whole.

mod live;

use std::rc::Rc;

use anyhow::{Context, Result, ensure};
use indexmap::IndexMap;
use tickmark::driver::TickRate;

use super::naming::{self, Orphans};
use super::packed::Numbers;
use super::pending::Pending;
use super::recent::Recent;
use super::record::Record;
use super::summing::{Slot, Summing};
use crate::logs::model::{Boot, Clash, Frame, History, Losses, Region, Span, Spool};
use crate::text::sum;

#[derive(Default)]
pub struct Histories {
    /// Whether the frames are wanted, and not just their number.
    pub keeps_frames: bool,
    /// How many of each table's latest frames to keep for a viewer.
    pub window: usize,
    /// The tables, keyed by the sequence numbers of their opening records.
    open: IndexMap<u64, Assembly>,
    pub summing: Summing,
}

#[derive(Default)]
struct Assembly {
    history: History,
    orphans: Orphans,
    slot: Slot,
    spool: Option<Spool<Frame>>,
    recent: Recent<Frame>,
    /// The frame whose records are arriving.
    pending: Option<Pending>,
    /// The highest number of a frame that any record has named.
    latest: Option<u64>,
    /// The frames that the device is known to have written.
    written: u64,
    /// Frames since the last `frame` record whose own is lost.
    strays: u64,
    /// Whether the records that are arriving are a second copy of the pending frame's.
    is_repeating: bool,
    /// The copies that `written` includes.
    repeats: u64,
}

impl Histories {
    /// Opens table `number`, unless the record is a repeat and it is open. It `is_late` if it
    /// began before the first record that was read.
    pub fn open(
        &mut self,
        number: u64,
        record: &Record<'_>,
        boot: &Boot,
        is_late: bool,
    ) -> Result<()> {
        let cycles = record.optional_number("tick-cycles")?;
        let cycles = cycles.map(u32::try_from).transpose().ok();
        let cycles = cycles.context("`tick-cycles` is too large")?;
        let hz = record.optional_number("tick-hz")?;
        ensure!(cycles != Some(0) && hz != Some(0), "its clock has no rate");
        let history = History {
            label: record.text("label")?,
            thread: record.thread(&boot.threads)?,
            tree: record.tree()?,
            tick_rate: hz.map(TickRate::Hertz).or(cycles.map(TickRate::Cycles)),
            clock_hz: boot.clock_hz,
            regions: [(0, Region::default())].into(),
            missed: is_late.then_some(0),
            may_skip: record.optional_number("skips")? > Some(0),
            ..History::default()
        };
        if let Some(Assembly { history: known, .. }) = self.open.get(&number) {
            // A thread may have been given another name since.
            let figures = |table: &History| {
                let thread = table.thread.map(|thread| thread.number);
                (thread, table.tree, table.tick_rate)
            };
            let is_same = known.label == history.label && figures(known) == figures(&history);
            ensure!(is_same, Clash("its table was described otherwise"));
            return Ok(());
        }
        let assembly = Assembly {
            spool: self.keeps_frames.then(Spool::new),
            slot: self.summing.open(&history, self.open.len()),
            recent: Recent::new(self.window),
            history,
            ..Assembly::default()
        };
        self.open.insert(number, assembly);
        Ok(())
    }

    pub fn is_open(&self, number: u64) -> bool {
        self.open.contains_key(&number)
    }

    /// Adds a record to its table. If that was never opened, gives its number instead.
    pub fn add(&mut self, record: &Record<'_>, clock_hz: Option<u64>) -> Result<Option<u64>> {
        let of = record.number("of")?;
        let Some(table) = self.open.get_mut(&of) else {
            return Ok(Some(of));
        };
        let history = &mut table.history;
        history.clock_hz = history.clock_hz.or(clock_hz);
        let is_name = matches!(record.kind, "frame-event" | "frame-region");
        history.has_clock_changed |= !is_name && history.clock_hz != clock_hz;
        match record.kind {
            "frame-event" => naming::describe_event(history, record)?,
            "frame-region" => table.orphans.describe_region(history, record)?,
            "frame-losses" => {
                history.losses = Losses {
                    overwritten: record.number("overwritten")?,
                    frozen: record.number("frozen")?,
                    bypassed: record.number("bypassed")?,
                    dropped_calls: record.number("dropped-calls")?,
                    foreign: record.optional_number("foreign")?,
                    was_behind: record.optional_number("behind")? > Some(0),
                };
            }
            "frame" | "frame-sum" => table.begin_frame(record, &mut self.summing)?,
            _ => table.add_items(record, &mut self.summing)?,
        }
        Ok(None)
    }

    /// The number of the frame that came last, of the lowest thread that has any.
    pub fn latest_frame(&self) -> Option<u64> {
        let tables = self
            .open
            .values()
            .rev()
            .filter(|table| table.latest.is_some());
        tables
            .min_by_key(|table| table.history.thread.unwrap_or_default().number)?
            .latest
    }

    /// A program may give its only clock after its tables.
    pub fn finish(mut self, first_clock_hz: Option<u64>) -> (Vec<History>, Summing) {
        let finish = |mut table: Assembly| {
            table.end_frame(&mut self.summing);
            let lost_in_log = table.lost();
            let mut history = table.history;
            (history.lost_in_log, history.spool) = (lost_in_log, table.spool.map(Rc::new));
            history.clock_hz = history.clock_hz.or(first_clock_hz);
            history.pace.per_tick = history.cycles_per_tick();
            history
        };
        let histories = self.open.into_values().map(finish).collect();
        (histories, self.summing)
    }
}

impl Assembly {
    /// Whether it was joined late, and no frame has yet said how many went before.
    fn is_joining(&self) -> bool {
        self.history.missed.is_some() && self.written == 0
    }

    /// The frames that were written and are neither here nor arriving.
    fn lost(&self) -> u64 {
        let strays = if self.is_joining() { 0 } else { self.strays };
        let arriving = (self.pending.as_ref()).map_or(0, |pending| pending.frame.count());
        let missed = self.history.missed.unwrap_or(0);
        let known = sum([self.history.frames, self.repeats, missed, arriving]);
        self.written.saturating_add(strays).saturating_sub(known)
    }

    fn begin_frame(&mut self, record: &Record<'_>, summing: &mut Summing) -> Result<()> {
        let mut packed = Numbers::of(record)?;
        let pending = Pending::new(record, packed.as_mut())?;
        let (number, before) = (pending.frame.number, pending.before);
        let count = pending.frame.count();
        let written = before.checked_add(count).context("`before` is too large")?;
        if let Some(earlier) = self
            .pending
            .as_ref()
            .filter(|earlier| earlier.is_like(&pending))
        {
            // A writer that is unsure of a frame's arrival may send it again.
            let is_whole = earlier.is_whole();
            self.is_repeating = is_whole;
            self.repeats += if before >= self.written { count } else { 0 };
            self.written = self.written.max(written);
            if !is_whole {
                self.pending = Some(pending);
            }
            return self.fill(record, packed);
        }
        let follows = Some(number) > self.latest && before >= self.written;
        ensure!(follows, Clash("its frame does not follow the last"));
        if self.is_joining() {
            self.history.missed = Some(before);
        }
        self.end_frame(summing);
        self.history.width = self.history.width.max(pending.frame.totals.len());
        (self.latest, self.written, self.strays) = (Some(number), written, 0);
        (self.pending, self.is_repeating) = (Some(pending), false);
        self.fill(record, packed)
    }

    /// Adds a `frame-costs` or `frame-calls` record.
    fn add_items(&mut self, record: &Record<'_>, summing: &mut Summing) -> Result<()> {
        let mut packed = Numbers::of(record)?;
        let number = (packed.as_mut()).map_or_else(|| record.number("frame"), Numbers::next)?;
        ensure!(Some(number) >= self.latest, Clash("its frame is over"));
        if Some(number) > self.latest {
            self.end_frame(summing);
            (self.latest, self.strays) = (Some(number), self.strays + 1);
        }
        self.fill(record, packed)
    }

    /// Gives the pending frame a record's regions or calls.
    fn fill(&mut self, record: &Record<'_>, packed: Option<Numbers>) -> Result<()> {
        let Some(pending) = self.pending.as_mut().filter(|_| !self.is_repeating) else {
            return Ok(());
        };
        let outcome = pending.add(&mut self.history, record, packed);
        // A part of the record may have been taken.
        outcome.inspect_err(|_| self.pending = None)
    }

    fn end_frame(&mut self, summing: &mut Summing) {
        let Some(mut pending) = self.pending.take().filter(Pending::is_whole) else {
            return;
        };
        let frame = &mut pending.frame;
        let lost = pending.calls.saturating_sub(frame.calls.len() as u64);
        frame.untraced = frame.untraced.saturating_add(lost);
        self.history.count(frame);
        for event in frame.events() {
            let usual = self.history.usual_marks.entry(event).or_insert(u16::MAX);
            *usual &= frame.totals[event].marks;
        }
        if let Some(span) = Span::of(frame, self.history.cycles) {
            self.history.pace.add(frame, span);
        }
        summing.add(self.slot, &self.history, pending.sequence, frame);
        if let Some(spool) = &mut self.spool {
            spool.push(frame);
        }
        self.recent.push_frame(pending.frame);
    }
}
