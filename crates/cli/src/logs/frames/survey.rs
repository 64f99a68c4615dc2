//! What one pass over a table's frames finds.

use anyhow::{Context, Result, bail};
use itertools::chain;

use super::series::Series;
use super::set_up::SetUp;
use crate::logs::model::{Amount, Boot, Frame, FrameRange, History, Unit, Waits};
use crate::text::{Text, counted, joined};

/// What frames can be ranked by.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Measure {
    Event(usize),
    Time,
}

impl Measure {
    pub fn of(self, frame: &Frame) -> Option<u64> {
        match self {
            Self::Event(event) => frame.total(event),
            Self::Time => frame.ticks(),
        }
    }

    /// What the frame's waits had of it, if any ran.
    pub fn of_waits(self, frame: &Frame) -> Option<u64> {
        let waited = frame.waited.as_ref()?;
        match self {
            Self::Event(event) => Some(waited.costs[frame.column(event)?]),
            Self::Time => waited.ticks,
        }
    }
}

/// The chosen frames of one table.
pub struct Track<'l> {
    pub boot: &'l Boot,
    pub history: &'l History,
    range: FrameRange,
    /// What is left out of frame 0 wherever that is seen.
    pub set_up: Option<SetUp>,
    /// What is left out of every frame.
    pub waits: Waits,
    /// How many there are, and how many of those came only in sums.
    pub frames: u64,
    pub summed: u64,
    /// The frames of the sums that reach both into and out of the range, and so are left out.
    straddling: Option<FrameRange>,
    /// The numbers of the first and the last.
    pub span: Option<(u64, u64)>,
    /// The clock as the first timed frame began.
    pub start: Option<u64>,
    events: Vec<Series>,
    time: Series,
    pub over_budget: u64,
    pub untraced: u64,
}

impl<'l> Track<'l> {
    /// The frames without this set-up, and without the table's waits.
    pub fn survey(
        boot: &'l Boot,
        history: &'l History,
        range: FrameRange,
        set_up: Option<SetUp>,
    ) -> Result<Self> {
        Self::without(boot, history, range, set_up, Waits::of(history))
    }

    /// The frames as they ran.
    pub fn whole(boot: &'l Boot, history: &'l History, range: FrameRange) -> Result<Self> {
        Self::without(boot, history, range, None, Waits::default())
    }

    fn without(
        boot: &'l Boot,
        history: &'l History,
        range: FrameRange,
        set_up: Option<SetUp>,
        waits: Waits,
    ) -> Result<Self> {
        let mut track = Self {
            boot,
            history,
            range,
            set_up: None,
            waits: Waits::default(),
            frames: 0,
            summed: 0,
            straddling: None,
            span: None,
            start: None,
            events: (0..history.width).map(|_| Series::default()).collect(),
            time: Series::default(),
            over_budget: 0,
            untraced: 0,
        };
        track.straddling = each_frame(history, range, set_up.as_ref(), &waits, |frame| {
            track.add(&frame);
            Ok(())
        })?;
        chain!(&mut track.events, [&mut track.time]).for_each(Series::sort);
        Ok(Self {
            set_up,
            waits,
            ..track
        })
    }

    fn add(&mut self, frame: &Frame) {
        self.frames += frame.count();
        self.summed += frame.several.map_or(0, |several| several.frames);
        let (first, last) = self.span.unwrap_or((frame.number, 0));
        self.span = Some((first, last.max(frame.range().last)));
        self.start = self.start.or(frame.time.map(|(start, _)| start));
        self.over_budget += u64::from(frame.is_over_budget);
        self.untraced = self.untraced.saturating_add(frame.untraced);
        let (value, marks) = (frame.ticks(), 0);
        self.time.add(frame, Amount { value, marks });
        for (series, total) in self.events.iter_mut().zip(&frame.totals) {
            series.add(frame, *total);
        }
    }

    /// Visits the whole frames and the sums.
    pub fn for_each(&self, visit: impl FnMut(Frame) -> Result<()>) -> Result<()> {
        let set_up = self.set_up.as_ref();
        each_frame(self.history, self.range, set_up, &self.waits, visit).map(drop)
    }

    pub fn for_each_whole(&self, mut visit: impl FnMut(Frame) -> Result<()>) -> Result<()> {
        self.for_each(|frame| match frame.several {
            None => visit(frame),
            Some(_) => Ok(()),
        })
    }

    /// The table's caveats, and those on frames that came in sums.
    pub fn caveats(&self) -> impl Iterator<Item = String> {
        let summed = (self.summed > 0).then(|| {
            let frames = counted(self.summed, "frame");
            format!("{frames} came only as sums on a slow link: whole ones lean to the slowest")
        });
        let straddling = self.straddling.map(|frames| {
            format!("sums that reach beyond the chosen frames are left out: they lie in {frames}")
        });
        chain!(self.history.caveats(), summed, straddling)
    }

