//! `tickmark trace`: writes frames and calls in Chrome's trace event format.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use itertools::chain;

use super::input::Input;
use super::slices::{self, Edge};
use super::survey::{Measure, Track};
use super::trace_file::{Event, EventArgs, Phase, TraceFile};
use crate::json::Keyed;
use crate::logs::dash::is_dash;
use crate::logs::files;
use crate::logs::model::{Cell, Frame, Region, Waits};
use crate::logs::output::tell;
use crate::text::{applicable, counted, grouped, joined};

/// A browser's viewer slows to a crawl at about this many events.
const MANY_EVENTS: u64 = 2_000_000;

#[derive(Debug, clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// The trace to write, or - for standard output
    #[arg(short, long, value_name = "FILE.json")]
    output: PathBuf,
}

pub fn run(args: &Args, out: &mut dyn Write) -> Result<()> {
    let log = args.input.read(&args.output)?;
    // A trace shows when things happened, so the set-up stays in.
    let tracks = args.input.tracks(&log, false)?;
    for track in &tracks {
        let has_figures = track.measures().any(|measure| track.has_values(measure));
        let table = track.table_name();
        ensure!(has_figures, "no frame of {table} has a count or a time");
    }
    match is_dash(&args.output) {
        true => write(&tracks, out),
        false => files::replace_with(&args.output, |out| write(&tracks, out)),
    }
}

fn write(tracks: &[Track<'_>], out: &mut dyn Write) -> Result<()> {
    let (mut file, mut caveats) = (TraceFile::begin(out)?, Vec::new());
    // The cores of one run share a clock, so their tracks line up.
    let same_run = |a: &Track<'_>, b: &Track<'_>| a.boot.number == b.boot.number;
    let mut tids = 1..;
    for run in tracks.chunk_by(same_run) {
        for (track, tid) in run.iter().zip(&mut tids) {
            let peers = run
                .iter()
                .filter(|peer| peer.history.tick_rate == track.history.tick_rate);
            let zero = peers.filter_map(|peer| peer.start).min().unwrap_or(0);
            let mut timeline = Timeline::new(track, tid, zero);
            timeline.name(&mut file)?;
            track.for_each_whole(|frame| timeline.frame(&frame, &mut file))?;
            let name = track.table_name();
            caveats.extend(
                timeline
                    .caveats()
                    .map(|caveat| format!("frames {name}: {caveat}")),
            );
        }
    }
    file.end(&caveats)?;
    caveats.iter().for_each(|caveat| tell("note", caveat));
    if file.events > MANY_EVENTS {
        let events = grouped(file.events);
        let advice = "more than a browser may open: choose some with --frames";
        tell(
            "note",
            format_args!("the trace has {events} events, {advice}"),
        );
    }
    Ok(())
}

/// One track as it is written. Its times are in nanoseconds.
struct Timeline<'t> {
    track: &'t Track<'t>,
    tid: u64,
    /// The clock's reading at the time 0.
    zero: u64,
    /// The event that places regions, and the time that one of it takes.
    axis: Option<(usize, f64)>,
    per_tick: Option<f64>,
    /// Each region's name. Viewers would tell slices apart by any arguments, so they have none.
    names: Vec<String>,
    /// They keep their slices, and each frame's figures say what they took.
    waits: Waits,
    /// The time of the latest event. No later one goes before it, so that slices always nest.
    now: u64,
    /// When the latest slice began.
    entered: u64,
    /// The regions that ended last, with none begun since, and when.
    ended: (Vec<usize>, u64),
    next_number: Option<u64>,
    /// The frames whose regions could not be placed, and those where they are summed.
    bare: u64,
    summed: u64,
}

impl<'t> Timeline<'t> {
    fn new(track: &'t Track<'t>, tid: u64, zero: u64) -> Self {
        let history = track.history;
        let event = track.main_event();
        let has_cycles = event.is_some() && event == history.cycles;
        let per_cycle = history.hz().filter(|_| has_cycles).map(|hz| 1e9 / hz);
        let nanoseconds_per_tick = history.seconds_per_tick().map(|seconds| seconds * 1e9);
        let per_tick = match (per_cycle, event) {
            (_, None) => nanoseconds_per_tick.or(Some(1.0)),
            (_, Some(event)) if history.unit(event).is_time() => nanoseconds_per_tick,
            (None, _) => history.cycles_per_tick().filter(|_| has_cycles),
            _ => history
                .cycles_per_tick()
                .and(nanoseconds_per_tick.or(Some(1.0))),
        };
        let name = |region: &Region| {
            region
                .path
                .last()
                .map_or(String::new(), ToString::to_string)
        };
        Self {
            track,
            tid,
            zero,
            axis: event.map(|event| (event, per_cycle.unwrap_or(1.0))),
            per_tick,
            names: history.regions.values().map(name).collect(),
            waits: Waits::of(history),
            now: 0,
            entered: 0,
            ended: (Vec::new(), 0),
            next_number: None,
            bare: 0,
            summed: 0,
        }
    }

