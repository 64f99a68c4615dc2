//! What one pass over a table's frames finds.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use anyhow::{Context, Result, bail};
use itertools::chain;

use super::set_up::SetUp;
use crate::logs::model::{Amount, Boot, Frame, History, Unit, Waits};
use crate::logs::text::{Text, counted, joined};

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

/// One measure's values in all the frames that have one.
#[derive(Default)]
pub struct Series {
    /// In rising order.
    pub values: Vec<u64>,
    /// How many frames have each set of marks, with a value or without.
    marked: BTreeMap<(u16, bool), u64>,
}

impl Series {
    /// The least value that this share of the frames do not exceed.
    pub fn percentile(&self, percent: usize) -> Option<u64> {
        let rank = (self.values.len() * percent).div_ceil(100);
        self.values.get(rank.checked_sub(1)?).copied()
    }

    /// Such as `(approximate) in 3 frames`.
    pub fn notes(&self) -> Vec<String> {
        let note = |(&(marks, has_value), frames): (_, &u64)| {
            let value = bool::then_some(has_value, 0);
            let words = Amount { value, marks }.notes();
            format!("{words} in {}", counted(*frames, "frame"))
        };
        self.marked.iter().map(note).collect()
    }
}

/// The chosen frames of one table.
pub struct Track<'l> {
    pub boot: &'l Boot,
    pub history: &'l History,
    range: RangeInclusive<u64>,
    /// What is left out of frame 0 wherever that is seen.
    pub set_up: Option<SetUp>,
    /// What is left out of every frame.
    pub waits: Waits,
    pub frames: u64,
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
        range: RangeInclusive<u64>,
        set_up: Option<SetUp>,
    ) -> Result<Self> {
        Self::without(boot, history, range, set_up, Waits::of(history))
    }

    /// The frames as they ran.
    pub fn whole(boot: &'l Boot, history: &'l History, range: RangeInclusive<u64>) -> Result<Self> {
        Self::without(boot, history, range, None, Waits::default())
    }

    fn without(
        boot: &'l Boot,
        history: &'l History,
        range: RangeInclusive<u64>,
        set_up: Option<SetUp>,
        waits: Waits,
    ) -> Result<Self> {
        let mut track = Self {
            boot,
            history,
            range: range.clone(),
            set_up: None,
            waits: Waits::default(),
            frames: 0,
            span: None,
            start: None,
            events: (0..history.width).map(|_| Series::default()).collect(),
            time: Series::default(),
            over_budget: 0,
            untraced: 0,
        };
        each_frame(history, &range, set_up.as_ref(), &waits, |frame| {
            track.add(&frame);
            Ok(())
        })?;
        chain!(&mut track.events, [&mut track.time]).for_each(|it| it.values.sort_unstable());
        Ok(Self {
            set_up,
            waits,
            ..track
        })
    }

    fn add(&mut self, frame: &Frame) {
        self.frames += 1;
        self.span = Some((self.span.map_or(frame.number, |it| it.0), frame.number));
        self.start = self.start.or(frame.time.map(|(start, _)| start));
        self.over_budget += u64::from(frame.is_over_budget);
        self.untraced = self.untraced.saturating_add(frame.untraced);
        self.time.values.extend(frame.ticks());
        for (series, total) in self.events.iter_mut().zip(&frame.totals) {
            series.values.extend(total.value);
            if total.marks != 0 {
                let key = (total.marks, total.value.is_some());
                *series.marked.entry(key).or_default() += 1;
            }
        }
    }

    pub fn for_each(&self, visit: impl FnMut(Frame) -> Result<()>) -> Result<()> {
        each_frame(
            self.history,
            &self.range,
            self.set_up.as_ref(),
            &self.waits,
            visit,
        )
    }

    /// What its frames leave out.
    pub fn notes(&self) -> impl Iterator<Item = String> {
        let set_up = self.set_up.as_ref().map(|set_up| set_up.note(self.history));
        chain!(set_up, self.waits.note(self.history))
    }

    pub fn table_name(&self) -> String {
        self.history.name(self.boot)
    }

    pub fn has_frames(&self) -> bool {
        self.frames > 0
    }

    pub fn why_empty(&self) -> String {
        let (name, frames) = (self.table_name(), self.history.frames);
        let reason = match frames {
            0 => format!("the table {name} has no whole frame"),
            _ => format!(
                "--frames chooses none of the {} in {name}",
                counted(frames, "frame")
            ),
        };
        joined(chain!([reason], self.history.caveats()), "; ")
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
        !self.series(measure).values.is_empty()
    }

    pub fn name(&self, measure: Measure) -> Text {
        match measure {
            Measure::Event(event) => self.history.event(event),
            // A clock's own event has the plainer name.
            Measure::Time if self.history.events.values().any(|it| it.raw() == "time") => {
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
        let usable = Vec::from_iter(self.measures().filter(|it| self.has_values(*it)));
        let Some(name) = name else {
            let len = |measure| self.series(measure).values.len();
            let main = self.main_event();
            let main = main.filter(|event| self.history.durations().any(|it| it == *event));
            let main = main.map(Measure::Event);
            // The clock that disturbed a frame's time cannot vouch for its length either.
            let is_enough =
                |it: &Measure| self.unit(*it).is_time() || len(*it) >= len(Measure::Time);
            let chosen = main.filter(is_enough).or(usable.first().copied());
            return chosen.with_context(|| format!("no frame of {table} has a count or a time"));
        };
        let is_named = |it: &Measure| self.name(*it).raw().eq_ignore_ascii_case(name);
        match usable.iter().copied().find(is_named) {
            Some(measure) => Ok(measure),
            None => bail!(
                "no frame of {table} has a figure for `{}`; there are: {}",
                Text::from(name),
                joined(usable.iter().map(|it| self.name(*it)), ", ")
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

fn each_frame(
    history: &History,
    range: &RangeInclusive<u64>,
    set_up: Option<&SetUp>,
    waits: &Waits,
    mut visit: impl FnMut(Frame) -> Result<()>,
) -> Result<()> {
    history.for_each(|mut frame| {
        if !range.contains(&frame.number) {
            return Ok(());
        }
        if let Some(set_up) = set_up {
            set_up.take_from(&mut frame);
        }
        waits.take_from(history, &mut frame);
        visit(frame)
    })
}