    /// What lies between two whole frames that are not next to each other.
    pub fn gaps(&self) -> &'static str {
        let has_losses = self.history.lost_in_log > 0 || self.history.losses.frames() > 0;
        match (self.summed > 0 || self.straddling.is_some(), has_losses) {
            (false, _) => "missing",
            (true, false) => "in sums",
            (true, true) => "in sums or lost",
        }
    }

    /// What its frames leave out.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let set_up = self.set_up.as_ref().map(|set_up| set_up.note(self.history));
        chain!(set_up, self.waits.note(self.history))
    }

    pub fn table_name(&self) -> String {
        self.history.name(&self.boot.threads)
    }

    pub fn whole_frames(&self) -> u64 {
        self.frames - self.summed
    }

    /// Whether it has any whole one.
    pub fn has_frames(&self) -> bool {
        self.whole_frames() > 0
    }

    pub fn why_empty(&self) -> String {
        let (name, frames) = (self.table_name(), self.history.frames);
        let reason = match frames - self.history.summed {
            0 => format!("the table {name} has no whole frame"),
            _ if self.summed > 0 || self.straddling.is_some() => {
                format!("--frames chooses no whole frame of {name}")
            }
            _ => format!(
                "--frames chooses none of the {} in {name}",
                counted(frames, "frame")
            ),
        };
        joined(chain!([reason], self.caveats()), "; ")
    }

    pub fn series(&self, measure: Measure) -> &Series {
        match measure {
            Measure::Event(event) => &self.events[event],
            Measure::Time => &self.time,
        }
    }

    /// The time if there is a clock, then each event.
    pub fn measures(&self) -> impl Iterator<Item = Measure> {
        let time = self.has_values(Measure::Time).then_some(Measure::Time);
        chain!(time, (0..self.events.len()).map(Measure::Event))
    }

    pub fn has_values(&self, measure: Measure) -> bool {
        self.series(measure).frames() > 0
    }

    pub fn name(&self, measure: Measure) -> Text {
        match measure {
            Measure::Event(event) => self.history.event(event),
            // A clock's own event has the plainer name.
            Measure::Time
                if self
                    .history
                    .events
                    .values()
                    .any(|name| name.raw() == "time") =>
            {
                "elapsed".into()
            }
            Measure::Time => "time".into(),
        }
    }

    /// The event that best stands for time: cycles, or time itself, or else the first with values.
    pub fn main_event(&self) -> Option<usize> {
        let events = chain!(self.history.durations(), 0..self.events.len());
        let mut events = events.filter(|event| *event < self.events.len());
        events.find(|event| self.has_values(Measure::Event(*event)))
    }

    /// The measure with this name. Unasked, it is one that no slow frame is likely to lack.
    pub fn choose(&self, name: Option<&str>) -> Result<Measure> {
        let table = self.table_name();
        let usable = Vec::from_iter(self.measures().filter(|measure| self.has_values(*measure)));
        let Some(name) = name else {
            let len = |measure| self.series(measure).frames();
            let main = self.main_event();
            let main =
                main.filter(|event| self.history.durations().any(|duration| duration == *event));
            let main = main.map(Measure::Event);
            // The clock that disturbed a frame's time cannot vouch for its length either.
            let is_enough = |measure: &Measure| {
                self.unit(*measure).is_time() || len(*measure) >= len(Measure::Time)
            };
            let chosen = main.filter(is_enough).or(usable.first().copied());
            return chosen.with_context(|| format!("no frame of {table} has a count or a time"));
        };
        let is_named = |measure: &Measure| self.name(*measure).raw().eq_ignore_ascii_case(name);
        match usable.iter().copied().find(is_named) {
            Some(measure) => Ok(measure),
            None => bail!(
                "no frame of {table} has a figure for `{}`; there are: {}",
                Text::from(name),
                joined(usable.iter().map(|measure| self.name(*measure)), ", ")
            ),
        }
    }

    /// The unit of an event. A frame's elapsed time is in ticks, which are counted.
    pub fn unit(&self, measure: Measure) -> Unit {
        match measure {
            Measure::Event(event) => self.history.unit(event),
            Measure::Time => Unit::Events,
        }
    }

    /// A value of the measure for people.
    pub fn show(&self, measure: Measure, value: u64) -> String {
        match (measure, self.history.seconds_per_tick()) {
            (Measure::Event(event), _) => self.history.unit(event).show(value),
            (Measure::Time, Some(each)) if !self.history.times.is_empty() => {
                Unit::Nanoseconds.show((value as f64 * each * 1e9).round() as u64)
            }
            (Measure::Time, Some(each)) => format!("{:.3} ms", value as f64 * each * 1e3),
            (Measure::Time, None) => counted(value, "tick"),
        }
    }
}

/// Gives the frames of the sums that it passed over, since only a part of each is in the range.
fn each_frame(
    history: &History,
    range: FrameRange,
    set_up: Option<&SetUp>,
    waits: &Waits,
    mut visit: impl FnMut(Frame) -> Result<()>,
) -> Result<Option<FrameRange>> {
    let mut straddling = None;
    history.for_each(|mut frame| {
        let frames = frame.range();
        if !range.holds(frames) {
            if range.within(frames).is_some() {
                straddling = Some(frames.with(straddling.unwrap_or(frames)));
            }
            return Ok(());
        }
        if let Some(set_up) = set_up {
            set_up.take_from(&mut frame);
        }
        waits.take_from(history, &mut frame);
        visit(frame)
    })?;
    Ok(straddling)
}
