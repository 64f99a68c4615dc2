//! Puts a boot's frames together from their records. A frame that lacks a cost is lost whole.

mod live;

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use tickmark::driver::TickRate;

use super::fields;
use super::packed::Numbers;
use super::pending::Pending;
use super::recent::Recent;
use super::record::Record;
use super::summing::{Link, Summing};
use crate::logs::model::{Boot, Clash, DEEPEST, Frame, History, Losses, Path, Region, Span, Spool};

/// The most events in a table, which is four times what a profiler takes.
pub const MOST_EVENTS: usize = 64;

#[derive(Default)]
pub struct Histories {
    /// Whether the frames are wanted, and not just their number.
    pub keeps_frames: bool,
    /// How many of each table's latest frames to keep for a viewer.
    pub window: usize,
    /// The tables, keyed by the sequence numbers of their opening records.
    open: BTreeMap<u64, Assembly>,
    pub summing: Summing,
}

#[derive(Default)]
struct Assembly {
    history: History,
    link: Link,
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
    pub fn open(&mut self, record: &Record<'_>, boot: &Boot) -> Result<()> {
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
            spool: self.keeps_frames.then(Spool::new),
            ..History::default()
        };
        let assembly = Assembly {
            link: self.summing.open(&history, self.open.len()),
            recent: Recent::new(self.window),
            history,
            ..Assembly::default()
        };
        self.open.insert(record.sequence, assembly);
        Ok(())
    }

    /// Adds a record to its table. If that was never opened, gives its number instead.
    pub fn add(&mut self, record: &Record<'_>, clock_hz: Option<u64>) -> Result<Option<u64>> {
        let of = record.number("of")?;
        let Some(table) = self.open.get_mut(&of) else {
            return Ok(Some(of));
        };
        let history = &mut table.history;
        history.clock_hz = history.clock_hz.or(clock_hz);
        history.has_clock_changed |= history.clock_hz != clock_hz;
        match record.kind {
            "frame-event" => describe_event(history, record)?,
            "frame-region" => describe_region(history, record)?,
            "frame-losses" => {
                history.losses = Losses {
                    overwritten: record.number("overwritten")?,
                    frozen: record.number("frozen")?,
                    bypassed: record.number("bypassed")?,
                    dropped_calls: record.number("dropped-calls")?,
                };
            }
            "frame" => table.begin_frame(record, &mut self.summing)?,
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
            let mut history = table.history;
            history.lost_in_log =
                table.written.saturating_add(table.strays) - history.frames - table.repeats;
            history.clock_hz = history.clock_hz.or(first_clock_hz);
            history.pace.per_tick = history.cycles_per_tick();
            history
        };
        let histories = self.open.into_values().map(finish).collect();
        (histories, self.summing)
    }
}

impl Assembly {
    fn begin_frame(&mut self, record: &Record<'_>, summing: &mut Summing) -> Result<()> {
        let mut packed = Numbers::of(record)?;
        let pending = Pending::new(record, packed.as_mut())?;
        let (number, before) = (pending.frame.number, pending.before);
        if let Some(earlier) = self
            .pending
            .as_ref()
            .filter(|earlier| earlier.is_like(&pending))
        {
            // A writer that is unsure of a frame's arrival may send it again.
            let is_whole = earlier.is_whole();
            self.is_repeating = is_whole;
            self.repeats += u64::from(before >= self.written);
            self.written = self.written.max(before.saturating_add(1));
            if !is_whole {
                self.pending = Some(pending);
            }
            return self.fill(record, packed);
        }
        let follows = Some(number) > self.latest && before >= self.written;
        ensure!(follows, Clash("its frame does not follow the last"));
        let written = before.checked_add(1).context("`before` is too large")?;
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
        self.history.frames += 1;
        for event in frame.events() {
            let usual = self.history.usual_marks.entry(event).or_insert(u16::MAX);
            *usual &= frame.totals[event].marks;
        }
        if let Some(span) = Span::of(&self.history, frame) {
            self.history.pace.add(frame.number, span);
        }
        summing.add(&mut self.link, &self.history, pending.sequence, frame);
        if let Some(spool) = &mut self.history.spool {
            spool.push(frame);
        }
        self.recent.push_frame(pending.frame);
    }
}

/// A region whose record is lost gets a stand-in.
pub fn place_of(history: &mut History, id: u64) -> usize {
    // Unless a record is lost, the place is the id.
    let guess = usize::try_from(id).unwrap_or(0);
    if history
        .regions
        .get_index(guess)
        .is_some_and(|it| *it.0 == id)
    {
        return guess;
    }
    let entry = history.regions.entry(id);
    let place = entry.index();
    entry.or_insert_with(|| Region {
        path: Path::ROOT.child(format!("(lost region {id})").into()),
        is_adrift: true,
        ..Region::default()
    });
    place
}

fn describe_event(history: &mut History, record: &Record<'_>) -> Result<()> {
    let index = usize::try_from(record.number("index")?).unwrap_or(usize::MAX);
    let (name, event) = (record.text("name")?, fields::event(record)?);
    ensure!(index < MOST_EVENTS, "`index` is {MOST_EVENTS} or more");
    let is_new = !history.events.contains_key(&index);
    ensure!(is_new, Clash("its event is a repeat"));
    history.events.insert(index, name);
    if event.is_cycles {
        history.cycles.get_or_insert(index);
    }
    history
        .metrics
        .extend(event.metric.map(|metric| (index, metric)));
    if event.unit.is_time() {
        history.times.insert(index);
    }
    Ok(())
}

fn describe_region(history: &mut History, record: &Record<'_>) -> Result<()> {
    let (id, parent) = (record.number("id")?, record.number("parent")?);
    let name = record.text("name")?;
    let is_new = id != parent && !history.regions.contains_key(&id);
    ensure!(is_new, Clash("its region is a repeat"));
    let parent = place_of(history, parent);
    let above = history.regions[parent];
    ensure!(above.path.depth() < DEEPEST, "it is over {DEEPEST} deep");
    let region = Region {
        path: above.path.child(name),
        parent,
        is_adrift: above.is_adrift,
        is_wait: false,
    };
    history.regions.insert(id, region);
    Ok(())
}