    fn name(&self, file: &mut TraceFile<'_>) -> Result<()> {
        let boot = self.track.boot;
        let process = chain!(
            [format!("{}, {}", boot.core_name(), boot.name())],
            boot.caveats()
        );
        let process = Vec::from_iter(process).join("; ");
        for (key, name) in [("process_name", process), ("thread_name", self.label())] {
            self.event(file, Phase::Metadata, key, Some(EventArgs::Name { name }))?;
        }
        Ok(())
    }

    fn label(&self) -> String {
        let history = self.track.history;
        let thread = history
            .thread
            .map(|thread| self.track.boot.threads.title(thread));
        joined(chain!([history.label.to_string()], thread), " ")
    }

    fn frame(&mut self, frame: &Frame, file: &mut TraceFile<'_>) -> Result<()> {
        if let Some(missing) = self
            .next_number
            .map(|next| frame.number - next)
            .filter(|missing| *missing > 0)
        {
            let name = counted(missing, "frame") + " " + self.track.gaps();
            self.event(file, Phase::Instant, &name, None)?;
        }
        self.next_number = frame.number.checked_add(1);
        let time = frame.time.zip(self.per_tick).map(|((start, ticks), each)| {
            [start.saturating_sub(self.zero), ticks].map(|ticks| (ticks as f64 * each) as u64)
        });
        let [start, elapsed] = time.unwrap_or_default();
        let start = self.advance(start);
        let axis = self
            .axis
            .and_then(|(event, each)| Some((frame.column(event)?, each)));
        let (note, edges) = match axis {
            None => {
                self.bare += 1;
                (" (regions not placed)", Vec::new())
            }
            Some((column, _)) if frame.calls.is_empty() && frame.regions.len() > 1 => {
                self.summed += 1;
                (
                    " (regions summed)",
                    slices::of_sums(self.track.history, frame, column),
                )
            }
            Some((column, _)) if frame.untraced > 0 => (
                " (calls missing)",
                slices::of_calls(self.track.history, frame, column),
            ),
            Some((column, _)) => ("", slices::of_calls(self.track.history, frame, column)),
        };
        let at = |count: u64| {
            start.saturating_add(axis.map_or(0, |(_, each)| (count as f64 * each) as u64))
        };

        let over = if frame.is_over_budget {
            ", over budget"
        } else {
            ""
        };
        let name = format!("frame {}{over}{note}", frame.number);
        self.enter();
        self.event(file, Phase::Begin, &name, None)?;
        self.totals(frame, file)?;
        let is_traced = !frame.calls.is_empty();
        if is_traced {
            self.so_far(frame, file, |_| 0)?;
        }
        for edge in edges {
            self.advance(at(edge.at));
            self.separate(&edge);
            self.edge(frame, &edge, file)?;
        }
        let end = at(axis.map_or(0, |(column, _)| frame.raw[column]));
        self.advance(end.max(start.saturating_add(elapsed)));
        self.outlast_entry();
        self.event(file, Phase::End, &name, None)
    }

    fn enter(&mut self) {
        self.entered = self.now;
        self.ended.0.clear();
    }

    /// At any one time speedscope takes ends before beginnings, whatever their order in the file.
    /// It would drop the end of a slice of no length, and then never close those around it.
    fn outlast_entry(&mut self) {
        self.advance(self.entered.saturating_add(1));
    }

    /// Moves an edge a nanosecond on, where speedscope would take it out of turn.
    fn separate(&mut self, edge: &Edge) {
        if edge.is_entry {
            // A beginning does go before an end of the same name, and so into the wrong parent.
            let (regions, time) = &self.ended;
            let is_namesake = |region: &usize| self.names[*region] == self.names[edge.region];
            if regions.iter().any(is_namesake) {
                self.advance(time.saturating_add(1));
            }
            self.enter();
        } else {
            self.outlast_entry();
            let (regions, time) = &mut self.ended;
            if *time != self.now {
                regions.clear();
                *time = self.now;
            }
            regions.push(edge.region);
        }
    }

    fn edge(&self, frame: &Frame, edge: &Edge, file: &mut TraceFile<'_>) -> Result<()> {
        let phase = if edge.is_entry {
            Phase::Begin
        } else {
            Phase::End
        };
        self.event(file, phase, &self.names[edge.region], None)?;
        edge.call.map_or(Ok(()), |call| {
            self.so_far(frame, file, |column| {
                let (before, within) = frame.extents[call * frame.raw.len() + column];
                before.saturating_add(if edge.is_entry { 0 } else { within })
            })
        })
    }

    /// A mark with the frame's figures, and a counter for each event.
    fn totals(&self, frame: &Frame, file: &mut TraceFile<'_>) -> Result<()> {
        let mut figures = Vec::new();
        let mut work = frame.clone();
        self.waits.take_from(self.track.history, &mut work);
        for (event, total) in frame.totals.iter().enumerate() {
            let (name, unit) = (
                self.track.history.event(event),
                self.track.history.unit(event),
            );
            let cell = Cell {
                unit,
                ..total.cell()
            };
            let figure = format!("{} {}", cell.figure(), cell.notes());
            figures.push((name.to_string(), figure.trim_end().into()));
            if let Some(waited) = Measure::Event(event).of_waits(&work) {
                figures.push((format!("{name} in waits"), unit.show(waited)));
            }
            if let Some(value) = total.value {
                self.counter(file, event, "per frame", value)?;
            }
        }
        if let Some(ticks) = frame.ticks() {
            let name = self.track.name(Measure::Time).to_string();
            figures.push((name, self.track.show(Measure::Time, ticks)));
        }
        let args = EventArgs::Figures(Keyed::from_iter(figures));
        self.event(file, Phase::Instant, "figures", Some(args))
    }

    /// A counter for each event but the axis, of how many the frame has had by now.
    fn so_far(
        &self,
        frame: &Frame,
        file: &mut TraceFile<'_>,
        value: impl Fn(usize) -> u64,
    ) -> Result<()> {
        let columns = frame.events().enumerate();
        (columns.filter(|(_, event)| Some(*event) != self.axis.map(|(axis, _)| axis)))
            .try_for_each(|(column, event)| self.counter(file, event, "so far", value(column)))
    }

    /// Counters belong to a process, so with several tracks they take their tracks' names.
    fn counter(&self, file: &mut TraceFile<'_>, event: usize, key: &str, value: u64) -> Result<()> {
        let key = joined(chain!(self.track.history.unit(event).name(), [key]), " ");
        let event = self.track.history.event(event);
        let name = match self.track.boot.histories.len() {
            1 => event.to_string(),
            _ => format!("{}: {event}", self.label()),
        };
        let args = EventArgs::Counter(Keyed::from_iter([(key, value)]));
        self.event(file, Phase::Counter, &name, Some(args))
    }

    fn advance(&mut self, time: u64) -> u64 {
        self.now = self.now.max(time);
        self.now
    }

    /// Writes an event at the present time.
    fn event(
        &self,
        file: &mut TraceFile<'_>,
        phase: Phase,
        name: &str,
        args: Option<EventArgs>,
    ) -> Result<()> {
        Ok(file.add(&Event {
            phase,
            name,
            pid: self.track.boot.place,
            tid: self.tid,
            microseconds: self.now as f64 / 1e3,
            args,
        })?)
    }

    fn caveats(&self) -> impl Iterator<Item = String> {
        let (track, history) = (self.track, self.track.history);
        let frames = |frames: u64, ending: &str| (frames > 0, counted(frames, "frame") + ending);
        let (is_timed, unit) = match self.axis {
            Some((event, _)) => (
                history.unit(event).is_time()
                    || (Some(event) == history.cycles && history.hz().is_some()),
                history.event(event),
            ),
            None => (history.seconds_per_tick().is_some(), "ticks".into()),
        };
        let untraced = counted(track.untraced, "call") + " missing from the trace";
        let own = applicable([
            frames(
                self.summed,
                " without calls: each region is the sum of its calls",
            ),
            frames(self.bare, " without regions: no count to place them by"),
            (track.untraced > 0, untraced),
            (
                !is_timed,
                format!("no time is known: {unit} are shown as nanoseconds"),
            ),
        ]);
        chain!(track.boot.caveats(), track.caveats(), own)
    }
}
